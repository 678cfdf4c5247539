package amdgpu

import (
	"rwc/target"
	"rwc/target/amdgpu/isa"
)

func processorHooks() []*target.Hook {
	return []*target.Hook{
		{
			Name: "has", Doc: `Whether the GPU has a feature, named as in -mattr: has("vop3-literal").`,
			Params: []target.Param{{Name: "feature", Kind: target.Word, Words: isa.FeatureNames}},
			Result: target.Bool, Reads: target.ReadsProcessor,
			Ask: func(s target.Site, a []target.Arg) uint64 {
				feature, ok := isa.FindFeature(a[0].Word)
				return target.Answer(ok && Subtarget(s.Processor()).Has(feature))
			},
		},
		{
			Name: "generation", Doc: "The GPU's generation: 9 for gfx900 and gfx942, 12 for gfx1250.",
			Result: target.Int, Reads: target.ReadsProcessor,
			Ask: func(s target.Site, _ []target.Arg) uint64 { return uint64(Subtarget(s.Processor()).Generation) },
		},
		{
			Name: "wave_size", Doc: "The number of lanes in a wave, 32 or 64.",
			Result: target.Int, Reads: target.ReadsProcessor,
			Ask: func(s target.Site, _ []target.Arg) uint64 { return uint64(s.Processor().Lanes()) },
		},
		inlineHook("is_inline", "32-bit", isa.I32),
		inlineHook("is_inline64", "64-bit", isa.I64),
		inlineHook("is_inline_f16", "half-precision", isa.F16),
		{
			Name: "offset_fits", Doc: "Whether the offset operand of the memory opcode can be k on this GPU.",
			Params: []target.Param{{Name: "opcode", Kind: target.Word}, {Name: "k", Kind: target.Int}},
			Result: target.Bool, Reads: target.ReadsProcessor,
			Ask: func(s target.Site, a []target.Arg) uint64 {
				op, ok := isa.Opcode(a[0].Word)
				return target.Answer(ok && isa.Describe(op).In(isa.Memory) &&
					s.Processor().(*processor).offsetFits(isa.Describe(op), int64(a[1].Number)))
			},
		},
	}
}

func inlineHook(name, source string, format isa.Format) *target.Hook {
	return &target.Hook{
		Name: name, Doc: "Whether k is an inline constant of a " + source + " source, which needs no literal.",
		Params: []target.Param{{Name: "k", Kind: target.Int}},
		Result: target.Bool, Reads: target.ReadsProcessor,
		Ask: func(s target.Site, a []target.Arg) uint64 {
			return target.Answer(s.Processor().(*processor).isInline(format, int64(a[0].Number)))
		},
	}
}
