package meaning

import (
	"math"

	"rwc/term"
)

// estimates are the float operations that the manuals give only to within a
// tolerance, or that SMT-LIB lacks. They run with the nearest value, and proofs
// know only that equal sources give equal results.
func (t table) estimates() {
	t.operation("V_S_RCP_F32 V_RCP_F16 V_RCP_F32 V_RCP_F64 V_RCP_IFLAG_F32 G_AMDGPU_RCP_IFLAG llvm.amdgcn.rcp",
		estimating("rcp", func(v float64) float64 { return 1 / v }))
	t.operation("V_RCP_LEGACY_F32 llvm.amdgcn.rcp.legacy", estimating("legacy rcp", func(v float64) float64 {
		if r := 1 / v; !math.IsInf(r, 0) {
			return r
		}
		return math.Copysign(0, v)
	}))
	t.operation("V_S_RSQ_F32 V_RSQ_F16 V_RSQ_F32 V_RSQ_F64 llvm.amdgcn.rsq", estimating("rsq", func(v float64) float64 { return 1 / math.Sqrt(v) }))
	t.operation("V_S_SQRT_F32 V_SQRT_F16 V_SQRT_F32 V_SQRT_F64 G_FSQRT llvm.amdgcn.sqrt", estimating("sqrt", math.Sqrt))
	t.operation("V_S_EXP_F32 V_EXP_F16 V_EXP_F32 G_FEXP2 llvm.amdgcn.exp2", estimating("exp2", math.Exp2))
	t.operation("V_S_LOG_F32 V_LOG_F16 V_LOG_F32 G_FLOG2 llvm.amdgcn.log", estimating("log2", math.Log2))
	t.operation("V_SIN_F16 V_SIN_F32 llvm.amdgcn.sin", estimating("sin", func(turns float64) float64 { return math.Sin(2 * math.Pi * turns) }))
	t.operation("V_COS_F16 V_COS_F32 llvm.amdgcn.cos", estimating("cos", func(turns float64) float64 { return math.Cos(2 * math.Pi * turns) }))
	t.operation("V_FREXP_MANT_F16 V_FREXP_MANT_F32 V_FREXP_MANT_F64 llvm.amdgcn.frexp.mant", estimating("mantissa", func(v float64) float64 {
		mantissa, _ := math.Frexp(v)
		return mantissa
	}))
	t.operation("V_FREXP_EXP_I16_F16 V_FREXP_EXP_I32_F32 V_FREXP_EXP_I32_F64 llvm.amdgcn.frexp.exp", fromFloat(exponent))
	t.operation("G_FLDEXP G_STRICT_FLDEXP V_LDEXP_F16 V_LDEXP_F32 V_LDEXP_F64", loadExponent)

	t.operation("V_DIV_SCALE_F32 V_DIV_SCALE_F64", scaleForDivision)
	t.operation("llvm.amdgcn.div.scale", func(b *builder, x []value) value {
		return scaleForDivision(b, []value{term.Ite(term.Bit(x[2], 0), x[0], x[1]), x[1], x[0]})
	})
	t.operation("V_DIV_FMAS_F32 V_DIV_FMAS_F64 llvm.amdgcn.div.fmas", func(b *builder, x []value) value {
		return term.Ite(x[3], term.Apply("scaled fma", b.bits, x[:3]...), term.FMA(x[0], x[1], x[2]))
	})
	t.operation("V_DIV_FIXUP_F16 V_DIV_FIXUP_F32 V_DIV_FIXUP_F64 llvm.amdgcn.div.fixup", arithmetic(fixQuotient))
	t.operation("V_TRIG_PREOP_F64 llvm.amdgcn.trig.preop", func(b *builder, x []value) value {
		return term.Apply("trig preop", b.bits, x[0], x[1])
	})
}

func estimating(name string, f func(float64) float64) operation {
	return arithmetic(func(b *builder, x []value) value {
		bits := b.bits
		return term.Estimate(name, bits, func(v, _, _ uint64) uint64 { return term.EncodeFloat(f(term.DecodeFloat(v, bits)), bits) }, x[0])
	})
}

func exponent(v value, bits int) value {
	return term.Estimate("exponent", bits, func(float, _, _ uint64) uint64 {
		_, e := math.Frexp(term.DecodeFloat(float, v.Bits))
		return uint64(e)
	}, v)
}

func loadExponent(b *builder, x []value) value {
	bits, fraction, power := b.bits, b.floatIn(x[0]), term.SResize(x[1], dword)
	scaled := term.Estimate("ldexp", bits, func(v, e, _ uint64) uint64 {
		return term.EncodeFloat(math.Ldexp(term.DecodeFloat(v, bits), int(int32(e))), bits)
	}, fraction, power)
	return b.floatOut(term.Ite(term.NonZero(power), scaled, quieted(fraction)))
}

// scaleForDivision runs as it does when the quotient is far from overflow and underflow.
func scaleForDivision(b *builder, x []value) value {
	b.flag = term.Estimate("division needs scaling", 1, func(_, _, _ uint64) uint64 { return 0 }, x[0], x[1], x[2])
	return term.Estimate("scaled for division", b.bits, func(v, _, _ uint64) uint64 { return v }, x[0], x[1], x[2])
}

// fixQuotient gives the estimate x0 of x2 / x1 its sign, or replaces it in the special cases.
func fixQuotient(b *builder, x []value) value {
	bits := b.bits
	return term.Estimate("fixed quotient", bits, func(estimate, denominator, numerator uint64) uint64 {
		exact := term.DecodeFloat(numerator, bits) / term.DecodeFloat(denominator, bits)
		if exact == 0 || math.IsInf(exact, 0) || math.IsNaN(exact) {
			return term.EncodeFloat(exact, bits)
		}
		return term.EncodeFloat(math.Copysign(term.DecodeFloat(estimate, bits), exact), bits)
	}, x[0], x[1], x[2])
}
