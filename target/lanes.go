package target

import "rwc/mir"

// Lanewise is what the uniformity analysis and divergence lowering ask of a processor.
type Lanewise interface {
	// Spread says whether the results of in, or its branch, differ between lanes.
	Spread(f *mir.Function, in *mir.Instr) Spread
	// LaneMerge returns the generic instruction that gives result the bit of
	// current in the active lanes, and that of previous in the others.
	LaneMerge(f *mir.Function, result, previous, current mir.Reg) *mir.Instr
}

// Spread is how an instruction's results vary across the active lanes.
type Spread uint8

// The spreads.
const (
	LikeInputs Spread = iota // uniform if all that it reads is
	Divergent
	AlwaysUniform
)
