package dsl_test

import (
	"fmt"
	"strings"

	"rwc/dsl"
	"rwc/mir"
	"rwc/target/amdgpu"
	"rwc/term"
)

// speller writes out the checked form, for tests to compare.
type speller struct {
	*dsl.Expansion
	out *strings.Builder
}

func spell(rules []*dsl.Rule) string {
	var out strings.Builder
	for _, rule := range rules {
		for _, e := range rule.Expansions {
			speller{e, &out}.expansion()
		}
	}
	return out.String()
}

func (s speller) line(depth int, words ...string) {
	fmt.Fprintln(s.out, strings.Repeat("  ", depth)+strings.Join(strings.Fields(strings.Join(words, " ")), " "))
}

func (s speller) expansion() {
	s.line(0, string(s.Rule.Pass), s.Rule.Name, s.Label)
	for _, m := range s.Pattern {
		holes := each(m.Operands, s.hole)
		notes := when(m.ConditionFrom >= 0, "[scc<-%d]", m.ConditionFrom)
		if m.Mem != nil {
			notes += fmt.Sprintf(" [%d bits in %d]", m.Mem.Bits, m.Mem.AddrSpace)
		}
		s.line(1, instruction(holes[:m.NumDefs], m.Flags, m.Opcode, holes[m.NumDefs:]), notes)
	}
	for _, guard := range s.Guards {
		s.line(1, "where", s.term(guard.Term))
	}
	condition := [...]string{dsl.ConditionSame: "[same scc]", dsl.ConditionInverted: "[inverted scc]"}[s.ConditionOut]
	if in := s.ConditionIn; in != nil {
		condition += when(in.After, " [scc after %d]", in.Match) + when(!in.After, " [scc before %d]", in.Match)
	}
	s.line(0, "=>", when(s.Keeps != nil, "[keep %v]", s.Keeps), condition)
	s.steps(1, s.Steps)
}

func when(condition bool, format string, args ...any) string {
	if !condition {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

func each[T any](items []T, spell func(T) string) []string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = spell(item)
	}
	return words
}

func instruction(results []string, flags mir.InstrFlags, op mir.Opcode, sources []string) string {
	return when(len(results) > 0, "%s = ", strings.Join(results, ", ")) +
		flags.String() + " " + amdgpu.Target.OpcodeName(op) + " " + strings.Join(sources, ", ")
}

func part(sub mir.SubReg) string { return when(sub != 0, ".%s", amdgpu.Target.SubRegName(sub)) }

func classOrBank(class mir.Class, bank mir.Bank) string {
	return when(class != 0, ":%s", amdgpu.Target.ClassName(class)) + when(bank != 0, ":%s", amdgpu.Target.BankName(bank))
}

func exact(o mir.Operand) string {
	switch o.Kind {
	case mir.RegKind:
		return "$" + amdgpu.Target.PhysRegName(o.Reg)
	case mir.PredicateKind:
		return mir.Predicate(o.Imm).String()
	case mir.SubRegKind:
		return "%subreg" + part(mir.SubReg(o.Imm))
	}
	return o.Text()
}

func (s speller) hole(h dsl.Hole) string {
	text := "_"
	switch h.Kind {
	case dsl.LiteralHole:
		text = fmt.Sprintf("%#x", h.Literal)
	case dsl.ExactHole:
		text = exact(h.Exact)
	case dsl.ValueHole, dsl.NumberHole, dsl.ListHole:
		text = s.Names[h.Slot].Text + part(h.Sub) + when(h.Kind == dsl.ListHole, "...") + when(h.From >= 0, "<-%d", h.From)
	}
	return text + classOrBank(h.Shape.Class, h.Shape.Bank) + when(h.Shape.Type != 0, "(%s)", h.Shape.Type)
}

func (s speller) term(t *term.Term) string {
	switch t.Op {
	case term.OpConst:
		return t.String()
	case term.OpVar:
		if input := s.Inputs[t.Value]; input.Call == nil {
			return fmt.Sprintf("%s:%d", s.Names[input.Slot].Text, t.Bits)
		}
		return s.call(s.Inputs[t.Value].Call)
	}
	return fmt.Sprintf("(%s %s)", t.Op, strings.Join(each(t.Args, s.term), " "))
}

func (s speller) call(c *dsl.Call) string {
	args := each(c.Args, func(arg dsl.CallArg) string {
		switch {
		case arg.Word != "":
			return arg.Word
		case arg.Number.Term != nil:
			return s.term(arg.Number.Term)
		}
		return s.source(arg.Operand)
	})
	return c.Hook.Name + "(" + strings.Join(args, ", ") + ")"
}

func (s speller) ref(r dsl.Ref) string {
	switch name := s.Names[r.Slot].Text; {
	case r.End != nil:
		return name + "[" + s.term(r.Index.Term) + ".." + s.term(r.End.Term) + "]"
	case r.Index != nil:
		return name + "[" + s.term(r.Index.Term) + "]"
	default:
		return name
	}
}

func (s speller) source(from dsl.Source) string {
	switch from.Kind {
	case dsl.NumberSource:
		return s.term(from.Number.Term)
	case dsl.ExactSource:
		return exact(from.Exact)
	case dsl.CallSource:
		return s.call(from.Call)
	}
	return s.ref(from.Ref) + part(from.Sub)
}

func (s speller) result(r dsl.Result) string {
	text := "_"
	switch r.Kind {
	case dsl.NamedResult:
		text = s.ref(r.Ref)
	case dsl.FixedResult:
		text = exact(mir.Use(r.Reg))
	}
	if text += classOrBank(r.Class, r.Bank); r.Type != nil {
		text += "(" + s.term(r.Type.Term) + ")"
	}
	return text
}

func (s speller) steps(depth int, steps []dsl.Step) {
	for _, step := range steps {
		switch step := step.(type) {
		case *dsl.Emit:
			notes := when(step.Inherit, "[inherit]") + when(step.Implicit != nil, " %v", each(step.Implicit, exact))
			if step.Mem != nil {
				notes += " [slice " + s.term(step.Mem.Offset.Term) + " " + s.term(step.Mem.Type.Term) + "]"
			}
			s.line(depth, instruction(each(step.Results, s.result), step.Flags, step.Opcode, each(step.Sources, s.source)), notes)
		case *dsl.Alias:
			s.line(depth, "let", s.ref(step.To), "=", s.source(step.Value))
		case *dsl.Repeat:
			s.line(depth, "for", s.Names[step.Counter].Text, "in", s.term(step.From.Term)+".."+s.term(step.To.Term))
			s.steps(depth+1, step.Body)
		case *dsl.Choose:
			s.line(depth, "if", s.term(step.Cond.Term))
			s.steps(depth+1, step.Then)
			s.line(depth, "else")
			s.steps(depth+1, step.Else)
		}
	}
}
