package target_test

import (
	"slices"

	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// toy is a scalar machine with four 32-bit registers, a flag, 8-bit immediates
// and no lanes. It shares nothing with AMDGPU, and only its "big" model has SHADD.
type toy struct {
	unneeded
	spec target.Spec
}

// unneeded is nil in a toy. It stands for what only the checkers, and code with memory accesses, ask.
type unneeded interface {
	target.Processor
	target.Legality
}

const (
	flag mir.Reg = iota + 1
	r0
)

const (
	loadImmediate mir.Opcode = iota + 100
	add
	multiply
	shiftLeft
	shiftAdd
	compare
	choose
	ret
)

const (
	gpr     mir.Class = 1
	general mir.Bank  = 1
)

var toyRegs = []string{"noreg", "flag", "r0", "r1", "r2", "r3"}

var toyOpcodes = func() map[mir.Opcode]*mir.Desc {
	reg := mir.OperandDesc{Name: "reg", Bits: 32, TakesReg: true, TiedTo: -1, TypeIndex: -1}
	either, anyReg := reg, reg
	either.TakesImm, anyReg.Bits = true, 0
	flags := []mir.Reg{flag}
	return map[mir.Opcode]*mir.Desc{
		mir.COPY:      {Name: "COPY", NumDefs: 1, Operands: []mir.OperandDesc{anyReg, anyReg}},
		loadImmediate: {Name: "LI", NumDefs: 1, Operands: []mir.OperandDesc{reg, either}},
		add:           {Name: "ADD", NumDefs: 1, Operands: []mir.OperandDesc{reg, reg, either}},
		multiply:      {Name: "MUL", NumDefs: 1, Operands: []mir.OperandDesc{reg, reg, either}},
		shiftLeft:     {Name: "SHL", NumDefs: 1, Operands: []mir.OperandDesc{reg, reg, either}, ImplicitDefs: flags},
		shiftAdd:      {Name: "SHADD", NumDefs: 1, Operands: []mir.OperandDesc{reg, reg, either, reg}},
		compare:       {Name: "CMP", Operands: []mir.OperandDesc{reg, either}, ImplicitDefs: flags},
		choose:        {Name: "SEL", NumDefs: 1, Operands: []mir.OperandDesc{reg, reg, reg}, ImplicitUses: flags},
		ret:           {Name: "RET", Traits: mir.Terminator | mir.Return | mir.Barrier},
	}
}()

func (toy) Opcode(name string) (mir.Opcode, bool) {
	for op, desc := range toyOpcodes {
		if desc.Name == name {
			return op, true
		}
	}
	return 0, false
}

func (toy) PhysReg(name string) (mir.Reg, bool) {
	i := slices.Index(toyRegs, name)
	return mir.Reg(i), i >= 0
}

func (toy) OpcodeName(op mir.Opcode) string        { return toyOpcodes[op].Name }
func (toy) Describe(op mir.Opcode) *mir.Desc       { return toyOpcodes[op] }
func (toy) PhysRegName(r mir.Reg) string           { return toyRegs[r] }
func (toy) SubReg(string) (mir.SubReg, bool)       { return 0, false }
func (toy) Class(name string) (mir.Class, bool)    { return gpr, name == "gpr" }
func (toy) ClassName(mir.Class) string             { return "gpr" }
func (toy) Bank(name string) (mir.Bank, bool)      { return general, name == "general" }
func (toy) BankName(mir.Bank) string               { return "general" }
func (toy) Condition() mir.Reg                     { return flag }
func (toy) Exec() mir.Reg                          { return mir.NoReg }
func (toy) Lanes() int                             { return 1 }
func (toy) LaneMaskBank() mir.Bank                 { return 0 }
func (toy) AtWaveWidth(r mir.Reg) mir.Reg          { return r }
func (toy) Overlaps(a, b mir.Reg) bool             { return a == b }
func (toy) Covers(a, b mir.Reg) bool               { return a == b }
func (toy) IsInherited(mir.Reg) bool               { return false }
func (toy) IsCalleeSaved(mir.Reg, mir.Opcode) bool { return false }
func (toy) IsReserved(mir.Reg) bool                { return false }
func (toy) PhysBits(mir.Reg) int                   { return 32 }
func (toy) PhysOffset(r mir.Reg) int               { return 32 * int(r) }
func (toy) PhysBank(mir.Reg) mir.Bank              { return general }
func (toy) ClassBits(mir.Class) int                { return 32 }
func (toy) ClassBank(mir.Class) mir.Bank           { return general }
func (toy) ClassFor(mir.Bank, int) mir.Class       { return gpr }
func (toy) OperandClass(mir.Opcode, int) mir.Class { return gpr }
func (toy) InClass(r mir.Reg, _ mir.Class) bool    { return r >= r0 }
func (toy) IsSubClass(c, of mir.Class) bool        { return c == of }
func (toy) IsPerLane(mir.Bank) bool                { return false }
func (toy) CanCopy(_, _ mir.Bank) bool             { return true }
func (t toy) Spec() target.Spec                    { return t.spec }
func (t toy) Has(op mir.Opcode) bool               { return op != shiftAdd || t.spec.CPU == "big" }
func (t toy) IsEncoded(op mir.Opcode) bool         { return op != mir.COPY && t.Has(op) }

func (toy) Narrow(mir.Class, mir.SubReg, mir.Class) (mir.Class, bool) { return gpr, true }
func (toy) Check(*mir.Function, *mir.Instr) *target.Illegal           { return nil }
func (toy) SegmentBase(*mir.Instr) (int, bool)                        { return -1, false }
func (toy) IgnoresHighHalf(*mir.Instr, int) bool                      { return false }
func (toy) UnsignedBases(*mir.Instr) []int                            { return nil }
func (toy) Representatives() []target.Processor                       { return []target.Processor{toyModel("big")} }

func (toy) Commute(op mir.Opcode) (target.Commutation, bool) {
	return target.Commutation{Opcode: op, From: []int{0, 2, 1}}, op == add || op == multiply
}

func (toy) AppendImplicit(operands []mir.Operand, op mir.Opcode) []mir.Operand {
	for _, r := range toyOpcodes[op].ImplicitDefs {
		operands = append(operands, mir.Use(r).With(mir.Implicit|mir.Def))
	}
	for _, r := range toyOpcodes[op].ImplicitUses {
		operands = append(operands, mir.Use(r).With(mir.Implicit))
	}
	return operands
}

func (toy) Immediate(op mir.Opcode, i int, value uint64) (mir.Operand, bool) {
	return mir.Imm(int64(value)), toyOpcodes[op].Operands[i].TakesImm && (value < 256 || op == loadImmediate)
}

func (toy) ImmediateValue(in *mir.Instr, i int) (uint64, bool) {
	return uint64(uint32(in.Operands[i].Imm)), true
}

func (toy) Move(_ *mir.Function, in *mir.Instr) (int, bool) {
	return 1, in.Op == mir.COPY || in.Op == loadImmediate
}

func (toy) Materialize(_ mir.Bank, _ int, value uint64) (mir.Opcode, mir.Operand, bool) {
	return loadImmediate, mir.Imm(int64(value)), true
}

func (toy) Cost(_ *mir.Function, in *mir.Instr) target.Cost {
	switch in.Op {
	case mir.COPY:
		return target.Cost{}
	case multiply:
		return target.Cost{Cycles: 4, Instrs: 1, Bytes: 4}
	}
	return target.Cost{Cycles: 1, Instrs: 1, Bytes: 4}
}

func (toy) Hooks() []*target.Hook {
	return []*target.Hook{{
		Name: "is_scale", Params: []target.Param{{Name: "shift", Kind: target.Bits}}, Result: target.Bool,
		Define: func(args []*term.Term) *term.Term { return term.ULt(args[0], args[0].Like(4)) },
	}}
}

func toyModel(cpu string) target.Processor { return toy{spec: target.Spec{CPU: cpu}} }
