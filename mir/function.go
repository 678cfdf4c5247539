package mir

import "iter"

// Function is one machine function. It is not safe for concurrent use.
type Function struct {
	Name  string
	Names Names
	Props Props
	// Blocks are in layout order; the first is the entry.
	Blocks []*Block
	// Regs is indexed by Reg.Index.
	Regs []RegInfo

	chains chains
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

// Block is a basic block.
type Block struct {
	// ID is what block operands hold. It never changes, and is below the number of blocks.
	ID           int
	First, Last  *Instr
	Succs, Preds []*Block
	LiveIns      []Reg
}

// Instrs yields the block's instructions in order; the one yielded may be erased.
func (b *Block) Instrs() iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) {
		for in := b.First; in != nil; {
			next := in.Next
			if !yield(in) {
				return
			}
			in = next
		}
	}
}
