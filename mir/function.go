package mir

// Function is one machine function. It is not safe for concurrent use.
type Function struct {
	Name  string
	Names Names
	Props Props
	// Blocks are in layout order; the first is the entry.
	Blocks []*Block
	// Regs is indexed by Reg.Index. Only NewReg may add to it.
	Regs []RegInfo

	chains     chains
	blocksByID []*Block
	analyses   analyses
	instrs     slab[Instr]
	operands   slab[Operand]
	blocks     slab[Block]
}

// NewFunction returns a function in SSA form with no blocks.
func NewFunction(name string, names Names) *Function {
	return &Function{Name: name, Names: names, Props: SSA}
}

// Props say how far through the compiler a function has come.
type Props uint16

// The properties.
const (
	Legalized Props = 1 << iota
	RegBankSelected
	Selected
	FailedISel
	TracksLiveness
	SSA     // as llc computes it on reading
	NoVRegs // register-allocated
)

// RegInfo is what is declared of a virtual register. It has a Class or a Bank, not both.
type RegInfo struct {
	Class Class
	Bank  Bank
	Type  Type
}

// Reg returns the declaration of a virtual register, valid until the next NewReg.
func (f *Function) Reg(r Reg) *RegInfo { return &f.Regs[r.Index()] }
