package instance

import (
	"fmt"
	"slices"

	"rwc/dsl"
	"rwc/internal/check/typing"
	"rwc/internal/check/vcgen"
	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// operand gives operand j of a line its place in the function, emitting what it needs first.
func (b *builder) operand(line *typing.Line, j int, value vcgen.Value) mir.Operand {
	o, hole := line.Operands[j], line.Holes[j]
	switch role := line.Roles[j]; {
	case hole.Kind == dsl.ExactHole:
		return o
	case role == typing.Register && isNumber(hole):
		return b.constant(line, j, b.valueOf(value))
	case o.IsVirtual():
		if o.Reg, o.Flags = b.regs[o.Reg], o.Flags&^mir.Implicit; o.IsDef() {
			return o
		}
		if def := b.f.Def(o.Reg); b.partInputs && o.Sub == 0 && def != nil && def.Op == mir.COPY && def.Operands[1].Sub != 0 {
			// Hooks that look through copies would otherwise see the physical register.
			o = def.Operands[1]
		}
		return b.fitted(b.disguised(o), line, j)
	case role == typing.Block:
		if b.jumpedTo == nil {
			b.jumpedTo = b.f.NewBlock(nil)
		}
		return b.jumpedTo.Operand()
	case role == typing.Frame:
		return b.stackObject()
	case role == typing.Symbol:
		return mir.Spelt(mir.GlobalKind, "@g")
	case role == typing.Field, role == typing.Register:
		return b.number(line, b.valueOf(value))
	}
	return o
}

// number is the operand for a field, which a generic constant gives a type.
func (b *builder) number(line *typing.Line, value uint64) mir.Operand {
	bits := b.assignment.Flow.Bits(line.Operands[0])
	switch line.Op {
	case b.generic("G_CONSTANT"):
		return typedConstant(bits, value)
	case b.generic("G_FCONSTANT"):
		b.Failed = b.Failed || !term.IsFloatWidth(bits)
		return mir.TypedNumber(mir.FloatImmKind, [...]string{"half", "float", "double"}[bits/32%3], int64(value&term.Mask(bits)))
	}
	return mir.Imm(int64(value))
}

func (b *builder) stackObject() mir.Operand {
	b.f.SetHeaderText("stack", "stack:\n  - { id: 0, size: 64, alignment: 4 }\n  - { id: 1, size: 4096, alignment: 16 }\n")
	return mir.Spelt(mir.FrameKind, fmt.Sprintf("%%stack.%d", b.random.IntN(2)))
}

// constant is an immediate where one will do, and otherwise or by chance a register.
func (b *builder) constant(line *typing.Line, j int, value uint64) mir.Operand {
	info := *b.assignment.Func.Reg(line.Operands[j].Reg)
	if b.p.OperandClass(line.Op, j) != 0 && line.Holes[j].Shape == (mir.RegInfo{}) && !b.hostile(3) {
		// A 16-bit source drops the upper half of an immediate, which a register keeps.
		o, ok := b.p.Immediate(line.Op, j, value)
		if desc := b.p.Describe(line.Op).Operands[j]; ok && desc.TakesImm && desc.TiedTo < 0 && uint64(o.Imm)&term.Mask(b.bitsOf(info)) == value {
			return o
		}
	}
	return b.fitted(b.disguised(b.materialize(info, value)), line, j)
}

// materialize is Constant, but may join a wide value from its halves.
func (b *builder) materialize(info mir.RegInfo, value uint64) mir.Operand {
	if bits := b.bitsOf(info); info.Class != 0 && bits > 2*wordBits && value == 0 {
		return b.sequence(info, slices.Repeat([]mir.Operand{b.Constant(b.classed(b.bankOf(info), wordBits), 0)}, words(bits))...)
	}
	if info.Class == 0 || b.bitsOf(info) != 2*wordBits || b.oneIn(2) {
		return b.Constant(info, value)
	}
	half := b.classed(b.bankOf(info), wordBits)
	return b.sequence(info, b.Constant(half, value&term.Mask(wordBits)), b.Constant(half, value>>wordBits))
}

// sequence joins words into one register.
func (b *builder) sequence(info mir.RegInfo, words ...mir.Operand) mir.Operand {
	var sources []mir.Operand
	for i, word := range words {
		sub, _ := b.p.SubRegAt(i*wordBits, wordBits)
		sources = append(sources, word, mir.Numbered(mir.SubRegKind, int64(sub)))
	}
	return b.define(info, mir.RegSequence, sources...)
}

// fitted copies o if it is not of the class or bank that operand j of the line takes.
func (b *builder) fitted(o mir.Operand, line *typing.Line, j int) mir.Operand {
	info, shape := b.f.Reg(o.Reg), line.Holes[j].Shape
	want := b.p.OperandClass(line.Op, j)
	switch {
	case info.Class == 0 && shape.Bank != 0 && shape.Bank != info.Bank:
		return b.define(mir.RegInfo{Bank: shape.Bank, Type: info.Type}, mir.COPY, o)
	case info.Class == 0:
		return o
	case shape.Class != 0:
		want = shape.Class
	case shape.Bank != 0:
		want = b.p.ClassFor(shape.Bank, target.RegBits(b.p, b.f, o))
	}
	if class, ok := b.p.Narrow(info.Class, o.Sub, want); ok {
		info.Class = class
		return o
	}
	class, ok := b.p.Narrow(0, 0, want)
	b.Failed = b.Failed || !ok || b.p.ClassBits(class) != target.RegBits(b.p, b.f, o)
	return b.define(mir.RegInfo{Class: class}, mir.COPY, o)
}

// makeLegal moves sources to registers until the target accepts the instruction.
func (b *builder) makeLegal(in *mir.Instr) {
	for range in.Operands {
		illegal := b.p.Check(b.f, in)
		if illegal == nil {
			return
		}
		if illegal.Operand < 0 {
			break
		}
		o := &in.Operands[illegal.Operand]
		info := b.classed(illegal.Bank, b.assignment.Flow.OperandBits(in.Op, illegal.Operand))
		if value, ok := b.p.ImmediateValue(in, illegal.Operand); ok {
			*o = b.materialize(info, value)
		} else if o.IsReg() {
			*o = b.define(info, mir.COPY, *o)
		}
	}
	b.Failed = b.Failed || b.p.Check(b.f, in) != nil
}
