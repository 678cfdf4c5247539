package term

func binary(op Op, a, b *Term) *Term { return build(op, commonWidth(a, b), 0, a, b) }

// withIdentity builds a commutative operation for which identity changes nothing.
func withIdentity(op Op, identity uint64, a, b *Term) *Term {
	commonWidth(a, b)
	switch {
	case a.Is(identity):
		return b
	case b.Is(identity):
		return a
	}
	return binary(op, a, b)
}

// Add is a + b, wrapping.
func Add(a, b *Term) *Term { return withIdentity(OpAdd, 0, a, b) }

// Sub is a - b, wrapping.
func Sub(a, b *Term) *Term { return binary(OpSub, a, b) }

// Neg is -a.
func Neg(a *Term) *Term { return Sub(a.Like(0), a) }

// Mul is the low half of a * b.
func Mul(a, b *Term) *Term { return withIdentity(OpMul, 1, a, b) }

// MulHi is the high half of the unsigned product.
func MulHi(a, b *Term) *Term { return binary(OpMulHi, a, b) }

// SMulHi is the high half of the signed product.
func SMulHi(a, b *Term) *Term {
	if n := commonWidth(a, b); n <= 32 {
		return Extract(Mul(SExt(a, 2*n), SExt(b, 2*n)), n, n)
	}
	zero := a.Like(0)
	return Sub(Sub(MulHi(a, b), Ite(Sign(a), b, zero)), Ite(Sign(b), a, zero))
}

// UDiv is the unsigned quotient, all ones when b is zero.
func UDiv(a, b *Term) *Term { return binary(OpUDiv, a, b) }

// URem is the unsigned remainder, a when b is zero.
func URem(a, b *Term) *Term { return binary(OpURem, a, b) }

// SDiv is the signed quotient rounded toward zero, as SMT-LIB's bvsdiv.
func SDiv(a, b *Term) *Term { return negateIf(Xor(Sign(a), Sign(b)), UDiv(Abs(a), Abs(b))) }

// SRem is the remainder with the sign of a, as SMT-LIB's bvsrem.
func SRem(a, b *Term) *Term { return negateIf(Sign(a), URem(Abs(a), Abs(b))) }

// Abs is the magnitude of a signed number; the least number is its own.
func Abs(a *Term) *Term { return negateIf(Sign(a), a) }

func negateIf(cond, a *Term) *Term { return Ite(cond, Neg(a), a) }

// Eq is a == b.
func Eq(a, b *Term) *Term {
	if a == b {
		return Bool(true)
	}
	return compare(OpEq, a, b)
}

// Ne is a != b.
func Ne(a, b *Term) *Term { return Not(Eq(a, b)) }

// NonZero is a != 0.
func NonZero(a *Term) *Term {
	if a.Bits == 1 {
		return a
	}
	return Ne(a, a.Like(0))
}

// ULt is a < b, unsigned.
func ULt(a, b *Term) *Term { return compare(OpULt, a, b) }

// ULe is a <= b, unsigned.
func ULe(a, b *Term) *Term { return Not(ULt(b, a)) }

// SLt is a < b, signed.
func SLt(a, b *Term) *Term { return compare(OpSLt, a, b) }

// SLe is a <= b, signed.
func SLe(a, b *Term) *Term { return Not(SLt(b, a)) }

func compare(op Op, a, b *Term) *Term {
	commonWidth(a, b)
	return build(op, 1, 0, a, b)
}

// UMin is the lesser of two unsigned numbers.
func UMin(a, b *Term) *Term { return Ite(ULt(a, b), a, b) }

// UMax is the greater of two unsigned numbers.
func UMax(a, b *Term) *Term { return Ite(ULt(a, b), b, a) }

// SMin is the lesser of two signed numbers.
func SMin(a, b *Term) *Term { return Ite(SLt(a, b), a, b) }

// SMax is the greater of two signed numbers.
func SMax(a, b *Term) *Term { return Ite(SLt(a, b), b, a) }

// Ite is yes where the one-bit cond holds, else no.
func Ite(cond, yes, no *Term) *Term {
	bits := commonWidth(yes, no)
	switch {
	case cond.Bits != 1:
		panic(widthError("a condition has %d bits", cond.Bits))
	case cond.Is(1), yes == no, yes.Op == OpConst && no.Is(yes.Value):
		return yes
	case cond.Is(0):
		return no
	}
	return build(OpIte, bits, 0, cond, yes, no)
}
