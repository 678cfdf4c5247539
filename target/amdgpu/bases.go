package amdgpu

import (
	"rwc/mir"
	"rwc/target/amdgpu/isa"
)

// UnsignedBases knows three units that range-check a base before they add to it:
// scratch before GFX12, buffers before GFX9, and the LDS on GFX6.
func (p *processor) UnsignedBases(in *mir.Instr) []int {
	d := isa.Describe(in.Op)
	var names []string
	switch {
	case d == nil:
	case d.In(isa.FlatScratch) && p.gpu.Generation < 12:
		names = []string{"vaddr", "saddr"}
	case d.In(isa.MUBUF) && p.gpu.Generation < 9 && d.Index("vaddr") >= 0 && d.Operands[d.Index("vaddr")].Bits == 32:
		names = []string{"vaddr"}
	case d.In(isa.DS) && p.gpu.Generation == 6:
		names = []string{"addr"}
	}
	var bases []int
	for _, name := range names {
		if i := d.Index(name); i >= 0 && in.Operands[i].IsReg() {
			bases = append(bases, i)
		}
	}
	if len(bases) == 1 && !addsOffset(d, in) {
		// The base is then no less than the address, which a valid access keeps in range.
		return nil
	}
	return bases
}

// SegmentBase: a flat access chooses among global, local and private memory before it adds its offset.
func (p *processor) SegmentBase(in *mir.Instr) (operand int, displaced bool) {
	d := isa.Describe(in.Op)
	if d == nil || !d.In(isa.FLAT) || d.In(isa.FlatGlobal|isa.FlatScratch) {
		return -1, false
	}
	offset, _ := d.Field(in, "offset")
	return d.Index("vaddr"), offset != 0
}

func addsOffset(d *isa.Instr, in *mir.Instr) bool {
	for _, name := range []string{"offset", "offset0", "offset1"} {
		if offset, ok := d.Field(in, name); ok && offset > 0 {
			return true
		}
	}
	return false
}
