package target

import "rwc/mir"

// originHooks look at the instruction behind a value without matching it, which
// lets a guard say what that instruction must not be.
func originHooks() []*Hook {
	physical := Predicate("is_physical", "Whether x is a register of the machine, such as $scc.",
		func(_ Site, x Arg) bool { return x.Operand.IsPhysical() })
	physical.Reads = ReadsShapes
	return []*Hook{
		physical,
		{
			Name: "has_run", Doc: "Whether that pass came earlier in this run of rwc over the function: has_run(divergence).",
			Params: []Param{{Name: "pass", Kind: Word}}, Result: Bool,
			Ask: func(s Site, a []Arg) uint64 { return Answer(s.HasRun(a[0].Word)) },
		},
		{
			Name: "comes_from", Doc: "Whether an instruction with that opcode computes x, copies aside.",
			Params: append(valueParam(), Param{Name: "opcode", Kind: Word}), Result: Bool,
			Ask: func(s Site, a []Arg) uint64 { return Answer(definer(s, a[0], a[1].Word) != nil) },
		},
		{
			Name: "added_constant", Doc: "The constant that a G_PTR_ADD adds to give x; 0 if there is none.",
			Params: valueParam(), Result: Int,
			Ask: func(s Site, a []Arg) uint64 {
				add := definer(s, a[0], "G_PTR_ADD")
				if add == nil {
					return 0
				}
				k, _ := s.Constant(add.Operands[2], add)
				unused := 64 - min(64, RegBits(s.Processor(), s.Function(), add.Operands[2]))
				return uint64(int64(k) << unused >> unused)
			},
		},
	}
}

func definer(s Site, x Arg, opcode string) *mir.Instr {
	_, def := s.Source(x.Operand, x.At)
	if def == nil || def.Op == mir.UnknownOpcode || s.Processor().OpcodeName(def.Op) != opcode {
		return nil
	}
	return def
}
