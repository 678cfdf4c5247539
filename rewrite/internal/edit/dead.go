package edit

import (
	"slices"

	"rwc/dsl"
	"rwc/internal/flow"
	"rwc/internal/policy"
	"rwc/mir"
)

// FindDead finds what the rewrite deletes: the replaced instructions, and the
// matched ones and the copies between them that only those read.
func (e *Edit) FindDead() {
	if e.Expansion.ConditionOut != dsl.ConditionFree && e.Expansion.ConditionIn != nil && e.LastWriting(e.Condition()) < 0 {
		// The flag is handed on as it is, which is a read after the last new instruction.
		e.Reads = append(e.Reads, Read{Value: flow.Value{Operand: e.Condition(), At: e.ConditionRead().At}, Reader: len(e.Added)})
	}
	e.Dead = append(e.Dead, e.Replaced...)
	if e.AddDeadSources(); e.LoopPHI() != nil && !e.IsDead(e.LoopPHI()) {
		e.addDeadLoopPHI()
	}
}

// AddDeadSources adds to Dead what only the dead instructions read.
func (e *Edit) AddDeadSources() {
	for next := 0; next < len(e.Dead); next++ {
		in := e.Dead[next]
		for i := range in.Operands {
			o := &in.Operands[i]
			if !o.IsReg() || o.IsDef() || o.IsPhysical() && e.Processor.IsInherited(o.Reg) || e.isReadAgain(o.Reg) {
				continue
			}
			def := e.OriginOf(flow.ValueOf(in, i)).Instr
			if o.IsPhysical() && def == nil && (o.Is(mir.Implicit) || !e.Policy.AsWritten) || o.Reg == e.Processor.Condition() {
				def = e.LastWrite(*o, in.Prev)
			}
			if def != nil && !e.IsDead(def) && e.MayDelete(def) && e.isUnused(def) {
				e.Dead = append(e.Dead, def)
			}
		}
	}
}

// isReadAgain reports whether a new instruction reads r, a register in SSA form.
func (e *Edit) isReadAgain(r mir.Reg) bool {
	for i := range e.Reads {
		if e.Reads[i].Reg == r {
			return r.IsVirtual() && e.InSSA()
		}
	}
	return false
}

// IsDead reports whether the edit deletes in.
func (e *Edit) IsDead(in *mir.Instr) bool { return slices.Contains(e.Dead, in) }

// MayDelete reports whether in goes once nothing reads it.
func (e *Edit) MayDelete(in *mir.Instr) bool {
	if slices.ContainsFunc(e.Expansion.Keeps, func(i int) bool { return e.Matched[i] == in }) {
		return false
	}
	if e.MayWrite(in, e.Exec()) {
		return false
	}
	if slices.Contains(e.Matched, in) {
		return e.IsRemovable(in)
	}
	if in.Flags&mir.Bundled != 0 || in.Op == mir.UnknownOpcode || !e.IsCopy(in) || e.HasExtraOperands(in) {
		return false
	}
	switch e.Policy.DeadCopies {
	case policy.DeleteRegisterCopies:
		return in.Operands[1].IsReg()
	case policy.DeleteVirtualCopies:
		return in.Operands[0].IsVirtual()
	}
	return e.Policy.DeadCopies == policy.DeleteAllCopies
}

func (e *Edit) isUnused(def *mir.Instr) bool {
	for _, r := range e.Reads {
		if e.Feeds(def, r.Value) {
			return false
		}
	}
	for _, o := range def.Operands {
		if o.IsDef() {
			if _, read := e.SurvivingUse(def, o); read {
				return false
			}
		}
	}
	return true
}

// SurvivingUse finds what still needs def to write result. It is nil if it lies in a later block.
func (e *Edit) SurvivingUse(def *mir.Instr, result mir.Operand) (*mir.Instr, bool) {
	if reader, read := e.FindResultReader(def, result, e.Survives); read {
		return reader, true
	}
	next := e.NextPartWritten(def, result)
	return next, next != nil
}

// Survives reports whether a reader stays, as one in a later block (nil) does.
func (e *Edit) Survives(reader *mir.Instr) bool { return reader == nil || !e.IsDead(reader) }

// SurvivorBetween finds an instruction that stays and has one of the accesses
// to place, from `from` up to but not including `to`.
func (e *Edit) SurvivorBetween(place mir.Operand, accesses flow.Access, from, to *mir.Instr) *mir.Instr {
	return e.AccessBetween(place, accesses, from, to, e.Dead)
}

// FindInverted lists the readers of the condition flag, if the rule inverts it.
func (e *Edit) FindInverted() {
	if e.Expansion.ConditionOut == dsl.ConditionInverted {
		e.FindReader(e.Condition(), e.Root.Block, e.Root.Next, func(reader *mir.Instr) bool {
			e.Inverted = append(e.Inverted, reader)
			return false
		})
	}
}
