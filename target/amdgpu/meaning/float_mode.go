package meaning

import (
	"math"

	"rwc/mir"
	"rwc/term"
)

// ModeSwitches are the parts of the float mode, as MIR names them.
var ModeSwitches = []string{
	"ieee", "dx10-clamp", "fp32-input-denormals", "fp32-output-denormals", "fp64-fp16-input-denormals", "fp64-fp16-output-denormals",
}

// Mode reads a switch of the float mode with which f starts; those left out are on.
func Mode(f *mir.Function, name string) bool {
	return modeOf(f).Get(name).Bool(true)
}

func modeOf(f *mir.Function) mir.Node { return f.Header("machineFunctionInfo").Get("mode") }

func (b *builder) mode(name string) bool {
	b.readMode = true
	return Mode(b.f, name)
}

const inputs, outputs = "-input-denormals", "-output-denormals"

func (b *builder) keepsDenormals(bits int, side string) bool {
	need(term.IsFloatWidth(bits))
	if bits == 32 {
		return b.mode("fp32" + side)
	}
	return b.mode("fp64-fp16" + side)
}

func (b *builder) flushed(v value, side string) value {
	if b.keepsDenormals(v.Bits, side) {
		return v
	}
	return term.Flush(v)
}

func (b *builder) floatIn(v value) value {
	b.excludeSpecials(v)
	return b.flushed(v, inputs)
}

// excludeSpecials holds the instruction to its nnan and ninf flags.
func (b *builder) excludeSpecials(v value) {
	switch b.in.Flags & (mir.NoNaNs | mir.NoInfs) {
	case mir.NoNaNs:
		b.require(term.Not(term.IsNaN(v)))
	case mir.NoInfs:
		b.require(term.Not(term.IsInf(v)))
	case mir.NoNaNs | mir.NoInfs:
		b.require(term.IsFinite(v))
	}
}

// arithmetic puts op under the denormal mode and the fast-math flags.
func arithmetic(op operation) operation {
	return func(b *builder, x []value) value {
		sources := make([]value, len(x))
		for i := range x {
			sources[i] = b.floatIn(x[i])
		}
		return b.floatOut(op(b, sources))
	}
}

func (b *builder) floatOut(v value) value { return b.underFlags(b.flushed(v, outputs)) }

// underFlags holds a result to the fast-math flags. Only the last step of an operation is under nsz.
func (b *builder) underFlags(v value) value {
	b.excludeSpecials(v)
	if b.anyBits = nil; b.in.Flags&mir.NoSignedZeros != 0 && v.Bits == b.bits {
		b.anyBits = term.CopySign(v.Like(0), term.IsFZero(v))
	}
	return v
}

// ieee is off for good from GFX12, which always quiets NaNs and has dx10Clamp on.
func (b *builder) ieee() bool       { return b.gpu.Generation < 12 && b.mode("ieee") }
func (b *builder) quietsNaNs() bool { return b.gpu.Generation >= 12 || b.mode("ieee") }
func (b *builder) dx10Clamp() bool  { return b.gpu.Generation >= 12 || b.mode("dx10-clamp") }

// saturate clamps a float between 0 and 1. LLVM and tinygrad let -0 through, which is not in that range.
func (b *builder) saturate(v value) value {
	zero, one := v.Like(0), term.Float(v.Bits, 1)
	clamped := term.Ite(term.FLt(zero, v), term.Ite(term.FLt(one, v), one, v), zero)
	clamped = term.Ite(term.Eq(v, term.FNeg(zero)), term.CopySign(zero, b.open("the sign of a clamped -0", 1)), clamped)
	if b.dx10Clamp() {
		return clamped
	}
	return term.Ite(term.IsNaN(v), v, clamped)
}

// scaled multiplies by 2, 4 or 0.5 and drops the sign of a zero. What that does in
// IEEE mode or with denormals depends on the generation, and is left open.
func (b *builder) scaled(v, omod value, isFloat bool) value {
	if !isFloat || b.ieee() || b.keepsDenormals(v.Bits, outputs) {
		return b.open("omod in IEEE mode, with denormals or on what is no float", v.Bits, v, omod)
	}
	power := func(n int) value { return term.Float(v.Bits, math.Ldexp(1, n)) }
	product := floatProduct(b, []value{v, term.Ite(term.Bit(omod, 1), term.Ite(term.Bit(omod, 0), power(-1), power(2)), power(1))})
	return term.Ite(term.IsTiny(product), v.Like(0), product)
}
