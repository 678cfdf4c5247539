package mir

import (
	"strconv"
	"strings"
)

// Format prints one instruction, which need not be in a block.
func (f *Function) Format(in *Instr) string { return string(f.appendInstr(nil, in)) }

// FormatOperand prints an operand without its flags, class or type.
func (f *Function) FormatOperand(o Operand) string { return string(f.appendValue(nil, &o)) }

// OpcodeName is the opcode as it is written, even if the target does not know it.
func (f *Function) OpcodeName(in *Instr) string {
	if in.Op != UnknownOpcode {
		return f.Names.OpcodeName(in.Op)
	}
	if in.extra == nil {
		return "UNKNOWN"
	}
	spelling := in.extra.spelling
	return spelling[strings.LastIndexAny(spelling, " \t")+1:]
}

// instrPrinter holds what printing one operand needs to know of the others.
type instrPrinter struct {
	f  *Function
	in *Instr
	// typed describes the operands that may share a type; typesShown has a bit
	// for each type index already printed.
	typed      []OperandDesc
	typesShown uint64
}

func (f *Function) appendInstr(out []byte, in *Instr) []byte {
	p := instrPrinter{f: f, in: in}
	desc := f.Names.Describe(in.Op)
	if desc != nil && !desc.Is(Variadic) {
		p.typed = desc.Operands
	}
	results := in.NumDefs()
	for i := range results {
		if i > 0 {
			out = append(out, ", "...)
		}
		out = p.appendOperand(out, i, true)
	}
	if results > 0 {
		out = append(out, " = "...)
	}
	switch {
	case desc != nil:
		if in.Flags != 0 {
			out = in.Flags.appendWords(out)
		}
		out = append(out, desc.Name...)
	case in.extra != nil:
		out = append(out, in.extra.spelling...)
	default:
		out = append(out, f.OpcodeName(in)...)
	}
	for i := results; i < len(in.Operands); i++ {
		out = appendSeparator(out, i-results)
		if o := &in.Operands[i]; o.Kind == ImmKind && uint64(o.Imm) < 10 && o.Text() == "" { // most are modifiers
			out = append(out, byte('0'+o.Imm))
		} else {
			out = p.appendOperand(out, i, false)
		}
	}
	return in.appendAttachments(out, len(in.Operands)-results)
}

// appendAttachments continues a list that has the given number of items.
func (in *Instr) appendAttachments(out []byte, items int) []byte {
	if in.extra != nil && in.extra.attachments != "" {
		out = append(appendSeparator(out, items), in.extra.attachments...)
		items++
	}
	if in.DebugLoc != "" {
		out = append(append(appendSeparator(out, items), "debug-location "...), in.DebugLoc...)
	}
	if len(in.Mem) > 0 {
		out = append(out, " ::"...)
	}
	for i := range in.Mem {
		out = in.Mem[i].appendText(appendSeparator(out, i))
	}
	return out
}

func (p *instrPrinter) appendOperand(out []byte, i int, isResult bool) []byte {
	f, o := p.f, &p.in.Operands[i]
	flags := o.Flags
	if isResult {
		flags &^= Def
	}
	if !o.IsVirtual() {
		return p.appendTie(f.appendValue(flags.appendWords(out), o), i)
	}
	if flags &^= Renamable; flags != 0 {
		out = flags.appendWords(out)
	}
	if len(f.regNames) == 0 && o.Sub == 0 && o.Text() == "" {
		out = appendInt(append(out, '%'), int64(o.Reg.Index()))
	} else {
		out = f.appendValue(out, o)
	}
	if isResult || f.chains.regs[o.Reg.Index()].numDefs == 0 {
		out = append(append(out, ':'), f.placeName(o.Reg)...)
	}
	if p.in.extra != nil {
		out = p.appendTie(out, i)
	}
	if t := f.Reg(o.Reg).Type; t != 0 && p.showsType(i) {
		out = append(t.appendText(append(out, '(')), ')')
	}
	return out
}

func (p *instrPrinter) appendTie(out []byte, i int) []byte {
	if p.in.extra != nil {
		if def, tied := p.in.extra.ties[i]; tied {
			return append(appendInt(append(out, "(tied-def "...), int64(def)), ')')
		}
	}
	return out
}

// showsType reports whether operand i is the first of those that share its type.
func (p *instrPrinter) showsType(i int) bool {
	if i >= len(p.typed) || p.typed[i].TypeIndex < 0 {
		return true
	}
	before := p.typesShown
	p.typesShown |= 1 << p.typed[i].TypeIndex
	return p.typesShown != before
}

// appendWords puts a space after each word.
func (flags RegFlags) appendWords(out []byte) []byte {
	switch flags & (Def | Implicit) {
	case Implicit:
		out = append(out, "implicit "...)
	case Def | Implicit:
		out = append(out, "implicit-def "...)
	case Def:
		out = append(out, "def "...)
	}
	for i, rest := 0, flags&^(Def|Implicit); rest != 0; i++ {
		if f := &regFlagWords[i]; rest&f.flag != 0 {
			out, rest = append(out, f.word...), rest&^f.flag
		}
	}
	return out
}

// regFlagWords are in the order that llc prints.
var regFlagWords = [...]struct {
	flag RegFlags
	word string
}{
	{Internal, "internal "}, {Dead, "dead "}, {Killed, "killed "}, {Undef, "undef "},
	{EarlyClobber, "early-clobber "}, {Renamable, "renamable "},
}

func (f *Function) appendValue(out []byte, o *Operand) []byte {
	switch o.Kind {
	case RegKind:
		out = f.appendReg(out, o.Reg)
		if o.Sub != 0 {
			return append(append(out, '.'), f.Names.SubRegName(o.Sub)...)
		}
		return appendIfAny(out, ".", o.Text(), "")
	case ImmKind:
		return appendIfAny(appendInt(out, o.Imm), " ", o.Text(), "")
	case TypedImmKind:
		if out = append(append(out, o.Text()...), ' '); o.Text() == "i1" {
			return strconv.AppendBool(out, o.Imm&1 != 0)
		}
		return appendInt(out, o.Imm)
	case FloatImmKind:
		format, _ := floatFormatOf(o.Text())
		return format.appendText(append(append(out, o.Text()...), ' '), uint64(o.Imm))
	case BlockKind:
		return appendInt(append(out, "%bb."...), o.Imm)
	case SubRegKind:
		return append(append(out, "%subreg."...), f.Names.SubRegName(SubReg(o.Imm))...)
	case PredicateKind:
		return append(out, Predicate(o.Imm).String()...)
	case IntrinsicKind:
		return append(append(append(out, "intrinsic(@"...), o.Text()...), ')')
	}
	return append(out, o.Text()...)
}

func (f *Function) appendReg(out []byte, r Reg) []byte {
	if !r.IsVirtual() {
		return append(append(out, '$'), physRegName(f.Names, r)...)
	}
	out = append(out, '%')
	if len(f.regNames) > 0 {
		if name, named := f.regNames[r]; named {
			return append(out, name...)
		}
	}
	return appendInt(out, int64(r.Index()))
}

func physRegName(names Names, r Reg) string {
	if r == NoReg {
		return "noreg"
	}
	return names.PhysRegName(r)
}

// placeName is the class or the bank of a virtual register, or "_".
func (f *Function) placeName(r Reg) string {
	switch info := f.Reg(r); {
	case info.Class != 0:
		return f.Names.ClassName(info.Class)
	case info.Bank != 0:
		return f.Names.BankName(info.Bank)
	}
	if name, isForeign := f.foreignClasses[r]; isForeign {
		return name
	}
	return "_"
}
