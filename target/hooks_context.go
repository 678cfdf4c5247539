package target

import "rwc/mir"

// contextHooks ask about the loop around the root, and about what reads a value.
func contextHooks() []*Hook {
	invariant := Predicate("is_loop_invariant", "Whether the root is in a loop, and x is a constant or is computed outside the innermost one.", IsLoopInvariant)
	invariant.AsksLoop = true
	return []*Hook{
		invariant,
		{
			Name: "unused_bits", Doc: "The bits of the root's result x that no reader depends on. The replacement need not get them right.",
			Params: valueParam(), Result: Bits, Excuses: true,
			Ask: func(s Site, a []Arg) uint64 { return s.UnusedBits(a[0].Operand) },
		},
		{
			Name: "feeds", Doc: "Whether an instruction with that opcode reads x directly.",
			Params: append(valueParam(), Param{Name: "opcode", Kind: Word}), Result: Bool,
			Ask: func(s Site, a []Arg) uint64 { return Answer(feeds(s, a[0].Operand, a[1].Word)) },
		},
	}
}

func feeds(s Site, x mir.Operand, opcode string) bool {
	if !x.IsVirtual() {
		return false
	}
	for reader := range s.Function().Users(x.Reg) {
		if reader.Op != mir.UnknownOpcode && s.Processor().OpcodeName(reader.Op) == opcode {
			return true
		}
	}
	return false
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
	isFromOutside := func(o mir.Operand) bool { return f.Def(o.Reg) != nil && !loop.Contains(f.Def(o.Reg).Block) }
	source, _ := s.Source(x.Operand, x.At)
	return x.Operand.IsReg() && (isFromOutside(x.Operand) || isFromOutside(source))
}
