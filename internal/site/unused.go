package site

import (
	"slices"

	"rwc/matcher"
	"rwc/mir"
)

func (s *Site) UnusedBits(o mir.Operand) uint64 {
	if o.Sub != 0 || !o.IsVirtual() || s.flow.Func.Def(o.Reg) != s.root {
		return 0
	}
	unused, holders := s.flow.UnusedBits(o.Reg)
	// Round a loop, the bits may come back to the pattern, whose guards and replacement may rest on them.
	isHolder := func(r mir.Reg) bool { return r != o.Reg && slices.Contains(holders, r) }
	if slices.ContainsFunc(s.matched, func(name matcher.Bound) bool { return isHolder(name.Value.Reg) || len(name.List) > 0 }) {
		return 0
	}
	s.mayChangeValue = s.mayChangeValue || unused != 0
	return unused
}

// Rewritten follows each rewrite. If that may have changed unused bits, what is known of values no longer holds.
func (s *Site) Rewritten() {
	if s.mayChangeValue {
		s.flow.ForgetFacts()
		s.ForgetAnalyses()
	}
	s.mayChangeValue = false
}
