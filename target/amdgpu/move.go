package amdgpu

import (
	"rwc/mir"
	"rwc/target"
	"rwc/target/amdgpu/isa"
)

// The opcodes that put a constant in a register.
var (
	scalarMove32    = isa.MustOpcode("S_MOV_B32")
	scalarMove64    = isa.MustOpcode("S_MOV_B64")
	scalarMoveAny64 = isa.MustOpcode("S_MOV_B64_IMM_PSEUDO")
	vectorMove32    = isa.MustOpcode("V_MOV_B32_e32")
	vectorMove64    = isa.MustOpcode("V_MOV_B64_e32")
	vectorMoveAny64 = isa.MustOpcode("V_MOV_B64_PSEUDO")
	accumulatorMove = isa.MustOpcode("V_ACCVGPR_WRITE_B32_e64")
)

func (p *processor) Move(f *mir.Function, in *mir.Instr) (source int, ok bool) {
	if len(in.Operands) < 2 {
		return 0, false
	} else if in.Op == mir.COPY {
		return 1, p.copyKeepsBits(f, in)
	}
	switch d, from := p.opcode(in.Op), &in.Operands[1]; {
	case d == nil || !d.isMove:
		return 0, false
	case d.Is(mir.Generic):
		return 1, from.IsImm()
	default:
		return 1, len(in.Operands) == 2+len(d.ImplicitUses) && (from.IsImm() || from.IsReg())
	}
}

func isMove(d *isa.Instr) bool {
	switch d.Name {
	case "G_CONSTANT", "G_FCONSTANT", "S_MOV_B32", "S_MOV_B64", "S_MOV_B64_IMM_PSEUDO", "V_MOV_B32_e32", "V_MOV_B32_e64",
		"V_MOV_B64_e32", "V_MOV_B64_e64", "V_MOV_B64_PSEUDO", "AV_MOV_B32_IMM_PSEUDO", "AV_MOV_B64_IMM_PSEUDO",
		"V_ACCVGPR_READ_B32_e64", "V_ACCVGPR_WRITE_B32_e64", "V_ACCVGPR_MOV_B32":
		return len(d.Slots) == 2
	}
	return false
}

func (p *processor) copyKeepsBits(f *mir.Function, in *mir.Instr) bool {
	to, from := in.Operands[0], in.Operands[1]
	if len(in.Operands) == 2 && to.IsVirtual() && from.IsVirtual() && to.Sub == from.Sub && *f.Reg(to.Reg) == *f.Reg(from.Reg) {
		return true
	}
	if !from.IsReg() || from.Reg == isa.SCC || to.Reg == isa.SCC || target.RegBits(p, f, to) != target.RegBits(p, f, from) {
		return false
	}
	toBank := target.RegBank(p, f, to.Reg)
	// llc marks copies into vector registers with a read of EXEC, which they depend on anyway.
	for _, extra := range in.Operands[2:] {
		if extra.Reg != isa.Exec || extra.IsDef() || !p.IsPerLane(toBank) {
			return false
		}
	}
	return p.CanCopy(target.RegBank(p, f, from.Reg), toBank)
}

func (p *processor) CanCopy(from, to mir.Bank) bool {
	return from == to || from != isa.VCCBank && (to == 0 || p.IsPerLane(to))
}

func (p *processor) MoveOpcode(bank mir.Bank, bits int) (mir.Opcode, bool) {
	switch {
	case bank == isa.SGPRBank && bits == 32:
		return scalarMove32, true
	case bank == isa.SGPRBank && bits == 64:
		return scalarMove64, true
	case bank == isa.VGPRBank && bits == 32:
		return vectorMove32, true
	}
	return vectorMove64, bank == isa.VGPRBank && bits == 64 && p.Has(vectorMove64)
}

func (p *processor) Materialize(bank mir.Bank, bits int, value uint64) (mir.Opcode, mir.Operand, bool) {
	if bank == isa.VCCBank {
		if bits == 1 {
			value = -(value & 1)
		}
		bank, bits = isa.SGPRBank, p.Lanes()
	}
	var choices []mir.Opcode
	switch classBits := p.ClassBits(p.ClassFor(bank, bits)); {
	case bank == isa.SGPRBank && classBits == 32:
		choices = []mir.Opcode{scalarMove32}
	case bank == isa.SGPRBank && classBits == 64:
		choices = []mir.Opcode{scalarMove64, scalarMoveAny64}
	case bank == isa.VGPRBank && classBits == 32:
		choices = []mir.Opcode{vectorMove32}
	case bank == isa.VGPRBank && classBits == 64:
		choices = []mir.Opcode{vectorMoveAny64}
	case bank == isa.AGPRBank && classBits == 32:
		choices = []mir.Opcode{accumulatorMove}
	}
	for _, op := range choices {
		if source, ok := p.Immediate(op, 1, value); ok && p.Has(op) {
			return op, source, true
		}
	}
	return 0, mir.Operand{}, false
}
