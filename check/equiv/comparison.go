package equiv

import (
	"fmt"
	"slices"
	"strings"

	"rwc/internal/check/interp"
	"rwc/mir"
	"rwc/target"
)

// outcome is what one trial shows.
type outcome uint8

const (
	agreed outcome = iota
	differed
	// inconclusive trials say nothing; a doubtful one rules out Same.
	inconclusive
	doubtful
)

// comparison holds the machines for one pair of functions.
type comparison struct {
	processor     target.Processor
	first, second *mir.Function
	// before follows undefined bits. after has garbage in their place, which shows as a mismatch.
	before, after *interp.Machine
	// unsure is before with disputed results undefined, once that is needed.
	unsure *interp.Machine
	// contracting is likewise before with the bits undefined that contraction may change.
	contracting *interp.Machine
	// unpromising compares the functions with no promise of alignment, once that is needed.
	unpromising *comparison
	options     interp.Options
	samePaths   bool
	changed     [2][]*mir.Instr
	// calleeSaved are the registers that the second function must restore.
	calleeSaved []mir.Reg
	evidence    [2]*evidence
	opaque      [2]map[string]bool
	difference  *Difference
	drawn       drawn
}

func newComparison(p target.Processor, before, after *mir.Function) *comparison {
	c := &comparison{processor: p, first: before, second: after, samePaths: sameGraph(before, after), changed: changes(p, before, after)}
	c.options = interp.Options{Shared: true, Meanings: map[*mir.Instr]*target.Meaning{}}
	c.calleeSaved = c.newlyWrittenCalleeSaved()
	var pacing [2]int
	for side, f := range [...]*mir.Function{before, after} {
		for _, in := range c.changed[side] {
			if c.options.Meanings[in] = p.Meaning(f, in); c.options.Meanings[in].Paces {
				pacing[side]++
			}
		}
	}
	// To wait more is harmless, so then waits are not matched.
	c.options.SkipPacing = pacing[1] > pacing[0]
	c.after = interp.New(after, p, c.options)
	// A fresh value is one that the scalar cache might have held.
	c.options.TrackUndefined, c.options.Coherent = true, !readsScalarCache(after, c.after)
	c.before = interp.New(before, p, c.options)
	c.evidence = [2]*evidence{newEvidence(p, before, c.before, c.changed[0], false), newEvidence(p, after, c.after, c.changed[1], true)}
	return c
}

func readsScalarCache(f *mir.Function, m *interp.Machine) bool {
	for in := range f.Instrs() {
		if slices.ContainsFunc(m.Meaning(in).Loads, func(a target.Access) bool { return a.Memory == target.ScalarCache }) {
			return true
		}
	}
	return false
}

// slowdown is how many times longer the second function may run: a waterfall loop goes round once a lane.
const slowdown = 100

func (c *comparison) secondLimit(limit int) int {
	return limit + slowdown*min(c.before.Steps, limit/10)
}

func (c *comparison) try(inputs interp.Inputs, limit int) (outcome, string) {
	inputs = c.drawn.over(inputs)
	switch c.before.Run(inputs, limit) {
	case interp.OutOfSteps:
		return inconclusive, "no input ends within the step limit"
	case interp.Undefined:
		return inconclusive, "the first function's path or an address that it uses is undefined"
	}
	if c.after.Run(inputs, c.secondLimit(limit)) == interp.Finished {
		c.difference = c.mismatch(c.before)
	} else if c.difference = c.pathMismatch(c.before); c.difference == nil {
		return doubtful, "the second function ran on past the step limit where the first ended"
	}
	if c.difference == nil {
		return agreed, ""
	}
	if c.isContraction(inputs, limit) {
		return inconclusive, "results differ, but only as the contract flag allows"
	}
	if c.restsOnMisalignment(inputs, limit) {
		return inconclusive, "results differ, but only where an address is less aligned than the first function promises"
	}
	if names := c.unmatchedOpaque(); len(names) > 0 {
		return doubtful, fmt.Sprintf("results differ, but rwc has no meaning for %s", strings.Join(names, ", "))
	}
	if point := c.disputedPoint(inputs, limit); point != "" {
		return doubtful, "results differ, but only where the first function rests on " + point
	}
	return differed, ""
}
