package instance

import (
	"math/rand/v2"
	"slices"

	"rwc/dsl"
	"rwc/internal/check/search"
	"rwc/internal/check/typing"
	"rwc/internal/check/vcgen"
	"rwc/mir"
	"rwc/term"
)

// builder writes one instance.
type builder struct {
	*Editor
	assignment *typing.Assignment
	vc         *vcgen.VC
	values     search.Values
	oneLane    func(*term.Term) *term.Term
	style      Style
	random     *rand.Rand
	// table, if set, is the bank table that is to choose the banks of the results.
	table *dsl.Table

	// Some hooks want all inputs to be constants, to have other readers, or to be parts of wider registers.
	constantInputs, sharesInputs, partInputs bool

	// regs maps the type assignment's registers to the function's.
	regs map[mir.Reg]mir.Reg
	// shown are read at the end, and so in jumpedTo, the block that a branch leads to.
	shown    []mir.Operand
	jumpedTo *mir.Block
	// savedExec holds the first EXEC while fewer lanes are active.
	savedExec mir.Operand
}

// oneIn is true once in n times.
func (b *builder) oneIn(n int) bool { return b.random.IntN(n) == 0 }

// hostile is true once in n times in the hostile style.
func (b *builder) hostile(n int) bool { return b.style == Hostile && b.oneIn(n) }

func (b *builder) build() *Instance {
	lines := b.assignment.Lines
	isLoop := b.assignment.Expansion.Induction != nil
	if !isLoop && slices.ContainsFunc(lines, func(line typing.Line) bool { return line.IsPHI() }) {
		return nil
	}
	b.presetPhysical(lines)
	b.constantInputs, b.sharesInputs = b.asksAboutCode() && b.oneIn(3), b.asksAboutCode() && b.oneIn(3)
	b.partInputs = b.asksAboutCode() && b.oneIn(3)
	for i := range lines {
		for j, o := range lines[i].Operands[:len(lines[i].Holes)] {
			if o.IsVirtual() && !isNumber(lines[i].Holes[j]) && b.regs[o.Reg] == mir.NoReg {
				b.regs[o.Reg] = b.registerFor(o)
			}
		}
	}
	isLoop = isLoop || b.asksAboutLoop() && b.isSelected() && !b.oneIn(4)
	idle := !isLoop && b.isSelected() && b.valueOf(vcgen.Value{b.vc.Active()}) == 0
	if idle {
		b.setExec(mir.Imm(0))
	}
	switch {
	case b.assignment.Expansion.Induction != nil:
		b.writeLoop()
	case isLoop:
		b.writeInLoop()
	default:
		b.writeLines()
	}
	b.finish(idle)
	if b.Failed {
		return nil
	}
	if !isLoop && b.hostile(5) {
		b.allocate()
	}
	UpdateLiveness(b.f, b.p)
	return &Instance{Processor: b.p, Function: b.f.Clone(), Preset: b.Preset}
}

func (b *builder) writeLines() {
	for i := range b.assignment.Lines {
		b.disturb()
		b.renewCondition(i)
		b.writeLine(i)
	}
}

func isNumber(hole *dsl.Hole) bool {
	return hole.Kind == dsl.NumberHole || hole.Kind == dsl.LiteralHole
}

// presetPhysical presets the physical registers that the pattern reads.
func (b *builder) presetPhysical(lines []typing.Line) {
	b.Preset[b.p.Exec()] = []uint64{1}
	for _, line := range lines {
		for _, o := range line.Operands {
			if b.reserve(o.Reg); !o.IsPhysical() || o.IsDef() || b.p.Overlaps(o.Reg, b.p.Exec()) {
				continue
			}
			if value := b.vc.Physical[o.Reg]; value != nil {
				b.Preset[o.Reg] = []uint64{b.valueOf(value.Slice(0, 64))}
			}
		}
	}
}

func (b *builder) valueOf(v vcgen.Value) uint64 {
	// A VC that ended early has no values for the rest.
	if b.Failed = b.Failed || len(v) == 0; b.Failed {
		return 0
	}
	return b.values.Of(b.oneLane(v.Term()))
}

func (b *builder) registerFor(o mir.Operand) mir.Reg {
	info := *b.assignment.Func.Reg(o.Reg)
	if _, isInput := b.vc.Inputs[mir.Use(o.Reg)]; o.IsDef() || !isInput && b.assignment.Expansion.Induction != nil {
		return b.f.NewReg(info)
	}
	input := b.input(info, b.vc.Inputs[mir.Use(o.Reg)])
	for i := 0; i < 3 && b.sharesInputs; i++ {
		b.show(input)
	}
	return input.Reg
}

// renewCondition gives SCC a value of its own for a line that reads whatever is
// there, if a matched line above has set it on the side.
func (b *builder) renewCondition(i int) {
	flag := b.p.Condition()
	touches := func(line typing.Line, isDef bool) bool {
		return slices.ContainsFunc(line.Operands, func(o mir.Operand) bool { return o.Reg == flag && o.IsDef() == isDef })
	}
	above := b.assignment.Lines[:i]
	if touches(b.assignment.Lines[i], false) && b.assignment.Expansion.Pattern[i].ConditionFrom < 0 && b.vc.Physical[flag] != nil &&
		slices.ContainsFunc(above, func(line typing.Line) bool { return touches(line, true) }) {
		b.setCondition(b.valueOf(b.vc.Physical[flag]))
	}
}

func (b *builder) writeLine(i int) {
	line := &b.assignment.Lines[i]
	operands := slices.Clone(line.Operands)
	for j := range line.Holes {
		operands[j] = b.operand(line, j, b.vc.Operands[i][j])
	}
	last := len(line.Holes) - 1
	isTied := b.p.Describe(line.Op).HasTiedExtra(len(line.Holes))
	if isTied {
		old := b.define(*b.f.Reg(operands[0].Reg), mir.COPY, operands[last])
		operands = append(slices.Delete(operands, last, last+1), old)
	}
	in := b.f.NewInstr(line.Op, operands...)
	if isTied {
		in.TieImplicit(len(operands) - 1)
	}
	in.Flags, in.Mem = line.Flags, slices.Clone(line.Mem)
	if desc := b.p.Describe(in.Op); desc.Is(mir.MayRaiseFPException) && !desc.Is(mir.Generic) {
		in.Flags |= mir.NoFPExcept
	}
	b.makeLegal(in)
	b.f.Insert(b.block, b.next, in)
	if call := b.extentCall(); call != nil && len(in.Mem) > 0 {
		b.declareArguments(call)
		b.repeatNearby(in, line.Holes)
	}
	for j, o := range line.Operands[:line.NumDefs()] {
		isRoot := b.assignment.Expansion.IsRoot(i) && line.Holes[j].Kind != dsl.AnyHole
		wanted := slices.Contains(b.vc.Replaced, o.Reg) || isRoot && (b.vc.Replaced == nil || o.IsPhysical())
		if wanted && b.vc.Rebanks && o.IsVirtual() {
			b.show(b.define(b.classed(b.scaffold.Vector.Bank, b.assignment.Flow.Bits(o)), mir.COPY, mir.Use(b.regs[o.Reg])))
		} else if unused := b.vc.Excused[o.Reg]; wanted && unused != nil && !b.hostile(5) {
			b.show(b.without(mir.Use(b.regs[o.Reg]), b.values.Of(unused)))
		} else if wanted || b.hostile(5) {
			b.show(in.Operands[j])
		}
		if o.IsVirtual() && slices.Contains(b.assignment.Expansion.OtherRoots, i) {
			// The replacement must come before this reader.
			b.show(b.disguised(mir.Use(b.regs[o.Reg])))
		}
	}
	for _, o := range in.Operands[len(in.Explicit()):] {
		if i == len(b.assignment.Lines)-1 && o.IsDef() && b.assignment.Expansion.Provides(b.p, o.Reg) {
			b.show(mir.Use(o.Reg))
		}
	}
}

// without clears some bits of a register, which leaves them unused.
func (b *builder) without(o mir.Operand, unused uint64) mir.Operand {
	info := *b.f.Reg(o.Reg)
	if info.Class == 0 || b.bitsOf(info)%wordBits != 0 {
		return o
	}
	u, parts := b.unit(b.bankOf(info)), make([]mir.Operand, words(b.bitsOf(info)))
	for i := range parts {
		if len(parts) > 1 {
			o.Sub, _ = b.p.SubRegAt(i*wordBits, wordBits)
		}
		parts[i] = b.define(b.classed(u.Bank, wordBits), u.And, mir.Imm(int64(int32(^unused>>(i*wordBits)))), o)
	}
	if len(parts) > 1 {
		return b.sequence(info, parts...)
	}
	return parts[0]
}

func (b *builder) show(o mir.Operand) { b.shown = append(b.shown, o) }

// finish reads SCC if the rule gives it a value, and ends each way out. If no lane is
// active, it brings them back, since the end shows nothing otherwise.
func (b *builder) finish(idle bool) {
	isBranch := b.p.Describe(b.assignment.Root().Op).Is(mir.Terminator)
	if !isBranch && (b.assignment.Expansion.ConditionOut != dsl.ConditionFree || b.isSelected() && b.hostile(4)) {
		b.readCondition(!idle)
	}
	if !isBranch && (idle || b.oneIn(2)) {
		b.restoreExec()
	}
	if b.jumpedTo != nil {
		b.f.AddEdge(b.block, b.jumpedTo, mir.UnknownProbability)
		if !b.p.Describe(b.block.Last.Op).Is(mir.Barrier) {
			b.fallThrough()
			b.End(b.block, b.shown...)
		}
		b.block = b.jumpedTo
	}
	b.End(b.block, b.shown...)
}
