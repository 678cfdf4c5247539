package edit

import (
	"slices"

	"rwc/dsl"
	"rwc/mir"
)

// LoopPHI is the matched PHI of a loop, or nil if the rule is no induction.
func (m *Match) LoopPHI() *mir.Instr {
	if m.Expansion.Induction == nil {
		return nil
	}
	return m.Matched[m.Expansion.Induction.PHI]
}

// Loop is the one to which LoopPHI belongs.
func (m *Match) Loop() *mir.Cycle { return m.Func.Cycles().Innermost(m.LoopPHI().Block) }

// Incoming is the block that the matched PHI names for dsl.PHIEntry or dsl.PHILatch.
func (m *Match) Incoming(operand int) *mir.Block {
	phi := m.LoopPHI()
	return m.Func.Block(int(phi.Operands[m.PHIOperand(phi, operand)].Imm))
}

// NewPHI is the one that the edit adds, or nil.
func (e *Edit) NewPHI() *mir.Instr {
	if i := slices.IndexFunc(e.Added, (*mir.Instr).IsPHI); i >= 0 {
		return e.Added[i]
	}
	return nil
}

// Writer indexes the new instruction from which Added[d] reads o, or is -1.
func (e *Edit) Writer(d int, o mir.Operand) int {
	if !o.IsReg() || o.IsDef() {
		return -1
	}
	if e.Added[d].IsPHI() {
		return e.LastWriting(o)
	}
	for d--; d >= 0 && !e.MayWrite(e.Added[d], o); d-- {
	}
	return d
}

// markNeeded marks Added[d] and what it is computed from, short of a PHI's sources.
func (e *Edit) markNeeded(needed []bool, d int) {
	if d < 0 || needed[d] {
		return
	}
	if needed[d] = true; !e.Added[d].IsPHI() {
		for _, o := range e.Added[d].Operands {
			e.markNeeded(needed, e.Writer(d, o))
		}
	}
}

// PlaceRoundLoop puts what starts the new PHI before the loop, and drops what only the proof
// needed. It returns the instructions that serve only the next trip, which PlaceInLatch takes.
func (e *Edit) PlaceRoundLoop() (steps []*mir.Instr) {
	atRoot, atStart, atNext := make([]bool, len(e.Added)), make([]bool, len(e.Added)), make([]bool, len(e.Added))
	for d, in := range e.Added {
		gives := func(out Output) bool { return e.MayWrite(in, mir.Use(out.Result.Reg)) }
		if !e.IsRemovable(in) || slices.ContainsFunc(e.Outputs, gives) || e.IsOutput(e.Root, e.Condition()) && d == e.LastWriting(e.Condition()) {
			e.markNeeded(atRoot, d)
		}
	}
	if phi := e.NewPHI(); phi != nil && atRoot[slices.Index(e.Added, phi)] {
		e.markNeeded(atStart, e.LastWriting(phi.Operands[dsl.PHIStart]))
		e.markNeeded(atNext, e.LastWriting(phi.Operands[dsl.PHINext]))
	}
	entry := e.Incoming(dsl.PHIEntry)
	for d, in := range slices.Backward(e.Added) {
		switch {
		case in.IsPHI() && atRoot[d]:
			e.Elsewhere = append(e.Elsewhere, Placed{in, Place{e.LoopPHI().Block, e.LoopPHI()}})
		case atStart[d]:
			e.Elsewhere = append(e.Elsewhere, Placed{in, Place{entry, entry.FirstTerminator()}})
		case atRoot[d]:
		case atNext[d]:
			steps = append(steps, in)
		default:
			e.drop(d)
		}
	}
	return steps
}

func (e *Edit) drop(d int) {
	e.Added = slices.Delete(e.Added, d, d+1)
	e.Reads = slices.DeleteFunc(e.Reads, func(r Read) bool { return r.Reader == d })
	for i := range e.Reads {
		if e.Reads[i].Reader > d {
			e.Reads[i].Reader--
		}
	}
}

// PlaceInLatch puts those of the steps that have not been hoisted as late in the loop as the
// condition flag allows, so that the PHI and its next value can share a register.
func (e *Edit) PlaceInLatch(steps []*mir.Instr) {
	latch := e.Incoming(dsl.PHILatch)
	before := latch.FirstTerminator()
	for before != nil && before.Prev != nil && e.LiveAfter(e.Condition().Reg, before.Prev) {
		before = before.Prev
	}
	if latch == e.Position.Block && before != nil && !e.Position.Before(before) {
		return
	}
	for _, in := range steps {
		if e.PlaceOf(in).Before == e.Position {
			e.Elsewhere = append(e.Elsewhere, Placed{in, Place{latch, before}})
		}
	}
}

// addDeadLoopPHI adds the matched PHI to Dead, with what computes its values, if only they read it.
func (e *Edit) addDeadLoopPHI() {
	alive := len(e.Dead)
	e.Dead = append(e.Dead, e.LoopPHI())
	if e.AddDeadSources(); !e.isUnused(e.LoopPHI()) {
		e.Dead = e.Dead[:alive]
	}
}
