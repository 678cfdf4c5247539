package amdgpu

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rwc/mir"
	"rwc/target/amdgpu/isa"
)

// Mend corrects what llc 22 prints but reads back wrongly or not at all. Call it before printing.
func Mend(f *mir.Function) {
	for _, b := range f.Blocks {
		for in := range b.Instrs() {
			widenImplicitVCC(in)
		}
	}
	const key = "machineFunctionInfo"
	if info, changed := keepUserSGPRPadding(f.HeaderText(key)); changed {
		f.SetHeaderText(key, info)
	}
}

// widenImplicitVCC spells the opcode's own VCC operands $vcc. In wave32 llc
// prints $vcc_lo, but its reader insists on $vcc and narrows it afterwards.
func widenImplicitVCC(in *mir.Instr) {
	for _, role := range [...]mir.RegFlags{mir.Implicit, mir.Implicit | mir.Def} {
		var narrow *mir.Operand
		wide := false
		for i := len(in.Operands) - 1; i >= 0 && in.Operands[i].Is(mir.Implicit); i-- {
			if o := &in.Operands[i]; o.Flags&(mir.Implicit|mir.Def) == role {
				if wide = wide || o.Reg == isa.VCC; o.Reg == isa.VCCLo {
					narrow = o
				}
			}
		}
		if narrow == nil || wide || in.Op == mir.UnknownOpcode {
			continue
		}
		own := isa.Describe(in.Op).ImplicitUses
		if narrow.IsDef() {
			own = isa.Describe(in.Op).ImplicitDefs
		}
		if slices.Contains(own, isa.VCC) {
			narrow.Reg = isa.VCC
		}
	}
}

// keepUserSGPRPadding records the user SGPRs that llc adds for a hardware fault of
// gfx1100 and gfx1102. Its reader counts only the named ones, and the kernel
// descriptor would then have the work-group IDs delivered to the wrong registers.
// The padding is declared as preloaded kernel arguments, which the reader does count.
func keepUserSGPRPadding(info string) (string, bool) {
	before, after, found := strings.Cut(info, "    workGroupIDX:")
	if !found || !strings.Contains(info, "isEntryFunction: true") || strings.Contains(info, "firstKernArgPreloadReg") {
		return info, false
	}
	// A dump that prints defaults yet lacks the count is from a release that would refuse these keys.
	if strings.Contains(info, "gdsSize:         0") && !strings.Contains(info, "numKernargPreloadSGPRs") {
		return info, false
	}
	line, _, _ := strings.Cut(after, "\n")
	_, number, _ := strings.Cut(line, "'$sgpr")
	number, _, _ = strings.Cut(number, "'")
	first, err := strconv.Atoi(number)
	_, userArguments, _ := strings.Cut(before, "argumentInfo:")
	named := strings.Count(userArguments, "sgpr")
	if err != nil || first <= named {
		return info, false
	}
	info = fmt.Sprintf("%s    firstKernArgPreloadReg: { reg: '$sgpr%d' }\n    workGroupIDX:%s", before, named, after)
	const none = "  numKernargPreloadSGPRs: 0\n"
	count := fmt.Sprintf("  numKernargPreloadSGPRs: %d\n", first-named)
	if !strings.Contains(info, "numKernargPreloadSGPRs") { // -simplify-mir leaves defaults out
		return info + count, true
	}
	return strings.Replace(info, none, count, 1), true
}
