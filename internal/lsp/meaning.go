package lsp

import (
	"fmt"
	"strings"

	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

const (
	// maxFormula is the length past which a formula helps nobody.
	maxFormula = 200
	// fieldAllowance is how much longer a formula may get for naming a field.
	fieldAllowance = 30
)

// describeMeaning writes what an opcode computes, from the terms that the prover
// uses. A field that would clutter the formulas, as a modifier does, is taken as 0.
func describeMeaning(p target.Processor, op mir.Opcode) string {
	desc := p.Describe(op)
	if desc.Is(mir.Variadic) {
		return ""
	}
	f := mir.NewFunction("", p)
	in := f.NewInstr(op, p.AppendImplicit(make([]mir.Operand, len(desc.Operands)), op)...)
	var fields []int
	for i, operand := range desc.Operands {
		info := mir.RegInfo{Class: p.OperandClass(op, i)}
		if info.Class == 0 {
			info.Type = mir.Scalar(32)
		}
		switch {
		case i < desc.NumDefs:
			in.Operands[i] = mir.Result(f.NewReg(info))
		case operand.TakesReg:
			in.Operands[i] = mir.Use(f.NewReg(info))
		default:
			in.Operands[i], fields = mir.Imm(0), append(fields, i)
		}
	}
	text := spellMeaning(p, in, p.Meaning(f, in))
	var zeroed []string
	for _, i := range fields {
		in.Operands[i] = mir.Spelt(mir.OpaqueKind, "")
		if named := spellMeaning(p, in, p.Meaning(f, in)); named != "" && len(named) <= len(text)+fieldAllowance {
			text = named
		} else {
			in.Operands[i], zeroed = mir.Imm(0), append(zeroed, desc.Operands[i].Name)
		}
	}
	if text != "" && zeroed != nil {
		text = "// with " + strings.Join(zeroed, ", ") + " at 0\n" + text
	}
	return text
}

// spellMeaning is empty if the meaning is unknown or too long to read.
func spellMeaning(names mir.Names, in *mir.Instr, m *target.Meaning) string {
	if m.Opaque != "" {
		return ""
	}
	f := formula{names: names, instr: in, desc: names.Describe(in.Op), meaning: m}
	var lines []string
	for _, out := range m.Outputs {
		lines = append(lines, f.place(out.Place)+" = "+f.spell(out.Value))
		f.results = append(f.results, out)
	}
	for _, store := range m.Stores {
		lines = append(lines, f.access(store)+" = "+f.spell(store.Value))
	}
	if m.Jump != nil {
		lines = append(lines, "jump if "+f.spell(m.Jump))
	}
	if f.size > maxFormula {
		return ""
	}
	return strings.Join(lines, "\n")
}

// formula spells terms as C does, in the names of an opcode's operands.
type formula struct {
	names   mir.Names
	instr   *mir.Instr
	desc    *mir.Desc
	meaning *target.Meaning
	// results have been spelt already, and go by their names.
	results []target.Output
	// size counts the operations spelt so far.
	size int
}

func (f *formula) access(a target.Access) string {
	return fmt.Sprintf("%s%d[%s]", a.Memory, a.Bits, f.spell(a.Address))
}

func (f *formula) place(p target.Place) string {
	var name string
	whole := 0
	switch p.Kind {
	case target.InOperand:
		if p.Index >= len(f.desc.Operands) {
			return "$" + f.names.PhysRegName(f.instr.Operands[p.Index].Reg)
		}
		name, whole = f.desc.Operands[p.Index].Name, f.desc.Operands[p.Index].Bits
	case target.InRegister:
		name = "$" + f.names.PhysRegName(p.Reg)
	case target.Loaded:
		name = f.access(f.meaning.Loads[p.Index])
	default:
		name = "state"
	}
	if p.Low > 0 || p.Bits < whole {
		name += bitRange(p.Low, p.Bits)
	}
	return name
}

func bitRange(low, bits int) string {
	if bits == 1 {
		return fmt.Sprintf("[%d]", low)
	}
	return fmt.Sprintf("[%d:%d]", low+bits-1, low)
}

func infix(op term.Op) string {
	signs := [...]string{
		term.OpAdd: "+", term.OpSub: "-", term.OpMul: "*", term.OpUDiv: "/", term.OpURem: "%", term.OpAnd: "&",
		term.OpOr: "|", term.OpXor: "^", term.OpShl: "<<", term.OpLShr: ">>", term.OpEq: "==", term.OpULt: "<",
	}
	if int(op) < len(signs) {
		return signs[op]
	}
	return ""
}

func (f *formula) spell(t *term.Term) string {
	if f.size++; f.size > maxFormula {
		return ""
	}
	if name := f.resultName(t); name != "" {
		return name
	}
	switch {
	case t.Op == term.OpConst && t.Value <= 64:
		return fmt.Sprint(t.Value)
	case t.Op == term.OpConst:
		return fmt.Sprintf("%#x", t.Value)
	case t.Op == term.OpVar:
		return f.place(f.meaning.Inputs[t.Value])
	case t.Op == term.OpZExt:
		return fmt.Sprintf("u%d(%s)", t.Bits, f.spell(t.Args[0]))
	case t.Op == term.OpExtract:
		return f.operand(t.Args[0]) + bitRange(int(t.Value), t.Bits)
	case t.Op == term.OpNot && t.Args[0].Op == term.OpEq:
		return f.operand(t.Args[0].Args[0]) + " != " + f.operand(t.Args[0].Args[1])
	case t.Op == term.OpNot && t.Bits == 1:
		return "!" + f.operand(t.Args[0])
	case t.Op == term.OpNot:
		return "~" + f.operand(t.Args[0])
	case t.Op == term.OpIte:
		return f.operand(t.Args[0]) + " ? " + f.operand(t.Args[1]) + " : " + f.operand(t.Args[2])
	case infix(t.Op) != "":
		return f.operand(t.Args[0]) + " " + infix(t.Op) + " " + f.operand(t.Args[1])
	}
	args := make([]string, len(t.Args))
	for i, arg := range t.Args {
		args[i] = f.spell(arg)
	}
	return t.Op.String() + "(" + strings.Join(args, ", ") + ")"
}

func (f *formula) resultName(t *term.Term) string {
	for _, result := range f.results {
		if result.Value == t && len(t.Args) > 0 {
			return f.place(result.Place)
		}
	}
	return ""
}

// operand puts parentheses around a term that has an operator of its own.
func (f *formula) operand(t *term.Term) string {
	if name := f.resultName(t); name != "" {
		return name
	}
	if infix(t.Op) != "" || t.Op == term.OpIte || t.Op == term.OpNot && t.Args[0].Op == term.OpEq {
		return "(" + f.spell(t) + ")"
	}
	return f.spell(t)
}
