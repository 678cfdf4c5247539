package amdgpu

import (
	"slices"

	"rwc/mir"
	"rwc/target"
	"rwc/target/amdgpu/isa"
)

// Nothing in allocated code says whether llc has added its wait states yet, so every edit
// is judged as if no pass would follow. hazard_distance.go has the hazards that distance
// ends. This file has the waits for memory, and the hazards that only some other instruction ends.

func (p *processor) Hazard(_ *mir.Function, present target.Quirks, edit target.Edit) *target.Hazard {
	e := newEdit(p, edit)
	if present&target.RedirectsOperands != 0 {
		return hazard("the function redirects register numbers, which may concern", edit.Position)
	}
	if h := e.checkWaits(); h != nil && present&target.Waits != 0 {
		return h
	}
	if h := e.checkLingering(); h != nil {
		return h
	}
	return e.checkDistances()
}

func hazard(reason string, culprit *mir.Instr) *target.Hazard {
	return &target.Hazard{Reason: reason, Culprit: culprit}
}

// edit is a target.Edit that spans the instructions from first to last.
type edit struct {
	*processor
	target.Edit
	first, last *mir.Instr
	// changed are the removed and the added instructions.
	changed []*mir.Instr
}

func newEdit(p *processor, from target.Edit) *edit {
	e := &edit{p, from, from.Position, from.Position, slices.Concat(from.Removed, from.Added)}
	for _, in := range e.Removed {
		if in.Block == e.first.Block && in.Before(e.first) {
			e.first = in
		} else if in.Block == e.last.Block && e.last.Before(in) {
			e.last = in
		}
	}
	return e
}

// findSurvivor returns the first wanted instruction that stays, from `from` to the edit's end.
func (e *edit) findSurvivor(from *mir.Instr, wanted func(*mir.Instr) bool) *mir.Instr {
	for in := from; in != e.last.Next; in = in.Next {
		if !slices.Contains(e.Removed, in) && !isSilent(in) && wanted(in) {
			return in
		}
	}
	return nil
}

func isIn(in *mir.Instr, flags isa.Flags) bool {
	d := isa.Describe(in.Op)
	return d != nil && d.In(flags)
}

// isSilent reports whether in emits no code of its own.
func isSilent(in *mir.Instr) bool {
	d := isa.Describe(in.Op)
	return d != nil && d.Is(mir.Meta) || in.Op == mir.Bundle
}

// isCounted reports whether in goes on after it has issued, until a wait.
func isCounted(in *mir.Instr) bool { return isIn(in, isa.Memory|isa.EXP|isa.LDSDIR) }

func (p *processor) isWait(in *mir.Instr) bool {
	d := isa.Describe(in.Op)
	return d == nil || p.kindOf(in) == waiting || d.In(isa.VINTERP|isa.LDSDIR) || d.Is(mir.Call) || in.IsInlineAsm()
}

// checkWaits keeps the waits right that are there. Each covers the registers that the old
// code touched where it touched them, and counts the old accesses.
func (e *edit) checkWaits() *target.Hazard {
	if wait := e.findSurvivor(e.Position, e.isWait); wait != nil {
		return hazard("the replacement would move above the wait in", wait)
	}
	if i := slices.IndexFunc(e.changed, e.isWait); i >= 0 {
		return hazard("a wait would change with", e.changed[i])
	}
	if in := e.findNewWriter(); in != nil {
		return hazard("a register that may have an access in flight is written by", in)
	}
	i := slices.IndexFunc(e.changed, isCounted)
	if i < 0 {
		return nil
	}
	old, n := e.changed[i], len(e.Added)
	if old != e.Position || n == 0 || !isCounted(e.Added[n-1]) || slices.ContainsFunc(e.changed[i+1:len(e.changed)-1], isCounted) {
		return hazard("no wait would cover what replaces", old)
	}
	access := e.Added[n-1]
	const counters = isa.Memory | isa.EXP | isa.LDSDIR | isa.FlatGlobal | isa.FlatScratch
	if (isa.Describe(old.Op).Flags^isa.Describe(access.Op).Flags)&counters != 0 {
		return hazard("another counter would count what replaces", old)
	}
	// Sources stay in use too for an export, for a store on GFX6, and for any access on gfx1250.
	holdsSources := e.gpu.Generation == 6 || e.hasFeature("gfx1250-insts") || isIn(old, isa.EXP)
	for _, o := range access.Operands {
		if o.IsPhysical() && (o.IsDef() || holdsSources) && !e.lists(old, o) {
			return hazard("no wait would cover a register of", access)
		}
	}
	return nil
}

// lists reports whether in reads, or writes, all that o does.
func (e *edit) lists(in *mir.Instr, o mir.Operand) bool {
	return slices.ContainsFunc(in.Operands, func(own mir.Operand) bool {
		return own.IsPhysical() && own.IsDef() == o.IsDef() && e.Covers(own.Reg, o.Reg)
	})
}

// findNewWriter returns an added instruction that writes a register, SCC aside, that no removed one wrote.
func (e *edit) findNewWriter() *mir.Instr {
	for _, in := range e.Added {
		for _, o := range in.Operands {
			if o.IsDef() && o.IsPhysical() && o.Reg != isa.SCC && !slices.ContainsFunc(e.Removed, func(old *mir.Instr) bool { return e.lists(old, o) }) {
				return in
			}
		}
	}
	return nil
}

// checkLingering is for the GPUs on which one unit's use of an SGPR endangers another's
// until the right kind of instruction comes between. An edit within one unit's run of
// arithmetic, which leaves some of the run, neither starts nor prolongs such a hazard.
func (e *edit) checkLingering() *target.Hazard {
	afterScalarWrite := e.gpu.Generation == 11 && e.Lanes() == 64 || e.gpu.Generation == 12
	if !afterScalarWrite && !e.hasFeature("vmem-to-scalar-write-hazard") {
		return nil
	}
	const reason = "a hazard on an SGPR may start or end at"
	unit := isa.SALU
	if isIn(e.Position, isa.VALU) {
		unit = isa.VALU
	}
	isForeign := func(in *mir.Instr) bool { return !e.isArithmetic(in, unit) }
	if i := slices.IndexFunc(e.changed, isForeign); i >= 0 {
		return hazard(reason, e.changed[i])
	}
	if in := e.findSurvivor(e.first, isForeign); in != nil {
		return hazard(reason, in)
	}
	if in := e.findNewWriter(); in != nil {
		return hazard(reason, in)
	}
	if len(e.Added) == 0 || unit == isa.SALU && afterScalarWrite && len(e.Added) > 1 {
		return hazard(reason, e.Position)
	}
	return nil
}

// isArithmetic reports whether in runs on the unit, and does nothing by which llc ends or starts an SGPR hazard.
func (e *edit) isArithmetic(in *mir.Instr, unit isa.Flags) bool {
	if !isIn(in, unit) || isIn(in, isa.SOPP) || isCounted(in) {
		return false
	}
	if unit == isa.SALU {
		return true
	}
	d := isa.Describe(in.Op)
	for i, o := range in.Operands {
		isScalar := o.IsPhysical() && !e.IsPerLane(isa.RegBank(o.Reg)) && (o.IsDef() || o.Reg != isa.Exec && o.Reg != isa.Mode)
		isLiteral := i < len(d.Slots) && d.Slots[i].Format != 0 && o.IsImm() && e.needsLiteral(d, i, o.Imm)
		if isScalar && o.IsDef() || e.gpu.Generation == 11 && (isScalar || isLiteral) {
			return false
		}
	}
	return true
}
