// Package target declares what the engine asks of a machine, and the hooks
// that rules call. It may import mir and term.
package target

import (
	"iter"

	"rwc/mir"
)

// Target is an architecture: the facts that hold on all its processors, which
// is all that checking a rule needs. It is safe for concurrent use.
type Target interface {
	mir.Names
	Registers

	// Opcodes lists those that MIR and rules may name.
	Opcodes() iter.Seq[mir.Opcode]
	// Commute says how two sources of op can trade places with every result kept.
	Commute(op mir.Opcode) (Commutation, bool)
	// IsIntrinsic reports whether name, which has no suffixes for types, is that of an intrinsic.
	IsIntrinsic(name string) bool
	// Hooks are the target's own; CoreHooks serve every target.
	Hooks() []*Hook

	// Processor returns the same value for the same Spec.
	Processor(Spec) (Processor, error)
	// Representatives are a few processors that between them have every
	// generation, wave size and opcode family, for checking rules.
	Representatives() []Processor
}

// Registers describes the register file.
type Registers interface {
	// Vocabulary lists names for suggestions and completion.
	Vocabulary() Vocabulary
	// Condition is the flag that scalar compares set: SCC.
	Condition() mir.Reg
	// Overlaps reports whether two physical registers share any bit.
	Overlaps(a, b mir.Reg) bool
	// Covers reports whether every bit of part is in whole.
	Covers(whole, part mir.Reg) bool
	// IsReserved reports whether r may be read though no live-in list names it.
	IsReserved(r mir.Reg) bool
	// IsInherited reports whether r passes between functions though no call or return lists it.
	IsInherited(r mir.Reg) bool
	// IsCalleeSaved reports whether the caller may rely on r after a return with that opcode.
	IsCalleeSaved(r mir.Reg, ret mir.Opcode) bool
	PhysBits(r mir.Reg) int
	// PhysOffset places r in one imaginary register file, in which registers alias
	// exactly where their bits overlap, and dwords are aligned. PhysAt finds the register there.
	PhysOffset(r mir.Reg) int
	PhysAt(offset, bits int) (mir.Reg, bool)
	PhysBank(r mir.Reg) mir.Bank
	// PhysPart returns the physical register that is sub of r.
	PhysPart(r mir.Reg, sub mir.SubReg) (mir.Reg, bool)

	ClassBits(c mir.Class) int
	// ClassBank is zero for a class that mixes scalar and vector registers.
	ClassBank(c mir.Class) mir.Bank
	// IsSubClass reports whether every register of c is in of.
	IsSubClass(c, of mir.Class) bool
	// LaneMaskBank holds the conditions that have a bit for each lane.
	LaneMaskBank() mir.Bank
	// IsPerLane reports whether a register of the bank holds a value for each lane.
	IsPerLane(b mir.Bank) bool

	// SubRegSpan and SubRegAt convert between an index and its bits.
	SubRegSpan(sub mir.SubReg) (offset, bits int)
	SubRegAt(offset, bits int) (mir.SubReg, bool)
}

// Vocabulary holds the names of a register file, as MIR spells them.
type Vocabulary struct {
	Banks, Classes, SubRegs, Intrinsics []string
}

// Commutation turns an instruction into an Opcode whose explicit operand i is
// the old operand From[i]. From is its own inverse.
type Commutation struct {
	Opcode mir.Opcode
	From   []int
}

// Spec names a processor as llc's flags do.
type Spec struct {
	Triple, CPU, Features string
}
