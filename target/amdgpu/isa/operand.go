package isa

import "rwc/mir"

// Slot is what the encoding says of one explicit operand.
type Slot struct {
	// Name is LLVM's, such as src0, clamp or vaddr; empty where it gives none.
	Name    string
	Accepts Constants
	// Format is how a source is read; it is zero for other operands.
	Format Format

	classes [numModes]mir.Class
}

// Register classes depend on the hardware mode, which stands for the wave size
// and for whether tuples are aligned and memory can reach AGPRs.
const (
	modeWave64 = 0
	modeWave32 = 4
	numModes   = 5
)

// Constants says which constants a source can hold.
type Constants uint8

// The kinds of source.
const (
	NoConstant  Constants = iota // a register, or a field of the encoding
	InlineOnly                   // a register or an inline constant
	AnyConstant                  // a register, an inline constant or a literal
	NoInline                     // a register or a literal
	LiteralOnly                  // the K of V_FMAAK_F32 and its like
)

// Format is the type as which a source is read.
type Format uint8

// The formats.
const (
	I16 Format = iota + 1
	F16
	BF16
	I32
	F32
	V2I16
	V2F16
	V2BF16
	I64
	F64
	V2I32
	V2F32
)

// Bits is the number of bits that are read.
func (f Format) Bits() int {
	switch {
	case f >= I64:
		return 64
	case f >= I32:
		return 32
	case f >= I16:
		return 16
	}
	return 0
}

// LLVM 22's operand types.
const (
	typeUnknown      = 0
	typeRegister     = 2
	typeFirstGeneric = 6
	typeLastGeneric  = 11
)

var sourceTypes = [...]struct {
	accepts Constants
	format  Format
}{
	13: {AnyConstant, I32}, {AnyConstant, I64}, {AnyConstant, I16}, {AnyConstant, F32}, {AnyConstant, F64},
	18: {AnyConstant, BF16}, {AnyConstant, F16}, {AnyConstant, V2BF16}, {AnyConstant, V2F16},
	22: {NoConstant, V2F16}, // V_PK_FMAC_F16, whose constants change meaning between generations
	23: {AnyConstant, V2I16}, {NoInline, V2F16}, {AnyConstant, V2I32}, {AnyConstant, V2F32},
	27: {InlineOnly, I16}, {InlineOnly, I32}, {InlineOnly, I64}, {InlineOnly, BF16}, {InlineOnly, F16},
	32: {InlineOnly, F32}, {InlineOnly, F64}, {InlineOnly, V2I16}, {InlineOnly, V2BF16}, {InlineOnly, V2F16},
	38: {LiteralOnly, F32}, {LiteralOnly, F16}, {LiteralOnly, F64},
	41: {InlineOnly, I32}, {InlineOnly, F32}, {InlineOnly, F64}, // the accumulator of a matrix multiply
	44: {InlineOnly, I64},
}

func sourceType(llvmType int) (Constants, Format) {
	if llvmType >= len(sourceTypes) {
		return NoConstant, 0
	}
	return sourceTypes[llvmType].accepts, sourceTypes[llvmType].format
}

// bits is the width of the register, though a 16-bit format reads only half of 32 bits.
func (s *Slot) bits() int {
	wave64, wave32 := DescribeClass(s.classes[modeWave64]).Bits, DescribeClass(s.classes[modeWave32]).Bits
	switch {
	case wave64 == 64 && wave32 == 32:
		return mir.LaneMaskBits
	case wave64 == 0:
		return s.Format.Bits()
	}
	return wave64
}
