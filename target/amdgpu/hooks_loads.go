package amdgpu

import (
	"rwc/mir"
	"rwc/target"
)

// loadHooks say what memory lies around a load, and what else is loaded from there.
func loadHooks() []*target.Hook {
	span := []target.Param{{Name: "base", Kind: target.Value}, {Name: "offset", Kind: target.Int}, {Name: "bytes", Kind: target.Int}}
	return []*target.Hook{
		{
			Name:   "constant_bytes",
			Doc:    "How many bytes from the address p can surely be loaded, and never change. That is known only of a kernel's arguments, and is 0 elsewhere.",
			Params: []target.Param{{Name: "p", Kind: target.Value}}, Result: target.Int,
			Ask: constantBytes, IsExtent: true,
		},
		{
			Name: "loads_ahead", Doc: "How many scalar loads lie within those bytes from base, of the root and those that it dominates.",
			Params: span, Result: target.Int,
			Ask: func(s target.Site, a []target.Arg) uint64 {
				f, root := s.Function(), s.Root()
				return countLoadsWithin(s, a, func(in *mir.Instr, _ int) bool { return dominates(f, root, in) })
			},
		},
		{
			Name: "is_loaded", Doc: "Whether one scalar load that dominates the root reads just those bytes from base.",
			Params: span, Result: target.Bool,
			Ask: func(s target.Site, a []target.Arg) uint64 {
				f, root := s.Function(), s.Root()
				return min(1, countLoadsWithin(s, a, func(in *mir.Instr, bytes int) bool {
					return bytes == int(a[2].Number) && in != root && dominates(f, in, root)
				}))
			},
		},
	}
}

// argumentBlock is what target.Facts says of a function's arguments.
type argumentBlock struct {
	pointer mir.Reg
	bytes   int
}

func (argumentBlock) IsAnalysis() {}

var argumentBlockKey = &target.AnalysisKey{Name: "argument block"}

func constantBytes(s target.Site, a []target.Arg) uint64 {
	f, p := s.Function(), a[0].Operand
	def := f.Def(p.Reg)
	if !p.IsVirtual() || p.Sub != 0 || def == nil || def.Op != mir.COPY || def.Block != f.Blocks[0] || !def.Operands[1].IsPhysical() {
		return 0
	}
	block := s.Analysis(argumentBlockKey, func() target.Analysis {
		pointer, bytes := s.Processor().ArgumentBlock(f)
		return argumentBlock{pointer, bytes}
	}).(argumentBlock)
	if def.Operands[1].Reg != block.pointer || !s.Unchanged(block.pointer, def.Block.First, def) {
		return 0
	}
	return uint64(block.bytes)
}

// maxLoads bounds a look at the readers of a base.
const maxLoads = 64

// countLoadsWithin counts the wanted ones among the scalar loads that lie within a base, an offset and a size.
func countLoadsWithin(s target.Site, a []target.Arg, wanted func(in *mir.Instr, bytes int) bool) (count uint64) {
	f, gpu, base, first, bytes := s.Function(), Subtarget(s.Processor()), a[0].Operand, int(a[1].Number), int(a[2].Number)
	if !base.IsVirtual() || base.Sub != 0 || f.NumUses(base.Reg) > maxLoads {
		return 0
	}
	for in := range f.Users(base.Reg) {
		load, ok := gpu.ScalarLoadOf(in)
		count += target.Answer(ok && load.Offset >= first && load.Offset+load.Bytes <= first+bytes && wanted(in, load.Bytes))
	}
	return count
}

// dominates holds of an instruction and itself too.
func dominates(f *mir.Function, a, b *mir.Instr) bool {
	if a.Block == b.Block {
		return !b.Before(a)
	}
	return f.Dominators().Dominates(a.Block, b.Block)
}
