package typing

import (
	"maps"
	"slices"
	"strconv"

	"rwc/dsl"
	"rwc/internal/flow"
	"rwc/mir"
	"rwc/target"
)

// Role is the kind of operand that an opcode takes in some place.
type Role uint8

// The roles.
const (
	Register Role = iota // or a constant, if the opcode allows
	Field                // a number that is part of the instruction
	Block
	Frame
	Symbol
	predicate
	subIndex
)

// plausibleLengths are those tried for a list.
var plausibleLengths = [...]int{2, 1, 3, 4, 5, 8, 16}

// maxLists is how many lists vary independently; further ones are as long as the last of those.
const maxLists = 2

// listLengths gives the ways of choosing a length for each list of e's pattern.
func listLengths(e *dsl.Expansion) []map[dsl.Slot]int {
	ways := []map[dsl.Slot]int{{}}
	var lists []dsl.Slot
	for _, m := range e.Pattern {
		for _, hole := range m.Operands {
			if hole.Kind == dsl.ListHole && !slices.Contains(lists, hole.Slot) {
				lists = append(lists, hole.Slot)
			}
		}
	}
	for i := range min(len(lists), maxLists) {
		var longer []map[dsl.Slot]int
		for _, way := range ways {
			for _, n := range plausibleLengths {
				way = maps.Clone(way)
				for _, slot := range lists[i:] {
					way[slot] = n
				}
				longer = append(longer, way)
			}
		}
		ways = longer
	}
	return ways
}

// modesFor lists the float modes that the pattern or the replacement may tell apart.
func modesFor(e *dsl.Expansion, p target.Processor) (modes []target.Mode) {
	var asked []string
	for _, input := range e.Inputs {
		if input.Call != nil && input.Call.Hook.AsksMode {
			asked = append(asked, input.Call.Args[0].Word)
		}
	}
	if asked != nil {
		// A guard may name the wrong switch, which shows only where the two are set differently.
		return p.(target.Checkable).ModesAround(asked)
	}
	consider := func(op mir.Opcode) {
		if own := p.(target.Checkable).Modes(op); len(own) > len(modes) {
			modes = own
		}
	}
	for _, m := range e.Pattern {
		consider(m.Opcode)
	}
	for step := range dsl.AllSteps(e.Steps) {
		if emit, ok := step.(*dsl.Emit); ok {
			consider(emit.Opcode)
		}
	}
	return modes
}

// NewFunction returns a function with one empty block, at the stage where the rule's pass runs.
func (s *Assignment) NewFunction() *mir.Function {
	header := "name: f\ntracksRegLiveness: true\n"
	if pass := s.Expansion.Rule.Pass; pass == dsl.Select {
		header += "legalized: true\nregBankSelected: true\n"
	} else if pass.Lowers() {
		header += "legalized: true\n"
	}
	f, doc := new(mir.Function), mir.Document{Module: new(mir.Module), Text: header + s.Mode.Header + "body: |\n  bb.0:\n", Line: 1}
	if err := mir.ParseDocument(s.Processor, f, doc); err != nil {
		panic(err) // the header is the target's own
	}
	f.Props = f.Props&^mir.NoVRegs | mir.SSA
	return f
}

// outline lays out the instructions, and lists the choices that remain.
func outline(e *dsl.Expansion, p target.Processor, lengths map[dsl.Slot]int, mode target.Mode) (*Assignment, bool) {
	s := &Assignment{
		Expansion: e, Processor: p.(target.Checkable), Mode: mode,
		Lines: make([]Line, len(e.Pattern)), Names: make([][]mir.Operand, len(e.Names)),
		Lengths: slices.Sorted(maps.Values(lengths)),
	}
	s.Func = s.NewFunction()
	s.Flow = &flow.Flow{Func: s.Func, Processor: p}
	for i := range slices.Backward(e.Pattern) {
		if !s.layOut(&s.Lines[i], &e.Pattern[i], lengths) {
			return nil, false
		}
	}
	s.chooseTypes()
	s.require(s.guardsAt(knowsTypes))
	s.chooseSizes()
	s.require(s.guardsAt(knowsSizes))
	s.chooseBanks()
	s.require(s.guardsAt(knowsBanks))
	s.chooseAlignments()
	s.require(s.guardsAt(knowsAlignments))
	s.chooseRootFlags()
	return s, true
}

func (s *Assignment) layOut(line *Line, m *dsl.Match, lengths map[dsl.Slot]int) bool {
	line.Instr = s.Func.NewInstr(m.Opcode)
	line.Flags = m.Flags
	var operands []mir.Operand
	for h := range m.Operands {
		hole, count := &m.Operands[h], 1
		if hole.Kind == dsl.ListHole {
			count = lengths[hole.Slot]
		}
		for element := range count {
			use := use{line: line, index: len(operands), hole: hole, isDef: h < m.NumDefs}
			role := s.roleOf(use)
			if role == subIndex && hole.Exact.Kind != mir.SubRegKind {
				return false
			}
			line.Holes, line.Roles = append(line.Holes, hole), append(line.Roles, role)
			operands = append(operands, s.operandFor(use, role, element))
		}
	}
	s.Func.SetOperands(line.Instr, s.Processor.AppendImplicit(operands, m.Opcode)...)
	if s.describe(line).HasTiedExtra(len(operands)) {
		line.TieImplicit(len(operands) - 1)
	}
	return !line.IsPHI() || len(operands)%2 == 1
}

// use is one explicit operand of a line.
type use struct {
	line  *Line
	index int
	hole  *dsl.Hole
	isDef bool
}

func (s *Assignment) describe(line *Line) *mir.Desc { return s.Processor.Describe(line.Op) }

func (s *Assignment) signature(line *Line) target.Signature { return s.Processor.Signature(line.Op) }

func (s *Assignment) roleOf(u use) Role {
	desc, signature, op, i := s.describe(u.line), s.signature(u.line), u.line.Op, u.index
	switch {
	case u.isDef, op == mir.COPY, op == mir.InsertSub && i < 3, s.Processor.OperandClass(op, i) != 0:
		return Register
	case op == mir.InsertSub, op == mir.ExtractSub && i == 2:
		return subIndex
	case op == mir.RegSequence:
		return [...]Role{subIndex, Register}[i%2]
	case u.line.IsPHI():
		return [...]Role{Block, Register}[i%2]
	case i >= len(desc.Operands) || signature.IsIntrinsic:
		isNumber := u.hole.Kind == dsl.NumberHole || u.hole.Kind == dsl.LiteralHole
		if signature.IsIntrinsic && isNumber && u.hole.Shape == (mir.RegInfo{}) {
			return Field
		}
		return Register
	case desc.Operands[i].TypeIndex >= 0 || !desc.Operands[i].TakesImm:
		return Register
	case desc.Is(mir.Terminator) && !desc.Is(mir.Return):
		return Block
	}
	switch signature.Field {
	case target.IntPredicateField, target.FloatPredicateField:
		return predicate
	case target.FrameField:
		return Frame
	case target.SymbolField:
		return Symbol
	}
	return Field
}

// operandFor returns the operand for a use, and gives it to the hole's name.
func (s *Assignment) operandFor(u use, role Role, element int) mir.Operand {
	var o mir.Operand
	hole := u.hole
	isValue := hole.Kind == dsl.ValueHole || hole.Kind == dsl.ListHole
	switch {
	case hole.Kind == dsl.ExactHole:
		if o = hole.Exact; o.IsReg() && s.Flow.OperandBits(u.line.Op, u.index) != s.Processor.PhysBits(o.Reg) {
			o.Reg = s.Processor.AtWaveWidth(o.Reg)
		}
	case isValue && element < len(s.Names[hole.Slot]):
		o = s.Names[hole.Slot][element]
	case role == Register:
		o = mir.Use(s.newCell().reg)
	case role == Block:
		s.blocks++
		o = mir.Numbered(mir.BlockKind, s.blocks)
	case hole.Kind == dsl.LiteralHole:
		o = mir.Imm(int64(hole.Literal))
	default:
		o = mir.Spelt(mir.OpaqueKind, hole.Text+"."+strconv.Itoa(u.index))
	}
	if (isValue || hole.Kind == dsl.NumberHole) && element == len(s.Names[hole.Slot]) {
		s.Names[hole.Slot] = append(s.Names[hole.Slot], o)
	}
	if role == predicate && hole.Kind != dsl.ExactHole {
		s.choosePredicate(u)
	}
	if o.IsVirtual() {
		c := s.cells[o.Reg.Index()]
		c.uses, o.Sub = append(c.uses, u), hole.Sub
	}
	if u.isDef {
		o.Flags |= mir.Def
	}
	return o
}

// choosePredicate tries every relation for a compare that leaves it open.
func (s *Assignment) choosePredicate(u use) {
	first, last := mir.IntEQ, mir.IntSLE
	if s.signature(u.line).Field == target.FloatPredicateField {
		first, last = mir.FloatFalse, mir.FloatTrue
	}
	isNamed := u.hole.Kind == dsl.ValueHole
	isRepeat := isNamed && s.Names[u.hole.Slot][0].Kind == mir.PredicateKind
	if isNamed {
		s.Names[u.hole.Slot][0].Kind = mir.PredicateKind
	}
	s.choose(int(last-first)+1, func(answer int) bool {
		o := mir.Numbered(mir.PredicateKind, int64(first)+int64(answer))
		u.line.Operands[u.index] = o
		if isNamed && !isRepeat {
			s.Names[u.hole.Slot][0] = o
		}
		return !isNamed || s.Names[u.hole.Slot][0] == o
	})
}
