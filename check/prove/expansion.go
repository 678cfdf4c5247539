package prove

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"rwc/check"
	"rwc/check/claim"
	"rwc/check/sketch"
	"rwc/dsl"
	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// outcome is what was found of one expansion.
type outcome struct {
	// fires says that the guards can hold somewhere; obstacle is otherwise why not.
	fires    bool
	obstacle string
	// doubt is why the expansion is not proved, short of a counterexample.
	doubt          error
	counterexample *check.Counterexample
	types          []mir.Type
	lengths        []int
}

// maxSketches bounds the combinations of types and banks on one processor.
const maxSketches = 4096

func (w *worker) proveExpansion(e *dsl.Expansion, processors []target.Processor) (o outcome) {
	for _, p := range processors {
		count := 0
		for s := range sketch.All(e, p) {
			if count++; count > maxSketches {
				o.doubt = fmt.Errorf("the pattern leaves more than %d combinations of types and banks open", maxSketches)
				return o
			}
			for _, c := range claim.All(s) {
				w.judge(s, c, &o)
				if o.counterexample != nil {
					o.counterexample.Expansion, o.counterexample.Processor = e.Label, check.Flags(p)
					o.counterexample.Inputs = append(s.Choices(), o.counterexample.Inputs...)
				}
				if o.counterexample != nil || errors.Is(o.doubt, errTimeout) || w.ctx.Err() != nil {
					return o
				}
			}
		}
	}
	return o
}

// judge adds one claim to the outcome.
func (w *worker) judge(s *sketch.Sketch, c *claim.Claim, o *outcome) {
	if c.Refusal != "" {
		o.obstacle = cmp.Or(o.obstacle, c.Refusal)
		return
	}
	wv := newWave(c)
	values, err := w.ask(wv.table, wv.encode(term.Bool(true), false), w.limit)
	if values == nil && err == nil {
		o.obstacle = "its guards cannot hold"
		return
	}
	o.fires, o.types, o.lengths = true, union(o.types, s.Types()), union(o.lengths, s.Lengths)
	if err == nil && c.Gap != "" {
		err = errors.New(c.Gap)
	} else if err == nil {
		o.counterexample, err = w.refute(c)
	}
	if o.doubt == nil || errors.Is(err, errTimeout) {
		o.doubt = err
	}
}

func union[T cmp.Ordered](a, b []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// searchMoves is the effort spent on a counterexample where z3 gives none.
const searchMoves = 20000

// refute returns a counterexample that the evaluator confirms, or nil if the claim is proved.
func (w *worker) refute(c *claim.Claim) (*check.Counterexample, error) {
	wrong := c.Wrong()
	var doubt error
	for _, exact := range [...]bool{false, true} {
		wv := newWave(c)
		values, err := w.solve(wv, wv.encode(wrong, exact))
		switch {
		case values == nil && err == nil:
			return nil, nil
		case wrong.Has(term.OpApply) && err == nil:
			return nil, noMeaning(c)
		case err == nil:
			if found := confirm(c, wv.waves(values)); found != nil {
				return found, nil
			}
		}
		if doubt = cmp.Or(err, errUnconfirmed); err != nil {
			break
		}
	}
	if values, ok := c.Search(rand.New(rand.NewPCG(0, 0)), searchMoves, wrong); ok && !wrong.Has(term.OpApply) {
		waves := make([]*term.Wave, len(values))
		for id, v := range c.Variables {
			if waves[id] = term.Uniform(values[id]); v.Kind == claim.Exec {
				waves[id] = term.Uniform(1)
			}
		}
		if found := confirm(c, waves); found != nil {
			return found, nil
		}
	}
	return nil, doubt
}

var errUnconfirmed = errors.New("z3's counterexample rests on undefined bits or on a hook's answer, and does not replay")

func confirm(c *claim.Claim, waves []*term.Wave) *check.Counterexample {
	r := newReplay(c, waves)
	if goal, _ := r.failure(); goal == nil {
		return nil
	}
	return r.counterexample()
}

func noMeaning(c *claim.Claim) error {
	if len(c.Opaque) == 0 {
		return errors.New("it depends on a result that the ISA does not define exactly")
	}
	return fmt.Errorf("it depends on %s, for which rwc has no meaning", strings.Join(c.Opaque, ", "))
}
