package mir

// Instr is one instruction. While it is in a block, change its registers only
// through Function.SetOperand, which keeps the def-use chains.
type Instr struct {
	// What a walk along a block reads comes first, and fills one cache line.
	Op    Opcode
	Flags InstrFlags
	// Operands are in MIR's order: results, sources, then implicit operands.
	Operands []Operand
	// Block is nil before the instruction is inserted and after it is erased.
	Block      *Block
	Prev, Next *Instr
	order      uint64

	Mem []MemOperand
	// DebugLoc is what follows "debug-location".
	DebugLoc string
	// Line is the place in the source file; a new instruction takes its origin's.
	Line int32
	// Mark is scratch space for the pass that is running.
	Mark uint32

	slot  int32 // where chains.slots has its operands
	extra *instrExtra
}

// InstrFlags are the words before an opcode, and its place in a bundle.
type InstrFlags uint32

// The instruction flags.
const (
	FrameSetup InstrFlags = 1 << iota
	FrameDestroy
	NoNaNs
	NoInfs
	NoSignedZeros
	AllowReciprocal
	AllowContract
	ApproxFunc
	AllowReassoc
	NoUnsignedWrap
	NoSignedWrap
	Exact
	NoFPExcept
	NoMerge
	Unpredictable
	NoConvergent
	NonNeg
	Disjoint
	NoUnsignedSignedWrap
	SameSign
	InBounds
	BundledWithPrev
	BundledWithNext

	FastMath = NoNaNs | NoInfs | NoSignedZeros | AllowReciprocal | AllowContract | ApproxFunc | AllowReassoc
	// IntegerPromises make a result poison where they do not hold.
	IntegerPromises = NoUnsignedWrap | NoSignedWrap | NoUnsignedSignedWrap | InBounds | Exact | Disjoint | NonNeg | SameSign
	AllFlags        = ^Bundled
	Bundled         = BundledWithPrev | BundledWithNext
)

// NumDefs is the number of explicit results.
func (in *Instr) NumDefs() int {
	for i := range in.Operands {
		if in.Operands[i].Flags&(Def|Implicit) != Def {
			return i
		}
	}
	return len(in.Operands)
}

// Explicit returns the operands before the implicit ones and a call's register mask.
func (in *Instr) Explicit() []Operand {
	n := len(in.Operands)
	for n > 0 && (in.Operands[n-1].Is(Implicit) || in.Operands[n-1].Kind == RegMaskKind) {
		n--
	}
	return in.Operands[:n]
}

// Before reports, in constant time, whether in precedes other in their block.
func (in *Instr) Before(other *Instr) bool { return in.order < other.order }

// HasOwnTies reports whether in ties operands that its opcode does not, as
// inline assembly may. An instruction built from its operands would lose that.
func (in *Instr) HasOwnTies() bool { return in.extra != nil && in.extra.ties != nil }

// OwnTies gives the result that each tied source shares a register with, if HasOwnTies.
func (in *Instr) OwnTies() map[int]int {
	if in.extra == nil {
		return nil
	}
	return in.extra.ties
}

// TiedImplicit finds the implicit source that is tied to the first result, if that is the only tie.
func (in *Instr) TiedImplicit() (index int, ok bool) {
	for source, result := range in.OwnTies() {
		index, ok = source, result == 0 && len(in.extra.ties) == 1 && in.Operands[source].Flags&(Def|Implicit) == Implicit
	}
	return index, ok
}

// TieImplicit makes operand i of a new instruction an implicit source that is tied to the first result.
func (in *Instr) TieImplicit(i int) {
	in.Operands[i].Flags |= Implicit
	in.extra = &instrExtra{ties: map[int]int{i: 0}}
}

// instrExtra holds what few instructions have.
type instrExtra struct {
	// spelling is the flags and the opcode of an unknown instruction.
	spelling string
	// attachments are such as "pcsections !3, debug-instr-number 1".
	attachments string
	// ties gives the result that each tied operand shares a register with.
	ties map[int]int
}
