package legalize

import (
	"slices"

	"rwc/internal/flow"
	"rwc/internal/refusal"
	"rwc/internal/replacement"
	"rwc/mir"
	"rwc/target"
)

// slot is one source operand of a new instruction, with the ways of supplying it.
type slot struct {
	desc  *mir.Desc
	index int
	// class, bank and bits are what the operand takes, where it cares.
	class  mir.Class
	bank   mir.Bank
	bits   int
	killed bool
	// written says that the rule names the class, which a register without one then gets as it is.
	written bool

	// isLazy says that the search for options ends with the first, which nearly always serves.
	isLazy bool
	// options fit as they are, best first.
	options []flow.Value
	room    [1]flow.Value // for the first option
	chosen  flow.Value
	// movable is what a copy or a move would start from if no option will do,
	// and move is the register that it would write.
	movable flow.Value
	move    *mir.Operand
	// lost is the register that would do, had it not changed.
	lost mir.Operand
}

// needsNoSlot reports whether there is but one way to give v to operand i: it is a computed field, or the index of a piece.
func needsNoSlot(desc *mir.Desc, op mir.Opcode, i int, v flow.Value) bool {
	if op == mir.RegSequence {
		return v.Kind == mir.SubRegKind && i%2 == 0
	}
	return v.Kind == mir.ImmKind && v.At == nil && i < len(desc.Operands) && desc.Operands[i].IsField() && !desc.Is(mir.Generic)
}

func (s *slot) hasEnough() bool { return s.isLazy && len(s.options) > 0 }

func (s *slot) failure(l *Legalizer) *refusal.Refusal {
	if s.lost.IsReg() && !s.movable.IsReg() {
		return refusal.New(refusal.Changed, "%s does not hold the matched value where the replacement would go", l.RegName(s.lost))
	}
	return replacement.CannotTake(s.desc, s.index)
}

// widenSlot finds the options that a lazy slot has not tried.
func (l *Legalizer) widenSlot(s *slot, in *mir.Instr, sources []Source, j int) {
	if s.isLazy && s.move == nil {
		*s = slot{desc: s.desc, index: s.index}
		l.openSlot(s, in, sources, j)
		s.options = s.options[1:]
	}
}

// openSlot finds the ways in which s, an operand of in, can read sources[j].
func (l *Legalizer) openSlot(s *slot, in *mir.Instr, sources []Source, j int) {
	proc, from := l.Processor, &sources[j]
	s.killed, s.options = from.Killed, s.room[:0]
	s.class, s.bits = proc.OperandClass(in.Op, s.index), l.OperandBits(in.Op, s.index)
	if from.Class != 0 && l.Policy.AsWritten {
		s.class, s.written = from.Class, true
	}
	switch {
	case s.class != 0:
		s.bank = proc.ClassBank(s.class)
		if s.bits == 0 {
			s.bits = proc.ClassBits(s.class)
		}
	case in.Op == mir.COPY:
		s.bank, s.bits = l.BankOf(in.Operands[0]), l.Bits(in.Operands[0])
	case in.Op == mir.RegSequence && j%2 == 0 && j+1 < len(sources):
		s.bank = l.BankOf(in.Operands[0])
		_, s.bits = proc.SubRegSpan(mir.SubReg(sources[j+1].Imm))
	}
	switch {
	case from.IsImm():
		l.offerNumber(s, in, from)
	case from.IsReg():
		l.offerRegister(s, in, from.Value)
	case from.Kind == mir.FrameKind && l.Policy.AssignsClasses:
		// Frame lowering puts the address in a register where the operand needs one.
		s.options = append(s.options, from.Value)
	case from.Kind != mir.RegKind && s.class == 0 && s.bank != 0 && !l.Policy.AsWritten:
		// A piece of a REG_SEQUENCE must be a register.
	case from.Kind == mir.RegKind || s.class == 0 || s.desc.Operands[s.index].TakesImm:
		s.options = append(s.options, from.Value)
	}
}

func (l *Legalizer) offerNumber(s *slot, in *mir.Instr, from *Source) {
	c, known := flow.Constant{Value: uint64(from.Imm), Bits: 64}, true
	if from.At != nil {
		if c, known = l.Constant(from.Value); !known {
			return
		}
	}
	desc, number := s.desc, int64(c.Signed())
	switch {
	case desc.Is(mir.Generic):
		l.offerGenericNumber(s, in, mir.Imm(number))
		return
	case s.class == 0 && s.bank == 0 && (s.index >= len(desc.Operands) || in.Op.IsStructural()):
		s.offerImmediate(number)
		return
	}
	if s.index < len(desc.Operands) && desc.Operands[s.index].TakesImm && !in.Op.IsStructural() {
		value := flow.Constant{Value: c.Signed(), Bits: 64}.Cut(l.OperandBits(in.Op, s.index)).Value
		switch o, ok := l.Legality.Immediate(in.Op, s.index, value); {
		case !ok:
		case from.At != nil && from.Kind == mir.ImmKind && c.Bits == s.bits && c.Bits <= 32:
			// Both spellings of a negative number are common; keep the one found.
			s.options = append(s.options, flow.Value{Operand: from.Operand})
		case l.Policy.AssignsClasses && uint64(number) == value:
			// So is llc's choice between them, which the rule makes.
			s.offerImmediate(number)
		default:
			s.offerImmediate(o.Imm)
		}
	}
	if s.class == 0 && s.bank == 0 || s.hasEnough() {
		return
	}
	if from.Holder.IsReg() && l.Bits(from.Holder.Operand) == s.bits {
		l.offerCopies(s, in, from.Holder)
	}
	s.movable = flow.Value{Operand: mir.Imm(number)}
}

func (s *slot) offerImmediate(number int64) {
	s.options = append(s.options, flow.Value{Operand: mir.Imm(number)})
}

func (l *Legalizer) offerRegister(s *slot, in *mir.Instr, v flow.Value) {
	if v.At == nil {
		// A temporary, or a register that the rule or a hook names.
		named := v
		if v.IsPhysical() {
			named.Reg = l.AtOperandWidth(v.Reg, in.Op, s.index)
		}
		l.offer(s, in, named)
		return
	}
	l.offerCopies(s, in, v)
	if s.hasEnough() || s.class == 0 && s.bank == 0 && (len(s.options) > 0 || in.Op == mir.COPY) {
		return
	}
	if l.Policy.PrefersCheapOperands && s.class != 0 {
		// Reading the scalar itself may leave its copy to a vector register unused.
		if i := slices.IndexFunc(s.options, func(o flow.Value) bool { return o.IsVirtual() && !l.IsPerLane(o.Reg) }); i > 0 {
			s.options[0], s.options[i] = s.options[i], s.options[0]
		}
	}
	l.LookedAround = true
	if c, ok := l.Constant(v); ok && !s.desc.Is(mir.Generic) {
		movable, registers := s.movable, len(s.options)
		l.offerNumber(s, in, &Source{Value: flow.Value{Operand: mir.Imm(int64(c.Signed()))}})
		if movable.IsReg() && l.Policy.AsWritten {
			s.movable = movable
		}
		if l.Policy.PrefersCheapOperands && len(s.options) > registers && l.CountUses(v, l.Root, 2) == 1 {
			// The immediate makes the move needless.
			s.options[0], s.options[registers] = s.options[registers], s.options[0]
		}
	}
}

// offerCopies offers v and what it is a copy of.
func (l *Legalizer) offerCopies(s *slot, in *mir.Instr, v flow.Value) {
	for step, copies, more := v, 0, true; more; copies++ {
		switch {
		case step.IsPhysical() && copies > 0 && !l.Allocated() && (len(s.options) > 0 || s.lost.IsReg()):
			// The allocator wants an argument's register back; hold it only where no copy of it fits.
		case !l.available(step):
			s.lost, l.LookedAround = step.Operand, true
		default:
			l.offer(s, in, step)
		}
		if s.hasEnough() || len(s.options) > 0 && s.class == 0 {
			return
		}
		l.LookedAround = true
		step, more = l.StepBack(step, copies, l.Root)
	}
}

func (l *Legalizer) offer(s *slot, in *mir.Instr, v flow.Value) {
	if l.fits(s, in, v.Operand) {
		s.options = append(s.options, v)
	}
	if !s.hasEnough() && !s.movable.IsReg() && s.class != 0 && (s.bank == 0 || l.Processor.CanCopy(l.BankOf(v.Operand), s.bank)) {
		s.movable = v
	}
}

func (l *Legalizer) fits(s *slot, in *mir.Instr, o mir.Operand) bool {
	proc := l.Processor
	switch {
	case s.class != 0 && o.IsPhysical():
		return proc.InClass(o.Reg, s.class)
	case s.class != 0:
		_, ok := l.Narrowed(o, s.class)
		return ok
	case s.bank != 0:
		// Only a lowering rule may ask for a copy that converts.
		return l.Policy.AsWritten || proc.CanCopy(l.BankOf(o), s.bank) && l.Bits(o) == s.bits
	}
	desc := s.desc
	if desc.Is(mir.Generic) && o.IsVirtual() && !l.Policy.AsWritten {
		return o.Sub == 0 && target.TypeOf(l.Func, o) != 0
	}
	return s.index >= len(desc.Operands) || desc.Operands[s.index].TakesReg || in.Op.IsStructural()
}

// available reports whether a new instruction at the position would read v's value from v's register.
func (l *Legalizer) available(v flow.Value) bool {
	if v.Is(mir.Undef) {
		return true
	}
	l.LookedAround = l.LookedAround || v.IsPhysical() && v.At != l.Position
	if v.At == nil || l.ComesFromReplaced(v) && !l.Root.IsPHI() {
		return false
	}
	if v.At == l.Position || l.Unchanged(v.Operand, v.At, l.Position) {
		return true
	}
	// A matched instruction that overwrites it may yet be deleted; checkReads decides.
	return v.At.Block == l.Position.Block && v.At.Before(l.Position) &&
		l.AccessBetween(v.Operand, flow.Writes, v.At, l.Position, l.Matched) == nil
}
