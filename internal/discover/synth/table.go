package synth

import (
	"slices"

	"rwc/internal/discover/dag"
	"rwc/internal/discover/form"
)

// table has the ways to add the last instruction but one that give results of the same types.
// A last instruction is screened against them all at once, which is far quicker than one by one.
type table struct {
	key    uint64
	inners []inner
	// blank stands for any of them while the last instruction's sources are chosen.
	blank inner
	// usable has the rows that can serve some kind of last instruction.
	usable map[demand]*rows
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
	var tables [form.MaxSources][]*table
	seen := s.fingerprints()
	for total := 0; total < 2*form.MaxSources-1 && s.work >= 0; total++ {
		if total < form.MaxSources {
			// Most of the work is kept for the screening.
			kept := s.work - s.work/3
			s.work -= kept
			tables[total] = s.tabulate(p, total, seen)
			s.work += kept
		}
		for inInner := max(0, total-form.MaxSources+1); inInner <= min(total, form.MaxSources-1); inInner++ {
			for _, t := range tables[inInner] {
				s.screenAll(t, p[1:], total-inInner)
			}
		}
	}
}

func (s *Search) tabulate(p plan, constants int, seen map[uint64]bool) (tables []*table) {
	var memory []value
	s.eachInner(p, constants, seen, func(in *inner) {
		key := uint64(0)
		if in.readsMask {
			key++
		}
		for i := range in.results {
			key = (&class{Type: in.results[i].Type, uses: in.results[i].uses}).hash(key)
		}
		i := slices.IndexFunc(tables, func(t *table) bool { return t.key == key })
		if i < 0 {
			i, tables = len(tables), append(tables, newTable(key, in))
		}
		if cap(memory)-len(memory) < len(in.results) {
			memory = make([]value, 0, min(2*cap(memory)+8, 128))
		}
		memory = append(memory, in.results...)
		t := tables[i]
		t.inners, t.blank.price = append(t.inners, inner{in.step, memory[len(memory)-len(in.results):]}), min(t.blank.price, in.price)
		s.work -= 40
	})
	return tables
}

func newTable(key uint64, like *inner) *table {
	t := &table{key: key, blank: inner{step: like.step}, usable: map[demand]*rows{}}
	t.blank.keeps = 0
	for _, v := range like.results {
		t.blank.results = append(t.blank.results, value{ref: v.ref, class: class{Type: v.Type, uses: v.uses, varies: true}})
	}
	return t
}

// screenAll tries each last instruction that has that many constants.
func (s *Search) screenAll(t *table, p plan, constants int) {
	var jobs []job
	s.isScreening = true
	s.with(&t.blank, func() { jobs = s.jobsFor(p) })
	s.isScreening = false
	s.eachChoice(jobs, constants, func(f *form.Form, c *choice) {
		for _, in := range s.screen(f, c, s.rowsFor(t, demand{s.needs &^ c.support, c.keeps, f.Slots})) {
			if s.work >= 0 {
				s.with(in, func() { s.finish(f, c) })
			}
		}
	})
}

func (s *Search) rowsFor(t *table, d demand) *rows {
	r := t.usable[d]
	if s.work -= 10; r != nil {
		return r
	}
	r = new(rows)
	spent, kept := s.spent()
	for i := range t.inners {
		in := &t.inners[i]
		if d.support&^in.results[0].support[0] != 0 || spent+in.price+d.slots*dag.SlotPrice+s.prices[kept|d.keeps|in.keeps] >= s.bound {
			continue
		}
		r.inners = append(r.inners, in)
		for j := range in.results {
			r.first[j] = append(r.first[j], in.results[j].tests[0])
		}
	}
	s.work -= 2*len(t.inners) + 4*len(r.inners)
	t.usable[d] = r
	return r
}
