// Package form turns instructions into functions of their sources, which can be run
// on millions of test values. It may import mir, term, target and check/search.
//
// A test is one active lane of a wave whose other lanes are much like it. That is enough to
// weed out wrong code, and never counts as a proof.
package form

import (
	"math/bits"
	"slices"

	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// Form is an opcode with its flags and fields settled, and its sources open.
type Form struct {
	// Instr is an example. Its fields are those of the form.
	Instr   *mir.Instr
	Name    string
	Sources []Source
	Results []Result
	// Slots and Bytes are the price without literals.
	Slots, Bytes int
	Traits       Traits
	ReadsMode    bool
	// Hash is the same for equal forms, in every run.
	Hash uint64
}

// Kind is where a value lives.
type Kind uint8

// The kinds.
const (
	Vector Kind = iota
	Scalar
	Flag // SCC
)

// Type describes a value, or the most general one that a source takes: a Vector source takes a Scalar too.
type Type struct {
	Kind Kind
	Bits int
	// IsMask says that the value has a bit for each lane.
	IsMask bool
}

// Source is a value that a form reads.
type Source struct {
	Type
	// Operand is its index in the instruction, or Implicit.
	Operand int
	// Reads masks the bits that can matter.
	Reads uint64
	// OnlyConstant sources are part of the encoding, as the K of a multiply-add is.
	OnlyConstant bool
	// Probes, if the source steers each piece of PieceBits of the result alone, has a
	// constant for each thing that it can make all pieces do.
	Probes    []uint64
	PieceBits int
	// FloatBits is the width of its floats, if the form has FloatArithmetic.
	FloatBits int
	// IsAddend says that the source is added to the result, or taken from it.
	IsAddend bool
	// Commutes says that it can trade places with the source before it.
	Commutes bool
}

// Cut keeps the bits of v that the source has.
func (s *Source) Cut(v uint64) uint64 { return v & term.Mask(s.Bits) }

// MaxProbes bounds a source's.
const MaxProbes = 16

// Result is a value that a form gives.
type Result struct {
	Type
	Operand int
	Func    *term.Func
	// Zero masks the bytes that seem never to be set.
	Zero uint64
}

// Implicit is the Operand of SCC.
const Implicit = -1

// The places in a Frame: the sources come first.
const (
	MaxSources = 4
	// Exec holds the active lanes, counted from the tested one, whose number is Lane. Garbage is what undefined bits are made of.
	Exec, Lane, Garbage = MaxSources, MaxSources + 1, MaxSources + 2
	Variables           = MaxSources + 3
	// MaxResults allows for a carry or SCC.
	MaxResults = 2
)

// Frame is the memory in which a result's Func is called.
type Frame [768]uint64

// SourceAt is the index in Sources of an operand, or -1.
func (f *Form) SourceAt(operand int) int {
	return slices.IndexFunc(f.Sources, func(s Source) bool { return s.Operand == operand })
}

// SetsFlag reports whether the form writes SCC.
func (f *Form) SetsFlag() bool { return f.Results[len(f.Results)-1].Kind == Flag }

// intricacy grows with the logarithm of the size of the meaning.
func (f *Form) intricacy() int { return bits.Len(uint(f.Results[0].Func.Steps() / 8)) }

// IsBitwise reports whether each bit of the first result comes from the same bit of the sources alone.
func (f *Form) IsBitwise() bool {
	return !slices.ContainsFunc(f.Sources, func(s Source) bool { return s.PieceBits != 1 })
}

// isField tells the settled operands of an opcode from its results and sources.
func isField(p target.Processor, in *mir.Instr, i int) bool {
	if in.Op == mir.RegSequence || i < in.NumDefs() {
		return in.Operands[i].Kind == mir.SubRegKind
	}
	operands := p.Describe(in.Op).Operands
	return i >= len(operands) || !operands[i].TakesReg && operands[i].Bits == 0
}

// Traits is a set of the operations that cannot be made of shifts, logic and integer arithmetic.
// A form is unlikely to stand for code that lacks one of its traits.
type Traits uint64

// FloatArithmetic is the trait of sums and products of floats.
const FloatArithmetic Traits = 1 << term.OpFAdd

// Within reports whether other has every trait of t.
func (t Traits) Within(other Traits) bool { return t&^other == 0 }

// IsFloat reports whether floating-point numbers are among the operands.
func (t Traits) IsFloat() bool { return t&(1<<term.OpFLt) != 0 }

// IsEstimate reports whether a result is one of which the exact value is not documented.
func (t Traits) IsEstimate() bool { return t&(1<<term.OpApply) != 0 }

// CrossesLanes reports whether a result depends on the lane's number or on other lanes.
func (t Traits) CrossesLanes() bool { return t&(1<<term.OpLane) != 0 }

func traitsOf(t *term.Term) Traits {
	if t.Op.IsFloat() {
		// Each width of float is a trait too.
		traits := Traits(1) << term.OpFLt
		if t.Op != term.OpFFromSigned && t.Op != term.OpFFromUnsigned {
			traits |= widthTrait(t.Args[0].Bits)
		}
		if t.Op != term.OpFLt && t.Op != term.OpFToUnsigned {
			traits |= widthTrait(t.Bits)
		}
		switch t.Op {
		case term.OpFMul, term.OpFMA:
			return traits | FloatArithmetic
		case term.OpFFromUnsigned:
			return traits | 1<<term.OpFFromSigned
		}
		return traits | 1<<t.Op
	}
	switch {
	case t.Op == term.OpPopCount, t.Op == term.OpClz, t.Op == term.OpBitReverse, t.Op == term.OpUDiv, t.Op == term.OpURem,
		t.Op == term.OpApply && !t.IsOpen():
		return 1 << t.Op
	case t.Op == term.OpVar && t.Value == Lane:
		return 1 << term.OpLane
	}
	return 0
}

func widthTrait(bits int) Traits { return 1 << (59 + bits/16) }
