package instance

import (
	"maps"
	"slices"

	"rwc/dsl"
	"rwc/mir"
)

// writeLoop writes the lines of an induction: those that start its PHI, and then a loop of a few trips with the rest.
func (b *builder) writeLoop() {
	e := b.assignment.Expansion
	phi, starts := e.Induction.PHI, e.Feeding(dsl.PHIStart)
	for i := range e.Pattern {
		if starts[i] {
			b.writeLine(i)
		}
	}
	line, values := &b.assignment.Lines[phi], b.vc.Operands[phi]
	start := b.carried(line.Operands[0], b.operand(line, dsl.PHIStart, values[dsl.PHIStart]))
	b.loop(func(addPHI phiMaker) {
		for i := range e.Pattern {
			if !starts[i] && i != phi {
				b.writeLine(i)
			}
		}
		addPHI(b.regs[line.Operands[0].Reg], start, b.carried(line.Operands[0], b.operand(line, dsl.PHINext, values[dsl.PHINext])))
	})
}

// asksAboutLoop reports whether the rule has a hook that looks at the loop around the root.
func (b *builder) asksAboutLoop() bool {
	return slices.ContainsFunc(b.assignment.Expansion.Inputs, func(input dsl.Input) bool { return input.Call != nil && input.Call.Hook.AsksLoop })
}

// writeInLoop writes all the lines in a loop, which computes some of their inputs anew.
func (b *builder) writeInLoop() {
	b.loop(func(phiMaker) {
		for _, own := range slices.Sorted(maps.Keys(b.regs)) {
			r := b.regs[own]
			if info := *b.f.Reg(r); b.f.Def(r) != nil && info.Class != 0 && b.bitsOf(info) == wordBits && b.oneIn(3) {
				u := b.unit(b.bankOf(info))
				b.regs[own] = b.define(info, mir.COPY, b.define(b.classed(u.Bank, wordBits), u.Or, mir.Use(r), mir.Use(r))).Reg
			}
		}
		for i := range b.assignment.Lines {
			b.writeLine(i)
		}
	})
}

// phiMaker adds a PHI to the header of a loop.
type phiMaker func(result mir.Reg, start, next mir.Operand)

// loop writes one of a few trips, with the body in one block.
func (b *builder) loop(body func(phiMaker)) {
	// Each trip halves a number, which is each lane's own in a divergent loop.
	unit := &b.scaffold.Scalar
	if b.oneIn(2) {
		unit = &b.scaffold.Vector
	}
	word, mask := b.classed(unit.Bank, wordBits), b.classed(b.p.LaneMaskBank(), 1)
	trips := b.define(word, unit.And, mir.Imm(15), b.argument(word, unit, []uint64{2 + b.random.Uint64N(14)}))
	zero, none, entry := b.Constant(word, 0), b.Constant(mask, 0), b.block
	b.fallThrough()
	header := b.block
	addPHI := func(result mir.Reg, start, next mir.Operand) {
		ways := [][]mir.Operand{{start, entry.Operand()}, {next, header.Operand()}}
		first := b.random.IntN(2)
		b.f.Insert(header, header.First, b.f.NewInstr(mir.PHI, slices.Concat([]mir.Operand{mir.Result(result)}, ways[first], ways[1-first])...))
	}
	body(addPHI)
	count, left := b.f.NewReg(word), b.f.NewReg(mask)
	shift := []mir.Operand{mir.Use(count), mir.Imm(1)}
	if unit == &b.scaffold.Vector {
		slices.Reverse(shift)
	}
	fewer := b.define(word, unit.ShiftRight, shift...)
	addPHI(count, trips, fewer)
	if unit == &b.scaffold.Scalar {
		b.emit(unit.Less, zero, fewer)
		b.emit(b.scaffold.BranchIf, header.Operand())
		b.f.AddEdge(header, header, mir.UnknownProbability)
		b.fallThrough()
		return
	}
	gone := b.define(mask, b.scaffold.Break, b.define(mask, b.scaffold.AtMost, fewer, zero), mir.Use(left))
	addPHI(left, none, gone)
	b.emit(b.scaffold.Loop, gone, header.Operand())
	b.f.AddEdge(header, header, mir.UnknownProbability)
	b.fallThrough()
	b.emit(b.scaffold.Rejoin, gone)
}

// carried copies v into the class of the PHI's result.
func (b *builder) carried(result, v mir.Operand) mir.Operand {
	return b.define(*b.f.Reg(b.regs[result.Reg]), mir.COPY, v)
}
