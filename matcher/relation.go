package matcher

import (
	"math/bits"

	"rwc/dsl"
	"rwc/internal/flow"
	"rwc/target"
)

// A rule with several roots has many variants that differ only in which sources of the roots are
// equal or constant. Those facts are worked out once for each partner, and sift the variants.

// relation is a set of facts about the first operands of a partner. Bit 8*i+j says that its
// operand j is the same value as operand i of the root or, if i is zero, that it is a constant.
type relation uint64

const relatedOperands = 8

// needsOf gives facts that must hold of each partner for v to match.
func needsOf(t target.Target, v *Variant) (needs [dsl.MaxRoots - 1]relation) {
	isPlain := func(hole *dsl.Hole) bool { return hole.Kind == dsl.ValueHole && hole.From < 0 && hole.Sub == 0 }
	root := v.Root()
	for n, line := range v.Partners {
		m := v.Pattern[line]
		if listAt(m.Operands) >= 0 || listAt(root.Operands) >= 0 {
			continue
		}
		for j := m.NumDefs; j < min(len(m.Operands), len(t.Describe(m.Opcode).Operands), relatedOperands); j++ {
			hole := &m.Operands[j]
			if hole.Kind == dsl.NumberHole || hole.Kind == dsl.LiteralHole {
				needs[n] |= 1 << j
			}
			for i := max(1, root.NumDefs); i < min(len(root.Operands), len(t.Describe(root.Opcode).Operands), relatedOperands); i++ {
				if own := &root.Operands[i]; isPlain(hole) && isPlain(own) && own.Slot == hole.Slot {
					needs[n] |= 1 << (relatedOperands*i + j)
				}
			}
		}
	}
	return needs
}

func (s *PartnerSearch) relates(p *partner, wanted relation) bool {
	for wanted&p.tested&^p.holds == 0 {
		open := wanted &^ p.tested
		if open == 0 {
			return true
		}
		fact := bits.TrailingZeros64(uint64(open))
		p.tested |= 1 << fact
		if s.isSo(p, fact/relatedOperands, fact%relatedOperands) {
			p.holds |= 1 << fact
		}
	}
	return false
}

func (s *PartnerSearch) isSo(p *partner, own, theirs int) bool {
	if own >= len(s.root.Operands) || theirs >= len(p.Operands) {
		return false
	}
	if own == 0 {
		_, ok := constantAt(s.flow, p.Instr, theirs)
		return ok
	}
	return s.flow.Same(flow.ValueOf(s.root, own), flow.ValueOf(p.Instr, theirs), s.root)
}
