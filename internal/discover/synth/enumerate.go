package synth

import (
	"slices"

	"rwc/internal/discover/dag"
	"rwc/internal/discover/form"
	"rwc/mir"
	"rwc/term"
)

// step is an added instruction.
type step struct {
	dag.Instr
	keeps     dag.Set
	price     int
	readsMask bool
}

// inner is an instruction that is not the last, with its results.
type inner struct {
	step
	results []value
}

// follow tries each way to add the plan's instructions. Each constant multiplies the work, so
// if that runs out, it is for the instructions with several.
func (s *Search) follow(p plan) {
	switch len(p) {
	case 1:
		jobs := s.jobsFor(p)
		for constants := range form.MaxSources {
			s.eachChoice(jobs, constants, s.finish)
		}
	case 2:
		s.followPair(p)
	default:
		seen := s.fingerprints()
		for constants := range form.MaxSources {
			s.eachInner(p, constants, seen, func(*inner) bool { return true }, func(first *inner) {
				// The first few must not take all the work.
				left, share := s.work, min(s.work, workForOneFirst)
				if p[0].isHoisted {
					share = min(s.work, workForOneHoisted)
				}
				s.work = share
				s.with(first, func() { s.follow(p[1:]) })
				s.work += left - share
			})
		}
	}
}

func (s *Search) eachChoice(jobs []job, constants int, try func(*form.Form, *choice)) {
	for _, j := range jobs {
		if s.ctx.Err() != nil {
			s.work = -1
		}
		choices := j.choices[constants]
		for i := range choices {
			for _, f := range j.forms {
				if s.work < 0 {
					return
				}
				try(f, &choices[i])
			}
		}
	}
}

// with adds an instruction while it calls then.
func (s *Search) with(in *inner, then func()) {
	pool, added := len(s.pool), len(s.added)
	s.pool, s.added = append(s.pool, in.results...), append(s.added, in.step)
	then()
	s.pool, s.added = s.pool[:pool], s.added[:added]
}

// spent is the price of the added instructions, and the matched ones that they keep.
func (s *Search) spent() (price int, keeps dag.Set) {
	for i := range s.added {
		price, keeps = price+s.added[i].price, keeps|s.added[i].keeps
	}
	return price, keeps
}

// price is the least that a replacement costs with the added instructions and some more.
func (s *Search) price(more int, keeps dag.Set) int {
	price, kept := s.spent()
	return price + more + s.prices[kept|keeps]
}

// priceOf is that of an added instruction. A tuple costs nothing, unless it has a piece that cost a move in a matched one.
func (s *Search) priceOf(f *form.Form, c *choice) (price int) {
	if f.Instr.Op != mir.RegSequence {
		return f.Slots * dag.SlotPrice
	}
	for i := range s.fragment.Instrs {
		old := &s.fragment.Instrs[i]
		if old.Form.Instr.Op == mir.RegSequence && slices.ContainsFunc(c.args[:len(f.Sources)], func(arg int8) bool {
			return arg != aConstant && int(arg) < len(s.pool) && slices.Contains(old.Sources(), s.pool[arg].ref)
		}) {
			price = max(price, old.Saves)
		}
	}
	return price
}

// eachInner visits the ways to add the plan's next instruction, with that many constants, that give a value not yet seen.
// It asks isWanted before it knows the constants.
func (s *Search) eachInner(p plan, constants int, seen map[uint64]bool, isWanted func(*inner) bool, visit func(*inner)) {
	var results [form.MaxResults]value
	var in inner
	s.eachChoice(s.jobsFor(p), constants, func(f *form.Form, c *choice) {
		in.Form, in.keeps, in.price, in.readsMask = f, c.keeps, s.priceOf(f, c), c.hasMask
		// SCC does not last through a loop.
		if in.IsHoisted = !c.varies && in.price > dag.MovePrice && f.Results[0].Kind != form.Flag; in.IsHoisted {
			in.price = dag.MovePrice
		}
		if s.work -= 6; s.price(in.price+(len(p)-1)*dag.SlotPrice, c.keeps) >= s.bound || len(f.Sources) == 0 || p[0].isHoisted && !in.IsHoisted {
			return
		}
		in.results = results[:len(f.Results)]
		for i := range f.Results {
			v := &results[i]
			v.ref = dag.Ref{Kind: dag.FromInstr, Index: len(s.fragment.Instrs) + len(s.added), Result: i}
			v.class = class{Type: f.Results[i].Type, keeps: c.keeps, uses: c.uses | 1<<len(s.added), varies: c.varies || f.Results[i].Kind == form.Flag}
			for b := range v.support {
				v.support[b] = c.support
			}
			// Scalar logic on masks gives a mask, and so may a choice between two constants.
			v.IsMask = v.IsMask || isScalar(f) && v.Bits == s.fragment.Catalog.Processor.Lanes() && c.hasMask
		}
		if s.work -= 10; !isWanted(&in) {
			return
		}
		in.Args = s.instr(f, c).Args
		s.eachConstants(&in.Instr, c, -1, s.innerConstants, func() {
			if h := s.evaluate(&in, c); !seen[h] {
				seen[h] = true
				visit(&in)
			}
		})
	})
}

// evaluate gives the results their values in the quick tests, and returns a fingerprint of them all.
func (s *Search) evaluate(in *inner, c *choice) (h uint64) {
	constants, columns := &s.machine.Frame, s.quick.columns()
	for i := range in.Form.Sources {
		if c.args[i] == aConstant {
			constants[i] = in.Args[i].Constant
			columns[i] = constants[i : i+1]
		} else {
			columns[i] = s.pool[c.args[i]].tests[:]
		}
	}
	for i := range in.results {
		v, function := &in.results[i], in.Form.Results[i].Func
		column := function.CallEach(&s.machine.Batch, columns[:])
		for t := range v.tests {
			v.tests[t] = column[min(t, len(column)-1)]
		}
		s.work -= workInBatch(function, quickTests) + 2*quickTests
		h = fingerprint(h, v)
	}
	return h
}

// workInBatch is what it takes to compute that many cases at once.
func workInBatch(f *term.Func, cases int) int { return (f.Steps() + 2) * (4 + cases/3) }

func (s *Search) fingerprints() map[uint64]bool {
	seen := map[uint64]bool{}
	for i := range s.pool {
		seen[fingerprint(0, &s.pool[i])] = true
	}
	return seen
}

// fingerprint is equal for values that can stand for one another.
func fingerprint(h uint64, v *value) uint64 {
	h = term.Mix(h, uint64(v.Bits)|uint64(v.Kind)<<8|uint64(v.keeps)<<16)
	for _, test := range v.tests {
		h = (h ^ test) * 0x9e3779b97f4a7c15
		h ^= h >> 29
	}
	return h
}

func (s *Search) instr(f *form.Form, c *choice) dag.Instr {
	in := dag.Instr{Form: f}
	for i := range f.Sources {
		if c.args[i] != aConstant {
			in.Args[i] = s.pool[c.args[i]].ref
		}
	}
	return in
}

// eachConstants gives an instruction each combination of constants, but for the source that is to be solved.
func (s *Search) eachConstants(in *dag.Instr, c *choice, solved int, candidates func(source *form.Source, open int) []uint64, try func()) {
	var open [form.MaxSources]int
	count := 0
	for i := range in.Form.Sources {
		if c.args[i] == aConstant && i != solved {
			open[count], count = i, count+1
		}
	}
	var assign func(n int)
	assign = func(n int) {
		if n == count {
			try()
			return
		}
		source := &in.Form.Sources[open[n]]
		for _, k := range candidates(source, count) {
			if s.work < 0 {
				return
			}
			in.Args[open[n]].Constant = source.Cut(k)
			assign(n + 1)
		}
	}
	assign(0)
}
