package term

// And is bitwise, and so logical on booleans.
func And(a, b *Term) *Term {
	if a.Is(0) || b.Is(0) {
		return Const(commonWidth(a, b), 0)
	}
	return withIdentity(OpAnd, Mask(64), a, b)
}

// All holds if every one of the booleans does.
func All(conditions ...*Term) *Term {
	all := Bool(true)
	for _, cond := range conditions {
		all = And(all, cond)
	}
	return all
}

// Or is bitwise, and so logical on booleans.
func Or(a, b *Term) *Term {
	if ones := Mask(64); a.Is(ones) || b.Is(ones) {
		return Const(commonWidth(a, b), ones)
	}
	return withIdentity(OpOr, 0, a, b)
}

// Xor is bitwise.
func Xor(a, b *Term) *Term { return withIdentity(OpXor, 0, a, b) }

// Not flips every bit.
func Not(a *Term) *Term {
	if a.Op == OpNot {
		return a.Args[0]
	}
	return build(OpNot, a.Bits, 0, a)
}

// Implies is the boolean "b if a".
func Implies(a, b *Term) *Term { return Or(Not(a), b) }

// Shl shifts left by an amount of the same width; past the width, it gives zero.
func Shl(a, amount *Term) *Term { return shift(OpShl, a, amount) }

// LShr shifts zeros in from the left; past the width, it gives zero.
func LShr(a, amount *Term) *Term { return shift(OpLShr, a, amount) }

// AShr shifts the sign in from the left; past the width, it gives only that.
func AShr(a, amount *Term) *Term { return shift(OpAShr, a, amount) }

func shift(op Op, a, amount *Term) *Term {
	if commonWidth(a, amount); amount.Is(0) {
		return a
	}
	return binary(op, a, amount)
}

// ZExt widens a with zeros.
func ZExt(a *Term, bits int) *Term { return extend(OpZExt, a, bits) }

// SExt widens a with its sign.
func SExt(a *Term, bits int) *Term { return extend(OpSExt, a, bits) }

func extend(op Op, a *Term, bits int) *Term {
	switch {
	case bits < a.Bits:
		panic(widthError("cannot extend %d bits to %d", a.Bits, bits))
	case bits == a.Bits:
		return a
	case a.Op == op:
		a = a.Args[0]
	}
	return build(op, bits, 0, a)
}

// Extract takes the given number of bits of a, from bit low upward.
func Extract(a *Term, low, bits int) *Term {
	if low < 0 || low+bits > a.Bits {
		panic(widthError("%d bits from bit %d are not within %d", bits, low, a.Bits))
	}
	if bits == a.Bits {
		return a
	}
	switch a.Op {
	case OpExtract:
		return Extract(a.Args[0], int(a.Value)+low, bits)
	case OpZExt, OpSExt:
		if inner := a.Args[0]; low+bits <= inner.Bits {
			return Extract(inner, low, bits)
		} else if a.Op == OpZExt && low >= inner.Bits {
			return Const(bits, 0)
		}
	case OpConcat:
		if split := a.Args[1].Bits; low >= split {
			return Extract(a.Args[0], low-split, bits)
		} else if low+bits <= split {
			return Extract(a.Args[1], low, bits)
		}
	}
	return build(OpExtract, bits, uint64(low), a)
}

// Trunc takes the low bits of a.
func Trunc(a *Term, bits int) *Term { return Extract(a, 0, bits) }

// Resize truncates a or widens it with zeros.
func Resize(a *Term, bits int) *Term { return ZExt(Trunc(a, min(bits, a.Bits)), bits) }

// SResize truncates a or widens it with its sign.
func SResize(a *Term, bits int) *Term { return SExt(Trunc(a, min(bits, a.Bits)), bits) }

// Bit is bit i of a.
func Bit(a *Term, i int) *Term { return Extract(a, i, 1) }

// Sign is the top bit of a.
func Sign(a *Term) *Term { return Bit(a, a.Bits-1) }

// Concat puts high above low.
func Concat(high, low *Term) *Term {
	bits := high.Bits + low.Bits
	switch {
	case high.Is(0):
		return ZExt(low, bits)
	case high.Op == OpExtract && low.Op == OpExtract && high.Args[0] == low.Args[0] && high.Value == low.Value+uint64(low.Bits):
		return Extract(low.Args[0], int(low.Value), bits)
	}
	return build(OpConcat, bits, 0, high, low)
}

// PopCount counts the ones in a, at a's width.
func PopCount(a *Term) *Term { return build(OpPopCount, a.Bits, 0, a) }

// Clz counts the leading zeros of a: all of them, if it is zero.
func Clz(a *Term) *Term { return build(OpClz, a.Bits, 0, a) }

// Ctz counts the trailing zeros of a: all of them, if it is zero.
func Ctz(a *Term) *Term { return Clz(BitReverse(a)) }

// BitReverse mirrors a.
func BitReverse(a *Term) *Term { return build(OpBitReverse, a.Bits, 0, a) }
