package target

import "rwc/mir"

// Scaffolder gives what it takes to build a function round a rule's pattern.
type Scaffolder interface {
	Signatures
	Scaffold() *Scaffold
	// Modes lists function headers, one for each setting, such as a floating-point mode, that what op
	// does may depend on. The first is empty.
	Modes(op mir.Opcode) []Mode
	// ModesAround lists the settings to try for a rule whose guards name these switches. The first is empty.
	ModesAround(switches []string) []Mode
}

// Mode is a named setting of a function's switches.
type Mode struct {
	Name string
	// Header is whole lines of YAML.
	Header string
}

// Scaffold has opcodes for plain jobs. Their sources are 32 bits wide, unless they are lane masks.
type Scaffold struct {
	Scalar, Vector Unit
	// Banks are all that there are, the vector unit's first.
	Banks []mir.Bank
	// MemoryFlags are the target's own flags of memory operands that hooks or meanings read, as MIR spells them.
	MemoryFlags []string
	// AddrSpaces counts the address spaces, which are numbered from zero.
	AddrSpaces int
	// Intrinsic is the generic opcode of an intrinsic, and Intrinsics lists their names.
	Intrinsic  mir.Opcode
	Intrinsics func() []string
	MaskMove   mir.Opcode
	// FirstLane reads the first active lane of a vector, and AtMost compares two into a lane mask.
	FirstLane, AtMost mir.Opcode
	// The selects take their first source if the condition flag is set, and BranchIf jumps if it is.
	Select, MaskSelect, BranchIf mir.Opcode
	// Break adds the lanes of one mask to another, Loop jumps back with the lanes that are not in
	// its mask, and Rejoin brings those that are back.
	Break, Loop, Rejoin mir.Opcode
	// End takes a zero, and shows its implicit operands to the outside.
	End mir.Opcode
	// DeclareArguments makes f a kernel that starts with that many bytes of arguments at pointer.
	DeclareArguments func(f *mir.Function, pointer mir.Reg, bytes int)
}

// Unit is the registers and the instructions of the scalar or the vector unit.
type Unit struct {
	Bank mir.Bank
	// First is the lowest of the Words registers that a function may take as arguments.
	First mir.Reg
	Words int
	// And and Or take a constant, then a register.
	And, Or mir.Opcode
	// ShiftRight takes the count last on the scalar unit, and first on the vector unit.
	ShiftRight mir.Opcode
	// Less compares two unsigned numbers, into the condition flag or a lane mask.
	Less mir.Opcode
}

// Checkable is a Processor on which rules can be fuzzed and proved.
type Checkable interface {
	Processor
	Legality
	Lanewise
	Scaffolder
}
