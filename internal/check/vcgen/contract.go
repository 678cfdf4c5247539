package vcgen

import (
	"cmp"
	"slices"

	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// Where a matched sum reads a matched product and both have the contract flag, the
// product's rounding may be left out. That is one more undefined bit for the rule to pick.

// contraction is such a bit, and the variables of the product's factors.
type contraction struct {
	choice  *term.Term
	factors []uint64
}

// contracting is substitute, with the sums of a matched instruction open to contraction.
func (m *machine) contracting(in *mir.Instr, meaning *target.Meaning, substitute func(*term.Term) *term.Term) func(*term.Term) *term.Term {
	if m.side != &m.pattern || in.Flags&mir.AllowContract == 0 {
		return substitute
	}
	for _, p := range meaning.Products {
		m.products = append(m.products, product{in.Operands[0].Reg, target.Product{Value: substitute(p.Value), A: substitute(p.A), B: substitute(p.B)}})
	}
	if len(meaning.Sums) == 0 {
		return substitute
	}
	choices := map[*term.Term]*term.Term{}
	for _, sum := range meaning.Sums {
		choices[substitute(sum.Value)] = m.contracted(in, sum, substitute)
	}
	replace := term.Transform(func(t *term.Term, args []*term.Term) *term.Term { return cmp.Or(choices[t], t.With(args...)) })
	return func(t *term.Term) *term.Term { return replace(substitute(t)) }
}

// product is a target.Product in the VC's terms, and the register that holds it.
type product struct {
	in mir.Reg
	target.Product
}

func (m *machine) contracted(in *mir.Instr, sum target.Sum, substitute func(*term.Term) *term.Term) *term.Term {
	result := substitute(sum.Value)
	for _, p := range m.products {
		for i := range sum.Addends {
			addend, other := substitute(sum.Addends[i]), substitute(sum.Addends[1-i])
			isRead := slices.ContainsFunc(in.Operands[in.NumDefs():], func(o mir.Operand) bool { return o.IsVirtual() && o.Reg == p.in })
			if !isRead || addend.Bits != p.Value.Bits || !contains(addend, p.Value) {
				continue
			}
			choice := m.undefined(term.Bool(false), Undefined, true)
			m.contractions = append(m.contractions, contraction{choice, variableIDs(p.A, p.B)})
			result = term.Ite(choice, sum.TakingIn(p.Product, addend, other, result), result)
		}
	}
	return result
}

// pickContractions fuses the products for which the replacement has a fused multiply-add. Any choice is sound.
func (m *machine) pickContractions() {
	for _, c := range m.contractions {
		choice := &m.Variables[c.choice.Value]
		for _, g := range m.Goals {
			term.Walk(func(t *term.Term) {
				if t.Op == term.OpFMA && choice.Default != nil && slices.Equal(variableIDs(t.Args[0], t.Args[1]), c.factors) {
					choice.Default = term.Bool(true)
				}
			}, g.Actual)
		}
	}
}

func contains(t, part *term.Term) (found bool) {
	term.Walk(func(each *term.Term) { found = found || each == part }, t)
	return found
}

func variableIDs(terms ...*term.Term) (ids []uint64) {
	term.Walk(func(t *term.Term) {
		if t.Op == term.OpVar {
			ids = append(ids, t.Value)
		}
	}, terms...)
	slices.Sort(ids)
	return slices.Compact(ids)
}
