package fuzz

import (
	"math/rand/v2"
	"slices"

	"rwc/internal/check/search"
	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// mutator makes small, legal changes to a function.
type mutator struct {
	f      *mir.Function
	p      target.Processor
	random *rand.Rand
}

// mutate returns a copy of the sample's function that is changed at or just above some of the rewrites.
func mutate(s sample, fired []firing, random *rand.Rand) *mir.Function {
	m := mutator{s.function.Clone(), s.processor, random}
	roots := map[int32]bool{}
	for _, firing := range fired {
		roots[firing.line] = random.IntN(2) == 0 || len(fired) == 1
	}
	for in := range m.f.Instrs() {
		if roots[in.Line] {
			m.change(m.above(in))
		}
	}
	return m.f.Clone()
}

// above is in, or an instruction a few steps up the values that it reads.
func (m *mutator) above(in *mir.Instr) *mir.Instr {
	for range m.random.IntN(4) {
		if o := m.source(in); o >= 0 && in.Operands[o].IsVirtual() && m.f.Def(in.Operands[o].Reg) != nil {
			in = m.f.Def(in.Operands[o].Reg)
		}
	}
	return in
}

// source picks the index of an explicit source, or -1.
func (m *mutator) source(in *mir.Instr) int {
	if count := len(in.Explicit()) - in.NumDefs(); count > 0 {
		return in.NumDefs() + m.random.IntN(count)
	}
	return -1
}

func (m *mutator) change(in *mir.Instr) {
	i, desc := m.source(in), m.p.Describe(in.Op)
	if i < 0 || desc == nil || desc.Is(mir.Terminator|mir.SideEffects|mir.Call) || in.IsPHI() || in.Flags&mir.Bundled != 0 {
		return
	}
	op, operands := in.Op, slices.Clone(in.Operands)
	switch o := in.Operands[i]; {
	case o.Kind == mir.TypedImmKind:
		bits := min(64, target.RegBits(m.p, m.f, in.Operands[0]))
		o.Imm = term.Signed(m.near(o.Imm, max(1, bits)), max(1, bits))
		m.f.SetOperand(in, i, o)
	case m.p.OperandClass(op, i) == 0:
		// Generic code may be right only for the values that it has: some are promised to be uniform.
	case m.random.IntN(3) == 0:
		in.Op = m.likeOpcode(in)
	case o.IsImm():
		if other, ok := m.p.(target.Checkable).Immediate(op, i, m.near(o.Imm, wordBits)); ok {
			m.f.SetOperand(in, i, other)
		}
	case o.IsVirtual():
		m.f.SetOperand(in, i, m.likeRegister(in, o))
	}
	if m.p.(target.Checkable).Check(m.f, in) != nil {
		in.Op = op
		m.f.SetOperands(in, operands...)
	}
}

const wordBits = 32

func (m *mutator) near(v int64, bits int) uint64 {
	picker := search.Picker{Random: m.random}
	picker.Favour(uint64(v))
	return picker.Pick(bits)
}

// reach is how far up its block a stand-in for part of an instruction is sought.
const reach = 16

// likeOpcode is that of an instruction nearby that takes the same operands.
func (m *mutator) likeOpcode(in *mir.Instr) mir.Opcode {
	own := m.p.Describe(in.Op)
	for other, n := in.Prev, 0; other != nil && n < reach; other, n = other.Prev, n+1 {
		desc := m.p.Describe(other.Op)
		alike := desc != nil && other.Op != in.Op && desc.Traits == own.Traits && slices.Equal(desc.Operands, own.Operands) &&
			slices.Equal(desc.ImplicitDefs, own.ImplicitDefs) && slices.Equal(desc.ImplicitUses, own.ImplicitUses)
		for i := range own.Operands {
			alike = alike && m.p.OperandClass(in.Op, i) == m.p.OperandClass(other.Op, i)
		}
		if alike && !own.Is(mir.MayLoad|mir.MayStore) {
			return other.Op
		}
	}
	return in.Op
}

// likeRegister is a result nearby that is declared as o is.
func (m *mutator) likeRegister(in *mir.Instr, o mir.Operand) mir.Operand {
	for other, n := in.Prev, 0; other != nil && n < reach; other, n = other.Prev, n+1 {
		if other.NumDefs() == 0 {
			continue
		}
		if result := other.Operands[0]; result.IsVirtual() && !result.Is(mir.Dead) && *m.f.Reg(result.Reg) == *m.f.Reg(o.Reg) && m.random.IntN(2) == 0 {
			m.f.ClearKills(result.Reg)
			return mir.UsePart(result.Reg, o.Sub)
		}
	}
	return o
}
