package meaning

import (
	"rwc/mir"
	"rwc/target/amdgpu/isa"
	"rwc/term"
)

func (t table) bitOperations() {
	t.logic()
	t.bitwise("G_AND", and)
	t.bitwise("G_OR", or)
	t.bitwise("G_XOR", xor)
	t.operation("V_AND_B32 V_AND_B16", and)
	t.operation("V_OR_B32 V_OR_B16", or)
	t.operation("V_XOR_B32 V_XOR_B16", xor)
	t.operation("V_XNOR_B32", inverted(xor))
	t.operation("S_NOT_B32 S_NOT_B64 V_NOT_B32 V_NOT_B16", tested(unary(term.Not)))
	t.operation("V_OR3_B32", chain(or, or))
	t.operation("V_XOR3_B32", chain(xor, xor))
	t.operation("V_AND_OR_B32", chain(and, or))
	t.operation("V_LSHL_OR_B32", chain(shiftLeft, or))
	t.operation("V_BFI_B32", func(_ *builder, x []value) value { return blend(x[0], x[1], x[2]) })
	t.operation("V_BITOP3_B32 V_BITOP3_B16", truthTable)
	t.operation("G_PTRMASK", binary(func(pointer, mask value) value { return term.And(pointer, term.SResize(mask, pointer.Bits)) }))

	t.operation("G_SHL S_LSHL_B32 S_LSHL_B64 V_LSHL_B32 V_LSHL_B64", tested(shiftLeft))
	t.operation("G_LSHR S_LSHR_B32 S_LSHR_B64 V_LSHR_B32 V_LSHR_B64", tested(shiftRight(term.LShr)))
	t.operation("G_ASHR S_ASHR_I32 S_ASHR_I64 V_ASHR_I32 V_ASHR_I64", tested(shiftRight(term.AShr)))
	t.operation("V_LSHLREV_B16 V_LSHLREV_B32 V_LSHLREV_B64 V_PK_LSHLREV_B16", reversed(shiftLeft))
	t.operation("V_LSHRREV_B16 V_LSHRREV_B32 V_LSHRREV_B64 V_PK_LSHRREV_B16", reversed(shiftRight(term.LShr)))
	t.operation("V_ASHRREV_I16 V_ASHRREV_I32 V_ASHRREV_I64 V_PK_ASHRREV_I16", reversed(shiftRight(term.AShr)))
	t.operation("G_FSHR V_ALIGNBIT_B32", func(_ *builder, x []value) value { return funnelRight(x[0], x[1], x[2]) })
	t.operation("G_FSHL", func(_ *builder, x []value) value { return funnelLeft(x[0], x[1], x[2]) })
	t.operation("G_ROTR", binary(func(v, n value) value { return funnelRight(v, v, n) }))
	t.operation("G_ROTL", binary(func(v, n value) value { return funnelLeft(v, v, n) }))
	t.operation("V_ALIGNBYTE_B32 llvm.amdgcn.alignbyte", func(_ *builder, x []value) value {
		return funnelRight(x[0], x[1], term.Shl(x[2], x[2].Like(3)))
	})

	t.operation("V_BFE_U32 llvm.amdgcn.ubfe", vectorField(term.LShr))
	t.operation("V_BFE_I32 llvm.amdgcn.sbfe", vectorField(term.AShr))
	t.operation("S_BFE_U32 S_BFE_U64", tested(scalarField(term.LShr)))
	t.operation("S_BFE_I32 S_BFE_I64", tested(scalarField(term.AShr)))
	t.operation("G_UBFX", genericField(term.LShr))
	t.operation("G_SBFX", genericField(term.AShr))
	t.operation("S_BFM_B32 S_BFM_B64 V_BFM_B32", func(b *builder, x []value) value {
		return term.Shl(lowOnes(modulo(x[0], b.bits)), modulo(x[1], b.bits))
	})
	t.operation("S_BITSET0_B32 S_BITSET0_B64", binary(func(n, v value) value { return term.And(v, term.Not(oneAt(n, v.Bits))) }))
	t.operation("S_BITSET1_B32 S_BITSET1_B64", binary(func(n, v value) value { return term.Or(v, oneAt(n, v.Bits)) }))
	t.operation("S_BITCMP0_B32 S_BITCMP0_B64", inverted(testBit))
	t.operation("S_BITCMP1_B32 S_BITCMP1_B64", testBit)

	t.operation("G_BITREVERSE S_BREV_B32 S_BREV_B64 V_BFREV_B32", unary(term.BitReverse))
	t.operation("S_WQM_B32 S_WQM_B64", tested(unary(func(mask value) value { return byQuads(mask, 4) })))
	t.operation("S_QUADMASK_B32 S_QUADMASK_B64", tested(unary(func(mask value) value { return byQuads(mask, 1) })))
	t.operation("G_BSWAP", unary(swapBytes))
	t.operation("V_PERM_B32 llvm.amdgcn.perm", permuteBytes)
	t.operation("S_PACK_LL_B32_B16", packHalves(0, 0))
	t.operation("S_PACK_LH_B32_B16", packHalves(0, 16))
	t.operation("S_PACK_HL_B32_B16", packHalves(16, 0))
	t.operation("S_PACK_HH_B32_B16", packHalves(16, 16))
	t.counts()
}

// logic defines the scalar unit's two-source logic, with the forms that work on EXEC.
func (t table) logic() {
	for name, op := range map[string]operation{
		"AND": and, "OR": or, "XOR": xor, "NAND": inverted(and), "NOR": inverted(or), "XNOR": inverted(xor),
		"ANDN2": secondInverted(and), "ORN2": secondInverted(or),
		"ANDN1": reversed(secondInverted(and)), "ORN1": reversed(secondInverted(or)),
	} {
		for _, width := range []string{"_B32", "_B64"} {
			t.operation("S_"+name+width, tested(op))
			t.define("S_"+name+"_SAVEEXEC"+width, func(b *builder) { b.updateExec(op); b.write(0, b.exec()) })
			t.define("S_"+name+"_WREXEC"+width, func(b *builder) { b.write(0, b.updateExec(op)) })
		}
	}
}

func (b *builder) updateExec(op operation) value {
	exec := op(b, []value{b.read(1), b.exec()})
	b.set(isa.Exec, exec)
	b.set(isa.SCC, term.NonZero(exec))
	return exec
}

func (t table) counts() {
	t.operation("G_CTPOP S_BCNT1_I32_B32 S_BCNT1_I32_B64", tested(counting(term.PopCount)))
	t.operation("S_BCNT0_I32_B32 S_BCNT0_I32_B64", tested(ofComplement(counting(term.PopCount))))
	t.operation("V_BCNT_U32_B32", binary(func(v, addend value) value { return term.Add(term.PopCount(v), addend) }))
	t.operation("G_CTLZ", counting(term.Clz))
	t.operation("G_CTTZ", counting(term.Ctz))
	t.operation("G_CTLZ_ZERO_UNDEF", ofNonZero(finding(term.Clz)))
	t.operation("G_CTTZ_ZERO_UNDEF", ofNonZero(finding(term.Ctz)))
	t.operation("G_AMDGPU_FFBH_U32 S_FLBIT_I32_B32 S_FLBIT_I32_B64 V_FFBH_U32", finding(term.Clz))
	t.operation("G_AMDGPU_FFBL_B32 S_FF1_I32_B32 S_FF1_I32_B64 V_FFBL_B32", finding(term.Ctz))
	t.operation("S_FF0_I32_B32 S_FF0_I32_B64", ofComplement(finding(term.Ctz)))
	t.operation("S_FLBIT_I32 S_FLBIT_I32_I64 V_FFBH_I32 llvm.amdgcn.sffbh", func(b *builder, x []value) value {
		return finding(term.Clz)(b, []value{term.Ite(term.Sign(x[0]), term.Not(x[0]), x[0])})
	})
}

func and(_ *builder, x []value) value { return term.And(x[0], x[1]) }
func xor(_ *builder, x []value) value { return term.Xor(x[0], x[1]) }

func or(b *builder, x []value) value {
	if b.promises(mir.Disjoint) {
		b.require(term.Not(term.NonZero(term.And(x[0], x[1]))))
	}
	return term.Or(x[0], x[1])
}

func inverted(op operation) operation {
	return func(b *builder, x []value) value { return term.Not(op(b, x)) }
}

func secondInverted(op operation) operation {
	return func(b *builder, x []value) value { return op(b, []value{x[0], term.Not(x[1])}) }
}

func ofComplement(op operation) operation {
	return func(b *builder, x []value) value { return op(b, []value{term.Not(x[0])}) }
}

func ofNonZero(op operation) operation {
	return func(b *builder, x []value) value {
		b.require(term.NonZero(x[0]))
		return op(b, x)
	}
}

func counting(count func(value) value) operation {
	return func(b *builder, x []value) value { return term.Resize(count(x[0]), b.bits) }
}

// finding gives -1 when there is no bit to find.
func finding(count func(value) value) operation {
	return func(b *builder, x []value) value {
		return term.Ite(term.NonZero(x[0]), counting(count)(b, x), term.Const(b.bits, term.Mask(64)))
	}
}

// blend takes yes where mask has ones, and no elsewhere.
func blend(mask, yes, no value) value {
	return term.Or(term.And(mask, yes), term.And(term.Not(mask), no))
}

func truthTable(b *builder, x []value) value {
	table := b.field("bitop3", 8)
	row := func(i int) value { return term.SExt(term.Bit(table, i), b.bits) }
	pair := func(i int) value { return blend(x[2], row(i+1), row(i)) }
	return blend(x[0], blend(x[1], pair(6), pair(4)), blend(x[1], pair(2), pair(0)))
}

// modulo reduces a bit number to lie below bits, and gives it that width.
func modulo(n value, bits int) value {
	if bits&(bits-1) == 0 {
		return term.And(term.Resize(n, bits), term.Const(bits, uint64(bits-1)))
	}
	return term.Resize(term.URem(term.ZExt(n, 64), term.Const(64, uint64(bits))), bits)
}

// shiftAmount wraps as the hardware does. Generic shifts must not need that.
func (b *builder) shiftAmount(v, n value) value {
	if b.desc.Is(mir.Generic) {
		b.require(term.ULt(term.ZExt(n, 64), term.Const(64, uint64(v.Bits))))
	}
	return modulo(n, v.Bits)
}

func shiftLeft(b *builder, x []value) value {
	n := b.shiftAmount(x[0], x[1])
	result := term.Shl(x[0], n)
	b.noWrap(term.Ne(term.LShr(result, n), x[0]), term.Ne(term.AShr(result, n), x[0]))
	return result
}

type rightShift func(v, n value) value

func shiftRight(shift rightShift) operation {
	return func(b *builder, x []value) value {
		n := b.shiftAmount(x[0], x[1])
		result := shift(x[0], n)
		if b.promises(mir.Exact) {
			b.require(term.Eq(term.Shl(result, n), x[0]))
		}
		return result
	}
}

func funnelRight(high, low, amount value) value {
	n := modulo(amount, low.Bits)
	return term.Or(term.Shl(high, term.Sub(n.Like(uint64(low.Bits)), n)), term.LShr(low, n))
}

func funnelLeft(high, low, amount value) value {
	n := modulo(amount, low.Bits)
	return term.Or(term.Shl(high, n), term.LShr(low, term.Sub(n.Like(uint64(low.Bits)), n)))
}

func oneAt(n value, bits int) value { return term.Shl(term.Const(bits, 1), modulo(n, bits)) }
func lowOnes(n value) value         { return term.Not(term.Shl(n.Like(term.Mask(64)), n)) }

func testBit(_ *builder, x []value) value {
	return term.Bit(term.LShr(x[0], modulo(x[1], x[0].Bits)), 0)
}

// bitField extends the width bits of v from offset upward, in the way that shift does.
func bitField(shift rightShift, v, offset, width value) value {
	full := v.Like(uint64(v.Bits))
	spare := term.Sub(full, term.UMin(term.Resize(width, v.Bits), full))
	return shift(term.Shl(shift(v, modulo(offset, v.Bits)), spare), spare)
}

func vectorField(shift rightShift) operation {
	return func(b *builder, x []value) value { return bitField(shift, x[0], x[1], modulo(x[2], b.bits)) }
}

func scalarField(shift rightShift) operation {
	return func(_ *builder, x []value) value { return bitField(shift, x[0], x[1], term.Extract(x[1], 16, 7)) }
}

// genericField wants a field within the value. LLVM's selection, which wraps the
// width, also takes it for less than the whole.
func genericField(shift rightShift) operation {
	return func(b *builder, x []value) value {
		offset, width, full := term.ZExt(x[1], 64), term.ZExt(x[2], 64), term.Const(64, uint64(b.bits))
		b.require(term.And(term.And(term.NonZero(width), term.ULt(width, full)), term.ULe(offset, term.Sub(full, width))))
		return vectorField(shift)(b, x)
	}
}

func swapBytes(v value) value {
	swapped := term.Trunc(v, 8)
	for low := 8; low < v.Bits; low += 8 {
		swapped = term.Concat(swapped, term.Extract(v, low, 8))
	}
	return swapped
}

// permuteBytes selects by each byte of x2: 0 to 7 is a byte of x0 above x1, 8 to
// 11 the sign of a word, 12 zero, and the rest all ones.
func permuteBytes(_ *builder, x []value) value {
	var result part
	both := term.Concat(x[0], x[1])
	for low := 0; low < dword; low += 8 {
		choice := term.Extract(x[2], low, 8)
		plain := term.Trunc(term.LShr(both, term.ZExt(term.Concat(term.Trunc(choice, 3), term.Const(3, 0)), 64)), 8)
		sign := term.Bit(term.LShr(both, term.ZExt(term.Concat(term.Trunc(choice, 2), term.Const(4, 15)), 64)), 0)
		fill := term.Ite(term.ULt(choice, choice.Like(12)), sign, term.Ne(choice, choice.Like(12)))
		result = result.under(part{value: term.Ite(term.ULt(choice, choice.Like(8)), plain, term.SExt(fill, 8))})
	}
	return result.value
}

func packHalves(lowFrom, highFrom int) operation {
	return binary(func(low, high value) value {
		return term.Concat(term.Extract(high, highFrom, 16), term.Extract(low, lowFrom, 16))
	})
}

// byQuads gives each group of four bits of mask a field of that width, all ones if any of the four is set.
func byQuads(mask value, width int) value {
	fields := term.SExt(term.NonZero(term.Trunc(mask, 4)), width)
	for low := 4; low < mask.Bits; low += 4 {
		fields = term.Concat(term.SExt(term.NonZero(term.Extract(mask, low, 4)), width), fields)
	}
	return term.ZExt(fields, mask.Bits)
}
