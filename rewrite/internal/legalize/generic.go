package legalize

import (
	"slices"
	"strconv"

	"rwc/internal/flow"
	"rwc/internal/refusal"
	"rwc/internal/replacement"
	"rwc/mir"
)

// offerGenericNumber gives a generic constant the type of its result.
func (l *Legalizer) offerGenericNumber(s *slot, in *mir.Instr, number mir.Operand) {
	desc, bits := l.Describe(in), l.Bits(in.Operands[0])
	value := flow.Constant{Value: uint64(number.Imm), Bits: 64}.Cut(bits)
	switch {
	case desc.Name == "G_CONSTANT":
		number = mir.TypedNumber(mir.TypedImmKind, "i"+strconv.Itoa(bits), int64(value.Signed()))
	case desc.Name == "G_FCONSTANT":
		number = mir.TypedNumber(mir.FloatImmKind, floatTypes[bits/32%3], int64(value.Value))
	case s.index < len(desc.Operands) && !desc.Operands[s.index].TakesImm:
		return
	}
	s.options = append(s.options, flow.Value{Operand: number})
}

var floatTypes = [...]string{"half", "float", "double"}

// copyScalarsToLanes copies each scalar that a per-lane result needs to the result's bank.
func (l *Legalizer) copyScalarsToLanes(op mir.Opcode, results []mir.Operand, sources []Source) *refusal.Refusal {
	if len(results) == 0 || !results[0].IsVirtual() || !l.IsPerLane(results[0].Reg) {
		return nil
	}
	desc, operands := l.Processor.Describe(op), slices.Clone(results)
	for _, s := range sources {
		operands = append(operands, s.Operand)
	}
	for j, s := range sources {
		i := len(results) + j
		if i >= len(desc.Operands) || !desc.Operands[i].TakesReg || desc.Operands[i].TakesImm ||
			desc.Operands[i].TypeIndex != desc.Operands[0].TypeIndex || !s.IsVirtual() || l.BankOf(s.Operand) != l.ScalarBank() {
			continue
		}
		l.NeededRepair = true
		temp := l.Func.NewReg(replacement.SourceDeclaration(l.Flow, desc, operands, i))
		if _, refused := l.Add(mir.COPY, []mir.Operand{mir.Result(temp)}, sources[j:j+1]); refused != nil {
			return refused
		}
		sources[j] = Source{Value: flow.Value{Operand: mir.Use(temp)}}
	}
	return nil
}

// checkGeneric does for a generic new instruction what the processor's Check does for a selected one.
func (l *Legalizer) checkGeneric(in *mir.Instr) *refusal.Refusal {
	desc := l.Describe(in)
	for i, o := range in.Operands[:len(desc.Operands)] {
		if o.IsPhysical() || o.IsVirtual() && desc.Operands[i].TypeIndex >= 0 && l.TypeOf(o) != replacement.OperandType(l.Flow, desc, in.Operands, i) {
			return refusal.New(refusal.Illegal, "operand %s of %s would have another type", strconv.Itoa(i), desc.Name)
		}
	}
	var types []mir.Type
	for _, o := range in.Explicit() {
		if o.IsReg() {
			types = append(types, l.TypeOf(o))
		}
	}
	if !desc.TypesFit(types) {
		return refusal.New(refusal.Illegal, "%s cannot give a result of that type", desc.Name)
	}
	// Which mixtures of banks can be selected is known only of those that the code had.
	if l.mixesBanks(in) && !slices.ContainsFunc(l.Matched, func(old *mir.Instr) bool { return old.Op == in.Op && l.sameBanks(old, in) }) {
		return refusal.New(refusal.Illegal, "%s would mix scalar and vector registers", desc.Name)
	}
	return nil
}

func (l *Legalizer) mixesBanks(in *mir.Instr) bool {
	var scalar, varying bool
	for _, o := range in.Operands {
		if o.IsVirtual() {
			bank := l.BankOf(o)
			scalar = scalar || bank == l.ScalarBank()
			varying = varying || l.Processor.IsPerLane(bank) || bank != 0 && bank == l.Processor.LaneMaskBank()
		}
	}
	return scalar && varying
}

func (l *Legalizer) sameBanks(a, b *mir.Instr) bool {
	return slices.EqualFunc(a.Operands, b.Operands, func(x, y mir.Operand) bool {
		return x.IsReg() == y.IsReg() && (!x.IsReg() || l.BankOf(x) == l.BankOf(y))
	})
}
