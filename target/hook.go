package target

import (
	"rwc/mir"
	"rwc/term"
)

// Hook is a function that rules call in expressions. Exactly one of Define,
// Ask and Operand is set.
type Hook struct {
	Name   string
	Doc    string
	Params []Param
	Result Kind

	// Define makes the hook a pure function of numbers; the engine evaluates
	// the term and the prover encodes it.
	Define func(args []*term.Term) *term.Term
	// Ask answers a question about the code being rewritten.
	Ask func(site Site, args []Arg) uint64
	// Operand yields an operand for a replacement, or refuses the rewrite.
	Operand func(site Site, args []Arg) (mir.Operand, bool)

	// Fact is what an answer of Ask establishes about the values of the
	// arguments, in every active lane. Without it the prover allows any answer.
	Fact func(p Premise) *term.Term
	// IsExtent says that the answer counts bytes, from the address in the first argument, that can be loaded and never change.
	IsExtent bool
	// Excuses says that the answer masks bits of the first argument, a matched result, which the replacement need not get right.
	Excuses bool
	// AsksMode says that the answer is about the switch of the function's mode that the first argument names.
	AsksMode bool
	// AsksLoop says that the answer is about the loop around the root, so that a test needs one.
	AsksLoop bool
	// OfConstant is the answer about a value computed from constants alone. It is
	// no promise, so a proof does not rest on it, but a counterexample must agree with it.
	OfConstant func(x *term.Term) *term.Term
	// Reads says how much of its surroundings the answer depends on.
	Reads Scope
}

// Promises reports whether a proof may rely on the hook's answer.
func (h *Hook) Promises() bool { return h.Fact != nil || h.IsExtent || h.Excuses }

// Scope is what a hook's answer depends on, beyond numbers and words.
type Scope uint8

// The scopes. A checker may call a hook with a Site that knows no more than this.
const (
	ReadsCode       Scope = iota // anything in the function
	ReadsShapes                  // types, banks, classes, the root's memory operand and the function's header
	ReadsProcessor               // Site.Processor alone
	ReadsTypes                   // the types and widths of the arguments, and the lengths of lists
	ReadsAccessType              // the type and the address space of the root's memory operand
)

// Param is one parameter of a hook.
type Param struct {
	Name string
	Kind Kind
	// Words lists what a Word parameter may be.
	Words func() []string
}

// Kind is the type of a hook's parameter or result.
type Kind uint8

// The kinds.
const (
	Bool  Kind = iota
	Int        // signed, 64 bits; a bit-vector argument is zero-extended
	Bits       // a bit-vector of any width; as a result, of the first argument's
	U16        // results only
	U32        // results only
	U64        // results only
	Type       // a mir.Type
	Value      // an operand: %x, or a physical register
	List       // the operands that %xs... stands for
	Word       // a bare or quoted name, such as a feature
)

// Arg is one argument of a call: Operand for a Value, Operands for a List, Word
// for a Word, and Number for the rest.
type Arg struct {
	Operand mir.Operand
	// At is the matched instruction that reads or writes Operand.
	At       *mir.Instr
	Operands []mir.Operand
	Word     string
	Number   uint64
}

// Premise is what a Fact may speak of.
type Premise struct {
	Processor Processor
	// Function has the header and the declarations, but not the code.
	Function *mir.Function
	Answer   *term.Term
	// Args are one lane's values; nil for words, lists and values past 64 bits.
	Args []*term.Term
	// Given has the words and the operands. A register without a type may stand for an immediate too.
	Given []Arg
	Exec  *term.Term
}

// Site is the place where a rule is being tried.
type Site interface {
	Processor() Processor
	Function() *mir.Function
	Root() *mir.Instr

	// Source follows copies from the operand o of at while that keeps the value
	// at the root. It returns the last operand found, and the instruction that
	// computes it if the root may rely on that.
	Source(o mir.Operand, at *mir.Instr) (mir.Operand, *mir.Instr)
	// Constant is the value that the operand o of at is known to hold.
	Constant(o mir.Operand, at *mir.Instr) (uint64, bool)
	// Bounds says what the operand o of at may be in an active lane: all of it, or its low 64 bits.
	Bounds(o mir.Operand, at *mir.Instr) term.Bounds
	// Avoids reports whether, in every active lane, the float of that many bits from bit
	// low of the operand o of at is outside the class.
	Avoids(o mir.Operand, at *mir.Instr, low, bits int, class term.FloatClass) bool
	// Uses counts the instructions' operands that read the value of o, debug
	// instructions aside and copies followed to their readers, up to limit.
	Uses(o mir.Operand, at *mir.Instr, limit int) int
	// UnusedBits masks bits of o on which nothing depends. There are none unless o is a result of the root.
	UnusedBits(o mir.Operand) uint64
	// LiveAfter reports whether the physical register r may be read after in.
	LiveAfter(r mir.Reg, in *mir.Instr) bool
	// Unchanged reports whether the physical register r is the same just before
	// a and just before b, which a dominates.
	Unchanged(r mir.Reg, a, b *mir.Instr) bool
	// HasRun reports whether the named pass came earlier in this run of passes over the function.
	HasRun(pass string) bool
	// Analysis returns the value that build gave for key in this pass over this function.
	Analysis(key *AnalysisKey, build func() Analysis) Analysis
}

// AnalysisKey identifies an analysis by its address.
type AnalysisKey struct{ Name string }

// Analysis is a fact about a whole function that hooks share. It is worked out
// once in a pass, so it must be one that rewrites keep true.
type Analysis interface {
	IsAnalysis()
}
