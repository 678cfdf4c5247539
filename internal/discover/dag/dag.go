// Package dag holds fragments of data flow and their replacements, and runs them on
// test values. It may import form and what that may.
package dag

import (
	"slices"

	"rwc/internal/discover/form"
	"rwc/mir"
	"rwc/term"
)

// The limits of a fragment and its replacement.
const (
	MaxInputs, MaxMatched, MaxAdded = 8, 8, 3
)

// Prices are in quarters of an issue slot, so that a constant's move, which many sites may share, can count for a little.
// So does an instruction that runs before the loop.
const (
	SlotPrice = 4
	MovePrice = 1
)

// Fragment is instructions that compute one value from some inputs.
type Fragment struct {
	Catalog *form.Catalog
	Inputs  []Input
	// Instrs are in the order of a pattern: the last is the root.
	Instrs []Instr
	// Result is the one of the root's that is read.
	Result int
	// Unused masks the bits of it that nothing depends on.
	Unused uint64
	Conditions
}

// Conditions are guards that hold at the root and speak of no operand.
type Conditions struct {
	// Mode has one for each switch of the float mode, and Other the rest.
	Mode, Other []string
}

// Input is a value from outside, with what is known of it.
type Input struct {
	form.Type
	Known term.Known
	Facts []*Fact
	// IsInvariant says that the root is in a loop, and the value comes from outside it.
	IsInvariant bool
}

// Fact is a hook that says yes of a value.
type Fact struct {
	// Guard is the call, with %s for the value.
	Guard string
	// Holds is a function of the value, as source 0, and of form.Exec.
	Holds *term.Func
}

// Instr is a form with its sources.
type Instr struct {
	Form *form.Form
	Args [form.MaxSources]Ref
	// Saves is the price that is saved if a replacement does not read this matched instruction.
	Saves int
	// Readers, unless zero, is how many the first result has, all of them in the fragment.
	Readers int
	// AsInput is what is known of each result that the fragment reads whole.
	AsInput [form.MaxResults]*Input
	// IsHoisted says of an added instruction that it pays only because it can run before the loop.
	IsHoisted bool
}

// Sources are the instruction's arguments.
func (in *Instr) Sources() []Ref { return in.Args[:len(in.Form.Sources)] }

// Ref is what a source reads.
type Ref struct {
	Kind RefKind
	// Index is that of the input or the instruction, and Result one of the latter's.
	Index, Result int
	Part          Part
	Constant      uint64
	// Text, if set, is what a rule has in place of the constant.
	Text string
}

// RefKind says which fields of a Ref count.
type RefKind uint8

// The kinds.
const (
	Constant RefKind = iota
	FromInput
	FromInstr
	Exec
)

// Part is a subregister. The zero Part is the whole.
type Part struct {
	Sub       mir.SubReg
	Low, Bits uint8
}

// Of takes the part from a value.
func (p Part) Of(v uint64) uint64 {
	if p.Sub == 0 {
		return v
	}
	return v >> p.Low & term.Mask(int(p.Bits))
}

// Root is the last instruction.
func (f *Fragment) Root() *Instr { return &f.Instrs[len(f.Instrs)-1] }

// Type is that of the fragment's value.
func (f *Fragment) Type() form.Type { return f.Root().Form.Results[f.Result].Type }

// Set is a set of instructions, by index.
type Set uint16

// Has reports whether instruction i is in the set.
func (s Set) Has(i int) bool { return s>>i&1 != 0 }

// Price is what deleting these instructions saves.
func (f *Fragment) Price(s Set) (price int) {
	for i := range f.Instrs {
		if s.Has(i) {
			price += f.Instrs[i].Saves
		}
	}
	return price
}

// All is the set of the matched instructions.
func (f *Fragment) All() Set { return 1<<len(f.Instrs) - 1 }

// Feeding is the set of the instructions from which a value comes.
func Feeding(instrs []Instr, ref Ref) Set {
	if ref.Kind != FromInstr {
		return 0
	}
	set := Set(1) << ref.Index
	for _, arg := range instrs[ref.Index].Sources() {
		set |= Feeding(instrs, arg)
	}
	return set
}

// Rewrite is a fragment and what may replace it.
type Rewrite struct {
	Fragment
	// Added are numbered on from the matched instructions.
	Added []Instr
	// Out is the new value. If Inverted, it is the opposite of the old SCC.
	Out      Ref
	Inverted bool
	// Redefines says that the one added instruction also gives the result of the first matched one, which it thus replaces.
	Redefines bool
	// Gain is the price that it should save.
	Gain int
}

// Clone returns a copy whose inputs and instructions can be changed.
func (r *Rewrite) Clone() *Rewrite {
	c := *r
	c.Inputs, c.Instrs, c.Added = slices.Clone(r.Inputs), slices.Clone(r.Instrs), slices.Clone(r.Added)
	return &c
}

// EachRef visits the sources of the matched instructions, then those of the added ones, and Out.
// The visitor also hears of the width that is read.
func (r *Rewrite) EachRef(visit func(ref *Ref, bits int, isMatched bool)) {
	for side, instrs := range [...][]Instr{r.Instrs, r.Added} {
		for i := range instrs {
			for j, source := range instrs[i].Form.Sources {
				visit(&instrs[i].Args[j], source.Bits, side == 0)
			}
		}
	}
	visit(&r.Out, r.Type().Bits, false)
}

// KeepsFloats reports whether the replacement reads the result of a matched sum or product of floats.
func (r *Rewrite) KeepsFloats() bool {
	kept := r.Kept()
	for i := range r.Instrs {
		if kept.Has(i) && r.Instrs[i].Form.Traits&form.FloatArithmetic != 0 {
			return true
		}
	}
	return false
}

// Kept is the set of the matched instructions that the replacement reads, directly or not.
func (r *Rewrite) Kept() Set { return Feeding(slices.Concat(r.Instrs, r.Added), r.Out) & r.All() }
