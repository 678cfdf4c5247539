package safety

import (
	"slices"

	"rwc/internal/refusal"
	"rwc/mir"
	"rwc/target"
)

// maxMove is how many instructions an access may be moved across.
const maxMove = 256

// checkOrder: memory accesses and side effects keep their order, and the matched
// ones and the new ones all find memory in one state.
func (c *Checker) checkOrder() *refusal.Refusal {
	if len(c.Matched) == 1 && c.Position == c.Root {
		return nil
	}
	if c.Allocated() {
		// Waits are in place by now, and they order plain register accesses too.
		if refused := c.checkNoneBetween(c.Position, c.Root, mir.SideEffects|mir.Call); refused != nil {
			return refused
		}
	}
	last := c.Root
	if !slices.ContainsFunc(c.Added, c.IsOrdered) {
		if last = c.lastOfSeveralOrdered(); last == nil {
			return nil
		}
	} else if c.Position != c.Root {
		return refusal.New(refusal.Reordered, "a memory access or a side effect stays at the root")
	}
	for _, in := range c.Matched {
		switch {
		case in == c.Root || !c.IsOrdered(in):
		case !c.IsRemovable(in) || in.Block != last.Block:
			return c.Blame(refusal.New(refusal.Reordered, "the replacement would repeat or move"), in)
		case in != last && (!in.IsInvariantAccess() || c.Allocated()):
			if refused := c.checkNoneBetween(in.Next, last, mir.Ordered&^mir.MayLoad); refused != nil {
				return refused
			}
		}
	}
	return nil
}

// lastOfSeveralOrdered is nil unless two matched instructions are ordered.
func (c *Checker) lastOfSeveralOrdered() (last *mir.Instr) {
	several := false
	for _, in := range c.Matched {
		if in != last && c.IsOrdered(in) {
			if several = last != nil; last == nil || in == c.Root || last.Before(in) {
				last = in
			}
		}
	}
	if !several {
		return nil
	}
	return last
}

// checkNoneBetween looks from `from` up to `to` for the traits, or an ordered load.
func (c *Checker) checkNoneBetween(from, to *mir.Instr, traits mir.Traits) *refusal.Refusal {
	distance := 0
	for in := from; in != to; in = in.Next {
		if in.IsDebug() {
			continue
		}
		if distance++; distance > maxMove {
			return refusal.New(refusal.Reordered, "the matched instructions are too far apart")
		}
		if desc := c.Describe(in); desc == nil || desc.Is(traits) || in.IsInlineAsm() || desc.Is(mir.MayLoad) && !in.IsPlainAccess() {
			return c.Blame(refusal.New(refusal.Reordered, "the replacement would move past"), in)
		}
	}
	return nil
}

// checkCountedAccesses: a volatile or atomic access stays one access of its kind and
// size. So does any in allocated code, whose waits count the accesses in flight.
func (c *Checker) checkCountedAccesses() *refusal.Refusal {
	if c.Policy.TakesOverRoot {
		return nil
	}
	isAccess := func(in *mir.Instr) bool { return c.Describe(in).Is(mir.TouchesMemory) }
	for _, in := range c.Dead {
		if !isAccess(in) || in.IsPlainAccess() && !c.Allocated() {
			continue
		}
		added := slices.DeleteFunc(slices.Clone(c.Added), func(added *mir.Instr) bool { return !isAccess(added) })
		removed := slices.DeleteFunc(slices.Clone(c.Dead), func(old *mir.Instr) bool { return !isAccess(old) })
		if len(added) != 1 || len(removed) != 1 || !c.accessAlike(in, added[0]) {
			return c.Blame(refusal.New(refusal.Reordered, "only one access of the same kind and size may replace"), in)
		}
	}
	return nil
}

func (c *Checker) accessAlike(a, b *mir.Instr) bool {
	alike := func(a, b target.Access) bool { return a.Memory == b.Memory && a.Bits == b.Bits && a.Scalar == b.Scalar }
	x, y := c.Processor.Meaning(c.Func, a), c.Processor.Meaning(c.Func, b)
	return c.Describe(a).Traits&mir.TouchesMemory == c.Describe(b).Traits&mir.TouchesMemory &&
		slices.EqualFunc(x.Loads, y.Loads, alike) && slices.EqualFunc(x.Stores, y.Stores, alike)
}
