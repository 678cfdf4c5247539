package amdgpu

import (
	"fmt"
	"slices"
	"strings"

	"rwc/mir"
	"rwc/target"
	"rwc/target/amdgpu/isa"
)

var (
	featureSDWAScalar  = isa.MustFeature("sdwa-scalar")
	featureSDWASDst    = isa.MustFeature("sdwa-sdst")
	featureDPPSrc1SGPR = isa.MustFeature("dpp-src1-sgpr")
)

// judge decides whether one instruction can be encoded.
type judge struct {
	*processor
	f  *mir.Function
	in *mir.Instr
	d  *opcode
}

func (p *processor) Check(f *mir.Function, in *mir.Instr) *target.Illegal {
	j := judge{p, f, in, p.opcode(in.Op)}
	switch {
	case j.d == nil || !j.d.exists:
		return illegal("%s does not exist on %s", isa.OpcodeName(in.Op), p.spec.CPU)
	case j.comesTooLate():
		return illegal("llc no longer expands %s at this stage", j.d.Name)
	case j.readsMisalignedScalars():
		return illegal("a pair of scalar registers starts at an even one, and more at a multiple of four")
	case j.d.Is(mir.Generic) || j.d.Flags == 0:
		return nil
	case len(in.Operands) < len(j.d.Slots):
		return illegal("%s takes %d operands", j.d.Name, len(j.d.Slots))
	}
	for _, check := range [...]func(judge) *target.Illegal{
		judge.constants, judge.vectorSources, judge.scalarReads, judge.vectorRegisters, judge.fields, judge.oddities,
	} {
		if fault := check(j); fault != nil {
			return fault
		}
	}
	return nil
}

func (j judge) readsMisalignedScalars() bool {
	for i := range j.in.Operands {
		if o := &j.in.Operands[i]; o.Sub != 0 && o.IsVirtual() {
			low, bits := j.SubRegSpan(o.Sub)
			if (bits == 64 && low%64 != 0 || bits > 64 && low%128 != 0) && target.RegBank(j.processor, j.f, o.Reg) == isa.SGPRBank {
				return true
			}
		}
	}
	return false
}

func illegal(format string, args ...any) *target.Illegal {
	return &target.Illegal{Reason: fmt.Sprintf(format, args...), Operand: -1}
}

// mendedByRegister blames source i, and names the bank of a register that could replace it.
func (j judge) mendedByRegister(i int, problem string) *target.Illegal {
	fault := &target.Illegal{Reason: j.d.Operands[i].Name + " " + problem, Operand: -1}
	if class := isa.DescribeClass(j.gpu.Class(&j.d.Slots[i])); class.HasVGPRs {
		fault.Operand, fault.Bank = i, isa.VGPRBank
	} else if class.HasSGPRs {
		fault.Operand, fault.Bank = i, isa.SGPRBank
	}
	return fault
}

// comesTooLate reports whether in computes a value with a pseudo that only the end of selection expands.
func (j judge) comesTooLate() bool {
	return j.d.ExpandsEarly && strings.HasSuffix(j.d.Name, "_PSEUDO") && j.f.Props&(mir.Legalized|mir.Selected) != mir.Legalized
}

// constants judges each source that is no register, by itself.
func (j judge) constants() *target.Illegal {
	for i := range j.d.Slots {
		o := &j.in.Operands[i]
		switch slot := &j.d.Slots[i]; {
		case o.Kind == mir.RegKind || slot.Format == 0:
		case o.IsImm():
			if !j.encodes(j.d.Instr, i, o.Imm) {
				return j.mendedByRegister(i, fmt.Sprintf("cannot be the constant %d", o.Imm))
			}
			if slot.Format == isa.F64 && j.needsLiteral(j.d.Instr, i, o.Imm) && modifiersOf(j.d.Instr, j.in, i) != 0 {
				return j.mendedByRegister(i, "is a 64-bit literal, on which the assembler takes no modifier")
			}
			if o.Imm != 0 && readsHighHalf(j.d.Instr, j.in, i) {
				return j.mendedByRegister(i, "selects the high half of a constant that has only a low one")
			}
		case o.Kind == mir.FrameKind:
			// Frame lowering moves the address to a register where a literal does not fit.
			if slot.Accepts != isa.AnyConstant {
				return j.mendedByRegister(i, "cannot be a frame index")
			}
		case !j.hasLiteral(j.d.Instr, i):
			return j.mendedByRegister(i, "has no room for a symbol's address")
		}
	}
	return nil
}

func (j judge) isScalar(o *mir.Operand) bool {
	if !o.IsReg() {
		return false
	}
	bank := target.RegBank(j.processor, j.f, o.Reg)
	return bank == isa.SGPRBank || bank == isa.VCCBank
}

// vectorSources finds the operands that take less than their class allows.
func (j judge) vectorSources() *target.Illegal {
	var vgprOnly []int
	switch {
	case j.d.In(isa.SDWA):
		if sdst := j.d.Index("sdst"); sdst >= 0 && !j.gpu.Has(featureSDWASDst) && j.in.Operands[sdst].Reg != isa.VCC {
			return illegal("an SDWA compare can only write $vcc on %s", j.spec.CPU)
		}
		if !j.gpu.Has(featureSDWAScalar) {
			vgprOnly = j.d.Src[:]
		}
	case j.d.In(isa.DPP) && j.d.In(isa.VOP3|isa.VOP3P) && j.gpu.Has(featureDPPSrc1SGPR):
		vgprOnly = j.d.Src[:1]
	case j.d.In(isa.DPP):
		vgprOnly = j.d.Src[:2]
	case j.gpu.Generation >= 12 && j.d.In(isa.VOP3P):
		// Packed 32-bit floats read only the low dword of an SGPR pair.
		for _, i := range j.d.Src {
			if i >= 0 && j.d.Slots[i].Format == isa.V2F32 && j.isScalar(&j.in.Operands[i]) &&
				modifiersOf(j.d.Instr, j.in, i)&(modifierOpSel|modifierOpSelHi) != 0 {
				vgprOnly = append(vgprOnly, i)
			}
		}
	}
	for _, i := range vgprOnly {
		if i >= 0 && (j.in.Operands[i].Kind != mir.RegKind || j.isScalar(&j.in.Operands[i])) {
			return j.mendedByRegister(i, "must be a VGPR in this encoding")
		}
	}
	return nil
}

// vectorRegisters checks the alignment of tuples and the use of AGPRs.
func (j judge) vectorRegisters() *target.Illegal {
	var dataBank mir.Bank
	for i := range j.d.Slots {
		o := &j.in.Operands[i]
		if !o.IsReg() {
			continue
		}
		bank := target.RegBank(j.processor, j.f, o.Reg)
		switch {
		case !j.IsPerLane(bank):
			continue
		case bank == isa.AGPRBank && !j.gpu.Has(featureMAI):
			return illegal("%s has no AGPRs", j.spec.CPU)
		case o.IsVirtual() && !j.isAligned(j.f.Reg(o.Reg).Class) && j.isAligned(j.OperandClass(j.in.Op, i)):
			return illegal("%s must be an even-aligned tuple on %s", j.d.Operands[i].Name, j.spec.CPU)
		}
		if j.d.In(isa.Memory) && slices.Contains([]string{"vdst", "vdata", "data0", "data1"}, j.d.Slots[i].Name) {
			if dataBank != 0 && dataBank != bank {
				return illegal("the data and the result must be all VGPRs or all AGPRs")
			}
			dataBank = bank
		}
	}
	return nil
}

// oddities holds the limits that concern a few opcodes each.
func (j judge) oddities() *target.Illegal {
	operands, src := j.in.Operands, j.d.Src
	switch {
	case strings.HasPrefix(j.d.Name, "V_DIV_SCALE"):
		if !sameSource(&operands[src[0]], &operands[src[1]]) && !sameSource(&operands[src[0]], &operands[src[2]]) {
			return illegal("src0 must be the same as src1 or src2")
		}
	case j.d.In(isa.SDWA):
		if unused, _ := j.d.Field(j.in, "dst_unused"); unused == sdwaPreserve && len(operands) <= len(j.d.Slots)+len(j.d.ImplicitDefs)+len(j.d.ImplicitUses) {
			return illegal("a result that is partly kept needs its old value, as in `implicit %%old`")
		} else if _, tied := j.in.TiedImplicit(); tied && unused != sdwaPreserve {
			return illegal("only a result that is partly kept, with dst_unused 2, takes a tied operand")
		}
	case j.d.In(isa.SMEM) && j.d.Is(mir.MayStore) && j.gpu.Generation == 8:
		if i := j.d.Index("soffset"); i >= 0 && operands[i].Reg != isa.M0 {
			return illegal("a scalar store's offset must be in $m0 on %s", j.spec.CPU)
		}
	case j.d.In(isa.MAI) && src[2] >= 0 && j.d.Operands[0].Bits > 128:
		if sum, result := &operands[src[2]], &operands[0]; sum.IsPhysical() && result.IsPhysical() && sum.Reg != result.Reg && j.Overlaps(sum.Reg, result.Reg) {
			return illegal("src2 must be the result's register or lie apart from it")
		}
	}
	return nil
}

func sameSource(a, b *mir.Operand) bool {
	return a.Kind == b.Kind && a.Reg == b.Reg && a.Sub == b.Sub && a.Imm == b.Imm && a.Text() == b.Text()
}
