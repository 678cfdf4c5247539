package vcgen

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"rwc/dsl"
	"rwc/internal/check/typing"
	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// runPattern executes the matched instructions as a straight line of code, which
// the engine makes sure that they amount to, and gives the names their values.
func (m *machine) runPattern() {
	flag := m.Processor.Condition()
	if m.Expansion.Rule.Pass == dsl.RegBank {
		// llc skips code that reads a lane while none is active, and it is this pass that adds such reads.
		m.assume(term.NonZero(m.exec()))
	}
	induction := m.Expansion.Induction
	if induction != nil {
		m.enterLoop()
	}
	for i := range m.Lines {
		line := &m.Lines[i]
		if induction != nil && i == induction.PHI {
			m.Operands, m.conditions = append(m.Operands, make([]Value, len(line.Operands))), append(m.conditions, [2]Value{})
			continue
		}
		delete(m.written, flag)
		if from := m.Expansion.Pattern[i].ConditionFrom; from >= 0 {
			m.written[flag] = m.conditions[from][1]
		}
		before := m.written[flag]
		operands := make([]Value, len(line.Operands))
		for j := line.NumDefs(); j < len(line.Holes); j++ {
			operands[j] = m.matchedOperand(line, j)
		}
		m.Operands = append(m.Operands, operands)
		in := m.withPinnedFields(line, operands)
		if i == len(m.Lines)-1 {
			m.root = in
			m.replacement.written = maps.Clone(m.written)
		}
		for j, result := range m.execute(in, m.withoutPoison(in, operands))[:line.NumDefs()] {
			if o := line.Operands[j]; o.IsVirtual() {
				m.results[o.Reg] = result.Slice(0, m.width(o))
			}
		}
		m.fusibles[len(m.fusibles)-1].isRoot = m.Expansion.IsRoot(i)
		m.conditions = append(m.conditions, [2]Value{before, m.written[flag]})
	}
	if induction != nil {
		m.readLoopPHI()
	}
	for slot, operands := range m.Names {
		for _, o := range operands {
			switch name := &m.scope.Names[slot]; m.Expansion.Names[slot].Kind {
			case dsl.ValueName:
				name.Value = binding{Operand: o, value: m.valueOf(o)}
			case dsl.ListName:
				name.List = append(name.List, binding{Operand: o, value: m.valueOf(o)})
			}
		}
	}
}

// withPinnedFields returns the line's instruction with an immediate for each field whose value is pinned, and each wide constant.
func (m *machine) withPinnedFields(line *typing.Line, values []Value) *mir.Instr {
	in := *line.Instr
	in.Operands = slices.Clone(line.Operands)
	for j, hole := range line.Holes {
		if _, ok := m.pinned[hole.Slot]; ok && hole.Kind == dsl.NumberHole && line.Roles[j] == typing.Field {
			in.Operands[j] = mir.Imm(int64(values[j].Term().Value))
		} else if m.isWideImmediate(line, j) {
			in.Operands[j] = mir.Spelt(mir.OpaqueKind, hole.Text)
		}
	}
	if slices.Equal(in.Operands, line.Operands) {
		return line.Instr
	}
	return &in
}

// isWideImmediate reports whether operand j is a number for every element of a source of more than 64 bits.
// The matcher takes a register of zeros for the immediate 0, as the meanings do.
func (m *machine) isWideImmediate(line *typing.Line, j int) bool {
	kind := line.Holes[j].Kind
	return (kind == dsl.NumberHole || kind == dsl.LiteralHole) && m.Flow.OperandBits(line.Op, j) > 64 && m.Processor.Describe(line.Op).Operands[j].TakesImm
}

func (m *machine) valueOf(o mir.Operand) Value {
	if v, ok := m.results[o.Reg]; ok {
		return v
	}
	return m.Inputs[o]
}

func (m *machine) matchedOperand(line *typing.Line, j int) Value {
	o, hole := line.Operands[j], line.Holes[j]
	whole := o
	whole.Sub, whole.Flags = 0, o.Flags&^mir.Implicit
	switch {
	case hole.Kind == dsl.NumberHole, hole.Kind == dsl.LiteralHole:
		return m.matchedNumber(line, j)
	case hole.Kind == dsl.ExactHole:
		return exactValue(o)
	case o.Kind == mir.PredicateKind:
		m.Inputs[o] = exactValue(o)
	case m.valueOf(whole) != nil:
	case line.Roles[j] == typing.Field:
		m.Inputs[whole] = Value{m.newField(line, j)}
	case !o.IsReg():
		m.Inputs[whole] = m.newValue(Input, hole.Text, 64, false)
	default:
		text := hole.Text
		if hole.Kind == dsl.ValueHole {
			text = m.Expansion.Names[hole.Slot].Text
		} else if hole.Kind == dsl.ListHole {
			text = fmt.Sprintf("%s[%d]", m.Expansion.Names[hole.Slot].Text, o.Reg.Index()-m.Names[hole.Slot][0].Reg.Index())
		}
		m.Inputs[whole] = m.newValue(Input, text, m.width(whole), m.storage(o) == target.PerLane)
	}
	return m.part(m.valueOf(whole), o.Sub)
}

func (m *machine) part(v Value, sub mir.SubReg) Value {
	if sub == 0 {
		return v
	}
	offset, bits := m.Processor.SubRegSpan(sub)
	return v.Slice(offset, offset+bits)
}

// exactValue is the number in an operand, or one that tells its symbol from others.
func exactValue(o mir.Operand) Value {
	if o.IsImm() || o.Text() == "" {
		return Value{term.Const(64, uint64(o.Imm))}
	}
	return Value{term.Const(64, term.Hash(o.Text()))}
}

// numberBits is the width of the constant that an operand holds.
func (m *machine) numberBits(line *typing.Line, j int) int {
	o := line.Operands[j]
	if m.Processor.Signature(line.Op).Field == target.ConstantField {
		o = line.Operands[0]
	}
	return min(cmp.Or(m.Flow.OperandBits(line.Op, j), m.Flow.Bits(o), 64), 64)
}

func (m *machine) newField(line *typing.Line, j int) *term.Term {
	field := term.SExt(m.newValue(Constant, line.Holes[j].Text, m.numberBits(line, j), false).Term(), 64)
	m.assumeValid(line, j, field)
	return field
}

// within holds if the field is in the range, or there is none.
func within(field *term.Term, low, high int64, bounded bool) *term.Term {
	inside := term.And(term.SLe(field.Like(uint64(low)), field), term.SLe(field, field.Like(uint64(high))))
	return term.Or(term.Bool(!bounded), inside)
}

// assumeValid keeps a field of the matched code within its range.
func (m *machine) assumeValid(line *typing.Line, j int, field *term.Term) {
	low, high, bounded := m.Processor.FieldRangeIn(m.Func, line.Instr, j)
	m.assume(within(field, low, high, bounded))
}

// matchedNumber gives a constant its value. As in the matcher, a name holds it sign-extended.
func (m *machine) matchedNumber(line *typing.Line, j int) Value {
	o, hole, bits := line.Operands[j], line.Holes[j], m.numberBits(line, j)
	value := term.Const(bits, hole.Literal)
	if hole.Kind == dsl.LiteralHole {
		m.assume(term.Bool(value.Value == hole.Literal || uint64(term.Signed(value.Value, bits)) == hole.Literal))
	} else {
		value = m.namedNumber(hole.Slot, o, bits)
	}
	switch wide := m.Flow.OperandBits(line.Op, j); {
	case m.isWideImmediate(line, j):
		return Value{value}
	case wide > 64:
		m.assume(term.Eq(value, value.Like(0)))
		return slices.Repeat(Value{term.Const(32, 0)}, wide/32)
	case o.IsReg():
		m.assume(term.Bool(m.Flow.Bits(o) <= 64 && !target.TypeOf(m.Func, o).IsVector()))
		return Value{term.SResize(value, min(m.width(o), 64))}
	}
	m.assumeValid(line, j, term.SExt(value, 64))
	return Value{term.SExt(value, 64)}
}

func (m *machine) namedNumber(slot dsl.Slot, o mir.Operand, bits int) *term.Term {
	name, declared := &m.scope.Names[slot], m.Expansion.Names[slot]
	asNamed := func(value *term.Term) *term.Term {
		if declared.Bits > 0 {
			return term.ZExt(term.SResize(value, min(declared.Bits, 64)), 64)
		}
		return term.SExt(value, 64)
	}
	if name.Number == nil {
		number := m.newValue(Constant, declared.Text, bits, false).Term()
		if value, ok := m.pinned[slot]; ok {
			m.assume(term.Eq(number, number.Like(value)))
			number = number.Like(value)
		}
		name.Number = asNamed(number)
	}
	value := term.SResize(term.Trunc(name.Number, min(cmp.Or(max(declared.Bits, 0), 64), 64)), bits)
	m.assume(term.Eq(asNamed(value), name.Number))
	if o.IsReg() && (!name.Value.IsReg() || o.Reg == m.Names[slot][0].Reg) {
		name.Value = binding{Operand: o, value: Value{term.SResize(value, min(m.width(o), 64))}}
	}
	return value
}
