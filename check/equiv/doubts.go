package equiv

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"rwc/internal/check/interp"
	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// disputedPoint names an open point that the change does away with, if the mismatch rests on it: the second
// function may then be what the hardware does. One that newly relies on such a point is simply different.
func (c *comparison) disputedPoint(inputs interp.Inputs, limit int) string {
	options, reason := c.options, ""
	var remaining []string
	for _, in := range c.changed[1] {
		remaining = append(remaining, openPoints(c.after.Meaning(in))...)
	}
	for _, in := range c.changed[0] {
		for _, point := range openPoints(c.before.Meaning(in)) {
			if !slices.Contains(remaining, point) {
				options.Disputed, reason = append(options.Disputed, in), point
			}
		}
	}
	if reason == "" {
		return ""
	}
	if c.unsure == nil {
		c.unsure = interp.New(c.first, c.processor, options)
	}
	if c.unsure.Run(inputs, limit) == interp.Finished && c.mismatch(c.unsure) != nil {
		return ""
	}
	return reason
}

func openPoints(meaning *target.Meaning) []string {
	var terms []*term.Term
	for _, out := range meaning.Outputs {
		terms = append(terms, out.Value)
	}
	for _, access := range slices.Concat(meaning.Loads, meaning.Stores) {
		terms = append(terms, cmp.Or(access.Made, access.Address), cmp.Or(access.Value, access.Address))
	}
	return term.OpenPoints(terms...)
}

// unmatchedOpaque lists the opaque operations that only one function has, if they could account for
// a mismatch. One without results that was merely dropped or added is a difference, whatever it does.
func (c *comparison) unmatchedOpaque() []string {
	var names [2][]string
	replaceable := c.first.Props&mir.Selected != c.second.Props&mir.Selected
	for side, run := range [...]*interp.Machine{c.before, c.after} {
		for name, in := range run.Opaque() {
			if !c.mentions(1-side, name) {
				names[side], replaceable = append(names[side], name), replaceable || in.NumDefs() > 0
			}
		}
	}
	if !replaceable && (names[0] == nil || names[1] == nil) {
		return nil
	}
	return slices.Sorted(slices.Values(slices.Concat(names[0], names[1])))
}

// mentions reports whether function 0 or 1 has the opaque operation anywhere.
func (c *comparison) mentions(side int, name string) bool {
	if f := [...]*mir.Function{c.first, c.second}[side]; c.opaque[side] == nil {
		c.opaque[side] = map[string]bool{}
		for in := range f.Instrs() {
			c.opaque[side][[...]*interp.Machine{c.before, c.after}[side].Meaning(in).Opaque] = true
		}
	}
	return c.opaque[side][name]
}

func (c *comparison) isTested() bool {
	return len(c.evidence[0].untested)+len(c.evidence[1].untested) == 0
}

func (c *comparison) whyUntested(reached []bool) string {
	f, untested, which := c.first, c.evidence[0].untested, "first"
	if len(untested) == 0 {
		f, untested, which = c.second, c.evidence[1].untested, "second"
	}
	in, why := untested[0], "no input gave it a defined result that was then used"
	if (f == c.first || c.samePaths) && !reached[in.Block.ID] {
		why = "no input reached it"
	}
	reason := fmt.Sprintf("%s on line %d of the %s function differs, and %s", f.OpcodeName(in), in.Line, which, why)
	if len(untested) > 1 {
		reason += fmt.Sprintf("; %d more of its instructions are untested", len(untested)-1)
	}
	return reason
}

// droppedPacing gives a reason for doubt if a wait or a no-op has gone or moved, and no trial can show it.
func (c *comparison) droppedPacing() string {
	sameStage := c.first.Props&mir.Selected == c.second.Props&mir.Selected
	for _, in := range c.changed[0] {
		if meaning := c.before.Meaning(in); meaning.Paces && (!meaning.Visible || c.options.SkipPacing || sameStage) {
			return fmt.Sprintf("%s on line %d differs, and timing is not modelled", c.first.OpcodeName(in), in.Line)
		}
	}
	return ""
}

// tradedEstimate gives a reason for doubt if only one function's changes use some estimate.
// Runs give it the nearest value, so their agreement says nothing of what the hardware does.
func (c *comparison) tradedEstimate() string {
	var users [2]map[uint64]*mir.Instr
	for side, e := range c.evidence {
		users[side] = map[uint64]*mir.Instr{}
		for _, in := range e.untested {
			for _, out := range e.machine.Meaning(in).Outputs {
				term.Walk(func(t *term.Term) {
					if t.IsApproximation() {
						users[side][t.Value] = in
					}
				}, out.Value)
			}
		}
	}
	for side, f := range [...]*mir.Function{c.first, c.second} {
		for _, estimate := range slices.Sorted(maps.Keys(users[side])) {
			if in := users[side][estimate]; users[1-side][estimate] == nil {
				return fmt.Sprintf("%s on line %d differs, and its exact result is not documented", f.OpcodeName(in), in.Line)
			}
		}
	}
	return ""
}

// mergedUncachedLoads gives a reason for doubt if the changes make fewer loads with cache bits.
// Each may find what another wave has just stored, and no trial has another wave.
func (c *comparison) mergedUncachedLoads() string {
	loads := inChanges(c, func(in *mir.Instr, meaning *target.Meaning) []*mir.Instr {
		if slices.ContainsFunc(meaning.Loads, func(a target.Access) bool { return a.Policy != nil }) {
			return []*mir.Instr{in}
		}
		return nil
	})
	if len(loads[1]) >= len(loads[0]) {
		return ""
	}
	in := loads[0][0]
	return fmt.Sprintf("%s on line %d has cache bits, and the second function has fewer such loads", c.first.OpcodeName(in), in.Line)
}

// raisedAlignment gives a reason for doubt if a new access claims more alignment than any that it replaces.
// Later passes believe the claim, and no trial depends on it.
func (c *comparison) raisedAlignment() string {
	var known uint64
	for _, in := range c.changed[0] {
		for _, m := range in.Mem {
			known = max(known, m.BaseAlign)
		}
	}
	for _, in := range c.changed[1] {
		if known != 0 && slices.ContainsFunc(in.Mem, func(m mir.MemOperand) bool { return m.BaseAlign > known }) {
			return fmt.Sprintf("%s on line %d of the second function claims more alignment than the first does", c.second.OpcodeName(in), in.Line)
		}
	}
	return ""
}

// disputedStore gives a reason for doubt if only one function's changes store what an open point decides.
// Runs take one side of the dispute.
func (c *comparison) disputedStore() string {
	points := inChanges(c, func(_ *mir.Instr, meaning *target.Meaning) (points []string) {
		for _, store := range meaning.Stores {
			if !meaning.Atomic {
				points = append(points, term.OpenPoints(store.Value)...)
			}
		}
		return points
	})
	for side := range points {
		for _, point := range points[side] {
			if !slices.Contains(points[1-side], point) {
				return "the result rests on " + point
			}
		}
	}
	return ""
}
