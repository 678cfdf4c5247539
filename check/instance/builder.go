package instance

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"rwc/check/claim"
	"rwc/check/search"
	"rwc/check/sketch"
	"rwc/dsl"
	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// builder writes one instance.
type builder struct {
	*Editor
	sketch  *sketch.Sketch
	claim   *claim.Claim
	values  search.Values
	oneLane func(*term.Term) *term.Term
	style   Style
	random  *rand.Rand
	// table, if set, is the bank table that is to choose the banks of the results.
	table *dsl.Table

	// Some hooks want all inputs to be constants, or to have other readers.
	constantInputs, sharesInputs bool

	// regs maps the sketch's registers to the function's.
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
	lines := b.sketch.Lines
	if slices.ContainsFunc(lines, func(line sketch.Line) bool { return line.IsPHI() }) {
		return nil
	}
	b.presetPhysical(lines)
	b.constantInputs, b.sharesInputs = b.asksAboutCode() && b.oneIn(3), b.asksAboutCode() && b.oneIn(3)
	for i := range lines {
		for j, o := range lines[i].Explicit() {
			if o.IsVirtual() && !isNumber(lines[i].Holes[j]) && b.regs[o.Reg] == mir.NoReg {
				b.regs[o.Reg] = b.registerFor(o)
			}
		}
	}
	for i := range lines {
		b.disturb()
		b.renewCondition(i)
		b.writeLine(i)
	}
	b.finish()
	if b.Failed {
		return nil
	}
	if b.hostile(5) {
		b.allocate()
	}
	UpdateLiveness(b.f, b.p)
	return &Instance{Processor: b.p, Function: b.f.Clone(), Preset: b.Preset}
}

func isNumber(hole *dsl.Hole) bool {
	return hole.Kind == dsl.NumberHole || hole.Kind == dsl.LiteralHole
}

// presetPhysical presets the physical registers that the pattern reads.
func (b *builder) presetPhysical(lines []sketch.Line) {
	b.Preset[b.p.Exec()] = []uint64{1}
	for _, line := range lines {
		for _, o := range line.Operands {
			if b.reserve(o.Reg); !o.IsPhysical() || o.IsDef() || b.p.Overlaps(o.Reg, b.p.Exec()) {
				continue
			}
			if value := b.claim.Physical[o.Reg]; value != nil {
				b.Preset[o.Reg] = []uint64{b.valueOf(value.Slice(0, 64))}
			}
		}
	}
}

func (b *builder) valueOf(v claim.Value) uint64 {
	// A claim that ended early has no values for the rest.
	if b.Failed = b.Failed || len(v) == 0; b.Failed {
		return 0
	}
	return b.values.Of(b.oneLane(v.Term()))
}

func (b *builder) registerFor(o mir.Operand) mir.Reg {
	info := *b.sketch.Func.Reg(o.Reg)
	if o.IsDef() {
		return b.f.NewReg(info)
	}
	input := b.input(info, b.claim.Inputs[mir.Use(o.Reg)])
	for i := 0; i < 3 && b.sharesInputs; i++ {
		b.show(input)
	}
	return input.Reg
}

// renewCondition gives SCC a value of its own for a line that reads whatever is
// there, if a matched line above has set it on the side.
func (b *builder) renewCondition(i int) {
	flag := b.p.Condition()
	touches := func(line sketch.Line, isDef bool) bool {
		return slices.ContainsFunc(line.Operands, func(o mir.Operand) bool { return o.Reg == flag && o.IsDef() == isDef })
	}
	above := b.sketch.Lines[:i]
	if touches(b.sketch.Lines[i], false) && b.sketch.Expansion.Pattern[i].ConditionFrom < 0 && b.claim.Physical[flag] != nil &&
		slices.ContainsFunc(above, func(line sketch.Line) bool { return touches(line, true) }) {
		b.setCondition(b.valueOf(b.claim.Physical[flag]))
	}
}

func (b *builder) writeLine(i int) {
	line := &b.sketch.Lines[i]
	operands := slices.Clone(line.Operands)
	for j := range line.Holes {
		operands[j] = b.operand(line, j, b.claim.Operands[i][j])
	}
	in := b.f.NewInstr(line.Op, operands...)
	in.Flags, in.Mem = line.Flags, slices.Clone(line.Mem)
	if desc := b.p.Describe(in.Op); desc.Is(mir.MayRaiseFPException) && !desc.Is(mir.Generic) {
		in.Flags |= mir.NoFPExcept
	}
	b.makeLegal(in)
	b.f.Insert(b.block, b.next, in)
	for j, o := range line.Operands[:line.NumDefs()] {
		isRoot := i == len(b.sketch.Lines)-1 && line.Holes[j].Kind != dsl.AnyHole
		wanted := slices.Contains(b.claim.Replaced, o.Reg) || isRoot && (b.claim.Replaced == nil || o.IsPhysical())
		if wanted && b.claim.Rebanks && o.IsVirtual() {
			b.show(b.define(b.classed(b.scaffold.Vector.Bank, b.sketch.Flow.Bits(o)), mir.COPY, mir.Use(b.regs[o.Reg])))
		} else if wanted || b.hostile(5) {
			b.show(in.Operands[j])
		}
	}
	for _, o := range in.Operands[len(in.Explicit()):] {
		if i == len(b.sketch.Lines)-1 && o.IsDef() && b.sketch.Expansion.Provides(b.p, o.Reg) {
			b.show(mir.Use(o.Reg))
		}
	}
}

func (b *builder) show(o mir.Operand) { b.shown = append(b.shown, o) }

func (b *builder) operand(line *sketch.Line, j int, value claim.Value) mir.Operand {
	o, hole := line.Operands[j], line.Holes[j]
	switch role := line.Roles[j]; {
	case hole.Kind == dsl.ExactHole:
		return o
	case role == sketch.Register && isNumber(hole):
		return b.constant(line, j, b.valueOf(value))
	case o.IsVirtual():
		if o.Reg = b.regs[o.Reg]; o.IsDef() {
			return o
		}
		return b.fitted(b.disguised(o), line, j)
	case role == sketch.Block:
		if b.jumpedTo == nil {
			b.jumpedTo = b.f.NewBlock(nil)
		}
		return b.jumpedTo.Operand()
	case role == sketch.Frame:
		return b.stackObject()
	case role == sketch.Symbol:
		return mir.Operand{Kind: mir.GlobalKind, Text: "@g"}
	case role == sketch.Field, role == sketch.Register:
		return b.number(line, b.valueOf(value))
	}
	return o
}

// number is the operand for a field, which a generic constant gives a type.
func (b *builder) number(line *sketch.Line, value uint64) mir.Operand {
	bits := b.sketch.Flow.Bits(line.Operands[0])
	switch line.Op {
	case b.generic("G_CONSTANT"):
		return typedConstant(bits, value)
	case b.generic("G_FCONSTANT"):
		b.Failed = b.Failed || !term.IsFloatWidth(bits)
		return mir.Operand{Kind: mir.FloatImmKind, Imm: int64(value & term.Mask(bits)), Text: [...]string{"half", "float", "double"}[bits/32%3]}
	}
	return mir.Imm(int64(value))
}

func (b *builder) stackObject() mir.Operand {
	b.f.SetHeaderText("stack", "stack:\n  - { id: 0, size: 64, alignment: 4 }\n  - { id: 1, size: 4096, alignment: 16 }\n")
	return mir.Operand{Kind: mir.FrameKind, Text: fmt.Sprintf("%%stack.%d", b.random.IntN(2))}
}

// constant is an immediate where one will do, and otherwise or by chance a register.
func (b *builder) constant(line *sketch.Line, j int, value uint64) mir.Operand {
	info := *b.sketch.Func.Reg(line.Operands[j].Reg)
	if b.p.OperandClass(line.Op, j) != 0 && line.Holes[j].Shape == (mir.RegInfo{}) && !b.hostile(3) {
		if o, ok := b.p.Immediate(line.Op, j, value); ok && b.p.Describe(line.Op).Operands[j].TakesImm {
			return o
		}
	}
	return b.fitted(b.disguised(b.materialize(info, value)), line, j)
}

// materialize is Constant, but may join a wide value from its halves.
func (b *builder) materialize(info mir.RegInfo, value uint64) mir.Operand {
	if info.Class == 0 || b.bitsOf(info) != 2*wordBits || b.oneIn(2) {
		return b.Constant(info, value)
	}
	half := b.classed(b.bankOf(info), wordBits)
	return b.sequence(info, b.Constant(half, value&term.Mask(wordBits)), b.Constant(half, value>>wordBits))
}

// sequence joins words into one register.
func (b *builder) sequence(info mir.RegInfo, words ...mir.Operand) mir.Operand {
	var sources []mir.Operand
	for i, word := range words {
		sub, _ := b.p.SubRegAt(i*wordBits, wordBits)
		sources = append(sources, word, mir.Operand{Kind: mir.SubRegKind, Imm: int64(sub)})
	}
	return b.define(info, mir.RegSequence, sources...)
}

// fitted copies o if it is not of the class or bank that operand j of the line takes.
func (b *builder) fitted(o mir.Operand, line *sketch.Line, j int) mir.Operand {
	info, shape := b.f.Reg(o.Reg), line.Holes[j].Shape
	want := b.p.OperandClass(line.Op, j)
	switch {
	case info.Class == 0 && shape.Bank != 0 && shape.Bank != info.Bank:
		return b.define(mir.RegInfo{Bank: shape.Bank, Type: info.Type}, mir.COPY, o)
	case info.Class == 0:
		return o
	case shape.Class != 0:
		want = shape.Class
	case shape.Bank != 0:
		want = b.p.ClassFor(shape.Bank, target.RegBits(b.p, b.f, o))
	}
	if class, ok := b.p.Narrow(info.Class, o.Sub, want); ok {
		info.Class = class
		return o
	}
	class, ok := b.p.Narrow(0, 0, want)
	b.Failed = b.Failed || !ok || b.p.ClassBits(class) != target.RegBits(b.p, b.f, o)
	return b.define(mir.RegInfo{Class: class}, mir.COPY, o)
}

// makeLegal moves sources to registers until the target accepts the instruction.
func (b *builder) makeLegal(in *mir.Instr) {
	for range in.Operands {
		illegal := b.p.Check(b.f, in)
		if illegal == nil {
			return
		}
		if illegal.Operand < 0 {
			break
		}
		o := &in.Operands[illegal.Operand]
		info := b.classed(illegal.Bank, b.sketch.Flow.OperandBits(in.Op, illegal.Operand))
		if value, ok := b.p.ImmediateValue(in, illegal.Operand); ok {
			*o = b.materialize(info, value)
		} else if o.IsReg() {
			*o = b.define(info, mir.COPY, *o)
		}
	}
	b.Failed = b.Failed || b.p.Check(b.f, in) != nil
}

// finish reads SCC if the rule gives it a value, and ends each way out.
func (b *builder) finish() {
	isBranch := b.p.Describe(b.sketch.Root().Op).Is(mir.Terminator)
	if !isBranch && (b.sketch.Expansion.ConditionOut != dsl.ConditionFree || b.isSelected() && b.hostile(4)) {
		b.readCondition(true)
	}
	if !isBranch && b.oneIn(2) {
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
