package rewrite

import (
	"slices"

	"rwc/mir"
	"rwc/target"
)

// banker is the regbank pass. It visits definitions before their uses, gives each
// instruction the banks of the first row that fits, and then offers it to the
// rules once. What a rule adds is final.
type banker struct {
	*Rewriter
	// regs are the register operands of the instruction at hand; the first results of them are its results.
	regs    []bankedOperand
	results int
	copies  []*mir.Instr
	// firstLanes are copies that the rules must turn into reads of one lane.
	firstLanes []*mir.Instr
	// scalars are the registers for which the instruction at hand needs a waterfall loop.
	scalars    []mir.Reg
	waterfalls []target.Waterfall
	event      Rewrite
}

func (r *Rewriter) assignBanks() (*mir.Instr, error) {
	f, b := r.flow.Func, banker{Rewriter: r}
	if f.Props&(mir.RegBankSelected|mir.Selected|mir.FailedISel) != 0 {
		return nil, nil
	}
	for _, block := range blocksInOrder(f) {
		r.work = slices.AppendSeq(r.work[:0], block.Instrs())
		for _, in := range r.work {
			if in.Block != nil && !in.IsDebug() && !b.visit(in) && !r.Partial {
				return in, nil
			}
		}
	}
	if stuck := b.buildWaterfalls(); stuck != nil && !r.Partial {
		return stuck, nil
	}
	f.Props |= mir.RegBankSelected
	return nil, nil
}

// visit reports whether in has its banks.
func (b *banker) visit(in *mir.Instr) bool {
	b.collectOperands(in)
	rows := b.program.banks.rowsFor(in, b.results)
	if len(rows) == 0 {
		return b.expand(in) != nil || b.needsNoRow(in)
	}
	row := b.chooseRow(rows, in)
	if b.Probe != nil {
		b.probeTable(rows, row, in)
	}
	if row == nil {
		return b.expand(in) != nil
	}
	b.applyRow(row, in)
	if b.readFirstLanes() != nil {
		return false
	}
	done := b.expand(in)
	if len(b.scalars) > 0 {
		b.planWaterfall(in, done)
	}
	return true
}

func (b *banker) expand(in *mir.Instr) *Rewrite {
	if !b.triesRulesAt(in.Op) {
		return nil
	}
	return b.rewriteAt(in)
}

// needsNoRow holds for an instruction without registers, and for one of the
// machine's own whose results have their classes.
func (b *banker) needsNoRow(in *mir.Instr) bool {
	if desc := b.flow.Processor.Describe(in.Op); desc != nil && desc.Is(mir.Generic) {
		return len(b.regs) == 0
	}
	return !slices.ContainsFunc(b.regs[:b.results], func(o bankedOperand) bool { return o.bank == 0 && o.typ != 0 })
}

// readFirstLanes returns the copy that no rule covers, if any.
func (b *banker) readFirstLanes() *mir.Instr {
	copies := b.firstLanes
	b.firstLanes = copies[:0]
	for _, in := range copies {
		if b.rewriteAt(in) == nil {
			return in
		}
	}
	return nil
}

// planWaterfall marks for a loop the instruction, or those of its expansion that read the scalars.
func (b *banker) planWaterfall(in *mir.Instr, expanded *Rewrite) {
	body := []*mir.Instr{in}
	if expanded != nil {
		body = slices.DeleteFunc(slices.Clone(expanded.Added), func(added *mir.Instr) bool {
			return !slices.ContainsFunc(added.Operands, func(o mir.Operand) bool { return o.IsReg() && slices.Contains(b.scalars, o.Reg) })
		})
	}
	if len(body) > 0 {
		b.waterfalls = append(b.waterfalls, target.Waterfall{First: body[0], Last: body[len(body)-1], Scalars: slices.Clone(b.scalars)})
	}
}

// buildWaterfalls comes last, so that the control flow is analysed only twice.
func (b *banker) buildWaterfalls() *mir.Instr {
	if len(b.waterfalls) == 0 {
		return nil
	}
	f, p := b.flow.Func, b.flow.Processor
	for _, w := range b.waterfalls {
		b.firstLanes = append(b.firstLanes, p.BuildWaterfall(f, w)...)
	}
	b.flow.Reset(f, p)
	clear(b.plan.analyses)
	return b.readFirstLanes()
}
