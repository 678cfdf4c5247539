package isa

import (
	"cmp"
	"strings"

	"rwc/mir"
)

// FunctionRegister is a register that a function's header names under Key. If it
// does not, llc takes a placeholder that gives way to a real register after selection.
type FunctionRegister struct{ Key, Placeholder string }

// The registers of the stack.
var (
	ScratchResource = FunctionRegister{"scratchRSrcReg", "private_rsrc_reg"}
	StackPointer    = FunctionRegister{"stackPtrOffsetReg", "sp_reg"}
)

// In returns NoReg if the header names an unknown register.
func (r FunctionRegister) In(f *mir.Function) mir.Reg {
	name := f.Header("machineFunctionInfo").Get(r.Key).String()
	reg, _ := Reg(cmp.Or(strings.TrimPrefix(name, "$"), r.Placeholder))
	return reg
}
