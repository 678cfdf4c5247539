package mir

import "unique"

// Operand is one operand of an instruction. It refers to nothing in its
// function but register and block numbers, so it can be copied and compared.
//
// Go keeps a struct in registers only if it has at most four fields and four words, and a copy through
// memory stalls. That is why Tag is a struct, and why the text is interned: flow.Value adds a word.
type Operand struct {
	Tag
	Reg  Reg
	Imm  int64
	text unique.Handle[string]
}

// Tag is the small fields of an Operand.
type Tag struct {
	Kind  OperandKind
	Flags RegFlags
	Sub   SubReg
}

// OperandKind says which fields of an Operand count.
type OperandKind uint8

// The operand kinds.
const (
	RegKind       OperandKind = iota // Reg, Sub and Flags
	ImmKind                          // Imm
	TypedImmKind                     // "i32 5": Imm sign-extended, Text the type
	FloatImmKind                     // "float 1.0": Imm the bits, Text the type
	BlockKind                        // Imm is the Block.ID
	SubRegKind                       // "%subreg.sub0": Imm is the SubReg
	PredicateKind                    // "intpred(eq)": Imm is the Predicate
	IntrinsicKind                    // Text is the name, "llvm.amdgcn.ballot"
	FrameKind                        // "%stack.0" or "%fixed-stack.0": Text
	GlobalKind                       // a global or symbol with its flags and offset: Text
	RegMaskKind                      // the registers that a call keeps: Text
	OpaqueKind                       // anything else: Text
)

// RegFlags are the words before a register operand.
type RegFlags uint8

// The register flags.
const (
	Def RegFlags = 1 << iota
	Implicit
	Killed
	Dead
	Undef
	Renamable
	EarlyClobber
	Internal
)

// Use returns an operand that reads r.
func Use(r Reg) Operand { return Operand{Reg: r} }

// UsePart returns an operand that reads a part of r.
func UsePart(r Reg, sub SubReg) Operand { return Operand{Tag: Tag{Sub: sub}, Reg: r} }

// Result returns an operand that writes r.
func Result(r Reg) Operand { return Operand{Tag: Tag{Flags: Def}, Reg: r} }

// Imm returns an immediate operand.
func Imm(v int64) Operand { return Numbered(ImmKind, v) }

// Numbered returns an operand of a kind that has only Imm.
func Numbered(kind OperandKind, v int64) Operand { return Operand{Tag: Tag{Kind: kind}, Imm: v} }

// Spelt returns an operand of a kind that has only Text.
func Spelt(kind OperandKind, text string) Operand { return Numbered(kind, 0).WithText(text) }

// TypedNumber returns an operand of TypedImmKind or FloatImmKind.
func TypedNumber(kind OperandKind, typeName string, v int64) Operand {
	return Numbered(kind, v).WithText(typeName)
}

// With returns o with those flags too.
func (o Operand) With(flags RegFlags) Operand {
	o.Flags |= flags
	return o
}

// WithText returns o with that text.
func (o Operand) WithText(text string) Operand {
	if o.text = (unique.Handle[string]{}); text != "" {
		o.text = unique.Make(text)
	}
	return o
}

// Text is empty for most kinds of operand.
func (o Operand) Text() string {
	if o.text == (unique.Handle[string]{}) {
		return ""
	}
	return o.text.Value()
}

// Equal is ==, for go-cmp.
func (o Operand) Equal(other Operand) bool { return o == other }

// IsReg reports whether o is a register other than $noreg.
func (o Operand) IsReg() bool { return o.Kind == RegKind && o.Reg != NoReg }

// IsVirtual reports whether o is a virtual register.
func (o Operand) IsVirtual() bool { return o.Kind == RegKind && o.Reg.IsVirtual() }

// IsPhysical reports whether o is a register of the machine.
func (o Operand) IsPhysical() bool { return o.Kind == RegKind && o.Reg.IsPhysical() }

// IsImm reports whether o is a number whose bits are in Imm.
func (o Operand) IsImm() bool { return o.Kind >= ImmKind && o.Kind <= FloatImmKind }

// IsDef reports whether o writes a register.
func (o Operand) IsDef() bool { return o.Flags&Def != 0 }

// Is reports whether o has any of the flags.
func (o Operand) Is(flags RegFlags) bool { return o.Flags&flags != 0 }
