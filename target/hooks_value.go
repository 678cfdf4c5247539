package target

import (
	"rwc/mir"
	"rwc/term"
)

// usesLimit is as far as `uses` counts, which keeps it cheap on a popular register.
const usesLimit = 16

func valueHooks() []*Hook {
	return []*Hook{
		Predicate("one_use", "Whether x has exactly one reader, copies and debug instructions aside.",
			func(s Site, x Arg) bool { return s.Uses(x.Operand, x.At, 2) == 1 }),
		{
			Name: "uses", Doc: "The number of readers of x, counted as for one_use, up to 16.",
			Params: valueParam(), Result: Int,
			Ask: func(s Site, a []Arg) uint64 { return uint64(s.Uses(a[0].Operand, a[0].At, usesLimit)) },
		},
		ofKind("is_imm", "Whether x is an immediate rather than a register.", mir.Operand.IsImm),
		ofKind("is_reg", "Whether x is a register.", mir.Operand.IsReg),
		Predicate("is_const", "Whether x is an immediate or a register known to hold one.",
			func(s Site, x Arg) bool {
				_, ok := s.Constant(x.Operand, x.At)
				return ok
			}),
		Predicate("is_direct", "Whether x is read straight from the instruction that computes it, through no copy.",
			func(s Site, x Arg) bool {
				source, _ := s.Source(x.Operand, x.At)
				return source.Reg == x.Operand.Reg
			}),
		Predicate("same_block", "Whether x is computed in the root's block.",
			func(s Site, x Arg) bool {
				_, def := s.Source(x.Operand, x.At)
				return def != nil && def.Block == s.Root().Block
			}),
		Predicate("same_scc", "Whether SCC at the root is still as the instruction that computes x left it.",
			func(s Site, x Arg) bool {
				_, def := s.Source(x.Operand, x.At)
				return def != nil && def.Next != nil && s.Unchanged(s.Processor().Condition(), def.Next, s.Root())
			}),
		Predicate("is_live", "Whether the physical register x may be read after the root.",
			func(s Site, x Arg) bool { return x.Operand.IsPhysical() && s.LiveAfter(x.Operand.Reg, s.Root()) }),
	}
}

func valueParam() []Param { return []Param{{Name: "x", Kind: Value}} }

// Predicate returns a hook that asks a question about one operand.
func Predicate(name, doc string, holds func(Site, Arg) bool) *Hook {
	return &Hook{
		Name: name, Doc: doc, Params: valueParam(), Result: Bool,
		Ask: func(s Site, a []Arg) uint64 { return Answer(holds(s, a[0])) },
	}
}

// ofKind makes a hook about the kind of an operand, which is certain for a number and for a generic register.
func ofKind(name, doc string, holds func(mir.Operand) bool) *Hook {
	hook := Predicate(name, doc, func(_ Site, x Arg) bool { return holds(x.Operand) })
	hook.Fact = func(p Premise) *term.Term {
		x := p.Given[0].Operand
		return term.Implies(term.Bool(x.IsImm() || TypeOf(p.Function, x) != 0), term.Eq(p.Answer, term.Bool(holds(x))))
	}
	return hook
}

// TypeOf is the low-level type of an operand, or zero if it has none.
func TypeOf(f *mir.Function, o mir.Operand) mir.Type {
	if !o.IsVirtual() {
		return 0
	}
	return f.Reg(o.Reg).Type
}
