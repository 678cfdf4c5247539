package flow

import (
	"slices"

	"rwc/mir"
	"rwc/term"
)

// Constant is a bit-vector of at most 64 bits.
type Constant struct {
	Value uint64
	Bits  int
}

// Signed is the value sign-extended.
func (c Constant) Signed() uint64 { return uint64(term.Signed(c.Value, c.Bits)) }

// Equal compares two constants at the narrower one's sign or zero extension.
func (c Constant) Equal(d Constant) bool { return c.Value == d.Value || c.Signed() == d.Signed() }

// Cut keeps at most the given low bits; zero keeps all.
func (c Constant) Cut(bits int) Constant {
	if bits <= 0 || bits >= c.Bits {
		return c
	}
	return Constant{c.Value & term.Mask(bits), bits}
}

// OperandConstant is the constant that operand i of in supplies, at the operand's width.
// For an operand of more than 64 bits, it is what each element holds.
func (fl *Flow) OperandConstant(in *mir.Instr, i int) (Constant, bool) {
	bits := fl.OperandBits(in.Op, i)
	if bits > 64 {
		return fl.wideConstant(in, i)
	}
	if in.Operands[i].IsImm() {
		return fl.immediateOfWidth(in, i, bits)
	}
	c, ok := fl.Constant(ValueOf(in, i))
	return c.Cut(bits), ok
}

// word is the width of the parts of a wide constant, unless they are doubles.
const word = 32

// wideConstant knows an immediate, and a register of zeros.
func (fl *Flow) wideConstant(in *mir.Instr, i int) (Constant, bool) {
	if in.Operands[i].IsImm() {
		value, ok := fl.Processor.ImmediateValue(in, i)
		return Constant{value, 64}.Cut(max(word, fl.Describe(in).Operands[i].FloatBits)), ok
	}
	return Constant{Bits: 64}, fl.isAllZero(ValueOf(in, i))
}

func (fl *Flow) isAllZero(v Value) bool {
	for offset := 0; offset < fl.Bits(v.Operand); offset += word {
		part, ok := fl.Window(v.Operand, offset, word)
		if c, known := fl.Constant(Value{part, v.At}); !ok || !known || c.Value != 0 {
			return false
		}
	}
	return v.IsReg()
}

// Literals lists the distinct numbers that spell c, the constant of operand i of in:
// unsigned, signed and, where only a negative low half is read, its other extension.
func (fl *Flow) Literals(c Constant, in *mir.Instr, i int) (literals [3]uint64, n int) {
	const highHalf, sign = 0xffff0000, 0x8000
	literals[0], n = c.Value, 1
	if c.Signed() != c.Value {
		literals[n], n = c.Signed(), n+1
	}
	if high := c.Value & highHalf; c.Bits == 32 && c.Value&sign != 0 && (high == 0 || high == highHalf) && fl.Processor.IgnoresHighHalf(in, i) {
		literals[n], n = c.Value^highHalf, n+1
	}
	return literals, n
}

// OperandBits is the width of an opcode's explicit operand i; zero if it has none of its own.
func (fl *Flow) OperandBits(op mir.Opcode, i int) int {
	desc := fl.Processor.Describe(op)
	switch {
	case desc == nil || i >= len(desc.Operands):
		return 0
	case desc.Operands[i].Bits == mir.LaneMaskBits:
		return fl.Processor.Lanes()
	}
	return desc.Operands[i].Bits
}

func (fl *Flow) immediate(in *mir.Instr, i int) (Constant, bool) {
	return fl.immediateOfWidth(in, i, fl.OperandBits(in.Op, i))
}

func (fl *Flow) immediateOfWidth(in *mir.Instr, i, bits int) (Constant, bool) {
	if bits == 0 && in.Operands[i].Kind != mir.ImmKind {
		bits = fl.Bits(in.Operands[0])
	}
	if bits > 64 {
		// Any other number means what the opcode makes of it.
		return Constant{Bits: 64}, in.Operands[i] == mir.Imm(0)
	}
	value, ok := fl.Processor.ImmediateValue(in, i)
	return Constant{value, 64}.Cut(bits), ok
}

// Constant is the number that v is known to hold. EXEC is no obstacle: lanes
// that were off when a constant was set hold an undefined value, which may as
// well be that constant.
func (fl *Flow) Constant(v Value) (Constant, bool) { return fl.constant(v, 2) }

func (fl *Flow) constant(v Value, sequences int) (Constant, bool) {
	if v.IsImm() {
		if v.At != nil {
			if i := slices.Index(v.At.Operands, v.Operand); i >= 0 {
				return fl.immediate(v.At, i)
			}
		}
		return Constant{uint64(v.Imm), 64}, true
	}
	_, origin := fl.Source(v, nil)
	in := origin.Instr
	if in == nil {
		return Constant{}, false
	}
	var c Constant
	var ok bool
	if source, isMove := fl.Processor.Move(fl.Func, in); isMove && in.Operands[source].IsImm() {
		c, ok = fl.immediate(in, source)
	} else if in.Op == mir.RegSequence && sequences > 0 {
		c, ok = fl.sequenceConstant(in, sequences-1)
	}
	if !ok || origin.Sub == 0 {
		return c, ok
	}
	offset, bits := fl.Processor.SubRegSpan(origin.Sub)
	return Constant{c.Value >> offset & term.Mask(bits), bits}, offset+bits <= c.Bits
}

func (fl *Flow) sequenceConstant(in *mir.Instr, sequences int) (Constant, bool) {
	c := Constant{Bits: fl.Bits(in.Operands[0])}
	if c.Bits > 64 {
		return c, false
	}
	var covered uint64
	for i := 1; i+1 < len(in.Operands); i += 2 {
		piece, ok := fl.constant(ValueOf(in, i), sequences)
		if !ok {
			return c, false
		}
		offset, bits := fl.Processor.SubRegSpan(mir.SubReg(in.Operands[i+1].Imm))
		c.Value |= piece.Value & term.Mask(bits) << offset
		covered |= term.Mask(bits) << offset
	}
	return c, covered == term.Mask(c.Bits)
}
