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
	if splitsConstant(j.d) && j.d.In(isa.SALU) {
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
	for _, movable := range [...]bool{false, true} {
		for i := j.d.NumDefs; i < len(j.d.Slots); i++ {
			if isa.DescribeClass(j.gpu.Class(&j.d.Slots[i])).HasVGPRs != movable {
				continue
			}
			read, ok := j.busRead(i, vector)
			if !ok || slices.Contains(reads, read) {
				continue
			}
			reads = append(reads, read)
			if read.value.Kind != mir.RegKind {
				literals++
			}
			if literals > 1 {
				return j.mendedByRegister(i, "would be a second literal")
			}
			if vector && len(reads) > j.busLimit() {
				return j.mendedByRegister(i, "is one scalar source more than the constant bus carries")
			}
		}
	}
	return nil
}

// busRead says what operand i takes from the scalar side, if anything.
func (j judge) busRead(i int, vector bool) (busRead, bool) {
	o, format := j.in.Operands[i], j.d.Slots[i].Format
	o.Flags = 0
	switch {
	case o.Kind == mir.RegKind:
		free := slices.Contains(nullRegs[:], o.Reg) || o.Reg == isa.M0 && hasPrefix(j.d.Name, "V_WRITELANE")
		return busRead{value: o}, vector && j.isScalar(&o) && !free
	case format == 0, vector && o.Kind == mir.FrameKind:
		return busRead{}, false
	case o.IsImm():
		return busRead{mir.Imm(signExtended(o.Imm, format.Bits())), vector && format.Bits() == 64}, j.needsLiteral(j.d, i, o.Imm)
	}
	return busRead{value: o}, true
}

func (j judge) busLimit() int {
	if j.gpu.Generation < 10 || hasPrefix(j.d.Name, "V_LSHLREV_B64", "V_LSHRREV_B64", "V_ASHRREV_I64") {
		return 1
	}
	return 2
}
