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

// query is a claim with its premises in a table.
type query struct {
	*claim.Claim
	table     *table
	defaulted func(*term.Term) *term.Term
	premises  []*term.Term
}

func newQuery(c *claim.Claim) *query {
	q := &query{Claim: c, table: newTable(len(c.Variables)), defaulted: c.Defaulted()}
	for _, premise := range c.Premises {
		q.premises = append(q.premises, q.simplify(premise))
	}
	return q
}

func (q *query) simplify(t *term.Term) *term.Term { return q.table.simplify(q.defaulted(t)) }

// judge adds one claim to the outcome.
func (w *worker) judge(s *sketch.Sketch, c *claim.Claim, o *outcome) {
	if c.Refusal != "" {
		o.obstacle = cmp.Or(o.obstacle, c.Refusal)
		return
	}
	q := newQuery(c)
	var err error
	if !o.fires || c.Gap != "" && o.doubt == nil {
		var holds bool
		if holds, err = w.canHold(q); !holds && err == nil {
			o.obstacle = "its guards cannot hold"
			return
		}
	}
	o.fires, o.types, o.lengths = true, union(o.types, s.Types()), union(o.lengths, s.Lengths)
	if err == nil && c.Gap != "" {
		err = errors.New(c.Gap)
	} else if err == nil {
		o.counterexample, err = w.prove(q)
	}
	if o.doubt == nil || errors.Is(err, errTimeout) {
		o.doubt = err
	}
}

func union[T cmp.Ordered](a, b []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// The effort spent on searching for values: for the guards before z3 is asked,
// and for a counterexample where it gives none.
const guardMoves, counterexampleMoves = 200, 20000

// search returns a replay of values that satisfy the premises and more in one lane, or nil.
func (q *query) search(moves int, more ...*term.Term) *replay {
	values, ok := q.Search(rand.New(rand.NewPCG(0, 0)), moves, more...)
	if !ok {
		return nil
	}
	waves := make([]*term.Wave, len(values))
	for id, v := range q.Variables {
		if waves[id] = term.Uniform(values[id]); v.Kind == claim.Exec {
			waves[id] = term.Uniform(1)
		}
	}
	return newReplay(q.Claim, waves)
}

func (w *worker) canHold(q *query) (bool, error) {
	if r := q.search(guardMoves); r != nil && r.premisesHold() {
		return true, nil
	}
	values, err := w.ask(q.table, newWave(q.Claim, q.table).encode(term.Bool(true), q.premises, false), w.limit)
	return values != nil, err
}

// prove returns a counterexample that the evaluator confirms, or nil if the claim is proved.
func (w *worker) prove(q *query) (counterexample *check.Counterexample, doubt error) {
	for _, goal := range q.Goals {
		fails := q.simplify(q.Fails(goal))
		proved, err := w.shortcut(q.Claim, q.table, fails, q.premises)
		if !proved && err == nil {
			counterexample, err = w.refute(q, fails)
		}
		if err != nil && !fails.Has(term.OpApply) {
			counterexample = q.search(counterexampleMoves, fails).counterexample()
		}
		if counterexample != nil {
			return counterexample, nil
		}
		if doubt = cmp.Or(doubt, err); errors.Is(err, errTimeout) {
			return nil, err
		}
	}
	return nil, doubt
}

// refute asks about a goal with all the premises: in a few lanes, and if that
// leads to no true counterexample, in every lane.
func (w *worker) refute(q *query, fails *term.Term) (*check.Counterexample, error) {
	for _, exact := range [...]bool{false, true} {
		wv := newWave(q.Claim, q.table)
		values, err := w.solve(q.Claim, q.table, wv.encode(fails, q.premises, exact))
		switch {
		case values == nil:
			return nil, err
		case fails.Has(term.OpApply):
			return nil, noMeaning(q.Claim)
		}
		if found := newReplay(q.Claim, wv.waves(values)).counterexample(); found != nil {
			return found, nil
		}
	}
	return nil, errUnconfirmed
}

var errUnconfirmed = errors.New("z3's counterexample rests on undefined bits or on a hook's answer, and does not replay")

func noMeaning(c *claim.Claim) error {
	if len(c.Opaque) == 0 {
		return errors.New("it depends on a result that the ISA does not define exactly")
	}
	return fmt.Errorf("it depends on %s, for which rwc has no meaning", strings.Join(c.Opaque, ", "))
}
