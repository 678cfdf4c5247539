package vcgen

import (
	"slices"

	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// The contract flag changes no value. It licenses later passes to fuse a product and a sum, so a new
// instruction may have it only if it is a matched one with that licence, or takes the place of the roots.

// fusible is the products and the sums of an instruction, in the VC's terms.
type fusible struct {
	products, sums []*term.Term
	// isFlagged says that the rule writes the flag, and isRoot that the pattern's result is this instruction's.
	isFlagged, isRoot bool
}

// meaningOf lists the products and sums of in whether or not it has the flag, which `inherit` may yet give it.
func (m *machine) meaningOf(in *mir.Instr) *target.Meaning {
	flagged := *in
	flagged.Flags |= mir.AllowContract
	return m.Processor.Meaning(m.Func, &flagged)
}

func fusibleIn(in *mir.Instr, meaning *target.Meaning, substitute func(*term.Term) *term.Term) fusible {
	f := fusible{isFlagged: in.Flags&mir.AllowContract != 0}
	for _, p := range meaning.Products {
		// A product by one has no rounding to leave out.
		if one := term.EncodeFloat(1, p.Value.Bits); !substitute(p.A).Is(one) && !substitute(p.B).Is(one) {
			f.products = append(f.products, substitute(p.Value))
		}
	}
	for _, s := range meaning.Sums {
		f.sums = append(f.sums, substitute(s.Value))
	}
	return f
}

// checkLicence follows the new instruction that has just run.
func (m *machine) checkLicence(in *mir.Instr, inherits bool) {
	readsFinal := slices.ContainsFunc(in.Operands, func(o mir.Operand) bool { return !o.IsDef() && o.IsVirtual() && slices.Contains(m.final, o.Reg) })
	now := m.replacement.fusibles[len(m.replacement.fusibles)-1]
	isNew := (now.isFlagged || inherits && m.policy.InheritedFlags&mir.AllowContract != 0) && !m.repeatsFlagged(now)
	if readsFinal && !in.Op.IsStructural() || isNew && !m.rootsAreLike(now) {
		m.rely("the replacement may get a contract flag that lets it fuse what the pattern may not", term.Bool(true), term.Bool(true), term.Bool(false))
	}
	if isNew || readsFinal {
		for _, o := range in.Operands[:in.NumDefs()] {
			m.final = append(m.final, o.Reg)
		}
	}
}

// repeatsFlagged reports whether each of f's products and sums, if it has any, is one of a matched instruction with the flag.
func (m *machine) repeatsFlagged(f fusible) bool {
	return !slices.ContainsFunc(slices.Concat(f.products, f.sums), func(t *term.Term) bool {
		return !slices.ContainsFunc(m.pattern.fusibles, func(old fusible) bool {
			return old.isFlagged && slices.ContainsFunc(slices.Concat(old.products, old.sums), func(other *term.Term) bool { return areAlike(t, other) })
		})
	})
}

// rootsAreLike reports whether each root is a product if f is, a sum if f is, and has the flag if f does.
func (m *machine) rootsAreLike(f fusible) bool {
	return !slices.ContainsFunc(m.pattern.fusibles, func(old fusible) bool {
		return old.isRoot && (f.products != nil && old.products == nil || f.sums != nil && old.sums == nil || f.isFlagged && !old.isFlagged)
	})
}
