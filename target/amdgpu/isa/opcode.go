package isa

import (
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"rwc/mir"
	"rwc/target/amdgpu/isa/internal/packed"
)

// NumOpcodes is the number of opcodes in LLVM 22.
const NumOpcodes = 47278

// Instr describes an opcode.
type Instr struct {
	mir.Desc
	Opcode mir.Opcode
	Flags  Flags
	// Slots has an entry for each of Desc.Operands.
	Slots []Slot
	// Src and Mods are the indexes of src0 to src2 and of their modifiers, or -1.
	Src, Mods [3]int
	// Size is in bytes, without a literal; zero for many that expand late.
	Size int
	// Reversed takes src0 and src1 the other way round, and Short is the _e32
	// form of an _e64. Each is Opcode itself where LLVM has none.
	Reversed, Short mir.Opcode
	// Pseudo opcodes are those that name no single generation's encoding.
	Pseudo bool
	// Unencoded pseudos have an encoding in no generation: they are expanded, or of no use.
	Unencoded bool
	// Commutable is LLVM's flag, which does not promise that every result is kept.
	Commutable bool
	// ExpandsEarly marks those that finalize-isel replaces.
	ExpandsEarly bool

	schedClass int
	variants   packed.Set
	needs      []Feature
	load       loadForm
}

// Opcode finds an opcode by name.
func Opcode(name string) (mir.Opcode, bool) {
	op, ok := opcodeNames.Find(name)
	return mir.Opcode(op), ok
}

// MustOpcode is Opcode for a name in Go source; it is cheap enough for a package variable.
func MustOpcode(name string) mir.Opcode { return must(name, Opcode) }

// OpcodeName returns the name of op, which is empty for mir.UnknownOpcode.
func OpcodeName(op mir.Opcode) string {
	if op >= NumOpcodes {
		return ""
	}
	return opcodeNames.At(int(op))
}

var instrs [NumOpcodes]atomic.Pointer[Instr]

// Describe returns the facts about op, or nil for mir.UnknownOpcode.
func Describe(op mir.Opcode) *Instr {
	if op >= NumOpcodes {
		return nil
	}
	if d := instrs[op].Load(); d != nil {
		return d
	}
	return publish(&instrs[op], decodeInstr(op))
}

// IsPseudo is Describe(op).Pseudo without the decoding, for a walk over all opcodes.
func IsPseudo(op mir.Opcode) bool {
	r := shape(op)
	return r.Uint64()&mcPseudo != 0
}

// Index returns the place of the operand that LLVM calls name, or -1.
func (d *Instr) Index(name string) int {
	return slices.IndexFunc(d.Slots, func(s Slot) bool { return s.Name == name })
}

// In reports whether the opcode has any of the flags.
func (d *Instr) In(flags Flags) bool { return d.Flags&flags != 0 }

// Field returns the immediate operand called name of in, an instruction of this opcode.
func (d *Instr) Field(in *mir.Instr, name string) (int64, bool) {
	i := d.Index(name)
	if i < 0 || i >= len(in.Operands) || in.Operands[i].Kind != mir.ImmKind {
		return 0, false
	}
	return in.Operands[i].Imm, true
}

func shape(op mir.Opcode) packed.Reader {
	return record(packed.Shapes, packed.Words(section(packed.OpcodeShape)).At(int(op)))
}

func decodeInstr(op mir.Opcode) *Instr {
	r := shape(op)
	d := &Instr{Opcode: op}
	d.Name = OpcodeName(op)
	mcFlags := r.Uint64()
	d.Traits = traitsOf(mcFlags)
	if strings.HasPrefix(d.Name, "DBG_") {
		d.Traits |= mir.Debug
	}
	d.Pseudo, d.Commutable, d.ExpandsEarly = mcFlags&mcPseudo != 0, mcFlags&mcCommutable != 0, mcFlags&mcCustomInserter != 0
	d.Flags = Flags(r.Uint64())
	d.NumDefs, d.Size, d.schedClass = r.Int(), r.Int(), r.Int()
	d.Reversed, d.Short = op+mir.Opcode(r.Int()), op+mir.Opcode(r.Int())
	emitted := r.Bool()
	d.Unencoded = d.Pseudo && !emitted
	d.variants, d.needs = r.Set(), packed.Ints[Feature](&r)
	d.ImplicitDefs, d.ImplicitUses = packed.Ints[mir.Reg](&r), packed.Ints[mir.Reg](&r)
	count := r.Int()
	d.Slots, d.Operands = make([]Slot, count), make([]mir.OperandDesc, count)
	for i := range count {
		d.decodeOperand(i, &r)
	}
	d.Src = [3]int{d.Index("src0"), d.Index("src1"), d.Index("src2")}
	d.Mods = [3]int{d.Index("src0_modifiers"), d.Index("src1_modifiers"), d.Index("src2_modifiers")}
	if d.Index("dst_unused") >= 0 && d.Src[2] < 0 {
		d.Traits |= mir.KeepsPart
	}
	d.load = loadFormOf(d)
	return d
}

func (d *Instr) decodeOperand(i int, r *packed.Reader) {
	slot, desc := &d.Slots[i], &d.Operands[i]
	slot.Name = packed.List(section(packed.OperandNames)).At(r.Int())
	llvmType := r.Int()
	slot.Accepts, slot.Format = sourceType(llvmType)
	if d.Name == "S_MOV_B64_IMM_PSEUDO" && i == 1 { // LLVM types it as a field
		slot.Accepts, slot.Format = AnyConstant, I64
	}
	desc.TiedTo, desc.EarlyClobber = r.Int(), r.Bool()
	for mode := range r.Int() {
		slot.classes[mode] = mir.Class(r.Int())
	}

	desc.Name, desc.Bits, desc.TypeIndex = slot.Name, slot.bits(), -1
	if slot.Format == F16 || slot.Format == F32 || slot.Format == F64 {
		desc.FloatBits = slot.Format.Bits()
	}
	if slot.Format.Bits() == 16 && d.In(VOP3P) && strings.Contains(d.Name, "_MIX") {
		const opSelHi = 1 << 3
		desc.NarrowIf = opSelHi
	}
	if desc.Name == "" {
		desc.Name = d.positionalName(i)
	}
	hasClass := slot.classes[0] != 0
	switch {
	case llvmType >= typeFirstGeneric && llvmType <= typeLastGeneric:
		desc.TakesReg, desc.TypeIndex = true, llvmType-typeFirstGeneric
	case i < d.NumDefs || llvmType == typeRegister:
		desc.TakesReg = true
	case hasClass:
		desc.TakesReg, desc.TakesImm = true, slot.Accepts != NoConstant
	default:
		// An untyped operand is a field of the encoding if there is one, and else anything.
		desc.TakesReg, desc.TakesImm = llvmType == typeUnknown && !d.In(Encodings), true
	}
}

func (d *Instr) positionalName(i int) string {
	switch {
	case i >= d.NumDefs:
		return "src" + strconv.Itoa(i-d.NumDefs)
	case i == 0:
		return "dst"
	}
	return "dst" + strconv.Itoa(i)
}
