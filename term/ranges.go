package term

import "math/bits"

// limitBy narrows b, which is about t, to what the ranges of its first two arguments let through.
func (b *Bounds) limitBy(t *Term, x, y *Bounds) {
	switch t.Op {
	case OpAdd:
		least, low := bits.Add64(x.Min, y.Min, 0)
		if most, high := bits.Add64(x.Max, y.Max, 0); low == high {
			b.limit(least, most)
		}
		if x.fits(63) && y.fits(63) {
			b.limitSigned(x.SignedMin+y.SignedMin, x.SignedMax+y.SignedMax)
		}
	case OpSub:
		if x.Min >= y.Max {
			b.limit(x.Min-y.Max, x.Max-y.Min)
		}
		if x.fits(63) && y.fits(63) {
			b.limitSigned(x.SignedMin-y.SignedMax, x.SignedMax-y.SignedMin)
		}
	case OpMul:
		b.limitToProduct(x, y)
	case OpShl:
		if y.Max < uint64(t.Bits-1) {
			factor := Between(t.Bits, 1<<y.Min, 1<<y.Max)
			b.limitToProduct(x, &factor)
		}
	case OpLShr:
		b.limit(x.Min>>y.Max, x.Max>>y.Min)
	case OpAShr:
		b.limitSigned(min(x.SignedMin>>y.Min, x.SignedMin>>y.Max), max(x.SignedMax>>y.Min, x.SignedMax>>y.Max))
	case OpUDiv:
		if y.Min > 0 {
			b.limit(x.Min/y.Max, x.Max/y.Min)
		}
	case OpURem:
		if y.Min > 0 {
			b.limit(0, min(x.Max, y.Max-1))
		}
	case OpAnd:
		b.limit(0, min(x.Max, y.Max))
		if x.most(t.Bits)&^y.One == 0 {
			b.limit(x.Min, x.Max)
		}
	case OpOr, OpXor:
		if most, carry := bits.Add64(x.Max, y.Max, 0); carry == 0 {
			b.limit(0, most)
		}
		// The copies of the sign that both have stay copies.
		magnitude := int64(Mask(bits.Len64(uint64(max(x.SignedMax, ^x.SignedMin, y.SignedMax, ^y.SignedMin)))))
		b.limitSigned(^magnitude, magnitude)
	case OpNot:
		b.limit(^x.Max, ^x.Min)
		b.limitSigned(^x.SignedMax, ^x.SignedMin)
	case OpZExt:
		b.limit(x.Min, x.Max)
	case OpSExt:
		b.limitSigned(x.SignedMin, x.SignedMax)
	case OpExtract:
		*b = x.Slice(int(t.Value), t.Bits)
	case OpConcat:
		b.limit(x.Min<<y.Bits|y.Min, x.Max<<y.Bits|y.Max)
	case OpEq:
		b.limit(0, bit(x.Min <= y.Max && y.Min <= x.Max))
	case OpULt:
		b.limit(bit(x.Max < y.Min), bit(x.Min < y.Max))
	case OpSLt:
		b.limit(bit(x.SignedMax < y.SignedMin), bit(x.SignedMin < y.SignedMax))
	}
}

func (b *Bounds) limitToProduct(x, y *Bounds) {
	if high, most := bits.Mul64(x.Max, y.Max); high == 0 {
		b.limit(x.Min*y.Min, most)
	}
	if x.fits(32) && y.fits(32) {
		p, q, s, t := x.SignedMin*y.SignedMin, x.SignedMin*y.SignedMax, x.SignedMax*y.SignedMin, x.SignedMax*y.SignedMax
		b.limitSigned(min(p, q, s, t), max(p, q, s, t))
	}
}

// fits reports whether the value is surely a signed number of that width.
func (b *Bounds) fits(bits int) bool {
	return b.SignedMin >= -1<<(bits-1) && b.SignedMax < 1<<(bits-1)
}
