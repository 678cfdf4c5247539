package synth

import (
	"slices"

	"rwc/internal/discover/dag"
	"rwc/internal/discover/form"
)

// plan has, for each instruction of a replacement, the forms to try.
type plan []stage

type stage struct {
	families []form.Family
	// isHoisted asks for an instruction that can run before the loop.
	isHoisted bool
	// isChained asks for one that reads an added one.
	isChained bool
}

// plans are in the order of their promise. Most better code is one new instruction among some like the old ones.
func (s *Search) plans(effort Effort) []plan {
	f := s.fragment
	var traits form.Traits
	var own stage
	for i := range f.Instrs {
		in := f.Instrs[i].Form
		if traits |= in.Traits; in.Traits.IsFloat() && in.Slots > 1 {
			// Arithmetic may do at full rate what a slow conversion does.
			traits |= form.FloatArithmetic
		}
		if !slices.ContainsFunc(own.families, func(family form.Family) bool { return family.Forms[0] == in }) && in.Flags() == 0 {
			own.families = append(own.families, form.Family{Signature: in.Signature(), Forms: []*form.Form{in}})
		}
	}
	hasVector := slices.ContainsFunc(f.Instrs, func(in dag.Instr) bool {
		return slices.ContainsFunc(in.Form.Sources, func(source form.Source) bool { return source.Kind == form.Vector })
	})
	hasScalar := slices.ContainsFunc(s.pool, func(v value) bool { return v.Kind != form.Vector })
	hasIntegers := slices.ContainsFunc(f.Instrs, func(in dag.Instr) bool { return !in.Form.Traits.IsFloat() })
	isRelated := func(plain *form.Form) bool {
		// Integer work in the midst of floats can seldom be proved.
		return (hasIntegers || effort == OneInstr || plain.Traits.IsFloat()) && plain.Traits.Within(traits) && (isScalar(plain) && hasScalar || !isScalar(plain) && hasVector)
	}
	isOwn := func(plain *form.Form) bool {
		return slices.ContainsFunc(f.Instrs, func(in dag.Instr) bool { return in.Form.Name == plain.Name })
	}
	canEnd := func(plain *form.Form) bool {
		return slices.ContainsFunc(plain.Results, func(r form.Result) bool {
			_, ok := s.priceAsResult(r.Type)
			return ok
		})
	}
	// Modifiers multiply the forms, so integer ones are not varied to end in a float, nor the other way round.
	isAlike := func(plain *form.Form) bool {
		return isOwn(plain) || isRelated(plain) && (plain.Traits.IsFloat() == traits.IsFloat() || plain.Traits == f.Root().Form.Traits)
	}
	isAlikeEnd := func(plain *form.Form) bool { return isAlike(plain) && canEnd(plain) }
	related := s.forms(isRelated, 0, 0)
	for i := range f.Instrs {
		if in := f.Instrs[i].Form; in.Traits.CrossesLanes() {
			for _, family := range f.Catalog.Kin(in) {
				family.Forms = slices.DeleteFunc(slices.Clone(family.Forms), func(kin *form.Form) bool { return !kin.Traits.Within(traits) })
				if len(family.Forms) > 0 {
					related.families = slices.Insert(related.families, 0, family)
				}
			}
		}
	}
	hasInvariant := slices.ContainsFunc(s.pool, func(v value) bool { return !v.varies })
	switch effort {
	case OneInstr:
		return []plan{{related}, {s.forms(isAlikeEnd, 1, 2)}}
	case TwoInstrs:
		scalar := s.forms(func(plain *form.Form) bool { return isRelated(plain) && isScalar(plain) }, 0, 0)
		return []plan{{own, own}, {own, related}, {related, own}, {scalar, scalar}}
	case Widely:
		plans := []plan{{s.forms(isAlikeEnd, 3, 3)}, {s.forms(func(plain *form.Form) bool { return canEnd(plain) && !isRelated(plain) }, 0, 1)}}
		if !Worth(s.bound, hasInvariant, TwoInstrs) {
			return plans
		}
		varied := s.forms(isAlike, 1, 2)
		return append(plans, plan{own, varied}, plan{varied, own}, plan{s.forms(isOwn, 0, 2), related}, plan{related, related})
	}
	plans := []plan{{own, own, own}, {own, own, related}, {own, related, own}, {related, own, own}}
	if hasInvariant {
		hoisted, chained := stage{families: own.families, isHoisted: true}, stage{families: related.families, isChained: true}
		plans = slices.Insert(plans, 1, plan{hoisted, chained, related})
	}
	return plans
}

func isScalar(f *form.Form) bool {
	return f.Results[0].Kind != form.Vector && !slices.ContainsFunc(f.Sources, func(s form.Source) bool { return s.Kind == form.Vector })
}

// forms lists those of the wanted operations in which from fewest to most fields are varied.
func (s *Search) forms(wanted func(plain *form.Form) bool, fewest, most int) (all stage) {
	for n := fewest; n <= most; n++ {
		for _, o := range s.fragment.Catalog.Operations() {
			if o.Plain.Slots*dag.SlotPrice < s.bound && wanted(o.Plain) && s.ctx.Err() == nil {
				all.families = append(all.families, o.Varied[n]()...)
			}
		}
	}
	return all
}
