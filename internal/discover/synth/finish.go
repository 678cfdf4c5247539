package synth

import (
	"rwc/internal/discover/dag"
	"rwc/internal/discover/form"
	"rwc/term"
)

// last is the instruction that must give the fragment's value.
type last struct {
	*Search
	form   *form.Form
	in     *dag.Instr
	choice *choice
	result int
	price  int
}

// finish tries f as the last instruction.
func (s *Search) finish(f *form.Form, c *choice) {
	l := last{Search: s, form: f, choice: c, result: s.resultFor(f)}
	if s.work -= 6; l.result < 0 {
		return
	}
	copied, _ := s.priceAsResult(f.Results[l.result].Type)
	if l.price = copied + s.price(s.priceOf(f, c), c.keeps); l.price >= s.bound {
		return
	}
	s.added = append(s.added, step{Instr: s.instr(f, c)})
	l.in = &s.added[len(s.added)-1].Instr
	if solved := toSolve(f, c); solved < 0 {
		l.try()
	} else {
		s.eachConstants(l.in, c, solved, s.lastConstants, func() { l.solve(solved) })
	}
	s.added = s.added[:len(s.added)-1]
}

// resultFor is resultOf, or -1 if that result lacks a byte that is wanted.
func (s *Search) resultFor(f *form.Form) int {
	result := s.resultOf(f)
	if f.Results[result].Zero&(s.want[0]&s.care[0]|s.want[1]&s.care[1]) != 0 {
		return -1
	}
	return result
}

// toSolve picks the constant that is not to be guessed, or -1 if there is no constant.
func toSolve(f *form.Form, c *choice) int {
	ease := func(source *form.Source) int {
		if source.IsAddend {
			return 1
		}
		return source.PieceBits
	}
	solved := -1
	for i := range f.Sources {
		if c.args[i] == aConstant && (solved < 0 || ease(&f.Sources[i]) >= ease(&f.Sources[solved])) {
			solved = i
		}
	}
	return solved
}

// value computes the instruction in quick test t.
func (l *last) value(t int) uint64 {
	function, frame := l.form.Results[l.result].Func, l.machine.Frame[:]
	for i := range l.form.Sources {
		if arg := l.choice.args[i]; arg == aConstant {
			frame[i] = l.in.Args[i].Constant
		} else {
			frame[i] = l.pool[arg].tests[t]
		}
	}
	l.quick.load(frame, t)
	l.work -= function.Steps() + 3
	return function.Call(frame)
}

// try reports whether the instruction passes the quick tests, and then considers it.
func (l *last) try() bool {
	l.Tried++
	for t := range quickTests {
		if (l.value(t)^l.want[t])&l.care[t] != 0 {
			return false
		}
	}
	l.consider(dag.Ref{Kind: dag.FromInstr, Index: len(l.fragment.Instrs) + len(l.added) - 1, Result: l.result}, l.price)
	return true
}

// solve looks for the constant of one source.
func (l *last) solve(index int) {
	source, constant := &l.form.Sources[index], &l.in.Args[index].Constant
	tryWith := func(k uint64) {
		*constant = source.Cut(k)
		l.try()
	}
	if source.Probes != nil && l.result == 0 {
		if k, ok := l.solveByPieces(source, constant); ok {
			tryWith(k)
		}
		return
	}
	for _, k := range l.lastConstants(source, 0) {
		tryWith(k)
	}
	if isShort(source) || l.form.Traits.IsFloat() {
		return
	}
	// An addend is the distance from what zero gives.
	*constant = 0
	for t := range quickTests {
		if miss := l.want[t] - l.value(t); miss&l.care[t] != 0 {
			tryWith(miss)
			tryWith(-miss)
			return
		}
	}
}

// solveByPieces finds for each bit or byte of the result a probe that is right there in every quick test.
func (l *last) solveByPieces(source *form.Source, constant *uint64) (k uint64, ok bool) {
	var wrong [form.MaxProbes]uint64
	pieceMask := term.Mask(source.PieceBits)
	lowBits := wrongPieces(source, term.Mask(source.Bits))
	for t := range quickTests {
		hopeless := lowBits
		for i, probe := range source.Probes {
			if wrong[i] != lowBits {
				*constant = probe
				wrong[i] |= wrongPieces(source, (l.value(t)^l.want[t])&l.care[t])
			}
			hopeless &= wrong[i]
		}
		if hopeless != 0 {
			return 0, false
		}
	}
	// Where several probes are right, the fragment's own constant or the simplest is likeliest to be right always.
	fits := func(candidate uint64) bool {
		for i, probe := range source.Probes {
			if source.PieceBits != 1 || ^(candidate^probe)&wrong[i] != 0 {
				return false
			}
		}
		return true
	}
	for _, own := range l.constants.own {
		if fits(own) {
			return own, true
		}
	}
	open := lowBits
	for i, probe := range source.Probes {
		k |= probe & ((open &^ wrong[i]) * pieceMask)
		open &= wrong[i]
	}
	return k, true
}

// wrongPieces has the lowest bit of each piece in which some bit is missed.
func wrongPieces(source *form.Source, missed uint64) uint64 {
	if source.PieceBits == 1 {
		return missed
	}
	missed |= missed >> 4
	missed |= missed >> 2
	return (missed | missed>>1) & 0x0101010101010101
}
