package safety

import (
	"slices"

	"rwc/dsl"
	"rwc/internal/refusal"
	"rwc/mir"
	"rwc/rewrite/internal/edit"
)

// CheckMatch makes sure that the matched instructions, taken together, mean what the
// pattern does as a straight line of code, and that they can be replaced.
func (c *Checker) CheckMatch() *refusal.Refusal {
	if c.LoopPHI() != nil {
		if refused := c.checkLoopMatch(); refused != nil {
			return refused
		}
	}
	for i, in := range c.Matched {
		switch {
		case in.Flags&mir.Bundled != 0:
			return c.Blame(refusal.New(refusal.Untouchable, "a bundle holds"), in)
		case c.Policy.TakesOverRoot, c.namesEveryOperand(i):
		case in.HasOwnTies():
			return c.Blame(refusal.New(refusal.Untouchable, "operands are specially tied in"), in)
		case in.IsPHI() && in != c.LoopPHI():
			return c.Blame(refusal.New(refusal.Untouchable, "other blocks supply the operands of"), in)
		case c.HasExtraOperands(in):
			return c.Blame(refusal.New(refusal.Untouchable, "extra implicit operands are attached to"), in)
		}
		if refused := c.checkPhysicalInputs(i); refused != nil {
			return refused
		}
		if in != c.Root && c.Expansion.IsRoot(i) {
			if refused := c.checkPartner(in); refused != nil {
				return refused
			}
		}
		if in != c.Root && slices.Contains(c.Replaced, in) && (in.Block != c.Root.Block || c.Describe(in).Is(mir.Ordered&^mir.MayLoad)) {
			return c.Blame(refusal.New(refusal.Reordered, "the replacement would move"), in)
		}
	}
	return nil
}

// namesEveryOperand reports whether line i has a tied implicit operand, and its instruction no other of its own.
func (c *Checker) namesEveryOperand(i int) bool {
	desc, named := c.Describe(c.Matched[i]), len(c.Expansion.Pattern[i].Operands)
	return desc.HasTiedExtra(named) && len(c.Matched[i].Operands) == named+len(desc.ImplicitDefs)+len(desc.ImplicitUses)
}

// checkPartner makes sure that another root can be done at the same time as the last.
func (c *Checker) checkPartner(in *mir.Instr) *refusal.Refusal {
	if (c.DependsOnLanes(in) || c.DependsOnLanes(c.Root)) && !c.SameExec(in, c.Root) {
		return c.Blame(refusal.New(refusal.Changed, "%s changes on the way to", c.RegName(c.Exec())), c.Root)
	}
	return nil
}

// checkPhysicalInputs makes sure that the lines which read a register from
// outside the pattern all find the same in it.
func (c *Checker) checkPhysicalInputs(i int) *refusal.Refusal {
	if len(c.Matched) == 1 {
		return nil
	}
	for _, o := range c.AppendUnnamedReads(make([]mir.Operand, 0, edit.UsualUnnamedReads), i) {
		if c.WriterAbove(i, o) >= 0 {
			continue
		}
		j := c.ReaderAbove(i, o)
		for j >= 0 && c.WriterAbove(j, o) >= 0 {
			j = c.ReaderAbove(j, o)
		}
		if j >= 0 && !c.Unchanged(o, c.Matched[j], c.Matched[i]) {
			return c.Blame(refusal.New(refusal.Changed, "%s changes on the way to", c.RegName(o)), c.Matched[i])
		}
		// Guards and branches speak of the root's active lanes, so a pattern's `$exec` must be those.
		if c.spellsExec(i) && o.Reg == c.Processor.Exec() && c.WriterAbove(len(c.Matched)-1, o) < 0 && !c.SameExec(c.Matched[i], c.Root) {
			return c.Blame(refusal.New(refusal.Changed, "%s changes on the way to", c.RegName(o)), c.Root)
		}
	}
	return nil
}

func (c *Checker) spellsExec(i int) bool {
	m := &c.Expansion.Pattern[i]
	return slices.ContainsFunc(m.Operands[m.NumDefs:], func(hole dsl.Hole) bool {
		return hole.Kind == dsl.ExactHole && hole.Exact.IsPhysical() && c.Processor.Overlaps(hole.Exact.Reg, c.Processor.Exec())
	})
}
