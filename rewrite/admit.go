package rewrite

import (
	"slices"

	"rwc/dsl"
	"rwc/mir"
)

// admit checks that the matched instructions, taken together, mean what the
// pattern does as a straight line of code, and finds those that are replaced.
func (p *plan) admit() *Refusal {
	p.replaced = append(p.replaced[:0], p.root)
	for i, in := range p.matched {
		switch {
		case in.Flags&mir.Bundled != 0:
			return p.blame(refuse(Untouchable, "a bundle holds"), in)
		case p.pass.Lowers():
		case in.HasOwnTies():
			return p.blame(refuse(Untouchable, "operands are specially tied in"), in)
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

// hasExtraOperands overlooks the EXEC that llc adds to a vector copy.
func (p *plan) hasExtraOperands(in *mir.Instr) bool {
	desc := p.describe(in)
	return len(in.Operands)-len(in.Explicit()) > len(desc.ImplicitDefs)+len(desc.ImplicitUses) && (in.Op != mir.COPY || !p.flow.IsCopy(in))
}

func (p *plan) redefines(m *dsl.Match) bool {
	return slices.ContainsFunc(m.Operands[:m.NumDefs], func(hole dsl.Hole) bool {
		return (hole.Kind == dsl.ValueHole || hole.Kind == dsl.ListHole) && defines(p.expansion.Steps, hole.Slot)
	})
}

func defines(steps []dsl.Step, slot dsl.Slot) bool {
	isSlot := func(r dsl.Result) bool { return r.Kind == dsl.NamedResult && r.Ref.Slot == slot }
	for step := range dsl.AllSteps(steps) {
		if emit, ok := step.(*dsl.Emit); ok && slices.ContainsFunc(emit.Results, isSlot) {
			return true
		}
		if alias, ok := step.(*dsl.Alias); ok && alias.To.Slot == slot {
			return true
		}
	}
	return false
}
