package amdgpu

import (
	"math/bits"
	"strings"

	"rwc/mir"
	"rwc/target"
	"rwc/target/amdgpu/isa"
)

func (p *processor) Cost(f *mir.Function, in *mir.Instr) target.Cost {
	d := isa.Describe(in.Op)
	if d != nil && d.Name == "G_CONSTANT" {
		// Selection makes most of them immediates.
		return target.Cost{}
	}
	if d == nil || d.Is(mir.Generic) || len(in.Operands) < len(d.Slots) {
		return p.plainCost(vectorMove32, 1)
	}
	switch d.Name {
	case "PHI", "IMPLICIT_DEF", "INSERT_SUBREG", "EXTRACT_SUBREG", "SUBREG_TO_REG", "BUNDLE":
		return target.Cost{}
	case "COPY", "REG_SEQUENCE":
		return p.copyCost(f, in)
	case "S_MOV_B64_IMM_PSEUDO":
		return p.wideMoveCost(scalarMove64, scalarMove32, in.Operands[1])
	case "V_MOV_B64_PSEUDO":
		return p.wideMoveCost(vectorMove64, vectorMove32, in.Operands[1])
	case "S_ADD_U64_PSEUDO", "S_SUB_U64_PSEUDO":
		return p.plainCost(scalarMove32, 2)
	case "V_ADD_U64_PSEUDO", "V_SUB_U64_PSEUDO", "V_CNDMASK_B64_PSEUDO", "V_MOV_B64_DPP_PSEUDO":
		return p.plainCost(vectorMove32, 2)
	}
	if d.Is(mir.Meta) {
		return target.Cost{}
	}
	cost := p.plainCost(in.Op, 1)
	cost.Bytes, cost.Delay = p.encodingBytes(f, d, in)+p.literalBytes(d, in.Operands), p.waitStates(f, d, in)
	if p.opcode(in.Op).dualIssues && (!d.In(isa.VOP3) || p.shrinks(f, d, in)) {
		cost.Delay -= dualIssueGain
	}
	return cost
}

// plainCost is the cost of count instructions without literals.
func (p *processor) plainCost(op mir.Opcode, count int) target.Cost {
	one := &p.opcode(op).plain
	return target.Cost{Cycles: count * one.Cycles, VectorCycles: count * one.VectorCycles, Instrs: count, Bytes: count * one.Bytes}
}

// copyCost charges for the sources that register allocation cannot coalesce with the result.
func (p *processor) copyCost(f *mir.Function, in *mir.Instr) (cost target.Cost) {
	to := in.Operands[0]
	toBank := target.RegBank(p, f, to.Reg)
	for _, from := range in.Explicit()[1:] {
		if !from.IsReg() || from.Is(mir.Undef) {
			continue
		}
		fromBank, dwords := target.RegBank(p, f, from.Reg), (target.RegBits(p, f, from)+31)/32
		fixed := to.IsPhysical() && from.IsPhysical() && to.Reg != from.Reg
		switch {
		case fromBank == 0 || toBank == 0:
		case p.IsPerLane(fromBank) || p.IsPerLane(toBank):
			if fixed || fromBank != toBank {
				cost = cost.Plus(p.plainCost(vectorMove32, dwords))
			}
		case fixed || from.Reg == isa.SCC || to.Reg == isa.SCC:
			cost = cost.Plus(p.plainCost(scalarMove32, (dwords+1)/2))
		}
	}
	return cost
}

// wideMoveCost is the cost of a pseudo that becomes the move whole if that can
// take the source, and else the move half twice.
func (p *processor) wideMoveCost(whole, half mir.Opcode, source mir.Operand) target.Cost {
	move := func(op mir.Opcode, source mir.Operand) target.Cost {
		return p.plainCost(op, 1).Plus(target.Cost{Bytes: p.literalBytes(isa.Describe(op), []mir.Operand{{}, source})})
	}
	switch {
	case p.Has(whole) && (!source.IsImm() || p.encodes(isa.Describe(whole), 1, source.Imm)):
		return move(whole, source)
	case source.IsImm():
		return move(half, mir.Imm(int64(int32(source.Imm)))).Plus(move(half, mir.Imm(source.Imm>>32)))
	}
	return p.plainCost(half, 2)
}

// encodingBytes is the size without a literal, once llc has shrunk what it can.
func (p *processor) encodingBytes(f *mir.Function, d *isa.Instr, in *mir.Instr) int {
	switch {
	case p.shrinks(f, d, in):
		return 4
	case d.In(isa.Memory) && !d.In(isa.SMEM|isa.DS) && p.gpu.Generation >= 12:
		return 12
	case d.Size != 0:
		return d.Size
	case d.In(isa.Memory|isa.EXP) && (!d.In(isa.SMEM) || p.gpu.Generation >= 8):
		return 8
	}
	return 4
}

// shrinks reports whether in can become _e32, supposing that its lane masks are given VCC.
func (p *processor) shrinks(f *mir.Function, d *isa.Instr, in *mir.Instr) bool {
	if d.Short == d.Opcode || !p.Has(d.Short) {
		return false
	}
	for i := d.NumDefs; i < len(d.Slots); i++ {
		if o := &in.Operands[i]; d.Slots[i].Format == 0 && o.Kind == mir.ImmKind && o.Imm != 0 {
			return false
		}
	}
	if d.Src[1] < 0 || p.isVGPR(f, in.Operands[d.Src[1]]) {
		return true
	}
	return p.isVGPR(f, in.Operands[d.Src[0]]) && p.opcode(d.Opcode).commutes && p.Has(d.Reversed)
}

func (p *processor) isVGPR(f *mir.Function, o mir.Operand) bool {
	return o.IsReg() && target.RegBank(p, f, o.Reg) == isa.VGPRBank
}

// literalBytes is the size of the literal among the operands, if one is left once llc has shrunk what it can.
func (p *processor) literalBytes(d *isa.Instr, operands []mir.Operand) int {
	for i := range d.Slots {
		switch o, slot := &operands[i], &d.Slots[i]; {
		case o.Kind == mir.RegKind || slot.Format == 0 || slot.Accepts == isa.LiteralOnly: // Size counts that one
		case !o.IsImm():
			return 4
		case !p.needsLiteral(d, i, o.Imm) || p.avoidsLiteral(d, int32(o.Imm)):
		case slot.Format == isa.I64 && !fitsBits(o.Imm, 32), slot.Format == isa.F64 && uint32(o.Imm) != 0:
			return 8
		default:
			return 4
		}
	}
	return 0
}

// avoidsLiteral reports whether llc has a shorter instruction for this constant: one
// with a 16-bit field, or one that reverses or inverts an inline constant.
func (p *processor) avoidsLiteral(d *isa.Instr, v int32) bool {
	short := v == int32(int16(v))
	if d.Opcode == scalarMove32 || d.Opcode == vectorMove32 {
		return short && d.In(isa.SALU) || p.isInline(isa.I32, int64(^v)) || p.isInline(isa.I32, int64(bits.Reverse32(uint32(v))))
	}
	return short && p.gpu.Generation < 12 && strings.HasPrefix(d.Name, "S_CMP_") && hasPrefix(d.Name[len(d.Name)-3:], "I32", "U32")
}
