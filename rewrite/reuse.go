package rewrite

import (
	"slices"

	"rwc/dsl"
	"rwc/flow"
	"rwc/mir"
)

// reuseDistance is how far above the position an instruction is looked for. One
// further away would keep its register busy for longer than it is worth.
const reuseDistance = 48

// reuse turns each draft that repeats an instruction nearby into a copy of that
// one's result, since llc looks for common subexpressions no more after the combines.
func (p *plan) reuse() {
	if p.pass != dsl.Combine || !p.flow.InSSA() {
		return
	}
	for d, in := range p.drafts {
		if !p.givesOneValue(d) {
			continue
		}
		if twin := p.findTwin(in); twin != nil {
			existing := mir.Use(twin.Operands[0].Reg)
			p.drafts[d] = p.Function().NewInstr(mir.COPY, mir.Result(in.Operands[0].Reg), existing)
			p.reads = slices.DeleteFunc(p.reads, func(r read) bool { return r.draft == d })
			p.reads = append(p.reads, read{flow.Value{Operand: existing, At: p.position}, d})
		}
	}
}

// givesOneValue reports whether drafts[d] is a computation of which only the first result matters.
func (p *plan) givesOneValue(d int) bool {
	in := p.drafts[d]
	if in.Op <= mir.Bundle || p.describe(in).Is(ordered|mir.Terminator|mir.Generic) || in.NumDefs() == 0 || !in.Operands[0].IsVirtual() {
		return false
	}
	return !slices.ContainsFunc(in.Operands[1:], func(o mir.Operand) bool {
		if o.IsDef() {
			return !o.Is(mir.Dead) && (o.IsVirtual() || p.isNeeded(o, d))
		}
		return o.IsPhysical() && (o.Reg == p.Processor().Condition() || !p.Processor().IsReserved(o.Reg) || p.lastDraftWriting(o) >= 0)
	})
}

func (p *plan) findTwin(draft *mir.Instr) *mir.Instr {
	distance := 0
	for in := p.position.Prev; in != nil && distance < reuseDistance; in = in.Prev {
		if in.Op == draft.Op && p.isTwin(in, draft) {
			return in
		}
		if !in.IsDebug() {
			distance++
		}
	}
	return nil
}

func (p *plan) isTwin(in, draft *mir.Instr) bool {
	if in.Flags != draft.Flags || len(in.Operands) != len(draft.Operands) || !in.Operands[0].IsVirtual() || slices.Contains(p.replaced, in) {
		return false
	}
	for i, o := range in.Operands {
		wanted := draft.Operands[i]
		switch {
		case o.IsDef():
		case !o.IsReg() || !wanted.IsReg():
			if o != wanted {
				return false
			}
		case o.Reg != wanted.Reg || o.Sub != wanted.Sub || o.Is(mir.Undef) || !p.flow.Unchanged(mir.Use(o.Reg), in, p.position):
			return false
		}
	}
	return true
}
