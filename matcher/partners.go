package matcher

import (
	"cmp"
	"slices"

	"rwc/dsl"
	"rwc/internal/flow"
	"rwc/mir"
)

// A pattern with several roots is tried at whichever of them comes last in the block.
// The others, its partners, are looked for above it. The limits keep matching linear.
const (
	// partnerDistance is how many instructions the search passes.
	partnerDistance = 128
	// partnersRanked is how many with the right opcode it weighs, and partnersTried how many of those it offers.
	partnersRanked = 24
	partnersTried  = 4
)

// Partners parallels Variant.Partners.
type Partners [dsl.MaxRoots - 1]*mir.Instr

// PartnerSearch finds the partners of one root after another.
type PartnerSearch struct {
	flow *flow.Flow
	root *mir.Instr
	// independent are the instructions above the root that it does not depend on, nearest first.
	independent []*mir.Instr
	// ranked holds the best of those for each opcode that has been asked for.
	ranked []partner
	asked  []mir.Opcode
	// feedsRoot holds visit for each virtual register that the root is computed from.
	feedsRoot []uint32
	visit     uint32
	choices   []Partners
}

type partner struct {
	*mir.Instr
	affinity int
	// holds has what is so, of the parts of a relation that have been tested.
	tested, holds relation
}

// Forget is for when the function has changed.
func (s *PartnerSearch) Forget() { s.root = nil }

// Choices lists the likeliest partners for v at root, best first. With sift set it leaves out
// some that cannot match. The slice is valid until the next call.
func (s *PartnerSearch) Choices(fl *flow.Flow, v *Variant, root *mir.Instr, sift bool) []Partners {
	if s.root != root {
		s.flow, s.root, s.ranked, s.asked = fl, root, s.ranked[:0], s.asked[:0]
		s.findIndependent()
	}
	for _, line := range v.Partners {
		s.rank(v.Pattern[line].Opcode)
	}
	s.choices = s.choices[:0]
	s.choose(v, Partners{}, 0, sift)
	return s.choices
}

func (s *PartnerSearch) choose(v *Variant, chosen Partners, n int, sift bool) {
	if n == len(v.Partners) {
		s.choices = append(s.choices, chosen)
		return
	}
	for i := range s.ranked {
		if p := &s.ranked[i]; p.Op == v.Pattern[v.Partners[n]].Opcode && !slices.Contains(chosen[:n], p.Instr) && (!sift || s.relates(p, v.needs[n])) {
			chosen[n] = p.Instr
			s.choose(v, chosen, n+1, sift)
		}
	}
}

// findIndependent stops at what llc's scheduler would not cross either.
func (s *PartnerSearch) findIndependent() {
	s.visit++
	s.independent = s.independent[:0]
	s.feedsRoot = append(s.feedsRoot, make([]uint32, max(0, len(s.flow.Func.Regs)-len(s.feedsRoot)))...)
	s.markSources(s.root)
	for in, passed := s.root.Prev, 0; in != nil && passed < partnerDistance; in = in.Prev {
		if in.IsDebug() {
			continue
		}
		if desc := s.flow.Describe(in); desc == nil || desc.Is(mir.SideEffects|mir.Call) || in.IsPHI() || in.IsInlineAsm() || in.Flags&mir.Bundled != 0 {
			return
		}
		if passed++; s.writesSource(in) {
			s.markSources(in)
		} else {
			s.independent = append(s.independent, in)
		}
	}
}

func (s *PartnerSearch) writesSource(in *mir.Instr) bool {
	for i := range in.Operands {
		if o := &in.Operands[i]; o.IsDef() && o.IsVirtual() && s.feedsRoot[o.Reg.Index()] == s.visit {
			return true
		}
	}
	return false
}

func (s *PartnerSearch) markSources(in *mir.Instr) {
	for i := range in.Operands {
		if o := &in.Operands[i]; o.IsVirtual() && !o.IsDef() {
			s.feedsRoot[o.Reg.Index()] = s.visit
		}
	}
}

func (s *PartnerSearch) rank(op mir.Opcode) {
	if slices.Contains(s.asked, op) {
		return
	}
	s.asked = append(s.asked, op)
	first := len(s.ranked)
	var own []mir.Operand
	for _, in := range s.independent {
		if in.Op != op || len(s.ranked) == first+partnersRanked {
			continue
		}
		if own == nil {
			own = s.appendSources(make([]mir.Operand, 0, usualSources), s.root)
		}
		s.ranked = append(s.ranked, partner{Instr: in, affinity: s.affinity(own, in)})
	}
	slices.SortStableFunc(s.ranked[first:], func(a, b partner) int { return cmp.Compare(b.affinity, a.affinity) })
	s.ranked = s.ranked[:min(len(s.ranked), first+partnersTried)]
}

// usualSources is room for an instruction's register sources on the stack.
const usualSources = 4

// appendSources appends the registers that in reads, as they were before any copies of virtual ones.
func (s *PartnerSearch) appendSources(list []mir.Operand, in *mir.Instr) []mir.Operand {
	for i := range in.Explicit() {
		if source := in.Operands[i]; source.IsReg() && !source.IsDef() {
			for step := range s.flow.Chain(flow.ValueOf(in, i), nil) {
				if step.IsVirtual() {
					source = step.Operand
				}
			}
			list = append(list, source)
		}
	}
	return list
}

// affinity says how likely it is that in and the root, which reads own, do two parts of one job.
func (s *PartnerSearch) affinity(own []mir.Operand, in *mir.Instr) (score int) {
	const sharedSource, sharedReader, neighbouringParts = 1, 2, 4
	for _, theirs := range s.appendSources(make([]mir.Operand, 0, usualSources), in) {
		for _, mine := range own {
			switch {
			case mine.Reg != theirs.Reg:
			case mine.Sub == theirs.Sub:
				score += sharedSource
			case s.areHalves(mine.Sub, theirs.Sub):
				score += neighbouringParts
			}
		}
	}
	if reader := s.firstReader(in); reader != nil && reader == s.firstReader(s.root) {
		score += sharedReader
	}
	return score
}

// areHalves reports whether two parts of a register make up an aligned one of twice the width.
func (s *PartnerSearch) areHalves(a, b mir.SubReg) bool {
	if a == 0 || b == 0 {
		return false
	}
	offset, bits := s.flow.Processor.SubRegSpan(a)
	otherOffset, otherBits := s.flow.Processor.SubRegSpan(b)
	return bits == otherBits && offset^otherOffset == bits
}

func (s *PartnerSearch) firstReader(in *mir.Instr) *mir.Instr {
	if len(in.Operands) > 0 && in.Operands[0].IsVirtual() {
		for reader := range s.flow.Func.Users(in.Operands[0].Reg) {
			if !reader.IsDebug() {
				return reader
			}
		}
	}
	return nil
}
