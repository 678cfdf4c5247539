// Package generalize turns a replacement for one fragment into a rule for all the code of which it
// can be proved. It may import dag and what that may, dsl, internal/check and check/prove.
//
// Each step proposes a weaker rule. Tests choose among the proposals, and the prover has the last word.
package generalize

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"time"

	"rwc/dsl"
	"rwc/internal/check"
	"rwc/internal/check/prove"
	"rwc/internal/discover/dag"
	"rwc/internal/discover/form"
	"rwc/target"
	"rwc/term"
)

// Generalizer serves one fragment.
type Generalizer struct {
	Judge   *Judge
	Machine *dag.Machine
	// timeouts counts the proofs that have failed, and used up most of their time.
	timeouts int
}

// mostTimeouts is when a Generalizer stops trying weaker rules.
const mostTimeouts = 2

// HasTimedOut reports whether some proof has.
func (g *Generalizer) HasTimedOut() bool { return g.timeouts > 0 }

// Parse checks the text of one rule.
func Parse(t target.Target, text string) (*dsl.Rule, error) {
	rules, err := dsl.Parse(t, "discovered.rules", text)
	if err != nil {
		return nil, err
	}
	return rules[0], nil
}

// Verdict is that on a draft, for the GPU that it was found for.
func (g *Generalizer) Verdict(d *Draft) check.Result {
	if g.timeouts >= mostTimeouts {
		return check.Result{Verdict: check.Unproved, Reason: prove.ErrTimeout.Error()}
	}
	return g.verdictOn(d, d.Catalog.Processor)
}

func (g *Generalizer) verdictOn(d *Draft, gpus ...target.Processor) check.Result {
	rule, err := Parse(gpus[0], d.Text("draft"))
	if err != nil {
		return check.Result{Verdict: check.Unproved, Reason: err.Error()}
	}
	start := time.Now()
	result := g.Judge.Prove(rule, gpus)
	if result.Verdict != check.Proved && time.Since(start) > proofTime/2 {
		g.timeouts++
	}
	return result
}

// Proves reports whether the Verdict is proved.
func (g *Generalizer) Proves(d *Draft) bool { return g.Verdict(d).Verdict == check.Proved }

// WithConditions returns a draft that is not proved with those conditions of its site under which it is proved, or nil.
// It asks for the whole float mode or none of it, since the prover does not try each switch alone.
func (g *Generalizer) WithConditions(d *Draft) *Draft {
	choices := []dag.Conditions{{Other: d.atSite.Other}}
	if slices.ContainsFunc(slices.Concat(d.Instrs, d.Added), func(in dag.Instr) bool { return in.Form.ReadsMode }) {
		choices = append(choices, dag.Conditions{Mode: d.atSite.Mode}, d.atSite)
	}
	for _, conditions := range choices {
		guarded := d.clone()
		if guarded.Conditions = conditions; len(conditions.Mode)+len(conditions.Other) > 0 && !g.HasTimedOut() && g.Proves(guarded) {
			return guarded
		}
	}
	return nil
}

// TestOf reads a counterexample to a draft. Its first lane stands for the wave.
func TestOf(d *Draft, c *check.Counterexample) dag.Test {
	t := dag.Test{Exec: term.Mask(d.Catalog.Processor.Lanes())}
	for i := range d.Inputs {
		t.Inputs[i], _ = valueIn(c, InputName(i))
	}
	if exec, ok := valueIn(c, "$exec"); ok {
		t.Exec = exec | 1
	}
	return t
}

func valueIn(c *check.Counterexample, name string) (uint64, bool) {
	for _, input := range c.Inputs {
		if first, _, _ := strings.Cut(input.Value, ","); input.Name == name {
			v, err := strconv.ParseUint(first, 0, 64)
			return v, err == nil
		}
	}
	return 0, false
}

// enoughTests is how many a weaker rule must pass.
const enoughTests = 300

func (g *Generalizer) passes(d *Draft) bool { return g.Machine.Holds(d.Rewrite, enoughTests) }

// WithoutKeptLines drops the lines that stay, where tests see no need for them. It returns d itself if there are none.
func (g *Generalizer) WithoutKeptLines(d *Draft) *Draft { return cutLines(d, g.passes) }

// Lean drops the lines and the facts that a proved draft does not need.
func (g *Generalizer) Lean(d *Draft) *Draft {
	passes := g.passes
	lean := weakenKnown(dropFacts(cutLines(d, passes), passes), passes)
	if lean.Body() != d.Body() && !g.Proves(lean) {
		// The tests missed something, so each step needs its own proof.
		holds := func(d *Draft) bool { return passes(d) && g.Proves(d) }
		lean = dropFacts(cutLines(d, holds), holds)
		if weaker := weakenKnown(lean, passes); weaker.Body() != lean.Body() && g.Proves(weaker) {
			lean = weaker
		}
	}
	return lean
}

// cutLines makes an input of each matched instruction that stays, where what is known of its result is enough.
func cutLines(d *Draft, holds func(*Draft) bool) *Draft {
	for i := len(d.Instrs) - 2; i >= 0; i-- {
		if d.Redefines || !d.Kept().Has(i) && d.Instrs[i].Saves > 0 {
			continue
		}
		if cut := withoutLine(d, i); cut != nil && holds(cut) {
			return cutLines(cut, holds)
		}
	}
	return d
}

// withoutLine is nil if the line cannot go.
func withoutLine(d *Draft, line int) *Draft {
	d = d.clone()
	kept, possible := d.Kept(), true
	inputs := map[int]int{}
	d.EachRef(func(ref *dag.Ref, _ int, _ bool) {
		if ref.Kind != dag.FromInstr || ref.Index != line {
			return
		}
		if _, ok := inputs[ref.Result]; !ok {
			input := dag.Input{Type: d.Instrs[line].Form.Results[ref.Result].Type}
			if known := d.Instrs[line].AsInput[ref.Result]; known != nil {
				input = *known
			}
			possible = possible && (input.Kind != form.Flag || ref != &d.Out)
			inputs[ref.Result], d.Inputs = len(d.Inputs), append(d.Inputs, input)
		}
		*ref = dag.Ref{Kind: dag.FromInput, Index: inputs[ref.Result], Part: ref.Part}
	})
	// What the root no longer reaches goes too, and the rest is numbered anew.
	reached := dag.Feeding(d.Instrs, dag.Ref{Kind: dag.FromInstr, Index: len(d.Instrs) - 1})
	possible = possible && d.Price(d.All()&^reached&^kept) == 0
	matched, old := len(d.Instrs), d.Instrs
	d.Instrs = nil
	for i := range old {
		if reached.Has(i) {
			d.Instrs = append(d.Instrs, old[i])
		}
	}
	var order []int
	d.EachRef(func(ref *dag.Ref, _ int, isMatched bool) {
		switch {
		case ref.Kind == dag.FromInput:
			if !slices.Contains(order, ref.Index) {
				possible, order = possible && isMatched, append(order, ref.Index)
			}
			ref.Index = slices.Index(order, ref.Index)
		case ref.Kind == dag.FromInstr && ref.Index >= matched:
			ref.Index += len(d.Instrs) - matched
		case ref.Kind == dag.FromInstr:
			possible = possible && reached.Has(ref.Index)
			ref.Index = bits.OnesCount16(uint16(reached) & (1<<ref.Index - 1))
		}
	})
	all := d.Inputs
	d.Inputs = nil
	for _, i := range order {
		d.Inputs = append(d.Inputs, all[i])
	}
	if !possible || len(d.Inputs) > dag.MaxInputs {
		return nil
	}
	return d
}

// tryChange returns the draft with one input changed if that holds, and else as it is.
func tryChange(d *Draft, i int, holds func(*Draft) bool, change func(*dag.Input)) *Draft {
	weaker := d.clone()
	before := weaker.Inputs[i]
	if change(&weaker.Inputs[i]); (weaker.Inputs[i].Known != before.Known || len(weaker.Inputs[i].Facts) != len(before.Facts)) && holds(weaker) {
		return weaker
	}
	return d
}

// tryUsing returns the draft with those bits of its result used if that holds, and else as it is.
func tryUsing(d *Draft, used uint64, holds func(*Draft) bool) *Draft {
	weaker := d.clone()
	if weaker.Unused &^= used; weaker.Unused != d.Unused && holds(weaker) {
		return weaker
	}
	return d
}

func dropFacts(d *Draft, holds func(*Draft) bool) *Draft {
	d = tryUsing(d, d.Unused, holds)
	for i := range d.Inputs {
		d = tryChange(d, i, holds, func(input *dag.Input) { input.Known.One = 0 })
		d = tryChange(d, i, holds, func(input *dag.Input) { input.Known.Zero = 0 })
		for j := len(d.Inputs[i].Facts) - 1; j >= 0; j-- {
			d = tryChange(d, i, holds, func(input *dag.Input) { input.Facts = slices.Delete(slices.Clone(input.Facts), j, j+1) })
		}
	}
	return d
}

// weakenKnown forgets known and unused bits one at a time, from the lowest, which leaves the widest range.
func weakenKnown(d *Draft, holds func(*Draft) bool) *Draft {
	for bit := range term.LanesIn(d.Unused) {
		d = tryUsing(d, 1<<bit, holds)
	}
	for i := range d.Inputs {
		for bit := range term.LanesIn(d.Inputs[i].Known.Zero | d.Inputs[i].Known.One) {
			d = tryChange(d, i, holds, func(input *dag.Input) {
				input.Known = term.Known{Zero: input.Known.Zero &^ (1 << bit), One: input.Known.One &^ (1 << bit)}
			})
		}
	}
	return d
}

// GPUsFor lists those on which a rule must be proved: the one that it was found for, and the representatives of the rest.
func GPUsFor(own target.Processor) []target.Processor {
	return append([]target.Processor{own}, own.Representatives()...)
}

// ForAllGPUs returns the draft with the weakest guard on the GPU under which it is proved everywhere, or nil.
func (g *Generalizer) ForAllGPUs(d *Draft) *Draft {
	own := d.Catalog.Processor
	ask := func(name string) uint64 {
		hooks := own.Hooks()
		return hooks[slices.IndexFunc(hooks, func(h *target.Hook) bool { return h.Name == name })].Ask(onProcessor{processor: own}, nil)
	}
	wave, generation := fmt.Sprint("wave_size() == ", own.Lanes()), ask("generation")
	ladder := []string{"", wave, fmt.Sprint("generation() >= ", generation), fmt.Sprint("generation() <= ", generation),
		fmt.Sprint("generation() == ", generation), fmt.Sprint("generation() == ", generation, " && ", wave)}
	for _, guard := range ladder {
		limited := d.clone()
		if guard != "" {
			limited.Guards = slices.Insert(limited.Guards, 0, guard)
		}
		timeouts := g.timeouts
		if g.verdictOn(limited, GPUsFor(own)...).Verdict == check.Proved {
			return limited
		} else if g.timeouts > max(timeouts, mostTimeouts) {
			break
		}
	}
	return nil
}

// onProcessor is a site for the hooks that ask about the GPU alone.
type onProcessor struct {
	target.Site
	processor target.Processor
}

func (s onProcessor) Processor() target.Processor { return s.processor }
