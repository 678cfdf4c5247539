package amdgpu

import (
	"rwc/mir"
	"rwc/target"
	"rwc/target/amdgpu/isa"
)

func selectHooks() []*target.Hook {
	ofCompares := target.Predicate("made_of_compares",
		"Whether the generic condition x combines compares of the root's block, so that it has no bit of an inactive lane.",
		func(s target.Site, x target.Arg) bool { return madeOfCompares(s, x.Operand, x.At, conditionDepth) })
	ofCompares.Fact = maskFact(liesWithin)
	return []*target.Hook{
		bankHook("is_lane_mask", "VCC", isa.VCCBank),
		ofCompares,
		{
			Name: "max_offset", Doc: "The largest offset that the memory opcode takes on this GPU, one less than a power of two.",
			Params: []target.Param{{Name: "opcode", Kind: target.Word}}, Result: target.Int, Reads: target.ReadsProcessor,
			Ask: func(s target.Site, a []target.Arg) uint64 {
				op, ok := isa.Opcode(a[0].Word)
				if !ok || !isa.Describe(op).In(isa.Memory) {
					return 0
				}
				bits, _ := s.Processor().(*processor).offsetField(isa.Describe(op))
				return 1<<bits - 1
			},
		},
		{
			Name: "scratch_resource", Doc: "The registers that describe the function's scratch buffer.",
			Result: target.Value, Reads: target.ReadsShapes,
			Operand: func(s target.Site, _ []target.Arg) (mir.Operand, bool) {
				r := s.Processor().(*processor).scratchBuffer(s.Function(), false)
				return mir.Use(r), r != mir.NoReg
			},
		},
	}
}

// conditionDepth is how many logical operations deep madeOfCompares looks.
const conditionDepth = 6

// madeOfCompares relies on vector compares, which clear the bits of inactive lanes.
// Only a compare of the root's block is known to run under the root's EXEC.
func madeOfCompares(s target.Site, x mir.Operand, at *mir.Instr, depth int) bool {
	_, def := s.Source(x, at)
	if def == nil || def.Op == mir.UnknownOpcode || def.Block != s.Root().Block || depth == 0 {
		return false
	}
	if !s.Unchanged(s.Processor().Exec(), def, s.Root()) {
		return false
	}
	source := func(i int) bool { return madeOfCompares(s, def.Operands[i], def, depth-1) }
	switch isa.OpcodeName(def.Op) {
	case "G_ICMP", "G_FCMP":
		return true
	case "G_AND", "G_OR", "G_XOR":
		return source(1) && source(2)
	case "G_INTRINSIC":
		return def.Operands[def.NumDefs()].Text() == "llvm.amdgcn.class"
	}
	return false
}
