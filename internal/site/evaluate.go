package site

import (
	"slices"

	"rwc/dsl"
	"rwc/internal/flow"
	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// Eval computes an expression of the rule that has been entered.
func (s *Site) Eval(e *dsl.Expr) uint64 { return e.Term.Eval(s.variable) }

// FalseGuard returns the first of the guards, which are the entered rule's, that does not hold, or nil.
func (s *Site) FalseGuard(guards []dsl.Expr) (failed *dsl.Expr) {
	s.isGuarding, s.answered = true, 0
	for i := 0; i < len(guards) && failed == nil; i++ {
		if s.Eval(&guards[i]) == 0 {
			failed = &guards[i]
		}
	}
	s.isGuarding, s.answered = false, 0
	return failed
}

func (s *Site) input(id int) uint64 {
	input := &s.Scope.Expansion.Inputs[id]
	if input.Call == nil {
		return s.Scope.Names[input.Slot].Number
	}
	if s.answered>>id&1 != 0 {
		return s.answers[id]
	}
	start := s.pushArgs(input.Call)
	answer := input.Call.Hook.Ask(s, s.args[start:])
	if s.KeepsAnswers && input.Call.Hook.Promises() {
		s.keep(input.Call, slices.Clone(s.args[start:]), answer)
	}
	if s.args = s.args[:start]; s.isGuarding && id < len(s.answers) {
		s.answers[id], s.answered = answer, s.answered|1<<id
	}
	return answer
}

// Answer is what a hook that Promises has said.
type Answer struct {
	Hook *target.Hook
	Args []target.Arg
	// Numbers has the arguments that are numbers, at their widths, and nil for the others.
	Numbers []*term.Term
	Value   uint64
}

func (s *Site) keep(call *dsl.Call, args []target.Arg, value uint64) {
	answer := Answer{Hook: call.Hook, Args: args, Numbers: make([]*term.Term, len(args)), Value: value}
	for i, arg := range args {
		args[i].Operands = slices.Clone(arg.Operands)
		if written := call.Args[i].Number.Term; written != nil {
			answer.Numbers[i] = written.Like(arg.Number)
		}
	}
	s.Answers = append(s.Answers, answer)
}

// pushArgs evaluates the arguments of call onto s.args, and returns where they start.
func (s *Site) pushArgs(call *dsl.Call) int {
	s.Asked |= topicsOf(call.Hook)
	start := len(s.args)
	if start == 0 {
		s.lists = s.lists[:0]
	}
	for i := range call.Args {
		written := &call.Args[i]
		// Evaluating an argument may move s.args, so it is indexed only afterwards.
		s.args = append(s.args, target.Arg{})
		switch call.Hook.Params[i].Kind {
		case target.Value:
			var v flow.Value
			s.Scope.Read(&written.Operand, &v)
			s.args[start+i].Operand, s.args[start+i].At = v.Operand, v.At
		case target.List:
			elements := s.Scope.ListArgument(written)
			first := len(s.lists)
			for j := range elements {
				s.lists, s.args[start+i].At = append(s.lists, elements[j].Operand), elements[j].At
			}
			s.args[start+i].Operands = slices.Clip(s.lists[first:])
		case target.Word:
			s.args[start+i].Word = written.Word
		default:
			number := s.Eval(&written.Number)
			s.args[start+i].Number = number
		}
	}
	return start
}

// IsRuledOutByAccess reports whether a guard of e is false at every root whose memory
// access has the type and the address space of this one's.
func (s *Site) IsRuledOutByAccess(e *dsl.Expansion, root *mir.Instr) bool {
	s.Enter(e, root, nil)
	var isFalse func(t *term.Term) bool
	isFalse = func(t *term.Term) bool {
		if t.Op == term.OpAnd {
			return slices.ContainsFunc(t.Args, isFalse)
		}
		return needsOnly(e, target.ReadsAccessType, t) && t.Eval(s.variable) == 0
	}
	return slices.ContainsFunc(e.Guards, func(guard dsl.Expr) bool { return isFalse(guard.Term) })
}

// values are the replacement.Values of real code: operands, each with the place where it is read.
type values struct{ *Site }

func (values) Operand(v flow.Value) mir.Operand { return v.Operand }

func (values) Exact(written mir.Operand) flow.Value { return flow.Value{Operand: written} }

func (s values) Immediate(number *dsl.Expr) flow.Value {
	return flow.Value{Operand: mir.Imm(int64(s.Eval(number)))}
}

func (s values) Index(e *dsl.Expr, limit int) int { return int(min(s.Eval(e), uint64(limit)+1)) }

func (s values) Part(v flow.Value, sub mir.SubReg) (flow.Value, bool) {
	if v.IsImm() {
		c, ok := s.flow.Constant(v)
		offset, bits := s.Processor().SubRegSpan(sub)
		return flow.Value{Operand: mir.Imm(term.Signed(c.Value>>offset, bits))}, ok && offset+bits <= c.Bits
	}
	part, ok := s.flow.Part(v.Operand, sub)
	return flow.Value{Operand: part, At: v.At}, ok
}

func (s values) HookOperand(call *dsl.Call) (flow.Value, bool) {
	start := s.pushArgs(call)
	o, ok := call.Hook.Operand(s.Site, s.args[start:])
	v := flow.Value{Operand: o}
	for i := start; i < len(s.args); i++ {
		if arg := &s.args[i]; o.IsReg() && arg.Operand.Reg == o.Reg {
			v.At = arg.At
		}
	}
	s.args = s.args[:start]
	return v, ok
}
