package synth

import (
	"slices"

	"rwc/internal/discover/dag"
	"rwc/internal/discover/form"
	"rwc/term"
)

// choice says what each source reads: an index in the pool, or aConstant.
type choice struct {
	// support, keeps, uses and varies are those of all the sources together.
	support         uint64
	keeps, uses     dag.Set
	args            [form.MaxSources]int8
	varies, hasMask bool
	constants       int8
}

const aConstant = -1

// job is forms that are worth trying with each of some choices, which are sorted by their number of constants.
type job struct {
	forms   []*form.Form
	choices *[form.MaxSources][]choice
}

// jobsFor lists what may come after the added instructions. It depends on those only through their classes.
func (s *Search) jobsFor(p plan) []job {
	key := uint64(s.price(0, 0))
	for i := len(s.pool) - 1; i >= 0 && s.pool[i].uses != 0; i-- {
		key = term.Mix(s.pool[i].hash(key), s.pool[i].support[0])
	}
	jobs, ok := s.jobs[key]
	if ok {
		return jobs
	}
	bySignature := map[uint64]*[form.MaxSources][]choice{}
	for _, family := range p[0].families {
		choices, ok := bySignature[family.Signature]
		if !ok {
			choices = s.choicesFor(family.Forms[0], p)
			bySignature[family.Signature] = choices
		}
		if s.work -= 5; choices != nil {
			jobs = append(jobs, job{family.Forms, choices})
		}
	}
	s.jobs[key] = jobs
	return jobs
}

// choicesFor lists the sources for forms like f as the plan's next instruction. It is nil if there are none.
func (s *Search) choicesFor(f *form.Form, p plan) (choices *[form.MaxSources][]choice) {
	toCome := len(p) - 1
	if toCome == 0 && s.resultOf(f) < 0 {
		return nil
	}
	var suited [form.MaxSources][]int8
	var memory [128]int8
	free := memory[:0]
	for source := range f.Sources {
		for i := range s.pool {
			if v := &s.pool[i]; s.suits(v, &f.Sources[source], f) && !(p[0].isHoisted && v.varies) {
				free = append(free, int8(i))
			}
		}
		suited[source], free = free, free[len(free):]
	}
	allAdded := dag.Set(1)<<len(s.added) - 1
	// The last instruction is never hoisted, but it may be one that costs nothing.
	spent, kept := s.spent()
	spent += toCome * dag.MovePrice
	var choose func(c choice, source int)
	choose = func(c choice, source int) {
		if s.work -= 3; source == len(f.Sources) {
			if int(c.constants) < max(source, 1) && (toCome > 0 && (c.uses != 0 || !p[0].isChained) || toCome == 0 && c.uses == allAdded && (s.isScreening || s.needs&^c.support == 0)) {
				if choices == nil {
					choices = new([form.MaxSources][]choice)
				}
				choices[c.constants] = append(choices[c.constants], c)
			}
			return
		}
		wanted, least := &f.Sources[source], int8(aConstant)
		if wanted.Commutes {
			least = c.args[source-1]
		}
		for _, i := range suited[source] {
			if v := &s.pool[i]; i >= least && spent+s.prices[kept|c.keeps|v.keeps] < s.bound {
				next := choice{c.support | v.supportOf(wanted.Reads), c.keeps | v.keeps, c.uses | v.uses, c.args, c.varies || v.varies, c.hasMask || v.IsMask, c.constants}
				next.args[source] = i
				choose(next, source+1)
			}
		}
		// A product of two constants says nothing that one constant does not, and is hard on the prover.
		if wanted.Kind != form.Flag && !wanted.IsMask && wanted.Reads&1 != 0 && least == aConstant && !(wanted.Commutes && wanted.FloatBits > 0) {
			c.args[source] = aConstant
			c.constants++
			choose(c, source+1)
		}
	}
	choose(choice{}, 0)
	return choices
}

func (s *Search) suits(v *value, source *form.Source, f *form.Form) bool {
	switch {
	case v.Bits != source.Bits || source.OnlyConstant || v.Kind != source.Kind && (v.Kind != form.Scalar || source.Kind != form.Vector):
		return false
	case v.Kind == form.Flag:
		// Only the last writer's SCC is there to be read.
		for i, added := range slices.Backward(s.added) {
			if added.Form.SetsFlag() {
				return v.ref.Kind == dag.FromInstr && v.ref.Index == len(s.fragment.Instrs)+i && (s.mixesLanes || !added.readsMask)
			}
		}
		return true
	case source.IsMask || v.IsMask:
		return v.IsMask && (source.IsMask || isScalar(f) && (s.mixesLanes || f.IsBitwise()))
	}
	return v.supportOf(source.Reads)&s.mayNeed != 0 || s.hasConditions || source.Reads == 0 || s.isScreening && v.uses != 0
}

// resultOf is the result of f that could be the fragment's value, or -1.
func (s *Search) resultOf(f *form.Form) int {
	for i := range f.Results {
		if _, ok := s.priceAsResult(f.Results[i].Type); ok {
			return i
		}
	}
	return -1
}
