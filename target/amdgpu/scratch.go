package amdgpu

import (
	"slices"
	"strings"

	"rwc/mir"
	"rwc/target/amdgpu/isa"
)

var resourcePlaceholder = isa.MustReg(isa.ScratchResource.Placeholder)

// scratchBuffer is the resource of f's scratch buffer. As in llc, a kernel that
// surely has a stack keeps the one that it is given where it arrives.
func (p *processor) scratchBuffer(f *mir.Function, calls bool) mir.Reg {
	r := isa.ScratchResource.In(f)
	info := f.Header("machineFunctionInfo")
	if r != resourcePlaceholder || !info.Get("isEntryFunction").Bool(false) || p.hasFeature("enable-flat-scratch") {
		return r
	}
	given, ok := isa.Reg(strings.TrimPrefix(info.Get("argumentInfo").Get("privateSegmentBuffer").Get("reg").String(), "$"))
	if !ok || !calls && len(slices.Collect(f.Header("stack").Items())) == 0 {
		return r
	}
	return given
}

func (p *processor) ReserveScratch(f *mir.Function, calls bool) {
	buffer := p.scratchBuffer(f, calls)
	if buffer == isa.ScratchResource.In(f) {
		return
	}
	for in := range f.Instrs() {
		for i, o := range in.Operands {
			if o.IsReg() && o.Reg == resourcePlaceholder {
				in.Operands[i].Reg = buffer
			}
		}
	}
	f.SetHeaderField("machineFunctionInfo", isa.ScratchResource.Key, "'$"+isa.RegName(buffer)+"'")
}
