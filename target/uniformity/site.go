package uniformity

import (
	"rwc/mir"
	"rwc/target"
)

var key = target.AnalysisKey{Name: "uniformity"}

// IsUniform reports whether the operand x is the same in all lanes that are active at the root.
func IsUniform(s target.Site, x target.Arg) bool {
	f := s.Function()
	if !x.Operand.IsReg() {
		return true
	}
	if !x.Operand.IsVirtual() || f.Props&mir.SSA == 0 {
		return (&Info{f: f, p: s.Processor()}).holdsOneValue(x.Operand.Reg)
	}
	info := s.Analysis(&key, func() target.Analysis { return Analyze(f, s.Processor()) }).(*Info)
	return !info.IsDivergentIn(x.Operand.Reg, s.Root().Block)
}
