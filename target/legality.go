package target

import "rwc/mir"

// Legality says which instructions can be encoded. The engine needs it of a Processor.
type Legality interface {
	// Immediate returns the operand that gives value, a bit-vector of the
	// operand's width, to explicit operand i, if it has an encoding there.
	Immediate(op mir.Opcode, i int, value uint64) (mir.Operand, bool)
	// FieldRange bounds explicit operand i, a field of the encoding. Check refuses
	// every value outside the bounds, and may refuse some within.
	FieldRange(op mir.Opcode, i int) (low, high int64, ok bool)
	// Check judges an instruction whose operands each fit their place as a
	// whole: constant bus, literal count, fields. It returns nil if it is legal.
	// Unless in accesses memory, it looks no further than f's properties and declarations.
	Check(f *mir.Function, in *mir.Instr) *Illegal
	// UnsignedBases lists the address operands of in that must not be negative,
	// even where the address that they add up to is not.
	UnsignedBases(in *mir.Instr) []int
	// SegmentBase is the address operand that alone decides which memory in reaches,
	// or -1, and says whether in adds an offset to it.
	SegmentBase(in *mir.Instr) (operand int, displaced bool)
	// IsEncoded reports whether op may be added to register-allocated code, where
	// nothing expands a pseudo instruction any more.
	IsEncoded(op mir.Opcode) bool
	// MoveOpcode is the encoded instruction that copies a register of that bank and width.
	MoveOpcode(bank mir.Bank, bits int) (mir.Opcode, bool)
	// Materialize returns the opcode and source of the one instruction that puts
	// value in a register of the bank.
	Materialize(bank mir.Bank, bits int, value uint64) (mir.Opcode, mir.Operand, bool)
	// InvertReader says how to make in, which reads the condition flag, do the
	// same when the flag is inverted.
	InvertReader(in *mir.Instr) (Commutation, bool)
}

// Illegal says why an instruction cannot be encoded.
type Illegal struct {
	Reason string
	// Operand, unless it is -1, is a source that would mend the fault if it were
	// a register of Bank.
	Operand int
	Bank    mir.Bank
}
