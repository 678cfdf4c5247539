package amdgpu

import (
	"slices"

	"rwc/mir"
	"rwc/target"
	"rwc/target/amdgpu/isa"
)

var (
	nullRegs    = [...]mir.Reg{isa.MustReg("sgpr_null"), isa.MustReg("sgpr_null64")}
	flatScratch = isa.MustReg("flat_scr")
)

// busRead is one value that an instruction takes from the scalar side: an SGPR or its literal.
type busRead struct {
	// value has no flags, and a literal is cut to its width.
	value mir.Operand
	// wide sets a vector instruction's 64-bit literal apart from an equal 32-bit one.
	wide bool
}

// scalarReads enforces the one literal of every instruction and the constant bus of vector ones.
func (j judge) scalarReads() *target.Illegal {
	if splitsConstant(j.d.Instr) && j.d.In(isa.SALU) {
		return nil
	}
	vector := j.d.In(isa.VALU) && j.d.Src[0] >= 0
	reads, literals := make([]busRead, 0, 8), 0
	for _, r := range j.d.ImplicitUses {
		if vector && (r == isa.VCC || r == isa.M0 || r == flatScratch) {
			reads = append(reads, busRead{value: mir.Use(j.implicitReg(r))})
		}
	}
	// Sources that cannot be VGPRs go first, so that the blame falls on one that can.
	fixed, movable := make([]int, 0, 8), make([]int, 0, 8)
	for i := j.d.NumDefs; i < len(j.d.Slots); i++ {
		switch {
		case !j.takesBus(i, vector):
		case isa.DescribeClass(j.gpu.Class(&j.d.Slots[i])).HasVGPRs:
			movable = append(movable, i)
		default:
			fixed = append(fixed, i)
		}
	}
	for _, i := range append(fixed, movable...) {
		read := j.busRead(i, vector)
		if slices.Contains(reads, read) {
			continue
		}
		reads = append(reads, read)
		if read.value.Kind != mir.RegKind {
			literals++
		}
		if literals > 1 {
			return j.mendedByRegister(i, "would be a second literal")
		}
		if vector && len(reads) > j.d.busLimit {
			return j.mendedByRegister(i, "is one scalar source more than the constant bus carries")
		}
	}
	return nil
}

// takesBus reports whether operand i takes anything from the scalar side.
func (j judge) takesBus(i int, vector bool) bool {
	switch o := &j.in.Operands[i]; {
	case o.Kind == mir.RegKind:
		return vector && j.isScalar(o) && !slices.Contains(nullRegs[:], o.Reg) && (o.Reg != isa.M0 || !hasPrefix(j.d.Name, "V_WRITELANE"))
	case j.d.Slots[i].Format == 0, vector && o.Kind == mir.FrameKind:
		return false
	default:
		return !o.IsImm() || j.needsLiteral(j.d.Instr, i, o.Imm)
	}
}

// busRead says what such an operand takes.
func (j judge) busRead(i int, vector bool) busRead {
	o, bits := j.in.Operands[i], j.d.Slots[i].Format.Bits()
	if o.Flags = 0; o.IsImm() {
		return busRead{mir.Imm(signExtended(o.Imm, bits)), vector && bits == 64}
	}
	return busRead{value: o}
}

func (p *processor) busLimit(d *isa.Instr) int {
	if p.gpu.Generation < 10 || hasPrefix(d.Name, "V_LSHLREV_B64", "V_LSHRREV_B64", "V_ASHRREV_I64") {
		return 1
	}
	return 2
}
