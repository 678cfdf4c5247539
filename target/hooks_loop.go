package target

// loopHooks ask about the loop around the root.
func loopHooks() []*Hook {
	return []*Hook{Predicate("is_loop_invariant", "Whether the root is in a loop, and x is a constant or is computed outside the innermost one.", IsLoopInvariant)}
}

// IsLoopInvariant is the hook is_loop_invariant.
func IsLoopInvariant(s Site, x Arg) bool {
	f := s.Function()
	loop := f.Cycles().Innermost(s.Root().Block)
	if loop == nil {
		return false
	}
	if _, isConstant := s.Constant(x.Operand, x.At); isConstant {
		return true
	}
	source, _ := s.Source(x.Operand, x.At)
	if !source.IsVirtual() {
		return false
	}
	def := f.Def(source.Reg)
	return def != nil && !loop.Contains(def.Block)
}
