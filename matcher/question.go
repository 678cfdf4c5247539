package matcher

import (
	"hash/maphash"

	"rwc/dsl"
	"rwc/mir"
	"rwc/target"
)

// A question is one test of the tree. Its subject is an operand of an
// instruction found so far; the root is instruction 0.
type question struct {
	topic   topic
	instr   int
	operand position
	reg     mir.Reg
}

type topic uint8

const (
	definerOpcode topic = iota // finds another instruction
	writerOpcode               // finds another instruction, by reg rather than by an operand
	constantValue
	isConstant
	symbol
	typeOf
	bankOf
)

// A test is a question with the answer that a pattern needs.
type test struct {
	question
	answer uint64
	label  string
}

// testLister is the scratch space of testsOf, whose result is valid until the next call.
type testLister struct {
	structure, constants []test
	found, defined       []int
}

// testsOf lists what must hold for v to match. Patterns that begin alike get
// the same tests in the same order, so that they share a path. Repeated names,
// other roots, tied implicit operands and the guards are left to the binding and the engine.
//
// An instruction's literal sources come before its definers, since one look at a
// constant rules out the most. Modifiers and "is constant" rule out little, and come last.
func (l *testLister) testsOf(names target.Target, v *Variant) []test {
	structure, constants, found, defined := l.structure[:0], l.constants[:0], zeroed(l.found, len(v.Pattern)), l.defined
	count := 1
	find := func(q question, index int) {
		if found[index] == 0 {
			found[index] = count
			count++
			op := v.Pattern[index].Opcode
			structure = append(structure, test{q, uint64(op), names.OpcodeName(op)})
		}
	}
	for index := v.Anchor; index >= 0; index-- {
		if index != v.Anchor && found[index] == 0 {
			continue
		}
		m := v.Pattern[index]
		desc := names.Describe(m.Opcode)
		list, operands := listAt(m.Operands), desc.Operands
		defined = defined[:0]
		for i := range m.Operands {
			hole := &m.Operands[i]
			// The values of a loop's PHI may stand either way round.
			if v.Induction != nil && index == v.Induction.PHI && i > 0 {
				break
			}
			if i == list || desc.HasTiedExtra(i+1) {
				continue
			}
			ask := func(t topic) question {
				return question{topic: t, instr: found[index], operand: positionOf(m.Operands, list, i)}
			}
			if t := hole.Shape.Type; t != 0 {
				structure = append(structure, test{ask(typeOf), uint64(t), t.String()})
			}
			if bank := hole.Shape.Bank; bank != 0 {
				structure = append(structure, test{ask(bankOf), uint64(bank), names.BankName(bank)})
			}
			switch {
			case hole.Kind == dsl.ValueHole && hole.From >= 0:
				defined = append(defined, i)
			case hole.Kind == dsl.ExactHole && !hole.Exact.IsReg():
				structure = append(structure, test{ask(symbol), symbolKey(&hole.Exact), hole.Text})
			case hole.Kind == dsl.LiteralHole && i < len(operands) && operands[i].TakesReg:
				structure = append(structure, test{ask(constantValue), hole.Literal, hole.Text})
			case hole.Kind == dsl.LiteralHole:
				constants = append(constants, test{ask(constantValue), hole.Literal, hole.Text})
			case hole.Kind == dsl.NumberHole:
				constants = append(constants, test{ask(isConstant), 1, "yes"})
			}
		}
		for _, i := range defined {
			find(question{topic: definerOpcode, instr: found[index], operand: positionOf(m.Operands, list, i)}, m.Operands[i].From)
		}
		if m.ConditionFrom >= 0 {
			find(question{topic: writerOpcode, instr: found[index], reg: names.Condition()}, m.ConditionFrom)
		}
		for _, handed := range m.Handed {
			find(question{topic: writerOpcode, instr: found[index], reg: handed.Reg}, handed.From)
		}
	}
	*l = testLister{append(structure, constants...), constants, found, defined}
	return l.structure
}

var symbolSeed = maphash.MakeSeed()

// symbolKey may collide: the binding compares the operands themselves.
func symbolKey(o *mir.Operand) uint64 {
	return maphash.String(symbolSeed, o.Text()) + uint64(o.Imm)
}
