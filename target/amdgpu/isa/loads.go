package isa

import (
	"cmp"
	"strconv"
	"strings"

	"rwc/mir"
)

// ScalarLoad is a load of whole dwords by the scalar unit, from a virtual register plus a constant.
type ScalarLoad struct {
	Base          mir.Reg
	Offset, Bytes int
}

// ScalarLoadOf describes in, if it is such a load. Before GFX8 offsets are not in bytes, and none is described.
func (s *Subtarget) ScalarLoadOf(in *mir.Instr) (ScalarLoad, bool) {
	d := Describe(in.Op)
	if d == nil || d.load.bytes == 0 || s.Generation < 8 || len(in.Operands) < len(d.Slots) {
		return ScalarLoad{}, false
	}
	base, offset := in.Operands[d.load.base], in.Operands[d.load.offset]
	return ScalarLoad{base.Reg, int(offset.Imm), d.load.bytes}, base.IsVirtual() && base.Sub == 0 && offset.Kind == mir.ImmKind
}

// loadForm has the size of such a load and the places of its operands. It is zero for any other opcode.
type loadForm struct{ bytes, base, offset int }

func loadFormOf(d *Instr) loadForm {
	size, isLoad := strings.CutPrefix(d.Name, "S_LOAD_DWORD")
	size, isImmediate := strings.CutSuffix(strings.TrimSuffix(size, "_ec"), "_IMM")
	if !isLoad || !isImmediate {
		return loadForm{}
	}
	dwords, _ := strconv.Atoi(cmp.Or(strings.TrimPrefix(size, "X"), "1"))
	return loadForm{4 * dwords, d.Index("sbase"), d.Index("offset")}
}
