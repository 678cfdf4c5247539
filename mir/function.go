package mir

import (
	"iter"

	"rwc/internal/scratch"
)

// Function is one machine function. It is not safe for concurrent use.
type Function struct {
	Name  string
	Names Names
	Props Props
	// Module describes the file, in which the function's document starts at Line.
	Module *Module
	Line   int
	// Blocks are in layout order; the first is the entry.
	Blocks []*Block
	// Regs is indexed by Reg.Index. Only NewReg may add to it.
	Regs    []RegInfo
	LiveIns []LiveIn
	// NumUnknown counts the instructions that were read as UnknownOpcode.
	NumUnknown int

	sections []section
	ir       *IRFunction
	saved    checkpoint
	// listed is the order of the header's registers. A hint numbers the register
	// that it names, so only in this order do they read back with the same numbers.
	listed []Reg
	// What few registers have: a name, a hint, or a class that the target lacks.
	regNames       map[Reg]string
	regHints       map[Reg]regHint
	foreignClasses map[Reg]string

	chains     chains
	blocksByID []*Block
	analyses   analyses
	instrs     slab[Instr]
	operands   slab[Operand]
	blocks     slab[Block]
	memory     slab[MemOperand]
}

// NewFunction returns a function in SSA form with no blocks.
func NewFunction(name string, names Names) *Function {
	return &Function{Name: name, Names: names, Props: SSA, Module: &Module{}}
}

// reset empties f for reading doc, and keeps its memory.
func (f *Function) reset(names Names, doc Document) {
	*f = Function{
		Names: names, Module: doc.Module, Line: doc.Line, saved: checkpoint{doc: doc},
		Blocks: f.Blocks[:0], Regs: f.Regs, LiveIns: f.LiveIns[:0], sections: f.sections[:0],
		listed: f.listed, chains: f.chains, blocksByID: f.blocksByID[:0],
		instrs: f.instrs, operands: f.operands, blocks: f.blocks, memory: f.memory,
	}
	// Room from the start spares the copies, and the garbage, of growing. What is not used is never touched.
	const bytesPerReg, bytesPerLink, bytesPerOperand = 32, 12, 8
	c, size := &f.chains, len(doc.Text)
	f.Regs, f.listed = scratch.Emptied(f.Regs, size/bytesPerReg), scratch.Emptied(f.listed, size/bytesPerReg)
	c.regs = scratch.Emptied(c.regs, size/bytesPerReg)
	c.links, c.slots = scratch.Emptied(c.links, size/bytesPerLink), scratch.Emptied(c.slots, size/bytesPerOperand)
	f.instrs.reset()
	f.operands.reset()
	f.blocks.reset()
	f.memory.reset()
}

// Instrs yields all instructions in layout order; the one yielded may be erased.
func (f *Function) Instrs() iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) {
		for _, b := range f.Blocks {
			for in := range b.Instrs() {
				if !yield(in) {
					return
				}
			}
		}
	}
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

// RegInfo is what is declared of a virtual register. It has a Class or a Bank,
// and both only while instructions are being selected.
type RegInfo struct {
	Class Class
	Bank  Bank
	Type  Type
}

// Reg returns the declaration of a virtual register, valid until the next NewReg.
func (f *Function) Reg(r Reg) *RegInfo { return &f.Regs[r.Index()] }
