package term

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rwc/internal/testtool"
)

// generator draws terms whose variable i has i+1 bits, or i-63 from 64 on.
type generator struct{ *rand.Rand }

const numVariables = 128

func (g generator) number(bits int) uint64 {
	corners := []uint64{0, 1, Mask(64), signBit(bits), signBit(bits) - 1, uint64(g.IntN(70)), g.Uint64() >> g.IntN(64), g.Uint64(), g.Uint64()}
	if IsFloatWidth(bits) {
		corners = append(corners, infinity(bits), infinity(bits)+1, EncodeFloat(g.NormFloat64()*4, bits), EncodeFloat(float64(g.IntN(9))/2, bits))
	}
	return corners[g.IntN(len(corners))] & Mask(bits)
}

func (g generator) values() []uint64 {
	values := make([]uint64, numVariables)
	for id := range values {
		values[id] = g.number(id%64 + 1)
	}
	return values
}

func oneOf[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) term(bits, depth int) *Term {
	if depth == 0 {
		return oneOf(g, Const(bits, g.number(bits)), Var(bits, bits-1), Var(bits, bits+63))
	}
	sub := func(bits int) *Term { return g.term(bits, g.IntN(depth)) }
	other, float := oneOf(g, 1, 5, 16, 32, 64), oneOf(g, 16, 32, 64)
	switch kind := g.IntN(12); {
	case kind == 0:
		return oneOf(g, Not, Neg, Abs, PopCount, Clz, Ctz, BitReverse)(sub(bits))
	case kind == 1:
		return Ite(sub(1), sub(bits), sub(bits))
	case kind == 2:
		return oneOf(g, Resize, SResize)(sub(other), bits)
	case kind == 3:
		return Extract(sub(64), g.IntN(65-bits), bits)
	case kind == 4 && bits > 1:
		return Concat(sub(bits/2), sub(bits-bits/2))
	case kind == 5:
		return ZExt(oneOf(g, Eq, ULt, ULe, SLt, SLe)(sub(other), sub(other)), bits)
	case kind == 6:
		return oneOf(g, Resize, FToSigned, FToUnsigned)(g.float(float, sub), bits)
	}
	return oneOf(g, Add, Sub, Mul, MulHi, SMulHi, UDiv, URem, SDiv, SRem, And, Or, Xor, Shl, LShr, AShr, UMin, SMax)(sub(bits), sub(bits))
}

func (g generator) float(bits int, sub func(int) *Term) *Term {
	switch g.IntN(6) {
	case 0:
		return FMA(sub(bits), sub(bits), sub(bits))
	case 1:
		return FRound(sub(bits), Rounding(g.IntN(len(roundings))))
	case 2:
		return oneOf(g, FConvert, FFromSigned, FFromUnsigned)(sub(oneOf(g, 16, 32, 64)), bits)
	case 3:
		return ZExt(FLt(sub(bits), sub(bits)), bits)
	case 4:
		return oneOf(g, FSqrt, Flush)(sub(bits))
	}
	return oneOf(g, FAdd, FSub, FMul, FDiv)(sub(bits), sub(bits))
}

func (g generator) any() *Term { return g.term(oneOf(g, 1, 5, 16, 32, 64), 1+g.IntN(3)) }

func seeded() generator { return generator{rand.New(rand.NewPCG(1, 2))} }

func from(values []uint64) func(int) uint64 { return func(id int) uint64 { return values[id] } }

func TestSolverAgreesWithEvaluator(t *testing.T) {
	g := seeded()
	var script Script
	var query strings.Builder
	var terms []*Term
	for range 3000 {
		values, term := g.values(), g.any()
		if len(terms)%3 == 0 {
			term = g.float(oneOf(g, 16, 32, 64), func(bits int) *Term { return Var(bits, bits-1+64*g.IntN(2)) })
		}
		// Built by hand, the constants reach the solver unfolded.
		var unfolded func(*Term) *Term
		unfolded = func(t *Term) *Term {
			if t.Op == OpVar {
				return Const(t.Bits, values[t.Value])
			}
			copied := &Term{Op: t.Op, Bits: t.Bits, Value: t.Value}
			for _, arg := range t.Args {
				copied.Args = append(copied.Args, unfolded(arg))
			}
			return copied
		}
		name := script.Name(unfolded(term))
		fmt.Fprintf(&query, "%s(simplify (= %s %s))\n", script.Flush(), name, script.Name(term.Like(term.Eval(from(values)))))
		terms = append(terms, unfolded(term))
	}
	answers := strings.Split(testtool.Run(t, "z3", query.String(), "-in"), "\n")
	for i, term := range terms {
		if answers[i] != "true" {
			t.Fatalf("%v evaluates to %#x, of which z3 says %s", term, term.Eval(nil), answers[i])
		}
	}
}

func TestSolverKnowsOnlyThatApplicationsAreFunctions(t *testing.T) {
	x, y := Var(8, 0), Var(8, 1)
	f := func(v *Term) *Term { return Estimate("f", 8, func(v, _, _ uint64) uint64 { return v }, v) }
	for identity, want := range map[*Term]string{
		Implies(Eq(x, y), Eq(Apply("g", 8, x, x, x, x, y), Apply("g", 8, y, y, y, y, x))): "unsat\n",
		Eq(f(x.Like(3)), x.Like(3)): "sat\n",
	} {
		var script Script
		script.Assert(Not(identity))
		if got := testtool.Run(t, "z3", script.Flush()+"(check-sat)", "-in"); got != want {
			t.Errorf("the negation of %v is %q, want %q", identity, got, want)
		}
	}
}

func TestSubstitutingConstantsFolds(t *testing.T) {
	g := seeded()
	for range 20000 {
		values, term := g.values(), g.any()
		folded := Substitution(func(v *Term) *Term { return v.Like(values[v.Value]) })(term)
		if want := term.Eval(from(values)); !folded.Is(want) {
			t.Fatalf("%v folds to %v, want %#x", term, folded, want)
		}
	}
}

func TestKnownBitsHold(t *testing.T) {
	g := seeded()
	learnt := 0
	for range 30000 {
		values, unknown, term := g.values(), g.values(), g.any()
		k := term.Known(func(id int) Known { return Known{^values[id] &^ unknown[id], values[id] &^ unknown[id]} })
		if v := term.Eval(from(values)); v&k.Zero != 0 || ^v&k.One != 0 {
			t.Fatalf("%v is %#x, against %#x", term, v, k)
		}
		if k != (Known{}) {
			learnt++
		}
	}
	if learnt < 20000 {
		t.Errorf("something was known of only %d terms", learnt)
	}
}

func TestBoundsHold(t *testing.T) {
	g := seeded()
	ranges := 0
	for range 60000 {
		values, steps, term := g.values(), g.values(), g.any()
		b := term.Bounds(func(v *Term) Bounds {
			value, step := values[v.Value], steps[v.Value]
			return Only(v.Bits, value).Either(Only(v.Bits, value+step>>(step%64))).Either(Only(v.Bits, value-step%5))
		})
		if v := term.Eval(from(values)); !b.Allows(v) {
			t.Fatalf("%v is %#x, against %#x", term, v, b)
		}
		if b != b.Known.Bounds(b.Bits) {
			ranges++
		}
	}
	if ranges < 5000 {
		t.Errorf("ranges said more than bits of only %d terms", ranges)
	}
}

// acrossLanes draws a term in which one part is needed in a lane's own place, under a condition, and by other lanes.
func (g generator) acrossLanes(lanes int) *Term {
	shared, cond := g.term(16, 2), g.term(1, 2)
	fromOthers := oneOf(g, AtLane(shared, g.term(5, 1)), ZExt(Ballot(Bit(shared, 0), lanes), 16), ZExt(LaneBit(Trunc(shared, lanes)), 16))
	return Ite(cond, oneOf(g, And, Or, Add)(shared, fromOthers), Ite(g.term(1, 1), Not(shared), g.term(16, 1)))
}

// evalInLane is the plainest way to compute a term in a wave.
func evalInLane(t *Term, lane, lanes int, variable func(id, lane int) uint64) (value uint64) {
	var args [3]uint64
	for i, arg := range t.Args {
		args[i] = evalInLane(arg, lane, lanes, variable)
	}
	switch t.Op {
	case OpConst:
		return t.Value
	case OpVar:
		return variable(int(t.Value), lane)
	case OpLaneBit:
		return args[0] >> lane & 1
	case OpAtLane:
		return evalInLane(t.Args[0], int(args[1])%lanes, lanes, variable)
	case OpBallot:
		for other := range lanes {
			value |= evalInLane(t.Args[0], other, lanes, variable) << other
		}
		return value
	}
	return t.Compute(args[0], args[1], args[2])
}

func TestProgramAgreesWithEvaluatorAndTracksUndefinedBits(t *testing.T) {
	const lanes = 4
	g, workspace := seeded(), NewWorkspace(lanes)
	for range 10000 {
		terms, waves := []*Term{g.any(), g.acrossLanes(lanes)}, map[int]*Wave{}
		program := workspace.Compile(func(id int) *Wave {
			if waves[id] == nil {
				waves[id] = &Wave{}
			}
			return waves[id]
		}, terms...)
		// The second run must take nothing from the first.
		for range 2 {
			anyUndefined := g.IntN(2) == 0
			for _, id := range slices.Sorted(maps.Keys(waves)) {
				w, common := waves[id], g.number(id%64+1)
				for lane := range w.Reserve(oneOf(g, 1, lanes)) {
					if w.Lanes[lane] = oneOf(g, common, g.number(id%64+1)); anyUndefined {
						w.MarkUndefined(lane, oneOf(g, 0, 0, Mask(id%64+1), g.number(id%64+1)))
					}
				}
			}
			active, noise := 1+g.Uint64N(Mask(lanes)), g.Uint64()
			program.RunIn(active)
			for i, term := range terms {
				for lane := range LanesIn(active) {
					got := program.Results[i]
					want := evalInLane(term, lane, lanes, func(id, lane int) uint64 { return waves[id].At(lane) })
					other := evalInLane(term, lane, lanes, func(id, lane int) uint64 { return waves[id].At(lane) ^ noise&waves[id].UndefinedAt(lane) })
					if got.At(lane) != want || (want^other)&^got.UndefinedAt(lane) != 0 || !anyUndefined && got.UndefinedAt(lane) != 0 {
						t.Fatalf("lane %d of %v is %#x, want %#x or %#x", lane, term, got, want, other)
					}
				}
			}
		}
	}
}

func TestLaneOperators(t *testing.T) {
	v := Var(8, 0)
	program := NewWorkspace(4).Compile(func(int) *Wave { return &Wave{Lanes: []uint64{10, 21, 30, 41}} },
		Ballot(Bit(v, 0), 4), LaneBit(Const(4, 0b0110)), AtLane(v, Add(Lane(), Const(LaneBits, 1))), AtLane(v, FirstLane(Const(4, 0b1100))))
	program.Run()
	var got [][]uint64
	for _, w := range program.Results {
		got = append(got, slices.Clone(w.Lanes))
	}
	if diff := cmp.Diff([][]uint64{{0b1010}, {0, 1, 1, 0}, {21, 30, 41, 10}, {30}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestEvalAsksOnlyForWhatItNeeds(t *testing.T) {
	var asked []int
	guard := Ite(And(Var(1, 0), Var(1, 1)), Var(1, 2), Or(Not(Var(1, 3)), Var(1, 4)))
	guard.Eval(func(id int) uint64 { asked = append(asked, id); return 0 })
	if diff := cmp.Diff([]int{0, 3}, asked); diff != "" {
		t.Error(diff)
	}
	if n := testing.AllocsPerRun(10, func() { guard.Eval(func(int) uint64 { return 0 }) }); n != 0 {
		t.Errorf("Eval allocates %v times", n)
	}
}

func TestFuncAgreesWithEval(t *testing.T) {
	x, y := Var(32, 0), Var(32, 1)
	shared := Add(x, x.Like(7))
	for _, term := range []*Term{x, x.Like(5), Ite(ULt(shared, y), shared, Not(y)), Apply("f", 32, y), FAdd(shared, y)} {
		f := NewFunc(term, 2)
		for _, values := range [][2]uint64{{0, 0}, {3, 0x3f800000}, {0xffffffff, 9}} {
			frame := make([]uint64, f.FrameSize())
			copy(frame, values[:])
			if got, want := f.Call(frame), term.Eval(func(id int) uint64 { return values[id] }); got != want {
				t.Errorf("%s of %#x: got %#x, want %#x", term, values, got, want)
			}
		}
	}
}

func TestNumbersAreEqualForTermsWrittenAlike(t *testing.T) {
	var numbering Numbering
	for range 2 {
		g, numbers := seeded(), map[string]int32{}
		for range 5000 {
			Walk(func(part *Term) {
				number, text := numbering.Of(part), part.String()
				if earlier, ok := numbers[text]; ok && earlier != number || numbering.Parts[number].String() != text {
					t.Fatalf("%s has the number of %v", text, numbering.Parts[number].Term)
				}
				numbers[text] = number
			}, g.term(5, 2))
		}
		numbering.Reset()
	}
}
