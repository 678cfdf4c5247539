package dsl

import (
	"slices"

	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// ruleCodec codes a Rule, field by field. TestPrecompiledRulesAreTheCheckedOnes notices one that is missing.
type ruleCodec struct {
	// files are those that the rule's text may come from.
	files []string
	hooks map[string]*target.Hook
}

func (r *ruleCodec) rule(c *codec, rule *Rule) {
	c.text(&rule.Name)
	c.text((*string)(&rule.Pass))
	r.pos(c, &rule.Pos)
	c.text(&rule.Doc)
	c.flag(&rule.Force)
	c.flag(&rule.Matching.ExactClasses)
	c.flag(&rule.Matching.LikeTableGen)
	codeList(c, &rule.Expansions, func(c *codec, e **Expansion) { codePointer(c, e, r.expansion) })
	codePointer(c, &rule.FalseGuard, r.expr)
	codePointer(c, &rule.Table, r.table)
	if c.isReading {
		for _, e := range rule.Alternatives() {
			e.Rule = rule
		}
	}
}

func (r *ruleCodec) pos(c *codec, p *Pos) {
	if file := c.count(slices.Index(r.files, p.File)); c.isReading && file >= 0 {
		p.File = r.files[file]
	}
	codeNumber(c, &p.Line)
	codeNumber(c, &p.Column)
	codeNumber(c, &p.Offset)
}

func (r *ruleCodec) expansion(c *codec, e *Expansion) {
	c.text(&e.Label)
	codeSharedList(c, &e.Names, func(c *codec, name *Name) {
		c.text(&name.Text)
		codeNumber(c, &name.Kind)
		codeNumber(c, &name.Bits)
	})
	codeSharedList(c, &e.Pattern, func(c *codec, m *Match) { codeShared(c, m, r.match) })
	codeList(c, &e.OtherRoots, codeNumber)
	codeSharedList(c, &e.Guards, r.expr)
	codeSharedList(c, &e.Inputs, func(c *codec, input *Input) {
		codeNumber(c, &input.Slot)
		codeSharedPointer(c, &input.Call, r.call)
	})
	r.steps(c, &e.Steps)
	codePointer(c, &e.Induction, func(c *codec, induction *Induction) {
		codeNumber(c, &induction.PHI)
		codePointer(c, &induction.Next, r.source)
		c.flag(&induction.HasWitness)
	})
	codeList(c, &e.Keeps, codeNumber)
	codePointer(c, &e.ConditionIn, func(c *codec, from *ConditionSource) {
		codeNumber(c, &from.Match)
		c.flag(&from.After)
	})
	codeNumber(c, &e.ConditionOut)
	codeList(c, &e.ImplicitResults, codeNumber)
}

func (r *ruleCodec) match(c *codec, m *Match) {
	codeNumber(c, &m.Opcode)
	codeNumber(c, &m.Flags)
	codeNumber(c, &m.NumDefs)
	codeSharedList(c, &m.Operands, func(c *codec, h *Hole) { codeShared(c, h, codeHole) })
	codeNumber(c, &m.ConditionFrom)
	codeList(c, &m.Handed, func(c *codec, h *Handover) {
		codeNumber(c, &h.Reg)
		codeNumber(c, &h.From)
	})
	codePointer(c, &m.Mem, func(c *codec, mem *MemMatch) {
		codeNumber(c, &mem.Bits)
		codeNumber(c, &mem.AddrSpace)
	})
	r.pos(c, &m.Pos)
	codeShared(c, &m.Text, (*codec).text)
}

func codeHole(c *codec, h *Hole) {
	codeNumber(c, &h.Kind)
	codeNumber(c, &h.Slot)
	codeNumber(c, &h.Sub)
	codeNumber(c, &h.From)
	codeNumber(c, &h.Literal)
	codeOperand(c, &h.Exact)
	codeNumber(c, &h.Shape.Class)
	codeNumber(c, &h.Shape.Bank)
	codeNumber(c, &h.Shape.Type)
	c.text(&h.Text)
}

func codeOperand(c *codec, o *mir.Operand) {
	if c.is(*o != mir.Operand{}) {
		codeNumber(c, &o.Kind)
		codeNumber(c, &o.Flags)
		codeNumber(c, &o.Sub)
		codeNumber(c, &o.Reg)
		codeNumber(c, &o.Imm)
		text := o.Text()
		if c.text(&text); c.isReading {
			*o = o.WithText(text)
		}
	}
}

func (r *ruleCodec) expr(c *codec, e *Expr) {
	if !c.is(*e != Expr{}) {
		return
	}
	codeShared(c, e, func(c *codec, e *Expr) {
		codeTerm(c, &e.Term)
		c.flag(&e.IsInt)
		r.pos(c, &e.Pos)
		codeShared(c, &e.Text, (*codec).text)
	})
}

func codeTerm(c *codec, t **term.Term) {
	codeSharedPointer(c, t, func(c *codec, t *term.Term) {
		codeNumber(c, &t.Op)
		codeNumber(c, &t.Bits)
		codeNumber(c, &t.Value)
		codeList(c, &t.Args, codeTerm)
	})
}

func (r *ruleCodec) call(c *codec, call *Call) {
	var name string
	if c.isReading {
		c.text(&name)
		call.Hook = r.hooks[name]
	} else {
		c.text(&call.Hook.Name)
	}
	codeList(c, &call.Args, func(c *codec, arg *CallArg) {
		r.source(c, &arg.Operand)
		codeList(c, &arg.Elements, r.source)
		r.expr(c, &arg.Number)
		c.text(&arg.Word)
	})
}

func (r *ruleCodec) ref(c *codec, ref *Ref) {
	codeNumber(c, &ref.Slot)
	codePointer(c, &ref.Index, r.expr)
	codePointer(c, &ref.End, r.expr)
}

func (r *ruleCodec) source(c *codec, s *Source) {
	codeShared(c, s, func(c *codec, s *Source) {
		codeNumber(c, &s.Kind)
		r.ref(c, &s.Ref)
		codeNumber(c, &s.Sub)
		r.expr(c, &s.Number)
		codeOperand(c, &s.Exact)
		codeSharedPointer(c, &s.Call, r.call)
		codeNumber(c, &s.Class)
		c.flag(&s.Killed)
	})
}

func (r *ruleCodec) steps(c *codec, steps *[]Step) {
	codeSharedList(c, steps, func(c *codec, step *Step) { codeShared(c, step, r.step) })
}

func (r *ruleCodec) step(c *codec, step *Step) {
	_ = codeStepAs(c, step, r.emit) || codeStepAs(c, step, r.alias) || codeStepAs(c, step, r.choose) || codeStepAs(c, step, r.repeat)
}

// codeStepAs reports whether the step is a T.
func codeStepAs[T any, P interface {
	*T
	Step
}](c *codec, step *Step, code func(*codec, *T)) bool {
	own, isOwn := (*step).(P)
	if !c.is(isOwn) {
		return false
	}
	if c.isReading {
		own = new(T)
		*step = own
	}
	code(c, own)
	return true
}

func (r *ruleCodec) emit(c *codec, e *Emit) {
	codeNumber(c, &e.Opcode)
	codeNumber(c, &e.Flags)
	c.flag(&e.Inherit)
	c.flag(&e.IsPHI)
	codeSharedList(c, &e.Results, r.result)
	codeSharedList(c, &e.Sources, r.source)
	codeList(c, &e.Implicit, codeOperand)
	codePointer(c, &e.Mem, func(c *codec, mem *MemSlice) {
		r.expr(c, &mem.Offset)
		r.expr(c, &mem.Type)
		codePointer(c, &mem.Align, r.expr)
	})
	r.pos(c, &e.Pos)
	codeShared(c, &e.Text, (*codec).text)
}

func (r *ruleCodec) result(c *codec, result *Result) {
	codeNumber(c, &result.Kind)
	r.ref(c, &result.Ref)
	codeNumber(c, &result.Reg)
	codeNumber(c, &result.Class)
	codeNumber(c, &result.Bank)
	codePointer(c, &result.Type, r.expr)
	c.flag(&result.Dead)
	c.flag(&result.EarlyClobber)
}

func (r *ruleCodec) alias(c *codec, a *Alias) {
	r.ref(c, &a.To)
	r.source(c, &a.Value)
}

func (r *ruleCodec) choose(c *codec, choice *Choose) {
	r.expr(c, &choice.Cond)
	r.steps(c, &choice.Then)
	r.steps(c, &choice.Else)
}

func (r *ruleCodec) repeat(c *codec, loop *Repeat) {
	codeNumber(c, &loop.Counter)
	r.expr(c, &loop.From)
	r.expr(c, &loop.To)
	r.steps(c, &loop.Body)
}

func (r *ruleCodec) table(c *codec, t *Table) {
	codeList(c, &t.Opcodes, codeNumber)
	codeList(c, &t.Intrinsics, (*codec).text)
	codeList(c, &t.Rows, func(c *codec, row **BankRow) { codePointer(c, row, r.row) })
}

func (r *ruleCodec) row(c *codec, row *BankRow) {
	r.expansion(c, &row.Expansion)
	r.pos(c, &row.Pos)
	codeNumber(c, &row.NumResults)
	codeList(c, &row.Cells, func(c *codec, cell *Cell) {
		codeNumber(c, &cell.From)
		codeNumber(c, &cell.Type)
		codeNumber(c, &cell.To)
		codeNumber(c, &cell.Repair)
		c.flag(&cell.Yields)
		c.flag(&cell.Repeats)
		codeNumber(c, &cell.Slot)
	})
}
