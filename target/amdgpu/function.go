package amdgpu

import (
	"cmp"
	"strings"

	"rwc/mir"
	"rwc/target/amdgpu/isa"
)

// functionRegister is a register that a function's header names under key. If it
// does not, llc takes a placeholder that gives way to a real register after selection.
type functionRegister struct{ key, placeholder string }

var (
	scratchResource = functionRegister{"scratchRSrcReg", "private_rsrc_reg"}
	stackPointer    = functionRegister{"stackPtrOffsetReg", "sp_reg"}
)

// in returns NoReg if the header names an unknown register.
func (r functionRegister) in(f *mir.Function) mir.Reg {
	name := f.Header("machineFunctionInfo").Get(r.key).String()
	reg, _ := isa.Reg(cmp.Or(strings.TrimPrefix(name, "$"), r.placeholder))
	return reg
}
