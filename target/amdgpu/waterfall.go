package amdgpu

import (
	"slices"

	"rwc/mir"
	"rwc/target"
	"rwc/target/amdgpu/isa"
)

// waterfallBuilder wraps instructions in this loop, whose every turn serves the
// active lanes that agree with the first one:
//
//	entry:   %saved = EXEC
//	header:  %scalar = first lane of %value
//	         %before = EXEC, EXEC &= (%scalar == %value)
//	body:    the instructions, reading %scalar
//	         EXEC ^= %before, and round again while a lane is left
//	restore: EXEC = %saved
type waterfallBuilder struct {
	*processor
	f *mir.Function
	// origin lends its place in the source to the new instructions.
	origin        *mir.Instr
	entry, header *mir.Block
	firstLanes    []*mir.Instr
}

func (p *processor) BuildWaterfall(f *mir.Function, waterfalls ...target.Waterfall) (firstLanes []*mir.Instr) {
	runs := slices.Clone(waterfalls)
	var previous *mir.Instr
	for i := range runs {
		run := &runs[i]
		if p.Describe(run.First.Op).Is(mir.Call) {
			run.First, run.Last = gatherCall(f, run.First, previous)
		}
		previous = run.Last
	}
	// Each loop has a header, a body and a block that restores EXEC, and then comes the rest of its block.
	const cutsPerLoop = 4
	var cuts []mir.Cut
	for _, run := range runs {
		start, end := mir.Cut{Block: run.First.Block, First: run.First}, mir.Cut{Block: run.First.Block, First: run.Last.Next}
		cuts = append(cuts, start, start, end, end)
	}
	blocks := f.SplitBlocks(cuts...)
	for i, w := range waterfalls {
		at := i * cutsPerLoop
		b := &waterfallBuilder{processor: p, f: f, origin: w.First, entry: cuts[at].Block, header: blocks[at]}
		if i > 0 && cuts[at-1].Block == b.entry {
			b.entry = blocks[at-1]
		}
		b.build(w.Scalars, blocks[at+1], blocks[at+2], blocks[at+3])
		firstLanes = append(firstLanes, b.firstLanes...)
	}
	return firstLanes
}

func (b *waterfallBuilder) build(scalars []mir.Reg, body, restore, rest *mir.Block) {
	p, f := b.processor, b.f
	for _, edge := range [][2]*mir.Block{{b.entry, b.header}, {b.header, body}, {body, restore}, {body, b.header}, {restore, rest}} {
		f.AddEdge(edge[0], edge[1], mir.UnknownProbability)
	}

	exec, mask := p.Exec(), mir.RegInfo{Class: p.ClassFor(isa.VCCBank, 1)}
	saved, initial, turn, before := f.NewReg(mask), f.NewReg(mask), f.NewReg(mask), f.NewReg(mask)
	b.add(b.entry, "IMPLICIT_DEF", mir.Result(initial))
	b.add(b.header, "PHI", mir.Result(turn), mir.Use(initial), b.entry.Operand(), mir.Use(before), body.Operand())

	var agree mir.Reg
	for _, value := range scalars {
		var scalar mir.Reg
		scalar, agree = b.compareWithFirstLane(value, agree)
		replaceUsesIn(f, body, value, scalar)
	}
	mask.Type = mir.Scalar(p.Lanes())
	lanes := b.compute("G_INTRINSIC_CONVERGENT", mask, mir.Spelt(mir.IntrinsicKind, "llvm.amdgcn.ballot"), mir.Use(agree))
	width := "_B64"
	if p.Lanes() == 32 {
		width = "_B32"
	}
	b.add(b.header, "S_AND_SAVEEXEC"+width, mir.Result(before), mir.Use(lanes).With(mir.Killed))
	b.add(body, "S_XOR"+width+"_term", mir.Result(exec), mir.Use(exec), mir.Use(before))
	b.add(body, "SI_WATERFALL_LOOP", b.header.Operand())
	b.add(b.entry, "S_MOV"+width, mir.Result(saved), mir.Use(exec))
	b.add(restore, "S_MOV"+width+"_term", mir.Result(exec), mir.Use(saved))
}

var laneMask = mir.RegInfo{Bank: isa.VCCBank, Type: mir.Scalar(1)}

// compareWithFirstLane narrows agree, if that is set, to the lanes in which value equals scalar.
func (b *waterfallBuilder) compareWithFirstLane(value, agree mir.Reg) (scalar, narrowed mir.Reg) {
	typ := b.f.Reg(value).Type
	if target.RegBank(b, b.f, value) != isa.VGPRBank {
		copied := b.f.NewReg(mir.RegInfo{Bank: isa.VGPRBank, Type: typ})
		b.add(b.entry, "COPY", mir.Result(copied), mir.Use(value))
		value = copied
	}
	scalar = b.compute("COPY", mir.RegInfo{Bank: isa.SGPRBank, Type: typ}, mir.Use(value))
	b.firstLanes = append(b.firstLanes, b.header.Last)
	own := b.comparableParts(value, isa.VGPRBank)
	for i, part := range b.comparableParts(scalar, isa.SGPRBank) {
		equal := b.compute("G_ICMP", laneMask, mir.Numbered(mir.PredicateKind, int64(mir.IntEQ)), mir.Use(part), mir.Use(own[i]))
		if agree != mir.NoReg {
			equal = b.compute("G_AND", laneMask, mir.Use(agree), mir.Use(equal))
		}
		agree = equal
	}
	return scalar, agree
}

// comparableParts splits a value into the widest equal parts that one compare takes.
func (b *waterfallBuilder) comparableParts(value mir.Reg, bank mir.Bank) (parts []mir.Reg) {
	bits, partBits := b.f.Reg(value).Type.Bits(), 32
	if bits%64 == 0 {
		partBits = 64
	}
	if bits <= partBits {
		return []mir.Reg{value}
	}
	var operands []mir.Operand
	for range bits / partBits {
		part := b.f.NewReg(mir.RegInfo{Bank: bank, Type: mir.Scalar(partBits)})
		parts, operands = append(parts, part), append(operands, mir.Result(part))
	}
	b.add(b.header, "G_UNMERGE_VALUES", append(operands, mir.Use(value))...)
	return parts
}

// compute adds to the header an instruction with one result.
func (b *waterfallBuilder) compute(opcode string, info mir.RegInfo, sources ...mir.Operand) mir.Reg {
	result := b.f.NewReg(info)
	b.add(b.header, opcode, append([]mir.Operand{mir.Result(result)}, sources...)...)
	return result
}

func (b *waterfallBuilder) add(block *mir.Block, opcode string, operands ...mir.Operand) {
	op := isa.MustOpcode(opcode)
	in := b.f.NewInstr(op, b.AppendImplicit(operands, op)...)
	in.Line, in.DebugLoc = b.origin.Line, b.origin.DebugLoc
	b.f.Insert(block, nil, in)
}

func replaceUsesIn(f *mir.Function, block *mir.Block, old, with mir.Reg) {
	for in := range block.Instrs() {
		for i, o := range in.Operands {
			if o.IsReg() && o.Reg == old {
				f.SetOperand(in, i, mir.Use(with))
			}
		}
	}
	f.ClearKills(old)
}

// gatherCall moves next to a call the copies that pass its arguments and take its
// results, since each turn of a loop must repeat them. It looks no further back than
// limit, and returns the run that they form.
func gatherCall(f *mir.Function, call, limit *mir.Instr) (first, last *mir.Instr) {
	touches := func(o mir.Operand, flags mir.RegFlags) bool {
		return o.IsPhysical() && slices.ContainsFunc(call.Operands, func(own mir.Operand) bool {
			return own.IsPhysical() && own.Flags&mir.Def == flags && arch{}.Overlaps(own.Reg, o.Reg)
		})
	}
	scratch := isa.ScratchResource.In(f)
	first, last = call, call
	for in := call.Prev; in != nil && in != limit && isa.OpcodeName(in.Op) != "ADJCALLSTACKUP"; {
		moved := in
		if in = in.Prev; moved.Op == mir.COPY && (touches(moved.Operands[0], 0) || moved.Operands[1].Reg == scratch) {
			f.Erase(moved)
			f.Insert(call.Block, first, moved)
			first = moved
		}
	}
	for in := call.Next; in != nil && isa.OpcodeName(in.Op) != "ADJCALLSTACKDOWN"; {
		moved := in
		if in = in.Next; moved.Op == mir.COPY && touches(moved.Operands[1], mir.Def) {
			f.Erase(moved)
			f.Insert(call.Block, last.Next, moved)
			last = moved
		}
	}
	return first, last
}
