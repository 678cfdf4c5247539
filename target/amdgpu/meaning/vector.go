package meaning

import (
	"strings"

	"rwc/mir"
	"rwc/target/amdgpu/isa"
	"rwc/term"
)

// The bits of a source's modifiers.
const (
	negateBit     = 0
	absBit        = 1 // in a packed operation, negates the high half
	highHalfBit   = 2
	resultHighBit = 3 // of src0; in a packed operation, the high half reads the high half
	signExtendBit = 4
	modifierBits  = 5
)

// types returns the words of an opcode's name that are types, such as F32 and U24.
func types(name string) (words []string) {
	for word := range strings.SplitSeq(name, "_") {
		if len(word) > 1 && strings.Contains("BIUF", word[:1]) && strings.Trim(word[1:], "0123456789") == "" {
			words = append(words, word)
		}
	}
	need(len(words) > 0)
	return words
}

func resultType(name string) string { return types(name)[0] }

// vector is the frame of the vector unit. A lane mask, explicit or VCC, is a
// one-bit source, and takes the flag or a compare's result.
func (b *builder) vector(op operation) {
	var x []value
	for i := b.desc.NumDefs; i < len(b.desc.Operands); i++ {
		switch name := b.desc.Operands[i].Name; {
		case b.takesLaneMask(i):
			x = append(x, term.LaneBit(b.read(i)))
		case name == "src0", name == "src1", name == "src2", name == "imm":
			x = append(x, b.vectorSource(i, name))
		}
	}
	if b.reads(isa.VCC) {
		x = append(x, term.LaneBit(b.get(isa.VCC)))
	}
	if b.desc.NumDefs == 0 || b.takesLaneMask(0) {
		need(!b.desc.In(isa.DPP))
		b.writeMask(b.perform(op, 1, x))
		return
	}
	bits := b.width(0)
	if strings.HasSuffix(resultType(b.name), "16") && !strings.Contains(b.name, "_PK") && b.name != "V_SAD_U16" {
		bits = 16
	}
	result := b.perform(op, bits, x)
	result.value = b.outputModifiers(result.value)
	b.writeBits(0, b.placeResult(result))
	if b.flag != nil {
		b.writeMask(part{value: b.flag})
	}
}

// writeMask clears the bits of inactive lanes.
func (b *builder) writeMask(bit part) {
	mask := bit.apply(b.ballot)
	switch last := b.desc.NumDefs - 1; {
	case last >= 0 && b.takesLaneMask(last):
		b.writeBits(last, parts{mask})
	case b.writes(isa.VCC):
		b.set(isa.VCC, mask.value)
	}
	if b.writes(isa.Exec) {
		b.set(isa.Exec, mask.value)
	}
}

func (b *builder) vectorSource(i int, name string) value {
	v, modifiers := b.read(i), b.field(name+"_modifiers", modifierBits)
	switch {
	case b.desc.In(isa.DPP) && name == "src0":
		v = b.shuffled(v)
	case b.desc.Index(name+"_sel") >= 0:
		selected := b.subDword(name + "_sel").of(v)
		v = term.Ite(term.Bit(modifiers, signExtendBit), term.SExt(selected, dword), term.ZExt(selected, dword))
	case v.Bits == dword && b.desc.Index("op_sel") >= 0:
		v = term.Ite(term.Bit(modifiers, highHalfBit), term.LShr(v, v.Like(16)), v)
	}
	// A source that must be a register has no format of its own.
	if format, all := b.desc.Slots[i].Format, types(b.name); format != 0 {
		v = term.Trunc(v, format.Bits())
	} else if strings.HasSuffix(all[len(all)-1], "16") {
		v = term.Trunc(v, 16)
	}
	v = term.Ite(term.Bit(modifiers, absBit), term.FAbs(v), v)
	return term.Ite(term.Bit(modifiers, negateBit), term.FNeg(v), v)
}

// clamp is the clamp bit, for an operation that saturates by itself.
func (b *builder) clamp() value {
	b.clamped = true
	return b.field("clamp", 1)
}

func (b *builder) outputModifiers(v value) value {
	isFloat := resultType(b.name)[0] == 'F' && !strings.HasPrefix(b.name, "V_CVT_PK")
	if omod := b.field("omod", 2); !omod.Is(0) {
		v = term.Ite(term.NonZero(omod), b.scaled(v, omod, isFloat), v)
	}
	switch clamp := b.field("clamp", 1); {
	case b.clamped || clamp.Is(0):
		return v
	case isFloat:
		return term.Ite(clamp, b.saturate(v), v)
	default:
		b.meaning.Inexact = "the clamp of " + b.name
		from := b.vars
		if strings.HasPrefix(b.name, "V_FREXP_EXP") {
			from = []value{v} // an exponent cannot overflow, so the result holds all that a clamp could see
		}
		return term.Ite(clamp, term.Apply(b.name+" clamp", v.Bits, from...), v)
	}
}

// placeResult puts a result in its part of the destination.
func (b *builder) placeResult(result part) parts {
	switch {
	case b.desc.In(isa.SDWA):
		return b.placeSubDword(result)
	case b.desc.In(isa.DPP):
		need(b.desc.NumDefs == 1 && !b.writes(isa.VCC) && result.value.Bits == b.width(0))
		return whole(b.unlessMasked(result.value))
	case result.value.Bits == b.width(0):
		return parts{result}
	case b.zeroesHighHalf():
		return parts{result, {value: term.Const(16, 0)}}
	}
	// The other half keeps what the register held, which no operand says.
	high := term.Bit(b.field("src0_modifiers", modifierBits), resultHighBit)
	place := func(v value) value { return term.Ite(high, term.Concat(v, v.Like(0)), term.ZExt(v, dword)) }
	placed := result.apply(place)
	placed.undefined = term.Not(place(term.Const(16, term.Mask(16))))
	return parts{placed}
}

// zeroesHighHalf holds for 16-bit results up to GFX8, and on GFX9 outside the
// multiply-adds and the opcodes that can select halves.
func (b *builder) zeroesHighHalf() bool {
	keeps := b.desc.Index("op_sel") >= 0 || b.name == "V_DIV_FIXUP_F16" ||
		strings.HasPrefix(b.name, "V_MAD") || strings.HasPrefix(b.name, "V_MAC") || strings.HasPrefix(b.name, "V_FMA")
	return b.gpu.Generation < 9 || b.gpu.Generation == 9 && !keeps
}

// subDword is the byte, the word or the whole dword that an SDWA field selects.
type subDword struct{ low, bits int }

func (b *builder) subDword(field string) subDword {
	choices := []subDword{{0, 8}, {8, 8}, {16, 8}, {24, 8}, {0, 16}, {16, 16}, {0, dword}}
	choice := b.number(b.desc.Index(field))
	need(choice >= 0 && choice < len(choices))
	return choices[choice]
}

func (s subDword) of(v value) value { return term.Extract(v, s.low, s.bits) }

func (b *builder) placeSubDword(result part) parts {
	const signExtend, preserve = 1, 2
	to := b.subDword("dst_sel")
	piece := result.apply(func(v value) value { return term.Resize(v, to.bits) })
	rest := whole(term.Const(dword, 0))
	switch b.number(b.desc.Index("dst_unused")) {
	case signExtend:
		rest = append(rest.span(0, to.low), repeat(term.Sign(piece.value), dword)...)
	case preserve:
		tied := len(b.in.Operands) - 1
		need(b.operand(tied).Is(mir.Implicit) && isa.VGPRBank == b.bankOf(tied))
		rest = b.readBits(tied)
	}
	return rest.splice(dword, to.low, to.bits, parts{piece})
}

// packed is the frame that runs an operation on each half of its operands.
func (b *builder) packed(op operation) {
	var halves parts
	bits := b.width(0) / 2
	for half := range 2 {
		var x []value
		for n, i := range b.desc.Src {
			if i < 0 {
				break
			}
			v, modifiers := b.read(i), b.fieldAt(b.desc.Mods[n], modifierBits)
			v = term.Ite(term.Bit(modifiers, highHalfBit+half), term.Extract(v, bits, bits), term.Trunc(v, bits))
			x = append(x, term.Ite(term.Bit(modifiers, negateBit+half), term.FNeg(v), v))
		}
		result := b.perform(op, bits, x)
		result.value = b.outputModifiers(result.value)
		halves = append(halves, result)
	}
	b.writeBits(0, halves)
}
