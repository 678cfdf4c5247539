package instance

import (
	"maps"
	"slices"

	"rwc/internal/check/vcgen"
	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// isSelected reports whether the code names SCC and EXEC, which generic code leaves implicit.
func (b *builder) isSelected() bool {
	return !b.assignment.Expansion.Rule.Pass.Lowers() && !b.p.Describe(b.assignment.Root().Op).Is(mir.Generic)
}

// disturb puts before a matched instruction something that the engine must notice.
func (b *builder) disturb() {
	if b.style != Hostile || b.jumpedTo != nil {
		return
	}
	if b.oneIn(3 * len(b.assignment.Lines)) {
		b.fallThrough()
	}
	if !b.isSelected() {
		return
	}
	switch b.random.IntN(4 + 3*len(b.assignment.Lines)) {
	case 0:
		b.setCondition(b.random.Uint64N(2))
	case 1:
		b.readCondition(false)
	case 2:
		b.narrowExec()
	case 3:
		b.restoreExec()
	case 4:
		b.overwrite()
	}
}

// fallThrough goes on in a new block.
func (b *builder) fallThrough() {
	next := b.f.NewBlock(b.block)
	b.f.AddEdge(b.block, next, mir.UnknownProbability)
	b.block = next
}

// readCondition makes SCC show, through a select or a branch.
func (b *builder) readCondition(atEnd bool) {
	if atEnd && b.hostile(4) {
		b.fallThrough()
	}
	if atEnd && b.hostile(4) {
		b.jumpedTo = b.f.NewBlock(nil)
		b.emit(b.scaffold.BranchIf, b.jumpedTo.Operand())
		return
	}
	b.show(b.define(b.classed(b.scaffold.Scalar.Bank, wordBits), b.scaffold.Select, mir.Imm(1), mir.Imm(0)))
}

func (b *builder) narrowExec() {
	compare, sources := b.scaffold.Vector.Less, b.comparands(b.scaffold.Vector.Bank, &b.scaffold.Vector, 1)
	if slices.ContainsFunc(b.vc.Goals, func(g vcgen.Goal) bool { return g.Expected.Has(term.OpAtLane) }) {
		// llc never lets a lane be read while none is active, so the first one stays.
		first := mir.RegInfo{Class: b.p.OperandClass(b.scaffold.FirstLane, 0)}
		compare, sources[0] = b.scaffold.AtMost, b.define(first, b.scaffold.FirstLane, sources[1])
	}
	b.setExec(b.define(b.classed(b.p.LaneMaskBank(), 1), compare, sources...))
}

// setExec uses a move, which unlike an AND leaves SCC alone.
func (b *builder) setExec(mask mir.Operand) {
	if !b.savedExec.IsReg() {
		b.savedExec = b.define(b.classed(b.p.LaneMaskBank(), 1), mir.COPY, mir.Use(b.p.Exec()))
	}
	b.emit(b.scaffold.MaskMove, mir.Result(b.p.Exec()), mask)
}

func (b *builder) restoreExec() {
	if b.savedExec.IsReg() && b.jumpedTo == nil {
		b.emit(b.scaffold.MaskMove, mir.Result(b.p.Exec()), b.savedExec)
		b.savedExec = mir.Operand{}
	}
}

// overwrite gives a register of the pattern a second definition, as code that has left SSA may.
func (b *builder) overwrite() {
	defined := slices.DeleteFunc(slices.Sorted(maps.Values(b.regs)), func(r mir.Reg) bool { return b.f.Def(r) == nil })
	if len(defined) > 0 {
		r := defined[b.random.IntN(len(defined))]
		b.emit(mir.COPY, mir.Result(r), b.Argument(*b.f.Reg(r)))
	}
}

// disguised may pass a value through a copy, or through part of a wider register.
func (b *builder) disguised(o mir.Operand) mir.Operand {
	info, bits := *b.f.Reg(o.Reg), target.RegBits(b.p, b.f, o)
	if !b.hostile(6) || b.jumpedTo != nil {
		return o
	}
	bank := b.bankOf(info)
	switch {
	case info.Class == 0 || info.Type != 0:
		return b.define(info, mir.COPY, o)
	case bits != wordBits || b.oneIn(2):
		return b.define(b.classed(bank, bits), mir.COPY, o)
	}
	halves, half := []mir.Operand{o, b.Argument(b.classed(bank, wordBits))}, b.random.IntN(2)
	halves[0], halves[half] = halves[half], halves[0]
	pair := b.sequence(b.classed(bank, 2*wordBits), halves...)
	pair.Sub, _ = b.p.SubRegAt(half*wordBits, wordBits)
	return pair
}
