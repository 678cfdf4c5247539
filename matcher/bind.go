package matcher

import (
	"slices"

	"rwc/dsl"
	"rwc/internal/flow"
	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// Binding is the outcome of matching one variant. It can be used again and again.
type Binding struct {
	// Instrs parallels the pattern.
	Instrs []*mir.Instr
	// Slots parallels the expansion's names.
	Slots []Bound
	// Partners, which the caller sets, are the instructions to match the other roots with.
	Partners Partners

	flow    *flow.Flow
	variant *Variant
	root    *mir.Instr
}

// Bound is what a name stands for in real code.
type Bound = dsl.Bound[flow.Value, uint64]

// Match binds v's names with root as its last instruction. If it fails, the
// Mismatch says why and b holds what was bound until then.
func (b *Binding) Match(fl *flow.Flow, v *Variant, root *mir.Instr) (Mismatch, bool) {
	b.flow, b.variant, b.root = fl, v, root
	b.Instrs = zeroed(b.Instrs, len(v.Pattern))
	b.Slots = zeroed(b.Slots, len(v.Names))
	b.Instrs[v.Anchor] = root
	for n, line := range v.Partners {
		if b.Instrs[line] = b.Partners[n]; b.Partners[n] == nil {
			return Mismatch{Why: NoPartner, Match: v.Anchor, Hole: -1}, false
		}
	}
	for i := len(v.Pattern) - 1; i >= 0; i-- {
		if why, hole := b.matchInstr(i); why != matches {
			return Mismatch{Why: why, Match: i, Hole: hole}, false
		}
	}
	return Mismatch{}, true
}

func zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

func (b *Binding) matchInstr(index int) (Why, int) {
	m, in := b.variant.Pattern[index], b.Instrs[index]
	switch {
	case in == nil || in.Op != m.Opcode:
		return OtherOpcode, -1
	case in.Flags&m.Flags != m.Flags:
		return MissingFlags, -1
	case m.Mem != nil && (len(in.Mem) != 1 || in.Mem[0].Type.Bits() != m.Mem.Bits || in.Mem[0].AddrSpace != m.Mem.AddrSpace):
		return OtherAccess, -1
	}
	count := len(in.Explicit())
	tied, isTied := 0, len(m.Operands) == count+1 && b.flow.Describe(in).HasTiedExtra(len(m.Operands))
	if isTied {
		if tied, isTied = in.TiedImplicit(); !isTied {
			return NothingTied, -1
		}
		count++
	}
	// Only a list can make up for another number of operands.
	extra, defs := count-len(m.Operands), m.NumDefs
	if extra != 0 {
		if list := listAt(m.Operands); list < 0 || extra < -1 {
			return OtherOperandCount, -1
		} else if list < m.NumDefs {
			defs += extra
		}
	}
	if in.NumDefs() != defs {
		return OtherOperandCount, -1
	}
	isLoopPHI := b.variant.Induction != nil && in.IsPHI()
	for h, i := 0, 0; h < len(m.Operands); h, i = h+1, i+1 {
		why := matches
		switch hole := &m.Operands[h]; {
		case hole.Kind == dsl.ListHole:
			why, i = b.matchList(hole, in, h, extra+1), i+extra
		case isTied && h == count-1:
			why = b.matchOperand(hole, in, tied)
		case isLoopPHI:
			why = b.matchOperand(hole, in, b.flow.PHIOperand(in, i))
		default:
			why = b.matchOperand(hole, in, i)
		}
		if why != matches {
			return why, h
		}
	}
	for _, handed := range m.Handed {
		if why := b.locate(handed.From, writerOf(b.flow, handed.Reg, in), OtherWriter); why != matches {
			return why, -1
		}
	}
	if m.ConditionFrom >= 0 {
		return b.locate(m.ConditionFrom, writerOf(b.flow, b.flow.Processor.Condition(), in), OtherCondition), -1
	}
	return matches, -1
}

// writerOf is the instruction that last wrote the physical register r before reader, in its block.
func writerOf(fl *flow.Flow, r mir.Reg, reader *mir.Instr) *mir.Instr {
	return fl.LastWrite(mir.Use(fl.Processor.AtWaveWidth(r)), reader.Prev)
}

// locate records that in is the pattern's instruction index.
func (b *Binding) locate(index int, in *mir.Instr, otherwise Why) Why {
	known := b.Instrs[index]
	if in == nil || in.Op != b.variant.Pattern[index].Opcode || known != nil && known != in {
		return otherwise
	}
	b.Instrs[index] = in
	return matches
}

func (b *Binding) matchList(hole *dsl.Hole, in *mir.Instr, first, n int) Why {
	bound := &b.Slots[hole.Slot]
	if bound.IsSet && len(bound.List) != n {
		return OtherValue
	}
	if !bound.IsSet {
		bound.List = slices.Grow(bound.List, n)
	}
	for i := range n {
		v := flow.ValueOf(in, first+i)
		switch {
		case !b.hasShape(&v.Operand, hole.Shape):
			return OtherShape
		case !bound.IsSet:
			bound.List = append(bound.List, v)
		case !b.flow.Same(bound.List[i], v, b.root):
			return OtherValue
		}
	}
	bound.IsSet = true
	return matches
}

func (b *Binding) matchOperand(hole *dsl.Hole, in *mir.Instr, i int) Why {
	if hole.Shape != (mir.RegInfo{}) && !b.hasShape(&in.Operands[i], hole.Shape) {
		return OtherShape
	}
	switch hole.Kind {
	case dsl.ValueHole:
		return b.matchValue(hole, in, i)
	case dsl.NumberHole, dsl.LiteralHole:
		return b.matchConstant(hole, in, i)
	case dsl.ExactHole:
		return b.matchExact(hole.Exact, in, i)
	}
	return matches
}

func (b *Binding) hasShape(o *mir.Operand, want mir.RegInfo) bool {
	if want == (mir.RegInfo{}) {
		return true
	}
	if !o.IsReg() {
		return false
	}
	p, f := b.flow.Processor, b.flow.Func
	if want.Bank != 0 && target.RegBank(p, f, o.Reg) != want.Bank || want.Type != 0 && target.TypeOf(f, *o) != want.Type {
		return false
	}
	switch {
	case want.Class == 0:
		return true
	case o.IsDef() && !b.variant.Rule.Matching.ExactClasses && p.ClassBank(want.Class) != 0:
		// A pasted result has whichever class its readers needed in that function.
		return target.RegBank(p, f, o.Reg) == p.ClassBank(want.Class) && (o.Sub != 0 || b.flow.Bits(*o) == p.ClassBits(want.Class))
	case o.IsPhysical():
		return p.InClass(o.Reg, want.Class)
	}
	have := f.Reg(o.Reg).Class
	return have != 0 && p.IsSubClass(have, want.Class)
}

func (b *Binding) matchConstant(hole *dsl.Hole, in *mir.Instr, i int) Why {
	c, ok := constantAt(b.flow, in, i)
	if !ok {
		return NotConstant
	}
	if hole.Kind == dsl.LiteralHole {
		if c.Value == hole.Literal {
			return matches
		}
		literals, n := b.flow.Literals(c, in, i)
		return require(slices.Contains(literals[:n], hole.Literal), OtherConstant)
	}
	number := c.Signed()
	if bits := b.variant.Names[hole.Slot].Bits; bits > 0 {
		number &= term.Mask(bits)
	}
	bound := &b.Slots[hole.Slot]
	if bound.IsSet {
		return require(bound.Number == number, OtherConstant)
	}
	bound.IsSet, bound.Value, bound.Number = true, flow.ValueOf(in, i), number
	return matches
}

// constantAt is quick for a zero, which most modifiers are and which has no width to find.
func constantAt(fl *flow.Flow, in *mir.Instr, i int) (flow.Constant, bool) {
	if o := &in.Operands[i]; o.Kind == mir.ImmKind && o.Imm == 0 {
		return flow.Constant{Bits: 64}, true
	}
	return fl.OperandConstant(in, i)
}

func require(holds bool, otherwise Why) Why {
	if holds {
		return matches
	}
	return otherwise
}

func (b *Binding) matchExact(want mir.Operand, in *mir.Instr, i int) Why {
	p, v := b.flow.Processor, flow.ValueOf(in, i)
	if !want.IsReg() {
		return require(v.Kind == want.Kind && v.Imm == want.Imm && v.Text() == want.Text() && v.Reg == want.Reg, OtherOperand)
	}
	if in.Operands[i].IsDef() || !p.IsReserved(want.Reg) {
		// Any other register may be dead by the time that its copy is read.
		return require(v.IsReg() && sameRegister(p, want.Reg, v.Reg), OtherOperand)
	}
	for step := range b.flow.Chain(v, b.root) {
		if step.IsReg() && sameRegister(p, want.Reg, step.Reg) {
			return require(step.At == v.At || b.flow.Unchanged(step.Operand, step.At, v.At), OtherOperand)
		}
	}
	return OtherOperand
}

func (b *Binding) matchValue(hole *dsl.Hole, in *mir.Instr, i int) Why {
	v, bound := flow.ValueOf(in, i), &b.Slots[hole.Slot]
	switch {
	case in.Operands[i].IsDef():
		// Its readers have found this instruction, and bound the name as they see it.
	case hole.From >= 0:
		origin, why := b.findResult(hole, v)
		if why != matches {
			return why
		}
		if hole.Sub != 0 {
			v = flow.ValueOf(origin.Instr, origin.Result)
		}
	case hole.Sub != 0:
		return b.matchPart(hole, v)
	case bound.IsSet:
		return require(b.flow.Same(bound.Value, v, b.root), OtherValue)
	}
	if !bound.IsSet {
		bound.IsSet, bound.Value = true, v
	}
	return matches
}

// definer is the first instruction with the opcode that v comes from through copies.
func definer(fl *flow.Flow, v flow.Value, op mir.Opcode, user *mir.Instr) flow.Origin {
	for step, origin := range fl.Chain(v, nil) {
		if origin.Instr == nil || user != nil && !fl.ReachesOwnLane(origin, step.At, user) {
			break
		}
		if origin.Instr.Op == op {
			return origin
		}
	}
	return flow.Origin{}
}

func (b *Binding) findResult(hole *dsl.Hole, v flow.Value) (flow.Origin, Why) {
	m := b.variant.Pattern[hole.From]
	origin := definer(b.flow, v, m.Opcode, b.root)
	if origin.Instr == nil {
		if definer(b.flow, v, m.Opcode, nil).Instr != nil {
			return origin, OtherLanes
		}
		return origin, OtherDefiner
	}
	if origin.Sub != hole.Sub || origin.Result >= len(m.Operands) {
		return origin, OtherResult
	}
	if result := &m.Operands[origin.Result]; result.Kind != dsl.ValueHole || result.Slot != hole.Slot {
		return origin, OtherResult
	}
	return origin, b.locate(hole.From, origin.Instr, OtherValue)
}

// matchPart matches %x.sub where no matched instruction defines %x.
func (b *Binding) matchPart(hole *dsl.Hole, v flow.Value) Why {
	fl, bound := b.flow, &b.Slots[hole.Slot]
	if bound.IsSet {
		part, ok := fl.Part(bound.Value.Operand, hole.Sub)
		return require(ok && fl.Same(flow.Value{Operand: part, At: bound.Value.At}, v, b.root), OtherValue)
	}
	offset, bits := fl.Processor.SubRegSpan(hole.Sub)
	for step := range fl.Chain(v, b.root) {
		if step.Sub == 0 || fl.Bits(step.Operand) != bits {
			continue
		}
		wholeBits := b.variant.Names[hole.Slot].Bits
		if wholeBits <= 0 {
			wholeBits = fl.Bits(mir.Use(step.Reg))
		}
		if whole, ok := fl.Window(step.Operand, -offset, wholeBits); ok {
			*bound = Bound{IsSet: true, Value: flow.Value{Operand: whole, At: step.At}}
			return matches
		}
	}
	return NotAPart
}
