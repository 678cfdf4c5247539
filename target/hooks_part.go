package target

import "rwc/mir"

func partHooks() []*Hook {
	span := []Param{{Name: "offset", Kind: Int}, {Name: "bits", Kind: Int}}
	return []*Hook{
		{
			Name: "subreg", Doc: "The subregister index of those bits: subreg(32, 64) is %subreg.sub1_sub2.",
			Params: span, Result: Value, Reads: ReadsProcessor,
			Operand: func(s Site, a []Arg) (mir.Operand, bool) {
				sub, ok := s.Processor().SubRegAt(int(a[0].Number), int(a[1].Number))
				return mir.Numbered(mir.SubRegKind, int64(sub)), ok
			},
		},
		{
			Name: "part_offset", Doc: "Where x starts, in bits, within the virtual register that it is a part of, copies aside; -1 if it is no part.",
			Params: valueParam(), Result: Int,
			Ask: func(s Site, a []Arg) uint64 { return uint64(partOffset(s, a[0])) },
		},
		{
			Name: "same_register", Doc: "Whether x and y are parts of one virtual register, copies aside.",
			Params: []Param{{Name: "x", Kind: Value}, {Name: "y", Kind: Value}}, Result: Bool,
			Ask: func(s Site, a []Arg) uint64 {
				x, y := uncopied(s, a[0]), uncopied(s, a[1])
				return Answer(x.IsVirtual() && x.Reg == y.Reg)
			},
		},
		{
			Name: "part", Doc: "Those bits of the virtual register x: part(%x, 32, 32) is %x.sub1.",
			Params: append(valueParam(), span...), Result: Value, Reads: ReadsTypes,
			Operand: func(s Site, a []Arg) (mir.Operand, bool) {
				x := a[0].Operand
				if x.IsVirtual() && a[1].Number == 0 && int(a[2].Number) == RegBits(s.Processor(), s.Function(), x) {
					return mir.UsePart(x.Reg, x.Sub).With(x.Flags & mir.Undef), true
				}
				sub, ok := s.Processor().SubRegAt(int(a[1].Number), int(a[2].Number))
				inside := int(a[1].Number+a[2].Number) <= RegBits(s.Processor(), s.Function(), x)
				return mir.UsePart(x.Reg, sub).With(x.Flags & mir.Undef), ok && inside && x.IsVirtual() && x.Sub == 0
			},
		},
	}
}

// uncopied is the virtual register that x is a copy of, or else x.
func uncopied(s Site, x Arg) mir.Operand {
	if source, _ := s.Source(x.Operand, x.At); source.IsVirtual() {
		return source
	}
	return x.Operand
}

func partOffset(s Site, x Arg) int {
	source := uncopied(s, x)
	if source.Sub == 0 {
		return -1
	}
	offset, _ := s.Processor().SubRegSpan(source.Sub)
	return offset
}
