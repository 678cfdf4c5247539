package generalize

import (
	"slices"
	"strings"

	"rwc/internal/check"
	"rwc/internal/check/search"
	"rwc/internal/discover/dag"
)

// naming is a draft whose pattern's constants may vary. A hole is a number that follows from
// them: a constant of the replacement, or the mask of the zeros that an input must have.
type naming struct {
	*Generalizer
	draft    *Draft
	original values
	count    int
	// holes has the formula for each; one that is nil keeps its number.
	holes []*expr
	// trials are other values for the names, each with whether the draft seems to hold for it.
	trials []trial
}

type trial struct {
	values
	holds bool
}

const (
	trialCount, testsPerTrial = 160, 40
	// mostFormulas are compared for one hole.
	mostFormulas = 5
	// mostProofs are tried, each with the counterexamples of those before.
	mostProofs = 5
)

// NameConstants returns a proved draft for as many values of its constants as it can find, or else the draft itself.
func (g *Generalizer) NameConstants(d *Draft) *Draft {
	n := &naming{Generalizer: g, draft: d}
	d.EachRef(func(ref *dag.Ref, bits int, isMatched bool) {
		if isMatched && isNumber(ref, bits) && n.nameOf(ref) < 0 && n.count < mostNames {
			n.original[n.count] = uint32(ref.Constant)
			n.count++
		}
	})
	// A rule that gains only by its choice of constant must keep that.
	if n.count == 0 || d.Gain < dag.SlotPrice/2 && len(d.Instrs) == 1 {
		return d
	}
	n.makeTrials()
	n.chooseFormulas()
	for range mostProofs {
		pinned, guards := n.chooseGuards()
		if !slices.Contains(pinned[:n.count], false) {
			break
		}
		named := n.spell(pinned, guards, false)
		result := g.Verdict(named)
		if result.Verdict == check.Proved {
			if open := n.spell(pinned, guards, true); open.Body() != named.Body() && g.Proves(open) {
				return open
			}
			return named
		}
		if result.Counterexample == nil {
			break
		}
		refuted := trial{values: n.original}
		for i := range n.count {
			if v, ok := valueIn(result.Counterexample, names[i]); ok {
				refuted.values[i] = uint32(v)
			}
		}
		n.trials = append(n.trials, refuted)
	}
	return d
}

func isNumber(ref *dag.Ref, bits int) bool { return ref.Kind == dag.Constant && bits == 32 }

func (n *naming) nameOf(ref *dag.Ref) int {
	return slices.Index(n.original[:n.count], uint32(ref.Constant))
}

// each visits the named constants of a copy of the draft, and its holes, which are numbered in that order.
func (n *naming) each(d *Draft, name func(ref *dag.Ref, i int), hole func(number *uint64, text *string, i int)) {
	next := 0
	d.EachRef(func(ref *dag.Ref, bits int, isMatched bool) {
		switch {
		case !isNumber(ref, bits):
		case !isMatched:
			hole(&ref.Constant, &ref.Text, next)
			next++
		case n.nameOf(ref) >= 0:
			name(ref, n.nameOf(ref))
		}
	})
	for i := range d.Inputs {
		if input := &d.Inputs[i]; input.Known.Zero != 0 && input.Bits == 32 {
			hole(&input.Known.Zero, &d.zeroMasks[i], next)
			next++
		}
	}
}

func (n *naming) makeTrials() {
	picker := search.Picker{Random: n.Machine.Random}
	for _, v := range n.original[:n.count] {
		picker.Favour(uint64(v))
	}
	for len(n.trials) < trialCount {
		t := trial{values: n.original}
		// Half of the trials change one name, so that it is tried even where the others must keep their values.
		only := picker.Random.IntN(2 * n.count)
		for i, v := range t.values[:n.count] {
			if only < n.count && i != only {
				continue
			}
			// Values like the original one are the likeliest to work.
			by := picker.Random.IntN(16)
			t.values[i] = [...]uint32{v, v, v, v, uint32(picker.Pick(32)), uint32(picker.Pick(32)), v << by, v >> by, v ^ uint32(by), v<<by | (1<<by - 1)}[picker.Random.IntN(10)]
		}
		if t.values != n.original {
			n.trials = append(n.trials, t)
		}
	}
}

// runTrials returns how many hold with the present formulas.
func (n *naming) runTrials() (holding int) {
	for i := range n.trials {
		t, d := &n.trials[i], n.draft.clone()
		n.each(d, func(ref *dag.Ref, i int) { ref.Constant = uint64(t.values[i]) }, func(number *uint64, _ *string, i int) {
			if n.holes[i] != nil {
				*number = uint64(n.holes[i].eval(&t.values))
			}
		})
		// A guard that asks for every bit to be zero makes anything hold, and nothing match.
		isIdle := slices.ContainsFunc(d.Inputs, func(input dag.Input) bool { return input.Bits == 32 && uint32(^input.Known.Zero) == 0 })
		if t.holds = n.Machine.Holds(d.Rewrite, testsPerTrial); t.holds && !isIdle {
			holding++
		}
	}
	return holding
}

// chooseFormulas improves one hole at a time.
func (n *naming) chooseFormulas() {
	all := expressions(n.count)
	var choices [][]*expr
	n.each(n.draft, func(*dag.Ref, int) {}, func(number *uint64, _ *string, _ int) {
		var fitting []*expr
		for i := range all {
			if len(fitting) < mostFormulas && uint64(all[i].eval(&n.original)) == *number {
				fitting = append(fitting, &all[i])
			}
		}
		// The number itself is the simplest formula of all, but for a name.
		isName := len(fitting) > 0 && slices.Contains(names[:], fitting[0].text)
		fitting = slices.Insert(fitting, int(truth(isName)), nil)
		choices, n.holes = append(choices, fitting), append(n.holes, fitting[0])
	})
	best := n.runTrials()
	for i, fitting := range choices {
		for _, formula := range fitting[1:] {
			before := n.holes[i]
			n.holes[i] = formula
			if holding := n.runTrials(); holding > best+best/8 {
				best = holding
			} else {
				n.holes[i] = before
			}
		}
	}
	n.runTrials()
}

// chooseGuards pins the names that must keep their values, and finds guards for the rest.
func (n *naming) chooseGuards() (pinned [mostNames]bool, guards []string) {
	trials, candidates := slices.Clone(n.trials), slices.DeleteFunc(predicates(n.count), func(p expr) bool { return p.eval(&n.original) == 0 })
	var pins []expr
	for i := range n.count {
		pins = append(pins, expr{names[i], func(v *values) uint32 { return truth(v[i] == n.original[i]) }})
	}
	for {
		chosen := cover(trials, slices.Concat(pins, candidates))
		// A name that the guards leave next to no other value is clearer as a number.
		stuck := slices.IndexFunc(pins, func(pin expr) bool {
			i, others := slices.Index(names[:], pin.text), map[uint32]bool{}
			for _, t := range trials {
				if t.meets(chosen) && pin.eval(&t.values) == 0 {
					others[t.values[i]] = true
				}
			}
			return len(others) < 3
		})
		if stuck < 0 {
			for _, guard := range chosen {
				guards = append(guards, guard.text)
			}
			return pinned, guards
		}
		pin := pins[stuck]
		pinned[slices.Index(names[:], pin.text)], pins = true, slices.Delete(pins, stuck, stuck+1)
		trials = slices.DeleteFunc(trials, func(t trial) bool { return pin.eval(&t.values) == 0 })
		candidates = slices.DeleteFunc(candidates, func(p expr) bool { return strings.Contains(p.text, pin.text) })
	}
}

func (t *trial) meets(guards []expr) bool {
	return !slices.ContainsFunc(guards, func(guard expr) bool { return guard.eval(&t.values) == 0 })
}

// cover picks guards that rule out every trial that fails, and as few others as it can.
func cover(trials []trial, candidates []expr) (chosen []expr) {
	for left := slices.Clone(trials); ; {
		best, bestScore := -1, 0.0
		for c, candidate := range candidates {
			var ruledOut [2]float64
			for i := range left {
				if candidate.eval(&left[i].values) == 0 {
					ruledOut[truth(left[i].holds)]++
				}
			}
			if score := ruledOut[0] / (ruledOut[1] + 4); score > bestScore {
				best, bestScore = c, score
			}
		}
		if best < 0 {
			break
		}
		chosen = append(chosen, candidates[best])
		left = slices.DeleteFunc(left, func(t trial) bool { return !t.meets(chosen) })
	}
	for i := len(chosen) - 1; i >= 0; i-- {
		if rest := slices.Delete(slices.Clone(chosen), i, i+1); !slices.ContainsFunc(trials, func(t trial) bool { return !t.holds && t.meets(rest) }) {
			chosen = rest
		}
	}
	return chosen
}

func (n *naming) mentionsOpenName(text string, pinned [mostNames]bool) bool {
	for i := range n.count {
		if !pinned[i] && strings.Contains(text, names[i]) {
			return true
		}
	}
	return false
}

// spell writes the names into the draft. With anyValue, one that no formula or guard computes with matches a register too.
func (n *naming) spell(pinned [mostNames]bool, guards []string, anyValue bool) *Draft {
	d := n.draft.clone()
	formulas := slices.Clone(guards)
	for _, hole := range n.holes {
		if hole != nil && !slices.Contains(names[:], hole.text) {
			formulas = append(formulas, hole.text)
		}
	}
	// A mask of known zeros must be a number.
	anyValue = anyValue && !slices.ContainsFunc(d.Inputs, func(input dag.Input) bool { return input.Known.Zero != 0 })
	var inPattern, inFormula []string
	for i, name := range names[:n.count] {
		switch {
		case pinned[i]:
			inPattern = append(inPattern, "")
			inFormula = append(inFormula, name, "u32("+number(uint64(n.original[i]), 32)+")")
		case anyValue && !strings.Contains(strings.Join(formulas, " "), name):
			inPattern = append(inPattern, "%"+name[1:])
			inFormula = append(inFormula, name, "%"+name[1:])
		default:
			inPattern = append(inPattern, name)
		}
	}
	rename := strings.NewReplacer(inFormula...)
	n.each(d, func(ref *dag.Ref, i int) { ref.Text = inPattern[i] }, func(_ *uint64, text *string, i int) {
		if hole := n.holes[i]; hole != nil && n.mentionsOpenName(hole.text, pinned) {
			*text = rename.Replace(hole.text)
		}
	})
	for i, mask := range d.zeroMasks {
		d.zeroMasks[i] = expr{text: mask}.inBrackets()
	}
	for _, guard := range guards {
		d.Guards = append(d.Guards, rename.Replace(guard))
	}
	return d
}
