package synth

import (
	"slices"

	"rwc/internal/discover/dag"
	"rwc/internal/discover/form"
)

// screening weeds out the rows of a table after which a last instruction cannot pass the quick tests.
type screening struct {
	*Search
	last   dag.Instr
	choice *choice
	result *form.Result
	// all are the rows under way, and left those of them that have passed so far.
	all          rows
	left, passed []*inner
	// notes has what the tests so far have shown of each row that is left.
	notes [chunk][form.MaxProbes]uint64
	// Scratch space.
	memory   [chunk]*inner
	gathered [form.MaxResults][chunk]uint64
	uniform  [form.Variables]uint64
	values   [chunk]uint64
	isOut    [chunk]bool
}

// chunk is how many rows are computed at once: few enough to stay in the cache.
const chunk = 128

// screen returns the rows after which f may give the fragment's value. They hold until the next call.
func (s *Search) screen(f *form.Form, c *choice, r *rows) []*inner {
	if len(r.inners) == 0 || s.resultFor(f) < 0 {
		return nil
	}
	sc := &s.screening
	sc.last.Form, sc.choice, sc.result, sc.passed = f, c, &f.Results[s.resultOf(f)], sc.passed[:0]
	solved := toSolve(f, c)
	for low := 0; low < len(r.inners) && s.work >= 0; low += chunk {
		high := min(low+chunk, len(r.inners))
		sc.all.inners = r.inners[low:high]
		for i := range sc.all.inners[0].results {
			sc.all.first[i] = r.first[i][low:high]
		}
		s.eachConstants(&sc.last, c, solved, s.laterConstants, func() { sc.solve(solved) })
	}
	return slices.Compact(sc.passed)
}

// solve is last.solve for many rows. It only tells whether there may be a constant.
func (sc *screening) solve(index int) {
	if index < 0 {
		sc.sift(sc.misses)
		return
	}
	source, constant := &sc.last.Form.Sources[index], &sc.last.Args[index].Constant
	switch isFirst := sc.result == &sc.last.Form.Results[0]; {
	case source.Probes != nil && isFirst:
		sc.sift(func(t int) { sc.missesInPieces(t, source, constant) })
	case source.IsAddend && isFirst:
		*constant = 0
		sc.sift(sc.missesByMore)
	default:
		for _, k := range sc.laterConstants(source, 0) {
			*constant = source.Cut(k)
			sc.sift(sc.misses)
		}
	}
}

// sift runs the quick tests in turn, each on the rows that the earlier ones have not marked as out.
func (sc *screening) sift(mark func(test int)) {
	sc.Tried += len(sc.all.inners)
	sc.left = sc.all.inners
	for t := 0; t < quickTests && len(sc.left) > 0; t++ {
		mark(t)
		left := sc.memory[:0]
		for i, in := range sc.left {
			if !sc.isOut[i] {
				sc.notes[len(left)], left = sc.notes[i], append(left, in)
			}
		}
		sc.left = left
	}
	sc.passed = append(sc.passed, sc.left...)
}

func (sc *screening) misses(t int) {
	want, care := sc.want[t], sc.care[t]
	for i, v := range sc.compute(t) {
		sc.isOut[i] = (v^want)&care != 0
	}
}

// missesByMore is for an addend, which must make up the same distance in every test.
func (sc *screening) missesByMore(t int) {
	for i, v := range sc.compute(t) {
		if t == 0 {
			sc.notes[i][0] = sc.want[t] - v
		}
		sc.isOut[i] = (sc.want[t]-v-sc.notes[i][0])&lowBitsOf(sc.care[0]&sc.care[t]) != 0
	}
}

// lowBitsOf is the run of ones at the bottom of a mask, into which nothing else carries.
func lowBitsOf(mask uint64) uint64 { return mask &^ (mask + 1) }

// missesInPieces notes the pieces in which each probe has been wrong. A row is out once they all have in one.
func (sc *screening) missesInPieces(t int, source *form.Source, constant *uint64) {
	var hopeless [chunk]uint64
	for p, probe := range source.Probes {
		*constant = probe
		for i, v := range sc.compute(t) {
			wrong := wrongPieces(source, (v^sc.want[t])&sc.care[t])
			if t > 0 {
				wrong |= sc.notes[i][p]
			}
			if sc.notes[i][p] = wrong; p > 0 {
				wrong &= hopeless[i]
			}
			hopeless[i], sc.isOut[i] = wrong, wrong != 0
		}
	}
}

// compute gives the last instruction's value in quick test t, for each row that is left.
func (sc *screening) compute(t int) []uint64 {
	var columns [form.Variables][]uint64
	sc.quick.load(sc.uniform[:], t)
	for i := range columns {
		columns[i] = sc.uniform[i : i+1]
	}
	for i := range sc.last.Form.Sources {
		switch arg := int(sc.choice.args[i]); {
		case arg == aConstant:
			sc.uniform[i] = sc.last.Args[i].Constant
		case arg < len(sc.pool):
			sc.uniform[i] = sc.pool[arg].tests[t]
		case t == 0:
			columns[i] = sc.all.first[arg-len(sc.pool)]
		default:
			result := arg - len(sc.pool)
			columns[i] = sc.gathered[result][:len(sc.left)]
			for row, in := range sc.left {
				columns[i][row] = in.results[result].tests[t]
			}
		}
	}
	sc.work -= workInBatch(sc.result.Func, len(sc.left))
	values := sc.result.Func.CallEach(&sc.machine.Batch, columns[:])
	if len(values) == len(sc.left) {
		return values
	}
	for i := range sc.left {
		sc.values[i] = values[0]
	}
	return sc.values[:len(sc.left)]
}
