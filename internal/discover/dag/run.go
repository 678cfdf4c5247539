package dag

import (
	"math"
	"math/rand/v2"
	"slices"

	"rwc/internal/check/search"
	"rwc/internal/discover/form"
	"rwc/term"
)

// Test is values for a fragment's inputs, and all that follows from them.
type Test struct {
	Inputs              [MaxInputs]uint64
	Exec, Lane, Garbage uint64
	Results             [MaxMatched + MaxAdded][form.MaxResults]uint64
	// Want is the fragment's value, and Care masks the bits of it that are defined and used.
	Want, Care uint64
}

// Value is what a source reads in this test.
func (t *Test) Value(ref *Ref) uint64 {
	switch ref.Kind {
	case FromInput:
		return ref.Part.Of(t.Inputs[ref.Index])
	case FromInstr:
		return ref.Part.Of(t.Results[ref.Index][ref.Result])
	case Exec:
		return t.Exec
	}
	return ref.Constant
}

// Machine makes tests and runs them. Each goroutine needs its own.
type Machine struct {
	Frame  form.Frame
	Batch  term.Batch
	Random *rand.Rand
}

// NewMachine returns a machine whose tests follow from the seed.
func NewMachine(seed uint64) *Machine { return &Machine{Random: rand.New(rand.NewPCG(seed, 0))} }

// run computes instructions whose numbers start at first.
func (m *Machine) run(t *Test, instrs []Instr, first int) {
	m.Frame[form.Exec], m.Frame[form.Lane] = t.Exec, t.Lane
	for i := range instrs {
		in := &instrs[i]
		for j := range in.Form.Sources {
			m.Frame[j] = t.Value(&in.Args[j])
		}
		m.Frame[form.Garbage] = term.Mix(t.Garbage, uint64(first+i))
		if t.Garbage+1 <= 1 { // all zeros or all ones, which between them show every bit
			m.Frame[form.Garbage] = t.Garbage
		}
		for j := range in.Form.Results {
			t.Results[first+i][j] = in.Form.Results[j].Func.Call(m.Frame[:])
		}
	}
}

// Evaluate returns the fragment's value for the inputs of t.
func (m *Machine) Evaluate(f *Fragment, t *Test) uint64 {
	m.run(t, f.Instrs, 0)
	return t.Results[len(f.Instrs)-1][f.Result]
}

// Complete fills in what follows from the inputs of t.
func (m *Machine) Complete(f *Fragment, t *Test) {
	garbage := t.Garbage
	t.Garbage = 0
	first := m.Evaluate(f, t)
	t.Care = term.Mask(f.Type().Bits) &^ f.Unused
	for _, t.Garbage = range [...]uint64{term.Mask(64), garbage} {
		t.Want = m.Evaluate(f, t)
		t.Care &^= t.Want ^ first
	}
}

// Passes reports whether the replacement gives what a completed test wants.
func (m *Machine) Passes(r *Rewrite, t *Test) bool {
	m.run(t, r.Added, len(r.Instrs))
	value := t.Value(&r.Out)
	if r.Inverted {
		value ^= 1
	}
	return (value^t.Want)&t.Care == 0 && (!r.Redefines || t.Results[len(r.Instrs)][0] == t.Results[0][0])
}

// Holds reports whether the rewrite passes that many new tests.
func (m *Machine) Holds(r *Rewrite, count int) bool {
	picker := m.pickerFor(&r.Fragment)
	for i := range count {
		if t := m.newTest(&r.Fragment, picker, i); !m.Passes(r, &t) {
			return false
		}
	}
	return true
}

// Tests returns completed tests whose inputs agree with what is known of them.
func (m *Machine) Tests(f *Fragment, count int) []Test {
	tests, picker := make([]Test, count), m.pickerFor(f)
	for i := range tests {
		tests[i] = m.newTest(f, picker, i)
	}
	return tests
}

func (m *Machine) pickerFor(f *Fragment) *search.Picker {
	picker := &search.Picker{Random: m.Random}
	for i := range f.Instrs {
		for _, arg := range f.Instrs[i].Sources() {
			if arg.Kind == Constant {
				picker.Favour(arg.Constant)
			}
		}
	}
	return picker
}

// The styles of test. In a Plain one every bit is random; the others dwell on the edges.
const (
	plain = iota
	integers
	floats
	extremes
	specialFloats
	mixed
	styles
)

func (m *Machine) newTest(f *Fragment, picker *search.Picker, number int) (t Test) {
	lanes := term.Mask(f.Catalog.Processor.Lanes())
	t.Exec, t.Garbage = [...]uint64{m.Random.Uint64() | 1, lanes}[m.Random.IntN(4)/3]&lanes, m.Random.Uint64()
	t.Lane = m.Random.Uint64N(uint64(f.Catalog.Processor.Lanes()))
	for i := range f.Inputs {
		// An input that no try suits keeps the last, zero, of which most facts hold.
		const tries = 24
		for try := range tries + 1 {
			v := m.pick(f.Inputs[i].Type, picker, number%styles, &t, i, try)
			if try == tries {
				v = 0
			}
			if t.Inputs[i] = v; m.Constrain(&f.Inputs[i], &t, i) {
				break
			}
		}
	}
	m.Complete(f, &t)
	return t
}

// Constrain gives input i of t its known bits, and reports whether its facts then hold.
func (m *Machine) Constrain(input *Input, t *Test, i int) bool {
	if input.IsMask {
		// The active lanes are alike.
		t.Inputs[i] = t.Inputs[i]&^t.Exec | -(t.Inputs[i]&1)&t.Exec
	}
	t.Inputs[i] = (t.Inputs[i]&^input.Known.Zero | input.Known.One) & term.Mask(input.Bits)
	m.Frame[0], m.Frame[form.Exec] = t.Inputs[i], t.Exec
	return !slices.ContainsFunc(input.Facts, func(fact *Fact) bool { return fact.Holds.Call(m.Frame[:]) == 0 })
}

func (m *Machine) pick(typ form.Type, picker *search.Picker, style int, t *Test, earlier, try int) uint64 {
	r := m.Random
	if typ.Kind == form.Scalar && try%2 == 1 || typ.IsMask && r.IntN(3) == 0 {
		// Facts about lane masks hold of these, and of next to no others.
		return [...]uint64{0, term.Mask(64), t.Exec, r.Uint64() & t.Exec, r.Uint64() | t.Exec, r.Uint64() &^ t.Exec}[r.IntN(6)]
	}
	if style != plain && earlier > 0 && r.IntN(8) == 0 {
		return t.Inputs[r.IntN(earlier)] + [...]uint64{0, 0, 1, term.Mask(64)}[r.IntN(4)]
	}
	if style == mixed {
		style = r.IntN(mixed)
	}
	piece := max(1, typ.Bits>>r.IntN(2))
	var v uint64
	for low := 0; low < typ.Bits; low += piece {
		switch {
		case style == plain || typ.Bits == 1:
			return r.Uint64()
		case style == extremes:
			v |= [...]uint64{0, term.Mask(piece), term.Mask(piece), term.Mask(piece - 1), 1 << (piece - 1), r.Uint64N(8)}[r.IntN(6)] << low
		case style == specialFloats && term.IsFloatWidth(piece):
			// A zero, an infinity, a NaN, the largest float or a denormal; or half way between two narrower floats.
			infinity := term.EncodeFloat(math.Inf(1), piece)
			tie := r.Uint64()<<(piece/2) | 1<<(piece/2-1)
			v |= ([...]uint64{0, infinity, infinity + 1, infinity - 1, 1, tie}[r.IntN(6)] ^ r.Uint64N(2)<<(piece-1)) & term.Mask(piece) << low
		case style == floats:
			v |= picker.PickFloat(piece) << low
		default:
			v |= picker.Pick(piece) << low
		}
	}
	return v
}
