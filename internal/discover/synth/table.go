package synth

import (
	"slices"

	"rwc/internal/discover/dag"
	"rwc/internal/discover/form"
	"rwc/target"
)

// table has the ways to add the last instruction but one that give results of the same types.
// A last instruction is screened against them all at once, which is far quicker than one by one.
type table struct {
	key uint64
	// jobs are the last instructions that can read such results, and demands what those ask.
	jobs    []job
	demands []demand
	// byConstants has the ways with each number of constants.
	byConstants [form.MaxSources]struct {
		inners []*inner
		// usable has those that meet a demand.
		usable map[demand]*rows
	}
}

// demand is what a last instruction asks of the one before.
type demand struct {
	// support is the input bytes that its other sources lack.
	support uint64
	keeps   dag.Set
	slots   int
}

// rows are some of a table's, with the first quick test of each of their results as a column.
type rows struct {
	inners []*inner
	first  [form.MaxResults][]uint64
}

// followPair is follow for the last two instructions.
func (s *Search) followPair(p plan) {
	var tables []*table
	seen := s.fingerprints()
	s.rowsTaken = 0
	for total := 0; total < 2*form.MaxSources-1 && s.work >= 0; total++ {
		if total < form.MaxSources {
			// Half of the work is kept for the screening.
			kept := s.work / 2
			s.work -= kept
			tables = s.tabulate(tables, p, total, seen)
			s.work += kept
		}
		for inInner := max(0, total-form.MaxSources+1); inInner <= min(total, form.MaxSources-1); inInner++ {
			for _, t := range tables {
				s.screenAll(t, inInner, total-inInner)
			}
		}
	}
}

// tabulate adds the instructions with that many constants that some last one can use.
func (s *Search) tabulate(tables []*table, p plan, constants int, seen map[uint64]bool) []*table {
	var t *table
	s.eachInner(p, constants, seen, func(in *inner) bool {
		key := target.Answer(in.readsMask)
		for i := range in.results {
			key = (&class{Type: in.results[i].Type, uses: in.results[i].uses}).hash(key)
		}
		i := slices.IndexFunc(tables, func(t *table) bool { return t.key == key })
		if i < 0 {
			i, tables = len(tables), append(tables, s.newTable(key, in, p[1:]))
		}
		t = tables[i]
		return slices.ContainsFunc(t.demands, func(d demand) bool { return s.meets(in, d) })
	}, func(in *inner) {
		if s.work -= 40; s.rowsTaken == len(s.rows) {
			s.rows = append(s.rows, &inner{results: make([]value, form.MaxResults)})
		}
		row := s.rows[s.rowsTaken]
		s.rowsTaken++
		row.step, row.results = in.step, append(row.results[:0], in.results...)
		t.byConstants[constants].inners = append(t.byConstants[constants].inners, row)
	})
	return tables
}

func (s *Search) newTable(key uint64, like *inner, rest plan) *table {
	// A blank, which costs nothing and depends on nothing, stands for any row while the last instruction's sources are chosen.
	t, blank := &table{key: key}, inner{step: step{Instr: like.Instr, readsMask: like.readsMask}}
	for _, v := range like.results {
		blank.results = append(blank.results, value{ref: v.ref, class: class{Type: v.Type, uses: v.uses, varies: true}})
	}
	s.isScreening = true
	s.with(&blank, func() { t.jobs = s.jobsFor(rest) })
	s.isScreening = false
	for _, j := range t.jobs {
		for _, choices := range j.choices {
			for i := range choices {
				t.demands = withDemand(t.demands, s.demandOf(j.forms[0], &choices[i]))
			}
			s.work -= 2 * len(choices)
		}
	}
	return t
}

func (s *Search) demandOf(f *form.Form, c *choice) demand {
	return demand{s.needs &^ c.support, c.keeps, f.Slots}
}

// withDemand keeps only the easiest demands.
func withDemand(demands []demand, d demand) []demand {
	if slices.ContainsFunc(demands, d.implies) {
		return demands
	}
	return append(slices.DeleteFunc(demands, func(other demand) bool { return other.implies(d) }), d)
}

func (d demand) implies(other demand) bool {
	return other.support&^d.support == 0 && other.keeps&^d.keeps == 0 && other.slots <= d.slots
}

func (s *Search) meets(in *inner, d demand) bool {
	return d.support&^in.results[0].support[0] == 0 && s.price(in.price+d.slots*dag.SlotPrice, d.keeps|in.keeps) < s.bound
}

// screenAll tries each last instruction after the table's rows, with those numbers of constants in the two.
func (s *Search) screenAll(t *table, inInner, inLast int) {
	part := &t.byConstants[inInner]
	if len(part.inners) == 0 {
		return
	}
	if part.usable == nil {
		part.usable = map[demand]*rows{}
	}
	s.eachChoice(t.jobs, inLast, func(f *form.Form, c *choice) {
		d := s.demandOf(f, c)
		usable := part.usable[d]
		if s.work -= 10; usable == nil {
			usable = s.rowsFor(part.inners, d)
			part.usable[d] = usable
		}
		for _, in := range s.screen(f, c, usable) {
			if s.work >= 0 {
				s.with(in, func() { s.finish(f, c) })
			}
		}
	})
}

func (s *Search) rowsFor(inners []*inner, d demand) *rows {
	r := new(rows)
	for _, in := range inners {
		if s.meets(in, d) {
			r.inners = append(r.inners, in)
		}
	}
	for i := range inners[0].results {
		r.first[i] = make([]uint64, len(r.inners))
		for j, in := range r.inners {
			r.first[i][j] = in.results[i].tests[0]
		}
	}
	s.work -= 2*len(inners) + 4*len(r.inners)
	return r
}
