package term

import "math/bits"

// What each operator lets through of its arguments' known bits.

func (k Known) not() Known { return Known{k.One, k.Zero} }

// most is the greatest value that k allows; k.One is the least.
func (k Known) most(width int) uint64 { return ^k.Zero & Mask(width) }

func (k Known) length(width int) int { return bits.Len64(k.most(width)) }

func (k Known) trailingZeros() int { return bits.TrailingZeros64(^k.Zero) }

// below knows only that a value has at most n bits.
func below(n int) Known { return Known{Zero: ^Mask(max(n, 0))} }

func decided(isTrue, isFalse bool) Known { return Known{bit(isFalse), bit(isTrue)} }

// knownSum compares the least and greatest sums: a carry that both have is certain.
func knownSum(a, b Known, carry uint64) Known {
	least, most := a.One+b.One+carry, ^a.Zero+^b.Zero+carry
	sureCarries := ^(most ^ a.Zero ^ b.Zero) | (least ^ a.One ^ b.One)
	sure := (a.Zero | a.One) & (b.Zero | b.One) & sureCarries
	return Known{^least & sure, least & sure}
}

func knownAdd(_ *Term, a, b, _ Known) Known { return knownSum(a, b, 0) }
func knownSub(_ *Term, a, b, _ Known) Known { return knownSum(a, b.not(), 1) }

func knownMul(t *Term, a, b, _ Known) Known {
	var k Known
	if hi, lo := bits.Mul64(a.most(t.Bits), b.most(t.Bits)); hi == 0 {
		k = below(bits.Len64(lo))
	}
	sureLow := min(bits.TrailingZeros64(^(a.Zero | a.One)), bits.TrailingZeros64(^(b.Zero | b.One)))
	low := Exactly(sureLow, a.One*b.One)
	return Known{k.Zero | low.Zero | Mask(a.trailingZeros()+b.trailingZeros()), low.One}
}

func knownMulHi(t *Term, a, b, _ Known) Known {
	return below(a.length(t.Bits) + b.length(t.Bits) - t.Bits)
}

func knownQuotient(t *Term, a, b, _ Known) Known {
	if b.One == 0 {
		return Known{}
	}
	return below(bits.Len64(a.most(t.Bits) / b.One))
}

func knownRemainder(t *Term, a, b, _ Known) Known {
	if b.One == 0 {
		return below(a.length(t.Bits))
	}
	return below(min(a.length(t.Bits), b.length(t.Bits)))
}

func knownAnd(_ *Term, a, b, _ Known) Known { return Known{a.Zero | b.Zero, a.One & b.One} }
func knownOr(_ *Term, a, b, _ Known) Known  { return Known{a.Zero & b.Zero, a.One | b.One} }
func knownNot(_ *Term, a, _, _ Known) Known { return a.not() }

func knownXor(_ *Term, a, b, _ Known) Known {
	return Known{a.Zero&b.Zero | a.One&b.One, a.Zero&b.One | a.One&b.Zero}
}

// knownShift tries every amount that may occur.
func knownShift(t *Term, a, amount, _ Known) Known {
	by := func(n uint64) Known {
		switch t.Op {
		case OpShl:
			return Known{^(^a.Zero << n), a.One << n}
		case OpLShr:
			return Known{^(a.most(t.Bits) >> n), a.One >> n}
		}
		return Known{uint64(t.signed(a.Zero) >> n), uint64(t.signed(a.One) >> n)}
	}
	most := amount.most(t.Bits)
	k := by(most)
	for n := amount.One; n < min(most, uint64(t.Bits)); n++ {
		if n&amount.Zero == 0 && n&amount.One == amount.One {
			k = k.Either(by(n))
		}
	}
	return k
}

func knownEq(_ *Term, a, b, _ Known) Known { return decided(false, a.Zero&b.One|a.One&b.Zero != 0) }

func knownULt(t *Term, a, b, _ Known) Known {
	width := t.Args[0].Bits
	return decided(a.most(width) < b.One, a.One >= b.most(width))
}

func knownSLt(t *Term, a, b, c Known) Known {
	width := t.Args[0].Bits
	sign := Exactly(width, 1<<uint(width-1))
	return knownULt(t, knownXor(t, a, sign, c), knownXor(t, b, sign, c), c)
}

func knownIte(t *Term, cond, yes, no Known) Known {
	switch {
	case cond.One != 0:
		return yes
	case cond.Zero != 0:
		return no
	}
	k := yes.Either(no)
	if t.isMinimum() {
		k.Zero |= below(min(yes.length(t.Bits), no.length(t.Bits))).Zero
	}
	return k
}

// isMinimum reports whether an Ite is as UMin makes it.
func (t *Term) isMinimum() bool {
	test := t.Args[0]
	return test.Op == OpULt && test.Args[0] == t.Args[1] && test.Args[1] == t.Args[2]
}

func knownZExt(t *Term, a, _, _ Known) Known { return Known{a.Zero | ^Mask(t.Args[0].Bits), a.One} }

func knownSExt(t *Term, a, _, _ Known) Known {
	return Known{uint64(t.signed(a.Zero)), uint64(t.signed(a.One))}
}

func knownExtract(t *Term, a, _, _ Known) Known { return a.Extract(int(t.Value), t.Bits) }

func knownConcat(t *Term, high, low, _ Known) Known {
	split := uint(t.Args[1].Bits)
	return Known{high.Zero<<split | low.Zero, high.One<<split | low.One}
}

func knownCount(t *Term, a, _, _ Known) Known {
	most := bits.OnesCount64(a.most(t.Bits))
	if t.Op == OpClz {
		most = t.Bits - bits.Len64(a.One)
	}
	return below(bits.Len(uint(most)))
}

func knownReverse(t *Term, a, _, _ Known) Known {
	return Known{reverse(a.Zero, t.Bits), reverse(a.One, t.Bits)}
}

func knownLane(*Term, Known, Known, Known) Known    { return below(LaneBits) }
func knownNothing(*Term, Known, Known, Known) Known { return Known{} }

func knownLaneBit(t *Term, mask, _, _ Known) Known {
	all := Mask(t.Args[0].Bits)
	return decided(mask.One == all, mask.Zero == all)
}
