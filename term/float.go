package term

import "math"

// Floats are IEEE 754 binary16, binary32 and binary64, told apart by width.
// Arithmetic rounds to nearest even, keeps denormals, and gives QuietNaN for every NaN.

// Rounding is a direction in which FRound goes.
type Rounding uint8

// The roundings.
const (
	ToNearestEven Rounding = iota
	ToZero
	Down
	Up
)

var roundings = [...]struct {
	smt   string
	round func(float64) float64
}{
	ToNearestEven: {"RNE", math.RoundToEven},
	ToZero:        {"RTZ", math.Trunc},
	Down:          {"RTN", math.Floor},
	Up:            {"RTP", math.Ceil},
}

// IsFloatWidth reports whether there is a float of that many bits.
func IsFloatWidth(bits int) bool { return bits == 16 || bits == 32 || bits == 64 }

// FractionBits is the width of a float's stored fraction.
func FractionBits(bits int) int {
	switch bits {
	case 16:
		return 10
	case 32:
		return 23
	}
	return 52
}

func signBit(bits int) uint64  { return 1 << uint(bits-1) }
func infinity(bits int) uint64 { return Mask(bits-1) &^ Mask(FractionBits(bits)) }
func quietBit(bits int) uint64 { return 1 << uint(FractionBits(bits)-1) }

// Float returns the float nearest to v.
func Float(bits int, v float64) *Term { return Const(bits, EncodeFloat(v, bits)) }

// QuietNaN is the NaN that arithmetic gives.
func QuietNaN(bits int) *Term { return Float(bits, math.NaN()) }

// Quiet sets the bit that makes a NaN quiet.
func Quiet(a *Term) *Term { return Or(a, a.Like(quietBit(a.Bits))) }

// FNeg flips the sign bit.
func FNeg(a *Term) *Term { return Xor(a, a.Like(signBit(a.Bits))) }

// FAbs clears the sign bit.
func FAbs(a *Term) *Term { return And(a, a.Like(^signBit(a.Bits))) }

// CopySign gives a the top bit of sign, which may have another width.
func CopySign(a, sign *Term) *Term { return Concat(Sign(sign), Trunc(a, a.Bits-1)) }

// IsNaN reports whether a is any NaN.
func IsNaN(a *Term) *Term { return ULt(a.Like(infinity(a.Bits)), FAbs(a)) }

// IsSignalling reports whether a is a signalling NaN.
func IsSignalling(a *Term) *Term { return And(IsNaN(a), Not(Bit(a, FractionBits(a.Bits)-1))) }

// IsInf reports whether a is either infinity.
func IsInf(a *Term) *Term { return Eq(FAbs(a), a.Like(infinity(a.Bits))) }

// IsFinite reports whether a is neither a NaN nor an infinity.
func IsFinite(a *Term) *Term { return ULt(FAbs(a), a.Like(infinity(a.Bits))) }

// IsFZero reports whether a is either zero.
func IsFZero(a *Term) *Term { return Eq(FAbs(a), a.Like(0)) }

// IsTiny reports whether a is a zero or a denormal.
func IsTiny(a *Term) *Term { return Eq(And(a, a.Like(infinity(a.Bits))), a.Like(0)) }

// Flush turns a denormal into the zero of its sign.
func Flush(a *Term) *Term { return Ite(IsTiny(a), And(a, a.Like(signBit(a.Bits))), a) }

// FAdd is a + b.
func FAdd(a, b *Term) *Term { return binary(OpFAdd, a, b) }

// FSub is a - b.
func FSub(a, b *Term) *Term { return FAdd(a, FNeg(b)) }

// FMul is a * b.
func FMul(a, b *Term) *Term {
	if other := timesOne(a, b); other != nil {
		return Ite(IsNaN(other), QuietNaN(other.Bits), other)
	}
	return binary(OpFMul, a, b)
}

// timesOne returns one factor if the other is the constant 1, and otherwise nil.
func timesOne(a, b *Term) *Term {
	switch one := EncodeFloat(1, commonWidth(a, b)); {
	case a.Is(one):
		return b
	case b.Is(one):
		return a
	}
	return nil
}

// FMA is a*b + c, rounded once.
func FMA(a, b, c *Term) *Term {
	bits := commonWidth(a, c)
	switch other := timesOne(a, b); {
	case other != nil:
		return FAdd(other, c)
	case c.Is(signBit(bits)):
		return FMul(a, b)
	}
	return build(OpFMA, bits, 0, a, b, c)
}

// FDiv is a / b.
func FDiv(a, b *Term) *Term { return binary(OpFDiv, a, b) }

// FSqrt is the square root.
func FSqrt(a *Term) *Term { return build(OpFSqrt, a.Bits, 0, a) }

// FLt is a < b, which is false if either is a NaN.
func FLt(a, b *Term) *Term { return compare(OpFLt, a, b) }

// FRound rounds a to a whole number.
func FRound(a *Term, r Rounding) *Term { return build(OpFRound, a.Bits, uint64(r), a) }

// FConvert converts a to a float of another width.
func FConvert(a *Term, bits int) *Term { return build(OpFConvert, bits, 0, a) }

// FFromSigned converts a signed integer to a float.
func FFromSigned(a *Term, bits int) *Term { return build(OpFFromSigned, bits, 0, a) }

// FFromUnsigned converts an unsigned integer to a float.
func FFromUnsigned(a *Term, bits int) *Term { return build(OpFFromUnsigned, bits, 0, a) }

// FToUnsigned rounds a toward zero and saturates; a NaN gives zero.
func FToUnsigned(a *Term, bits int) *Term { return build(OpFToUnsigned, bits, 0, a) }

// FToSigned rounds a toward zero and saturates; a NaN gives zero.
func FToSigned(a *Term, bits int) *Term {
	magnitude, least := FToUnsigned(FAbs(a), bits), Const(bits, signBit(bits))
	return Ite(Sign(a), Neg(UMin(magnitude, least)), UMin(magnitude, Not(least)))
}
