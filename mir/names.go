package mir

// Opcode indexes the target's instruction table.
type Opcode uint16

// UnknownOpcode marks an instruction that the target's table does not describe:
// its opcode, a flag, a register or a class is unknown, or it has other operands.
const UnknownOpcode Opcode = 0xffff

// Reg is a physical register of the target or a function's virtual register.
type Reg uint32

// NoReg is $noreg.
const NoReg Reg = 0

const virtualBit Reg = 1 << 31

// Virtual returns the virtual register with the given index in Function.Regs.
func Virtual(index int) Reg { return virtualBit | Reg(index) }

// IsVirtual reports whether r is a virtual register.
func (r Reg) IsVirtual() bool { return r&virtualBit != 0 }

// IsPhysical reports whether r is a register of the machine.
func (r Reg) IsPhysical() bool { return r != NoReg && !r.IsVirtual() }

// Index is a virtual register's place in Function.Regs.
func (r Reg) Index() int { return int(r &^ virtualBit) }

// SubReg is a subregister index; zero is the whole register.
type SubReg uint16

// Class is a register class; zero is none.
type Class uint16

// Bank is a register bank; zero is none.
type Bank uint8

// Names is all that reading and printing need to know of a target. Names are
// spelt as in MIR, without a sigil.
type Names interface {
	Opcode(name string) (Opcode, bool)
	OpcodeName(Opcode) string
	// Describe returns nil for UnknownOpcode.
	Describe(Opcode) *Desc
	PhysReg(name string) (Reg, bool)
	PhysRegName(Reg) string
	SubReg(name string) (SubReg, bool)
	SubRegName(SubReg) string
	Class(name string) (Class, bool)
	ClassName(Class) string
	Bank(name string) (Bank, bool)
	BankName(Bank) string
	// PointerBits is the width of a pointer into the address space.
	PointerBits(space int) int
}

// Dialect is for Names to implement as well, where llc fills in or drops
// something target-specific as it reads.
type Dialect interface {
	// PseudoSpace is the address space of a memory operand's value that is not
	// in the LLVM IR, such as "%stack.0" or "constant-pool".
	PseudoSpace(value string) int
	// BaseIntrinsic returns an intrinsic's name without the suffixes that give its types.
	BaseIntrinsic(name string) string
}

// plainDialect serves a target that has no Dialect.
type plainDialect struct{}

func (plainDialect) PseudoSpace(string) int           { return 0 }
func (plainDialect) BaseIntrinsic(name string) string { return name }
