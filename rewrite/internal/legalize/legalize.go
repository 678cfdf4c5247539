// Package legalize makes the instructions of a replacement encodable. It picks among the
// operands that are equal to a source, adds copies and moves where none fits, and
// narrows register classes. It may import edit and what that may, target and internal/replacement.
package legalize

import (
	"slices"

	"rwc/internal/flow"
	"rwc/internal/refusal"
	"rwc/mir"
	"rwc/rewrite/internal/edit"
	"rwc/target"
)

// Legalizer adds instructions to one edit after another.
type Legalizer struct {
	*edit.Edit
	Legality target.Legality
	// LookedAround says that the edit so far depends on where a source comes from, and not only on its declaration.
	LookedAround bool

	operandList []mir.Operand
	// slotList has the slots of every instruction so far, since one may need another first.
	slotList []slot
}

// Source is what a new instruction is to read. A number is an immediate that is read nowhere.
type Source struct {
	flow.Value
	// Holder is a register known to hold the number.
	Holder flow.Value
	// Class and Killed are as the rule writes them.
	Class  mir.Class
	Killed bool
}

// Start is for a new edit.
func (l *Legalizer) Start() { l.slotList, l.LookedAround = l.slotList[:0], false }

// Add appends a legal instruction that computes op of the sources, after any
// copies and moves that it needs.
func (l *Legalizer) Add(op mir.Opcode, results []mir.Operand, sources []Source) (*mir.Instr, *refusal.Refusal) {
	proc := l.Processor
	desc := proc.Describe(op)
	checksTypes := desc.Is(mir.Generic) && !l.Policy.AsWritten
	switch {
	case checksTypes:
		if refused := l.copyScalarsToLanes(op, results, sources); refused != nil {
			return nil, refused
		}
	case op == mir.COPY && sources[0].IsImm():
		return l.addConstant(results[0], sources[0])
	case op == mir.COPY && sources[0].Kind != mir.RegKind && !l.Policy.AsWritten:
		return l.addAddressMove(results[0], sources[0])
	case op == mir.RegSequence && !l.InSSA() && !l.Policy.AsWritten:
		return l.addPieces(results[0], sources)
	}
	var tied []Source
	if last := len(sources) - 1; desc.HasTiedExtra(len(results) + len(sources)) {
		sources, tied = sources[:last], sources[last:]
	}
	l.operandList = proc.AppendImplicit(append(append(l.operandList[:0], results...), make([]mir.Operand, len(sources))...), op)
	in := l.Func.NewInstr(op, l.operandList...)
	if tied != nil {
		if refused := l.tie(in, tied[0]); refused != nil {
			return nil, refused
		}
	}
	// A slot points into itself, so the list must not move while they are filled.
	l.slotList = slices.Grow(l.slotList, len(sources))
	first := len(l.slotList)
	for j := range sources {
		i := len(results) + j
		if needsNoSlot(desc, op, i, sources[j].Value) {
			in.Operands[i] = sources[j].Operand
			continue
		}
		l.slotList = append(l.slotList, slot{})
		s := &l.slotList[len(l.slotList)-1]
		s.desc, s.index, s.isLazy = desc, i, !l.Policy.PrefersCheapOperands
		l.openSlot(s, in, sources, j)
		if refused := l.fill(in, s, 0); refused != nil {
			return nil, refused
		}
	}
	slots := l.slotList[first:]
	for illegal := l.Legality.Check(l.Func, in); illegal != nil; illegal = l.Legality.Check(l.Func, in) {
		blamed := 0
		for blamed < len(slots) && slots[blamed].index != illegal.Operand {
			blamed++
		}
		if blamed < len(slots) {
			l.widenSlot(&slots[blamed], in, sources, illegal.Operand-len(results))
		}
		if blamed == len(slots) || l.fill(in, &slots[blamed], illegal.Bank) != nil {
			return nil, refusal.New(refusal.Illegal, "%s would be illegal: %s", desc.Name, illegal.Reason)
		}
	}
	if checksTypes {
		if refused := l.checkGeneric(in); refused != nil {
			return nil, refused
		}
	}
	for j := range slots {
		if refused := l.adopt(in, &slots[j]); refused != nil {
			return nil, refused
		}
	}
	l.noteReads(in, slots)
	for i := range results {
		if want := proc.OperandClass(op, i); results[i].IsPhysical() && want != 0 && !proc.InClass(results[i].Reg, want) {
			return nil, refusal.New(refusal.Illegal, "%s cannot write %s", desc.Name, l.RegName(results[i]))
		}
		if i < len(desc.Operands) && desc.Operands[i].EarlyClobber {
			in.Operands[i].Flags |= mir.EarlyClobber
		}
	}
	l.Added = append(l.Added, in)
	return in, l.readUnnamed(in, slots)
}

// tie adds the temporary old as an implicit operand that shares the register of in's result.
func (l *Legalizer) tie(in *mir.Instr, old Source) (refused *refusal.Refusal) {
	if result := in.Operands[0].Reg; !l.InSSA() {
		_, refused = l.Add(mir.COPY, []mir.Operand{mir.Result(result)}, []Source{old})
		old.Operand = mir.Use(result)
	}
	l.Func.SetOperands(in, append(slices.Clip(in.Operands), old.Operand)...)
	in.TieImplicit(len(in.Operands) - 1)
	return refused
}

// noteReads records the existing registers that in, the next new instruction, reads.
func (l *Legalizer) noteReads(in *mir.Instr, slots []slot) {
	for j := range slots {
		chosen, o := &slots[j].chosen, &in.Operands[slots[j].index]
		if chosen.At == nil || !chosen.IsReg() || l.IsTemp(*o) || slots[j].move != nil {
			continue
		}
		if !l.InSSA() && l.IsNeverWritten(*chosen) {
			chosen.Flags |= mir.Undef
			o.Flags |= mir.Undef
		}
		l.Reads = append(l.Reads, edit.Read{Value: *chosen, Reader: len(l.Added)})
	}
}

// fill puts the slot's next option in place. When they run out it asks for a move
// into a register of the bank, or of a bank that suits the operand if that is zero.
func (l *Legalizer) fill(in *mir.Instr, s *slot, bank mir.Bank) *refusal.Refusal {
	if len(s.options) > 0 {
		s.chosen, s.options = s.options[0], s.options[1:]
		in.Operands[s.index] = s.chosen.Operand
		in.Operands[s.index].Flags &= mir.Undef | mir.Renamable
		return nil
	}
	if s.movable.At == nil && !s.movable.IsImm() && !s.movable.IsReg() {
		return s.failure(l)
	}
	if bank == 0 {
		bank = l.bankToMoveInto(s)
	}
	if s.move != nil && l.BankOf(*s.move) == bank || s.movable.IsReg() && !l.Processor.CanCopy(l.BankOf(s.movable.Operand), bank) {
		return s.failure(l)
	}
	class, ok := l.Processor.ClassFor(bank, s.bits), true
	if s.class != 0 && class != 0 {
		class, ok = l.Processor.Narrow(class, 0, s.class)
	}
	if !ok || class == 0 {
		return s.failure(l)
	}
	temp := mir.Use(l.Func.NewReg(mir.RegInfo{Class: class}))
	s.move, in.Operands[s.index] = &temp, temp
	return nil
}

func (l *Legalizer) bankToMoveInto(s *slot) mir.Bank {
	switch {
	case s.bank != 0:
		return s.bank
	case s.movable.IsReg():
		return l.BankOf(s.movable.Operand)
	}
	return l.ScalarBank()
}

// adopt makes the slot's choice final: it adds the move, narrows the
// register's class, and ties it to its result where SSA no longer does.
func (l *Legalizer) adopt(in *mir.Instr, s *slot) *refusal.Refusal {
	o := &in.Operands[s.index]
	from := &s.chosen
	if s.move != nil {
		from = &flow.Value{Operand: *s.move}
		l.NeededRepair = true
		if _, refused := l.Add(mir.COPY, []mir.Operand{mir.Result(s.move.Reg)}, []Source{{Value: s.movable}}); refused != nil {
			return refused
		}
	}
	if o.IsVirtual() && s.class != 0 {
		class, ok := l.Narrowed(*o, s.class)
		if !ok {
			return s.failure(l)
		}
		if s.written && o.Sub == 0 && l.Func.Reg(o.Reg).Class == 0 {
			class = s.class
		}
		l.Declare(o.Reg, mir.RegInfo{Class: class, Type: l.Func.Reg(o.Reg).Type})
	}
	if l.IsTemp(*o) {
		for _, earlier := range l.Added {
			l.ClearInBundle(earlier, mir.Use(o.Reg), mir.Killed|mir.Dead)
		}
		if s.killed {
			o.Flags |= mir.Killed
		}
	}
	if desc := s.desc; s.index < len(desc.Operands) && desc.Operands[s.index].TiedTo >= 0 && !l.InSSA() {
		result := in.Operands[desc.Operands[s.index].TiedTo]
		*o = mir.Use(result.Reg)
		_, refused := l.Add(mir.COPY, []mir.Operand{mir.Result(result.Reg)}, []Source{{Value: *from}})
		return refused
	}
	return nil
}
