package harvest

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"rwc/dsl"
	"rwc/internal/check/search"
	"rwc/internal/discover/dag"
	"rwc/internal/discover/form"
	"rwc/internal/flow"
	"rwc/internal/site"
	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// question is a call of a hook whose yes tells the prover something.
type question struct {
	hook *target.Hook
	// guard spells the call, with %s for the operand if there is one.
	guard string
	args  []target.Arg
	// facts has, by width, what a yes says of the operand. It is nil where tests cannot tell.
	facts map[int]*dag.Fact
}

// factFinder asks every such hook, so that a new one joins in by itself.
type factFinder struct {
	flow                    *flow.Flow
	site                    *site.Site
	ofGPU, ofRoot, ofValues []*question
}

func newFactFinder(fl *flow.Flow) *factFinder {
	finder := &factFinder{flow: fl, site: site.New(fl)}
	for _, hook := range dsl.Hooks(fl.Processor) {
		if hook.Fact == nil && hook.Reads != target.ReadsProcessor || hook.Ask == nil || hook.Result != target.Bool {
			continue
		}
		list, partial := &finder.ofRoot, question{hook: hook, guard: hook.Name + "("}
		params := hook.Params
		if hook.Reads == target.ReadsProcessor {
			list = &finder.ofGPU
		} else if len(params) > 0 && params[0].Kind == target.Value {
			list, params = &finder.ofValues, params[1:]
			partial = partial.with("%s", target.Arg{})
		}
		*list = append(*list, partial.completions(params)...)
	}
	return finder
}

func (q question) with(text string, arg target.Arg) question {
	if len(q.args) > 0 {
		q.guard += ", "
	}
	q.guard, q.args = q.guard+text, append(slices.Clone(q.args), arg)
	return q
}

// floatTypes are those in which a register may be read.
var floatTypes = [...]mir.Type{mir.Scalar(16), mir.Vector(2, mir.Scalar(16)), mir.Scalar(32), mir.Vector(2, mir.Scalar(32)), mir.Scalar(64)}

// completions lists the calls with each word and type for the remaining parameters. There are none if one can be anything.
func (q question) completions(params []target.Param) (all []*question) {
	switch {
	case len(params) == 0:
		q.guard += ")"
		return []*question{&q}
	case params[0].Kind == target.Word && params[0].Words != nil:
		for _, word := range params[0].Words() {
			all = append(all, q.with(strconv.Quote(word), target.Arg{Word: word}).completions(params[1:])...)
		}
	case params[0].Kind == target.Type:
		for _, t := range floatTypes {
			all = append(all, q.with(t.String(), target.Arg{Number: uint64(t)}).completions(params[1:])...)
		}
	}
	return all
}

// identify hashes the GPU and a float mode. Compilers spell the same features in many ways, so it asks for each.
func (ff *factFinder) identify(mode []string) uint64 {
	h := term.Hash(ff.flow.Processor.Spec().CPU + strings.Join(mode, " "))
	for _, q := range ff.ofGPU {
		if len(q.args) == 1 && q.args[0].Word != "" {
			h = term.Mix(h, q.hook.Ask(ff.site, q.args))
		}
	}
	return h
}

// enter moves to an instruction, and lists the conditions that hold there.
func (ff *factFinder) enter(root *mir.Instr) (conditions dag.Conditions) {
	ff.site.Enter(nil, root, nil)
	for _, q := range ff.ofRoot {
		switch {
		case q.hook.Ask(ff.site, q.args) == 0:
		case len(q.args) > 0:
			conditions.Mode = append(conditions.Mode, q.guard)
		default:
			conditions.Other = append(conditions.Other, q.guard)
		}
	}
	return conditions
}

// describe tells what is known of v, which is a copy of source.
func (ff *factFinder) describe(v flow.Value, source mir.Operand, isMask bool) *dag.Input {
	input := &dag.Input{Type: form.Type{Bits: ff.flow.Bits(v.Operand), IsMask: isMask}, Known: ff.site.Bounds(v.Operand, v.At).Known}
	input.IsInvariant = target.IsLoopInvariant(ff.site, target.Arg{Operand: v.Operand, At: v.At})
	if !ff.flow.IsPerLane(source.Reg) {
		input.Kind = form.Scalar
	}
	for _, q := range ff.ofValues {
		q.args[0] = target.Arg{Operand: v.Operand, At: v.At}
		if fact := ff.factOf(q, input.Bits); fact != nil && q.hook.Ask(ff.site, q.args) != 0 {
			input.Facts = append(input.Facts, fact)
		}
	}
	return input
}

func (ff *factFinder) factOf(q *question, bits int) *dag.Fact {
	fact, ok := q.facts[bits]
	if ok {
		return fact
	}
	p := ff.flow.Processor
	values := make([]*term.Term, len(q.args))
	values[0] = term.Var(bits, 0)
	holds := term.NewFunc(q.hook.Fact(target.Premise{
		Processor: p, Function: ff.flow.Func, Answer: term.Bool(true), Args: values, Given: q.args, Exec: term.Var(p.Lanes(), form.Exec),
	}), form.Exec+1)
	if splitsValues(holds, bits, p.Lanes()) {
		fact = &dag.Fact{Guard: q.guard, Holds: holds}
	}
	if q.facts == nil {
		q.facts = map[int]*dag.Fact{}
	}
	q.facts[bits] = fact
	return fact
}

// splitsValues reports whether a fact holds of some test values and not of others.
func splitsValues(holds *term.Func, bits, lanes int) bool {
	var frame form.Frame
	var seen [2]bool
	picker := search.Picker{Random: rand.New(rand.NewPCG(1, 1))}
	for i := 0; i < 256 && !(seen[0] && seen[1]); i++ {
		piece := max(1, bits>>(i%2))
		frame[0], frame[form.Exec] = (picker.PickFloat(piece)|picker.PickFloat(piece)<<piece)&term.Mask(bits), picker.Random.Uint64()&term.Mask(lanes)|1
		seen[holds.Call(frame[:])] = true
	}
	return seen[0] && seen[1]
}
