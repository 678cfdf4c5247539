package safety

import (
	"slices"

	"rwc/mir"
	"rwc/rewrite/internal/edit"
)

// AppendInvariant appends the new instructions that would give the same results at the
// end of the preheader of the position's loop, and returns that place too.
func (c *Checker) AppendInvariant(invariant []*mir.Instr) ([]*mir.Instr, edit.Place) {
	if !c.Policy.Hoists || !c.InSSA() || len(c.Added) < 2 || c.IsWidened(c.Root) {
		return invariant, edit.Place{}
	}
	loop := c.Func.Cycles().Innermost(c.Position.Block)
	preheader := c.Preheader(loop)
	if preheader == nil {
		return invariant, edit.Place{}
	}
	place := edit.Place{Block: preheader, Before: preheader.FirstTerminator()}
	for i, in := range c.Added {
		if c.GivesOneValue(i) && !c.Describe(in).Is(mir.Convergent|mir.MayLoad) && c.PlaceOf(in).Before == c.Position &&
			!slices.ContainsFunc(in.Operands, func(o mir.Operand) bool { return o.IsReg() && !c.mayMove(o, i, loop, place, invariant) }) &&
			(!c.DependsOnLanes(in) || c.OnlyNarrowsExec(loop)) {
			invariant = append(invariant, in)
		}
	}
	return invariant, place
}

// mayMove reports whether the operand o of Added[i] means the same at place.
func (c *Checker) mayMove(o mir.Operand, i int, loop *mir.Cycle, place edit.Place, invariant []*mir.Instr) bool {
	switch {
	case o.IsDef() && o.IsPhysical():
		_, isLive := c.FindReader(o, place.Block, place.Before, func(*mir.Instr) bool { return true })
		return !isLive && !c.IsNeeded(o, i)
	case o.IsDef():
		// A result of the rule keeps its place, and with it its kill flags and debug uses.
		return c.IsTemp(o)
	case o.IsPhysical():
		last := place.Block.Last
		// More lanes may be active at place. That is harmless to a vector result, but shows in a lane mask.
		return o.Is(mir.Implicit) && (c.Overlaps(o, c.Exec()) && c.IsPerLane(c.Added[i].Operands[0].Reg) ||
			last != nil && !c.MayWrite(last, o) && c.Unchanged(mir.Use(o.Reg), last, c.Position))
	}
	if writer := c.LastWriting(o); writer >= 0 {
		return slices.Contains(invariant, c.Added[writer])
	}
	def := c.Func.Def(o.Reg)
	return o.Is(mir.Undef) || def != nil && !loop.Contains(def.Block)
}
