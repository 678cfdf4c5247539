package prove

import (
	"cmp"
	"math/bits"
	"slices"

	"rwc/term"
)

// table keeps one term of each structure, so that equal parts are the same pointer.
type table struct {
	terms map[structure]*term.Term
	// ranks orders the terms by when they were first met.
	ranks term.Map[int]
	// simplified has the table's term for each that has been met.
	simplified term.Map[*term.Term]
	// variables is the number of ids in use.
	variables int
}

type structure struct {
	op    term.Op
	bits  int
	value uint64
	args  [3]*term.Term
}

func newTable(variables int) *table {
	return &table{terms: map[structure]*term.Term{}, variables: variables}
}

func (tb *table) fresh(bits int) *term.Term {
	tb.variables++
	return tb.simplify(term.Var(bits, tb.variables-1))
}

// simplify returns the table's term for t. Each term that it has not met costs one look-up.
func (tb *table) simplify(t *term.Term) *term.Term {
	if known, ok := tb.simplified.Get(t); ok {
		return known
	}
	key := structure{op: t.Op, bits: t.Bits, value: t.Value}
	args := key.args[:len(t.Args)]
	for i, arg := range t.Args {
		args[i] = tb.simplify(arg)
	}
	if commutes(t.Op) && tb.comesBefore(args[1], args[0]) {
		args[0], args[1] = args[1], args[0]
	}
	result := t.With(args...)
	if result == t {
		result = reduce(t)
	}
	if result != t {
		result = tb.simplify(result)
	} else if result = tb.terms[key]; result == nil {
		result, tb.terms[key] = t, t
		tb.ranks.Set(t, tb.ranks.Len())
	}
	tb.simplified.Set(t, result)
	return result
}

func commutes(op term.Op) bool {
	switch op {
	case term.OpAdd, term.OpMul, term.OpMulHi, term.OpAnd, term.OpOr, term.OpXor, term.OpEq, term.OpFAdd, term.OpFMul, term.OpFMA:
		return true
	}
	return false
}

// comesBefore puts constants last.
func (tb *table) comesBefore(a, b *term.Term) bool {
	if (a.Op == term.OpConst) != (b.Op == term.OpConst) {
		return b.Op == term.OpConst
	}
	return tb.ranks.At(a) < tb.ranks.At(b)
}

// reduce applies one identity to a term whose arguments are in the table, or returns it as it is.
func reduce(t *term.Term) *term.Term {
	if t.Op == term.OpPopCount && t.Args[0].Op == term.OpNot {
		return term.Sub(t.Like(uint64(t.Bits)), term.PopCount(t.Args[0].Args[0]))
	}
	if t.Op == term.OpExtract && t.Args[0].Op >= term.OpAnd && t.Args[0].Op <= term.OpNot {
		// The bits of a mask that matter are often all ones or all zeros.
		var parts []*term.Term
		for _, arg := range t.Args[0].Args {
			parts = append(parts, term.Extract(arg, int(t.Value), t.Bits))
		}
		return (&term.Term{Op: t.Args[0].Op, Bits: t.Bits}).With(parts...)
	}
	if t.Op == term.OpExtract && t.Bits == 1 && t.Args[0].Op == term.OpShl && t.Args[0].Args[1].Op == term.OpConst {
		// Rules put a field together from single bits.
		if x, amount := t.Args[0].Args[0], t.Args[0].Args[1].Value; amount <= t.Value {
			return term.Bit(x, int(t.Value-amount))
		}
		return t.Like(0)
	}
	if t.Op == term.OpMul {
		if simpler := cmp.Or(withoutFactor(t.Args[0], t.Args[1]), withoutFactor(t.Args[1], t.Args[0])); simpler != nil {
			return simpler
		}
	}
	if len(t.Args) == 1 && (t.Op == term.OpExtract || t.Op == term.OpZExt || t.Op.IsFloat()) {
		// A conversion of one constant or another is one constant or another.
		if choice := t.Args[0]; choice.Op == term.OpIte && choice.Args[1].Op == term.OpConst && choice.Args[2].Op == term.OpConst {
			return term.Ite(choice.Args[0], t.With(choice.Args[1]), t.With(choice.Args[2]))
		}
	}
	if len(t.Args) != 2 {
		return t
	}
	a, b := t.Args[0], t.Args[1]
	switch {
	case a == b && (t.Op == term.OpAnd || t.Op == term.OpOr):
		return a
	case t.Op == term.OpOr && outside(a, b) != nil:
		return term.Or(outside(a, b), b)
	case t.Op == term.OpOr && outside(b, a) != nil:
		return term.Or(outside(b, a), a)
	case t.Op == term.OpOr && a.Op == term.OpAnd && b.Op == term.OpAnd:
		return cmp.Or(rejoined(a, b), rejoined(b, a), t)
	case t.Op == term.OpAnd && includes(b, a):
		return a
	case t.Op == term.OpAnd && includes(a, b):
		return b
	case t.Op == term.OpOr && a.Op == term.OpZExt && b.Op == term.OpZExt && a.Args[0].Bits == b.Args[0].Bits:
		return term.ZExt(term.Or(a.Args[0], b.Args[0]), t.Bits)
	case t.Op == term.OpUDiv && isPowerOfTwo(b):
		return term.LShr(a, log2(b))
	case t.Op == term.OpURem && isPowerOfTwo(b):
		return term.And(a, a.Like(b.Value-1))
	case a == b && t.Op == term.OpEq:
		return term.Bool(true)
	case a == b && (t.Op == term.OpXor || t.Op == term.OpSub):
		return t.Like(0)
	case t.Op == term.OpXor && b.Is(term.Mask(t.Bits)):
		return term.Not(a)
	case (t.Op == term.OpMul || t.Op == term.OpMulHi) && b.Is(0):
		return b
	case t.Op == term.OpMul && isPowerOfTwo(b):
		return term.Shl(a, log2(b))
	case t.Op == term.OpAdd && b.Op == term.OpConst && a.Op == term.OpAdd && a.Args[1].Op == term.OpConst:
		return term.Add(a.Args[0], term.Add(a.Args[1], b))
	case t.Op == term.OpEq:
		return cmp.Or(reduceEq(a, b), reduceEq(b, a), t)
	}
	return t
}

func isPowerOfTwo(t *term.Term) bool { return t.Op == term.OpConst && bits.OnesCount64(t.Value) == 1 }

func log2(t *term.Term) *term.Term { return t.Like(uint64(bits.TrailingZeros64(t.Value))) }

// includes reports whether t is ~(x & ~mask), which has every bit of mask.
func includes(t, mask *term.Term) bool {
	return t.Op == term.OpNot && t.Args[0].Op == term.OpAnd &&
		slices.ContainsFunc(t.Args[0].Args, func(arg *term.Term) bool { return arg.Op == term.OpNot && arg.Args[0] == mask })
}

// outside is x if t is x & ~part | y & part, for a part of mask, and otherwise nil.
// Both sides often leave the same bits undefined in this way.
func outside(t, mask *term.Term) *term.Term {
	if t.Op != term.OpOr || t.Args[0].Op != term.OpAnd || t.Args[1].Op != term.OpAnd {
		return nil
	}
	for i, kept := range t.Args {
		for j, arg := range kept.Args {
			if arg.Op == term.OpNot && slices.Contains(t.Args[1-i].Args, arg.Args[0]) && isUnionWith(mask, arg.Args[0], maxUnionDepth) {
				return kept.Args[1-j]
			}
		}
	}
	return nil
}

const maxUnionDepth = 4

func isUnionWith(t, part *term.Term, depth int) bool {
	return t == part || t.Op == term.OpOr && depth > 0 && (isUnionWith(t.Args[0], part, depth-1) || isUnionWith(t.Args[1], part, depth-1))
}

// reduceEq takes from both sides of a == b what they share, or returns nil.
func reduceEq(a, b *term.Term) *term.Term {
	switch {
	case a.Bits == 1 && b.Op == term.OpConst:
		return term.Xor(a, term.Not(b))
	case (a.Op == term.OpZExt || a.Op == term.OpSExt) && b.Is(0):
		return term.Not(term.NonZero(a.Args[0]))
	case (a.Op == term.OpZExt || a.Op == term.OpSExt) && b.Op == a.Op && a.Args[0].Bits == b.Args[0].Bits:
		return term.Eq(a.Args[0], b.Args[0])
	case a.Op == term.OpOr && b.Op == term.OpOr:
		// A goal hides the bits that are poison in this way.
		for i, x := range a.Args {
			if j := slices.Index(b.Args, x); j >= 0 && x.Op == term.OpSExt && x.Args[0].Bits == 1 {
				return term.Or(x.Args[0], term.Eq(a.Args[1-i], b.Args[1-j]))
			}
		}
	case a.Op == term.OpAdd && b.Op == term.OpAdd && a.Args[1].Op == term.OpConst && b.Args[1].Op == term.OpConst:
		// The dwords of one load then share a goal.
		return term.Eq(a.Args[0], term.Add(b.Args[0], term.Sub(b.Args[1], a.Args[1])))
	case a.Op == term.OpAdd:
		return withoutCommonAddends(a, b)
	}
	return nil
}

// withoutCommonAddends cancels in an equation of sums, or returns nil. To z3, two ways of
// adding up an address are two circuits, and it takes seconds to find them equal.
func withoutCommonAddends(a, b *term.Term) *term.Term {
	left, leftOffset := term.Addends(a)
	right, rightOffset := term.Addends(b)
	before := len(left)
	left = slices.DeleteFunc(left, func(x *term.Term) bool {
		i := slices.Index(right, x)
		if i >= 0 {
			right = slices.Delete(right, i, i+1)
		}
		return i >= 0
	})
	if len(left) == before && (leftOffset == 0 || rightOffset == 0) {
		return nil
	}
	return term.Eq(term.Add(term.Sum(a.Bits, left...), a.Like(leftOffset-rightOffset)), term.Sum(a.Bits, right...))
}

// withoutFactor takes a negation or a power of two out of x * factor, or returns nil.
func withoutFactor(x, factor *term.Term) *term.Term {
	if factor.Op == term.OpSub && factor.Args[0].Is(0) {
		return term.Neg(term.Mul(x, factor.Args[1]))
	}
	power := factor
	if factor.Op == term.OpZExt || factor.Op == term.OpSExt {
		power = factor.Args[0]
	}
	if power.Op != term.OpShl || !power.Args[0].Is(1) {
		return nil
	}
	shifted := term.Ite(term.NonZero(power), term.Shl(x, term.ZExt(power.Args[1], x.Bits)), x.Like(0))
	if factor.Op == term.OpSExt {
		return term.Ite(term.Sign(power), term.Neg(shifted), shifted)
	}
	return shifted
}

// rejoined is x if a is x & mask and b is x & ~mask, and otherwise nil.
func rejoined(a, b *term.Term) *term.Term {
	for i, x := range a.Args {
		for j, y := range b.Args {
			if other := b.Args[1-j]; x == y && other.Op == term.OpNot && other.Args[0] == a.Args[1-i] {
				return x
			}
		}
	}
	return nil
}
