package mir

// Desc describes an opcode in terms that hold for every processor of a target.
type Desc struct {
	Name    string
	Traits  Traits
	NumDefs int
	// Operands are the explicit ones, results first.
	Operands     []OperandDesc
	ImplicitDefs []Reg
	ImplicitUses []Reg
}

// Is reports whether the opcode has any of the traits.
func (d *Desc) Is(traits Traits) bool { return d.Traits&traits != 0 }

// HasTiedExtra reports whether the last of that many named operands is the implicit one of KeepsPart.
func (d *Desc) HasTiedExtra(operands int) bool {
	return d.Is(KeepsPart) && operands == len(d.Operands)+1
}

// Traits are the properties of an opcode that constrain rewriting.
type Traits uint32

// The traits.
const (
	Generic  Traits = 1 << iota // a G_ opcode, which selection must replace
	Variadic                    // takes more operands than Desc.Operands lists
	Meta                        // emits no code
	Debug                       // DBG_VALUE and its relatives
	Terminator
	Branch
	Barrier // control does not fall through
	Return
	Call
	MayLoad
	MayStore
	SideEffects
	Convergent
	MayRaiseFPException
	// KeepsPart says that the result may keep part of its old value, which an implicit operand tied to it then supplies.
	KeepsPart

	TouchesMemory = MayLoad | MayStore
	// Ordered are the traits of an instruction whose place in the program matters.
	Ordered = TouchesMemory | SideEffects | Call
)

// OperandDesc describes one explicit operand.
type OperandDesc struct {
	Name string
	// Bits is the width of the value read or written: LaneMaskBits for a lane
	// mask, and zero for a field of the encoding or an operand of any width.
	Bits int
	// FloatBits is the width of the IEEE number that a source is read as, or zero.
	FloatBits int
	// NarrowIf, unless zero, is a bit of the operand before this one. Where it is clear, the
	// source is read as a float of all its Bits instead.
	NarrowIf int64
	// TakesReg and TakesImm are both set for a source that may be a constant.
	TakesReg, TakesImm bool
	// TiedTo is the result that must share this source's register, or -1.
	TiedTo       int
	EarlyClobber bool
	// TypeIndex groups the operands of a generic opcode that have one type, or is -1.
	TypeIndex int
}

// IsField reports whether the operand is bits of the encoding, such as a modifier or an offset.
func (d *OperandDesc) IsField() bool { return d.TakesImm && !d.TakesReg && d.Bits == 0 }

// LaneMaskBits stands for the wave size, which depends on the processor.
const LaneMaskBits = -1
