// Package synth searches for cheaper code that passes the same tests as a fragment. What it
// finds is only a guess, which the prover must confirm. It may import dag and what that may.
//
// A plan says from which forms each instruction of a replacement is drawn. All but the last
// are enumerated, and those that give the same values are merged. The last must give the
// wanted value, so its constant can be solved for. It is screened against whole tables of those before it.
package synth

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"rwc/internal/discover/dag"
	"rwc/internal/discover/form"
	"rwc/term"
)

// Effort is how hard to search. Each tries what the lesser ones have not.
type Effort int

// The efforts.
const (
	OneInstr Effort = iota
	TwoInstrs
	Widely
	ThreeInstrs
	Efforts
)

// workLimits bound each plan of a search, in operations of a term. Counting these rather than seconds makes a run repeatable.
var workLimits = [Efforts]int{3e6, 2e6, 15e6, 60e6}

// These are what the first of three instructions leaves to the others. Few can be hoisted, so each gets more.
const workForOneFirst, workForOneHoisted = 1e6, 3e6

const (
	// quickTests are tried on every candidate, and allTests on those that pass them.
	quickTests, allTests = 16, 320
	// mostFound leaves the engine and the prover a choice.
	mostFound = 6
)

// Search looks for replacements of one fragment.
type Search struct {
	fragment *dag.Fragment
	machine  *dag.Machine
	tests    []dag.Test
	quick    waves
	// prices has the fragment's Price of each set of its instructions.
	prices []int
	// Tried counts the candidates so far.
	Tried int

	ctx context.Context
	goal
	constants constants
	// pool has the values that a source can read: the fragment's, then the results of added.
	pool  []value
	added []step
	jobs  map[uint64][]job
	found []*dag.Rewrite
	// bound is what a replacement must cost less than.
	bound, work int
	// isScreening says that the newest added instruction is a table's blank.
	isScreening bool
	*scratch
}

// scratch is the memory that one search hands on to the next.
type scratch struct {
	screening screening
	// rows are for tables, which have taken the first few.
	rows      []*inner
	rowsTaken int
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// waves has what the quick tests hold beside the inputs.
type waves struct{ exec, lane, garbage [quickTests]uint64 }

func (w *waves) load(frame []uint64, test int) {
	frame[form.Exec], frame[form.Lane], frame[form.Garbage] = w.exec[test], w.lane[test], w.garbage[test]
}

func (w *waves) columns() [form.Variables][]uint64 {
	return [...][]uint64{form.Exec: w.exec[:], form.Lane: w.lane[:], form.Garbage: w.garbage[:]}
}

// goal is what the last instruction must give.
type goal struct {
	form.Type
	inverted bool
	// redefines is set while trying dag.Rewrite.Redefines.
	redefines  bool
	want, care [quickTests]uint64
	// needs has a bit for each byte of the inputs that sways the value.
	needs uint64
	// mayNeed adds the inputs of which no byte was seen to.
	mayNeed uint64
	// hasConditions says that tests may well have missed some of those, since they seldom flip a compare.
	hasConditions bool
	// mixesLanes says that the fragment treats a lane mask as a whole. If not, no replacement may: in a
	// test all active lanes are alike, so much would pass that is wrong.
	mixesLanes bool
}

// New prepares a search whose tests follow from the seed.
func New(fragment *dag.Fragment, seed uint64) *Search {
	s := &Search{fragment: fragment, machine: dag.NewMachine(seed)}
	s.markMasks()
	s.tests, s.added = s.machine.Tests(fragment, allTests), make([]step, 0, dag.MaxAdded)
	for set := range fragment.All() + 1 {
		s.prices = append(s.prices, fragment.Price(set))
	}
	s.constants = constantsOf(fragment, s.addBoundaries())
	return s
}

// Learn adds a test that a wrong guess passed by, and reports whether it tells that guess from the fragment.
func (s *Search) Learn(t dag.Test, wrong *dag.Rewrite) bool {
	s.machine.Complete(s.fragment, &t)
	s.tests = slices.Insert(s.tests, 1, t)
	return !s.machine.Passes(wrong, &t)
}

// Worth reports whether a search with that effort could save anything on a fragment of that price.
func Worth(price int, hasInvariant bool, effort Effort) bool {
	if hasInvariant {
		price += dag.SlotPrice - dag.MovePrice
	}
	return price > dag.SlotPrice*[Efforts]int{0, 2, 1, 3}[effort]
}

// Run returns the best replacements that the effort finds, the cheapest first.
func (s *Search) Run(ctx context.Context, effort Effort) []*dag.Rewrite {
	s.ctx, s.found, s.bound = ctx, nil, s.fragment.Price(s.fragment.All())
	s.scratch = scratches.Get().(*scratch)
	s.screening.Search = s
	defer func() {
		scratches.Put(s.scratch)
		s.scratch, s.jobs = nil, nil
	}()
	s.putVariedTestsFirst()
	s.fillPool()
	plans := s.plans(effort)
	for _, inverted := range [...]bool{false, true} {
		if inverted && s.Kind != form.Flag {
			break
		}
		s.aim(inverted)
		if effort == OneInstr {
			s.forward()
			s.redefine()
		}
		for _, plan := range plans {
			if s.work, s.jobs = workLimits[effort], map[uint64][]job{}; len(s.found) == 0 || len(plan) == 1 {
				s.follow(plan)
			}
		}
	}
	return s.found
}

// putVariedTestsFirst makes the quick tests want different values, and the very first one a value that luck does not give.
func (s *Search) putVariedTestsFirst() {
	seen := map[uint64]int{}
	type ranked struct{ index, repeats int }
	order := make([]ranked, len(s.tests))
	for i := range s.tests {
		t := &s.tests[i]
		want := t.Want & t.Care
		if s.IsMask {
			// The other lanes' bits vary with EXEC, whatever the inputs are.
			want &= 1
		}
		order[i] = ranked{i, seen[want]}
		if seen[want]++; t.Care == 0 {
			order[i].repeats += allTests
		}
	}
	slices.SortStableFunc(order, func(a, b ranked) int { return cmp.Compare(a.repeats, b.repeats) })
	tests := make([]dag.Test, len(order))
	for i, r := range order {
		tests[i] = s.tests[r.index]
	}
	if i := slices.IndexFunc(tests[:quickTests], func(t dag.Test) bool { return t.Want&t.Care > 1 && ^t.Want&t.Care != 0 }); i > 0 {
		tests[0], tests[i] = tests[i], tests[0]
	}
	s.tests = tests
	for i, t := range tests[:quickTests] {
		s.quick.exec[i], s.quick.lane[i], s.quick.garbage[i] = t.Exec, t.Lane, ^t.Garbage
	}
}

func (s *Search) aim(inverted bool) {
	s.inverted = inverted
	for i := range quickTests {
		if s.want[i], s.care[i] = s.tests[i].Want, s.tests[i].Care; inverted {
			s.want[i] ^= 1
		}
	}
}

// forward tries the values that are there already, and a constant.
func (s *Search) forward() {
	for i := range s.pool {
		v := &s.pool[i]
		if price, ok := s.priceAsResult(v.Type); ok && s.matches(&v.tests) && (s.Kind != form.Flag || v.ref.Kind == dag.FromInstr) {
			s.consider(v.ref, price+s.fragment.Price(v.keeps))
		}
	}
	var constant uint64
	for i := range quickTests {
		constant |= s.want[i] & s.care[i]
	}
	if s.Kind != form.Flag && s.needs == 0 {
		s.consider(dag.Ref{Constant: constant}, dag.SlotPrice*s.Bits/32)
	}
}

// redefine is for a compare of a result that has other readers. Another opcode may give that result and, as its carry, the compare's.
func (s *Search) redefine() {
	f := s.fragment
	first := f.Instrs[0]
	if len(f.Instrs) != 2 || first.Saves >= dag.SlotPrice || s.Kind != form.Flag && !s.IsMask {
		return
	}
	s.redefines = true
	for _, o := range f.Catalog.Operations() {
		other := o.Plain
		sameTypes := func(a, b form.Source) bool { return a.Type == b.Type }
		if len(other.Results) == 2 && other.Results[0].Type == first.Form.Results[0].Type && other.Results[1].Kind == s.Kind &&
			other.Results[1].Bits == s.Bits && slices.EqualFunc(other.Sources, first.Form.Sources, sameTypes) {
			s.added = append(s.added[:0], step{Instr: dag.Instr{Form: other, Args: first.Args}})
			s.consider(dag.Ref{Kind: dag.FromInstr, Index: len(f.Instrs), Result: 1}, dag.SlotPrice*(other.Slots-first.Form.Slots))
		}
	}
	s.redefines, s.added = false, s.added[:0]
}

func (s *Search) matches(values *[quickTests]uint64) bool {
	for i, v := range values {
		if (v^s.want[i])&s.care[i] != 0 {
			return false
		}
	}
	return true
}

// priceAsResult is what it costs to use a value of that type for the fragment's.
func (s *Search) priceAsResult(t form.Type) (price int, ok bool) {
	if t.Kind == form.Scalar && s.Kind == form.Vector {
		return dag.SlotPrice * ((t.Bits + 31) / 32), t.Bits == s.Bits && !t.IsMask
	}
	return 0, t.Kind == s.Kind && t.Bits == s.Bits
}

// consider takes the added instructions for a replacement if they pass every test.
func (s *Search) consider(out dag.Ref, price int) {
	r := dag.Rewrite{Fragment: *s.fragment, Out: out, Inverted: s.inverted, Redefines: s.redefines}
	var added [dag.MaxAdded]dag.Instr
	for i := range s.added {
		added[i] = s.added[i].Instr
		for j, source := range added[i].Form.Sources {
			if arg := &added[i].Args[j]; arg.Kind == dag.Constant && s.fragment.Catalog.NeedsMove(added[i].Form, j, arg.Constant&term.Mask(source.Bits)) {
				price += dag.MovePrice
			}
		}
	}
	if r.Added = added[:len(s.added)]; price >= s.bound {
		return
	}
	for i := quickTests; i < len(s.tests); i++ {
		if s.work -= 40; !s.machine.Passes(&r, &s.tests[i]) {
			// What caught this guess is likely to catch the next.
			s.tests[i], s.tests[(i+quickTests)/2] = s.tests[(i+quickTests)/2], s.tests[i]
			return
		}
	}
	r.Gain = s.fragment.Price(s.fragment.All()) - price
	s.keep(r.Clone())
}

func (s *Search) keep(r *dag.Rewrite) {
	sameOpcodes := func(other *dag.Rewrite) bool {
		return other.Gain >= r.Gain && slices.EqualFunc(other.Added, r.Added, func(a, b dag.Instr) bool { return a.Form.Name == b.Form.Name })
	}
	if slices.ContainsFunc(s.found, sameOpcodes) {
		return
	}
	s.found = append(s.found, r)
	slices.SortStableFunc(s.found, func(a, b *dag.Rewrite) int { return cmp.Or(cmp.Compare(b.Gain, a.Gain), cmp.Compare(size(a), size(b))) })
	if len(s.found) >= mostFound {
		s.found = s.found[:mostFound]
		s.bound = s.fragment.Price(s.fragment.All()) - s.found[mostFound-1].Gain
	}
}

// size prefers short encodings, and among those the simplest meanings.
func size(r *dag.Rewrite) (total int) {
	for _, in := range r.Added {
		total += 100*in.Form.Bytes + in.Form.Results[0].Func.Steps()
	}
	return total
}
