package amdgpu

import (
	"strconv"
	"strings"
)

// Resources is what a finished function takes. A figure that llc does not give,
// such as the occupancy of a function that is no kernel, is -1.
type Resources struct {
	Function string
	// Instructions leaves out waits, nops and the end of the function, and counts a dual-issue pair as two.
	Instructions                                 int
	Bytes, SGPRs, VGPRs, ScratchBytes, Occupancy int
}

// ReadResources finds the figures of each function in llc's assembly.
func ReadResources(assembly string) []Resources {
	var all []Resources
	for line := range strings.Lines(assembly) {
		if symbol, ok := strings.CutPrefix(line, "\t.type\t"); ok {
			if name, _, isFunction := strings.Cut(symbol, ",@function"); isFunction {
				all = append(all, Resources{name, 0, -1, -1, -1, -1, -1})
			}
		} else if len(all) > 0 {
			all[len(all)-1].add(line)
		}
	}
	return all
}

func (r *Resources) add(line string) {
	if len(line) > 1 && line[0] == '\t' && line[1] >= 'a' && line[1] <= 'z' {
		if !hasPrefix(line[1:], "s_wait", "s_nop", "s_delay_alu", "s_endpgm", "s_setpc", "s_set_pc", "s_code_end") {
			r.Instructions += 1 + strings.Count(line, " :: ")
		}
		return
	}
	for label, figure := range map[string]*int{
		"; codeLenInByte = ": &r.Bytes, "; TotalNumSgprs: ": &r.SGPRs, "; NumVgprs: ": &r.VGPRs,
		"; ScratchSize: ": &r.ScratchBytes, "; Occupancy: ": &r.Occupancy,
	} {
		if text, ok := strings.CutPrefix(line, label); ok {
			// Where it depends on a callee, the figure is an expression.
			if n, err := strconv.Atoi(strings.TrimSpace(text)); err == nil {
				*figure = n
			}
		}
	}
}
