package term

import "math"

// Narrow floats are computed as float64 and rounded again. That is exact for
// sums, products, quotients and roots: float64 has over twice their precision.

const (
	halfLeastExponent = -14
	halfOverflow      = 65520
)

// DecodeFloat reads a float of 16, 32 or 64 bits.
func DecodeFloat(v uint64, bits int) float64 {
	if bits == 32 {
		return float64(math.Float32frombits(uint32(v)))
	}
	return decodeOther(v, bits)
}

// decodeOther is apart so that the commonest width is decoded without a call.
func decodeOther(v uint64, bits int) float64 {
	if bits == 64 {
		return math.Float64frombits(v)
	}
	exponent, fraction := int(v>>10&31), float64(v&1023)
	var magnitude float64
	switch {
	case exponent == 31 && fraction != 0:
		return math.NaN()
	case exponent == 31:
		magnitude = math.Inf(1)
	case exponent == 0:
		magnitude = math.Ldexp(fraction, halfLeastExponent-10)
	default:
		magnitude = math.Ldexp(1024+fraction, exponent-1+halfLeastExponent-10)
	}
	if v&signBit(16) != 0 {
		return -magnitude
	}
	return magnitude
}

// EncodeFloat rounds v to a float of 16, 32 or 64 bits.
func EncodeFloat(v float64, bits int) uint64 {
	switch {
	case math.IsNaN(v):
		return infinity(bits) | quietBit(bits)
	case bits == 64:
		return math.Float64bits(v)
	case bits == 32:
		return uint64(math.Float32bits(float32(v)))
	}
	sign, magnitude := bit(math.Signbit(v))<<15, math.Abs(v)
	if magnitude >= halfOverflow {
		return sign | infinity(16)
	}
	// The significand's leading one carries into the exponent field.
	exponent := max(math.Ilogb(magnitude), halfLeastExponent)
	significand := math.RoundToEven(math.Ldexp(magnitude, 10-exponent))
	return sign | (uint64(exponent-halfLeastExponent)<<10 + uint64(significand))
}

func (t *Term) float(v uint64) float64 { return DecodeFloat(v, t.Args[0].Bits) }
func (t *Term) round(v float64) uint64 { return EncodeFloat(v, t.Bits) }

func fusedMultiplyAdd(t *Term, a, b, c uint64) uint64 {
	x, y, z := t.float(a), t.float(b), t.float(c)
	if t.Bits == 64 {
		return t.round(math.FMA(x, y, z))
	}
	// The product is exact. Rounding the sum to odd makes the second rounding harmless.
	product := float64(x * y)
	sum := product + z
	fromZ := sum - product
	lost := (product - (sum - fromZ)) + (z - fromZ)
	if (lost < 0 || lost > 0) && math.Float64bits(sum)&1 == 0 {
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return t.round(sum)
}

func fromInteger[Integer int64 | uint64](v Integer, bits int) uint64 {
	if bits == 32 {
		return uint64(math.Float32bits(float32(v)))
	}
	return EncodeFloat(float64(v), bits)
}

func toUnsigned(t *Term, a, _, _ uint64) uint64 {
	switch v := t.float(a); {
	case v >= math.Ldexp(1, t.Bits):
		return math.MaxUint64
	case v > 0:
		return uint64(v)
	}
	return 0
}
