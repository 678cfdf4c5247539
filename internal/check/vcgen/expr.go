package vcgen

import (
	"fmt"
	"slices"

	"rwc/dsl"
	"rwc/internal/site"
	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// eval gives an expression of the rule in terms of the VC's variables.
func (m *machine) eval(e *dsl.Expr) *term.Term {
	return term.Substitution(func(v *term.Term) *term.Term {
		input := &m.Expansion.Inputs[v.Value]
		if input.Call != nil {
			return m.ask(input.Call, v.Bits)
		}
		if number := m.scope.Names[input.Slot].Number; number != nil {
			return term.Trunc(number, v.Bits)
		}
		return v.Like(0)
	})(e.Term)
}

// question is a call of a hook: the arguments as the engine would pass them, and their values.
type question struct {
	args   []target.Arg
	values []*term.Term
	// operands are the arguments that are one operand each.
	operands []binding
	// open indexes the numbers that are not constant, and are missing from args.
	open []int
}

// answered is a question that was put to a hook, and the answer.
type answered struct {
	question
	hook   *target.Hook
	answer *term.Term
}

func (q *question) repeats(earlier answered) bool {
	for i, arg := range q.args {
		other := &earlier.args[i]
		if arg.Operand != other.Operand || arg.Word != other.Word || !slices.Equal(arg.Operands, other.Operands) ||
			earlier.hook.Params[i].Kind != target.Value && !areAlike(q.values[i], earlier.values[i]) {
			return false
		}
	}
	return true
}

// areAlike takes nil for a term too.
func areAlike(a, b *term.Term) bool {
	var numbering term.Numbering
	return a == b || a != nil && b != nil && numbering.Of(a) == numbering.Of(b)
}

func (m *machine) question(call *dsl.Call) question {
	q := question{args: make([]target.Arg, len(call.Args)), values: make([]*term.Term, len(call.Args))}
	for i := range call.Args {
		written, arg := &call.Args[i], &q.args[i]
		arg.At = m.Root().Instr
		switch call.Hook.Params[i].Kind {
		case target.Value:
			b, ok := m.scope.One(&written.Operand)
			if !ok {
				m.giveUp("an argument of %s has no value", call.Hook.Name)
			}
			q.operands = append(q.operands, b)
			if arg.Operand = b.Operand; b.value.Bits() > 0 && b.value.Bits() <= 64 {
				q.values[i] = b.value.Term()
			}
		case target.List:
			for _, b := range m.scope.ListArgument(written) {
				arg.Operands = append(arg.Operands, b.Operand)
			}
		case target.Word:
			arg.Word = written.Word
		default:
			q.values[i] = m.eval(&written.Number)
			if value, ok := q.values[i].Constant(); ok {
				arg.Number = value
			} else {
				q.open = append(q.open, i)
			}
		}
	}
	return q
}

func (m *machine) site() target.Site {
	s := site.New(m.Flow)
	s.Enter(m.Expansion, m.Root().Instr, nil)
	return s
}

// ask gives a hook's answer: a constant if the type assignment fixes it, and otherwise
// something of which only the hook's fact is known.
func (m *machine) ask(call *dsl.Call, bits int) *term.Term {
	hook, q := call.Hook, m.question(call)
	isFixed := hook.Reads != target.ReadsCode
	if isFixed && len(q.open) == 0 {
		return term.Const(bits, hook.Ask(m.site(), q.args))
	}
	for _, earlier := range m.answered {
		if earlier.hook.Name == hook.Name && earlier.answer.Bits == bits && q.repeats(earlier) {
			return earlier.answer
		}
	}
	var answer *term.Term
	if isFixed && len(q.open) <= 3 {
		answer = q.estimate(hook, m.site(), bits)
	} else {
		answer = m.newValue(Answer, hook.Name, bits, false).Term()
	}
	if hook.OfConstant != nil && q.values[0] != nil && m.isOfConstants(q.values[0]) {
		m.Likely = append(m.Likely, term.Eq(answer, term.Resize(hook.OfConstant(q.values[0]), bits)))
	}
	if hook.IsExtent && q.values[0] != nil {
		m.extents = append(m.extents, extent{term.Resize(q.values[0], 64), answer})
	}
	if hook.Excuses && q.args[0].Operand.IsVirtual() && q.args[0].Operand.Sub == 0 && m.Expansion.Induction == nil {
		if m.Excused == nil {
			m.Excused = map[mir.Reg]*term.Term{}
		}
		m.Excused[q.args[0].Operand.Reg] = answer
	}
	if m.answered = append(m.answered, answered{q, hook, answer}); hook.Fact != nil {
		fact := hook.Fact(target.Premise{Processor: m.Processor, Function: m.Func, Answer: answer, Args: q.values, Given: q.args, Exec: m.exec()})
		if m.Varies(fact) {
			fact = term.Implies(m.active(), fact)
		}
		if m.assume(fact); bits > 1 {
			m.BitFacts = append(m.BitFacts, fact)
		}
	}
	return answer
}

func (m *machine) isOfConstants(t *term.Term) bool {
	constant := true
	term.Walk(func(part *term.Term) {
		constant = constant && (part.Op != term.OpVar || m.Variables[part.Value].Kind == Constant)
	}, t)
	return constant
}

// estimate is a function of the open numbers that z3 knows nothing of, and that evaluates to the hook's answer.
func (q question) estimate(hook *target.Hook, site target.Site, bits int) *term.Term {
	name := hook.Name
	for _, arg := range q.args {
		name += fmt.Sprint(" ", arg.Operand, arg.Word, arg.Number)
	}
	var numbers []*term.Term
	for _, i := range q.open {
		numbers = append(numbers, q.values[i])
	}
	args := slices.Clone(q.args)
	return term.Estimate(name, bits, func(a, b, c uint64) uint64 {
		for n, i := range q.open {
			args[i].Number = [...]uint64{a, b, c}[n]
		}
		return hook.Ask(site, args)
	}, numbers...)
}

// hookOperand asks a hook for an operand, if the answer is the same for all code
// or is a register, which may hold anything.
func (m *machine) hookOperand(call *dsl.Call) (binding, bool) {
	hook, q := call.Hook, m.question(call)
	for ; len(q.open) > 0 && hook.Reads != target.ReadsCode; q.open = q.open[1:] {
		q.args[q.open[0]].Number = m.concretize(q.values[q.open[0]]).Value
	}
	if len(q.open) == 0 && (hook.Reads != target.ReadsCode || len(q.args) == 0) {
		o, ok := hook.Operand(m.site(), q.args)
		whole := slices.IndexFunc(q.operands, func(b binding) bool { return b.Reg == o.Reg && b.Sub == 0 })
		switch {
		case ok && o.IsVirtual():
			if whole >= 0 {
				return binding{o, m.part(q.operands[whole].value, o.Sub), q.operands[whole].isNew}, true
			}
		case ok && (o.IsPhysical() || hook.Reads != target.ReadsCode):
			return m.exact(o), true
		case hook.Reads != target.ReadsCode:
			m.refuse("%s has no value", hook.Name)
		}
	}
	m.giveUp("what %s yields depends on the code", hook.Name)
	return binding{}, false
}

func (m *machine) exact(o mir.Operand) binding {
	if o.IsPhysical() {
		return binding{Operand: o, value: m.physical(o.Reg)}
	}
	return binding{Operand: o, value: exactValue(o)}
}
