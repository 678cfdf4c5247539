package matcher

import (
	"slices"

	"rwc/internal/flow"
	"rwc/mir"
	"rwc/target"
)

// Search is the scratch space of walks through a tree.
type Search struct {
	flow       *flow.Flow
	found      []*mir.Instr
	candidates []*Variant
}

// Candidates returns the variants that pass the tree's tests at in:
// all that match there, and few that do not. The slice is valid until the next call.
func (s *Search) Candidates(t *Tree, fl *flow.Flow, in *mir.Instr) []*Variant {
	n := t.nodeAt(in.Op)
	if n == nil {
		return nil
	}
	s.flow, s.found, s.candidates = fl, append(s.found[:0], in), s.candidates[:0]
	s.walk(n)
	return s.candidates
}

// InOrder sorts candidates as they are to be tried.
func InOrder(candidates []*Variant) []*Variant {
	if len(candidates) > 1 {
		slices.SortFunc(candidates, func(a, b *Variant) int { return a.Rank - b.Rank })
	}
	return candidates
}

func (s *Search) walk(n *node) {
	if len(n.accepts) > 0 {
		s.candidates = append(s.candidates, n.accepts...)
	}
	for j := range n.branches {
		b := &n.branches[j]
		in := s.found[b.instr]
		if b.topic == writerOpcode {
			s.enter(b, writerOf(s.flow, b.reg, in))
		} else if i, ok := b.operand.in(in); ok {
			s.ask(b, in, i)
		}
	}
}

func (s *Search) ask(b *branch, in *mir.Instr, i int) {
	fl, o := s.flow, &in.Operands[i]
	switch b.topic {
	case definerOpcode:
		if !o.IsReg() {
			return
		}
		var seen [4]mir.Opcode
		opcodes := seen[:0]
		for _, origin := range fl.Chain(flow.ValueOf(in, i), nil) {
			if def := origin.Instr; def != nil && !slices.Contains(opcodes, def.Op) {
				opcodes = append(opcodes, def.Op)
				s.enter(b, def)
			}
		}
	case constantValue:
		if c, ok := constantAt(fl, in, i); ok {
			literals, n := fl.Literals(c, in, i)
			for _, literal := range literals[:n] {
				s.follow(b, literal)
			}
		}
	case isConstant:
		_, ok := constantAt(fl, in, i)
		s.follow(b, target.Answer(ok))
	case symbol:
		s.follow(b, symbolKey(o))
	case typeOf:
		s.follow(b, uint64(target.TypeOf(fl.Func, *o)))
	case bankOf:
		if o.IsReg() {
			s.follow(b, uint64(target.RegBank(fl.Processor, fl.Func, o.Reg)))
		}
	}
}

func (s *Search) follow(b *branch, answer uint64) {
	if b.answers>>(answer%64)&1 == 0 {
		return
	}
	if i, ok := b.search(answer); ok {
		s.walk(&b.edges[i].node)
	}
}

// enter follows the opcode of def, which later questions may then ask about.
func (s *Search) enter(b *branch, def *mir.Instr) {
	if def != nil && b.answers>>(def.Op%64)&1 != 0 {
		s.found = append(s.found, def)
		s.follow(b, uint64(def.Op))
		s.found = s.found[:len(s.found)-1]
	}
}
