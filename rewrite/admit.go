package rewrite

import (
	"slices"

	"rwc/dsl"
	"rwc/mir"
)

// ordered are the traits of an instruction whose place in the program matters.
const ordered = mir.MayLoad | mir.MayStore | mir.SideEffects | mir.Call

// admit checks that the matched instructions, taken together, mean what the
// pattern does as a straight line of code, and finds those that are replaced.
func (p *plan) admit() *Refusal {
	p.replaced = append(p.replaced[:0], p.root)
	for i, in := range p.matched {
		switch {
		case in.Flags&mir.Bundled != 0:
			return p.blame(refuse(Untouchable, "a bundle holds"), in)
		case p.pass.Lowers():
		case in.IsPHI():
			return p.blame(refuse(Untouchable, "other blocks supply the operands of"), in)
		case p.hasExtraOperands(in):
			return p.blame(refuse(Untouchable, "extra implicit operands are attached to"), in)
		}
		if refusal := p.checkPhysicalInputs(i); refusal != nil {
			return refusal
		}
		if in != p.root && p.redefines(&p.expansion.Pattern[i]) && !slices.Contains(p.replaced, in) {
			if in.Block != p.root.Block || p.describe(in).Is(ordered&^mir.MayLoad) {
				return p.blame(refuse(Reordered, "the replacement would move"), in)
			}
			p.replaced = append(p.replaced, in)
		}
	}
	return nil
}

func (p *plan) hasExtraOperands(in *mir.Instr) bool {
	desc := p.describe(in)
	return len(in.Operands)-len(in.Explicit()) > len(desc.ImplicitDefs)+len(desc.ImplicitUses)
}

// checkPhysicalInputs makes sure that each register which matched[i] reads
// implicitly holds what the nearest line above that touches it left there.
func (p *plan) checkPhysicalInputs(i int) *Refusal {
	in := p.matched[i]
	for _, o := range p.unnamedReads(i) {
		isCondition := o.Reg == p.Processor().Condition()
		isHanded := func(handed dsl.Handover) bool { return p.flow.Overlaps(mir.Use(handed.Reg), o) }
		if m := &p.expansion.Pattern[i]; isCondition && m.ConditionFrom >= 0 || slices.ContainsFunc(m.Handed, isHanded) {
			continue
		}
		for j := i - 1; j >= 0; j-- {
			above := p.matched[j]
			if !isCondition && p.implicitlyWrites(above, o) {
				if above.Next == nil || !p.Function().Dominates(above, in) || !p.flow.Unchanged(o, above.Next, in) {
					return p.blame(refuse(Changed, "%s changes on the way to", p.regName(o)), in)
				}
				break
			}
			if slices.Contains(p.unnamedReads(j), o) && (!isCondition || p.expansion.Pattern[j].ConditionFrom < 0) {
				if !p.flow.Unchanged(o, above, in) {
					return p.blame(refuse(Changed, "%s changes on the way to", p.regName(o)), in)
				}
				break
			}
		}
	}
	return nil
}

// unnamedReads lists the physical registers that matched[i] reads implicitly or
// that the pattern spells out.
func (p *plan) unnamedReads(i int) (reads []mir.Operand) {
	m := &p.expansion.Pattern[i]
	for _, hole := range m.Operands[m.NumDefs:] {
		if hole.Kind == dsl.ExactHole && hole.Exact.IsReg() {
			reads = append(reads, mir.Use(p.Processor().AtWaveWidth(hole.Exact.Reg)))
		}
	}
	for _, r := range p.describe(p.matched[i]).ImplicitUses {
		reads = append(reads, mir.Use(p.Processor().AtWaveWidth(r)))
	}
	if p.pass.Lowers() {
		// Generic code leaves EXEC to the structure of the control flow.
		reads = slices.DeleteFunc(reads, func(o mir.Operand) bool { return o.Reg == p.Processor().Exec() })
	}
	return reads
}

func (p *plan) implicitlyWrites(in *mir.Instr, place mir.Operand) bool {
	return slices.ContainsFunc(p.describe(in).ImplicitDefs, func(r mir.Reg) bool { return p.flow.Overlaps(mir.Use(r), place) })
}

func (p *plan) redefines(m *dsl.Match) bool {
	return slices.ContainsFunc(m.Operands[:m.NumDefs], func(hole dsl.Hole) bool {
		return (hole.Kind == dsl.ValueHole || hole.Kind == dsl.ListHole) && defines(p.expansion.Steps, hole.Slot)
	})
}

func defines(steps []dsl.Step, slot dsl.Slot) bool {
	return slices.ContainsFunc(steps, func(step dsl.Step) bool {
		switch step := step.(type) {
		case *dsl.Emit:
			return slices.ContainsFunc(step.Results, func(r dsl.Result) bool { return r.Kind == dsl.NamedResult && r.Ref.Slot == slot })
		case *dsl.Repeat:
			return defines(step.Body, slot)
		case *dsl.Choose:
			return defines(step.Then, slot) || defines(step.Else, slot)
		case *dsl.Alias:
			return step.To.Slot == slot
		}
		return false
	})
}
