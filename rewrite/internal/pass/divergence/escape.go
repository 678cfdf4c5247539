package divergence

import (
	"slices"

	"rwc/mir"
)

// pinEscapingValues gives each lane its own copy of a uniform value that is read
// after a divergent loop. The copy reads EXEC, which keeps it in the loop and in
// a vector register.
func (l *lowering) pinEscapingValues() {
	pinned := map[mir.Reg]mir.Reg{}
	for _, escape := range l.info.Escapes {
		r := escape.Reg
		if l.f.Reg(r).Type == boolean || l.info.IsDivergent(r) || l.hasStorage(r) {
			continue
		}
		if pinned[r] == mir.NoReg {
			pinned[r] = l.f.NewReg(*l.f.Reg(r))
			l.insertAfterDef(pinned[r], r, mir.Use(l.p.Exec()).With(mir.Implicit))
		}
		l.replaceRead(escape.User, r, pinned[r])
	}
}

// hasStorage reports whether r already says how it is held: it has a class or a
// bank, carries the mask of an `if` or a loop, or is such a pinned copy.
func (l *lowering) hasStorage(r mir.Reg) bool {
	hasClass := func(o mir.Operand) bool { return o.IsVirtual() && l.f.Reg(o.Reg).Class != 0 }
	info, def := l.f.Reg(r), l.f.Def(r)
	switch {
	case info.Bank != 0 || def == nil:
		return true
	case info.Type == boolean:
		// A generic result may have a class only because a branch reads it.
		return info.Class != 0 && (def.Op == mir.UnknownOpcode || !l.p.Describe(def.Op).Is(mir.Generic))
	case info.Class != 0:
		return true
	case def.IsPHI():
		return slices.ContainsFunc(def.Operands, hasClass)
	}
	return def.Op == mir.COPY && len(def.Operands) > 2
}

// mergeEscapingConditions gathers an s1 that is read after a divergent loop in a
// mask, to which each turn adds the bits of the lanes still active.
func (l *lowering) mergeEscapingConditions() {
	var conditions []mir.Reg
	widest := map[mir.Reg]*mir.Cycle{}
	for _, escape := range l.info.Escapes {
		r := escape.Reg
		if l.f.Reg(r).Type != boolean || l.hasStorage(r) {
			continue
		}
		if widest[r] == nil {
			conditions = append(conditions, r)
		}
		if widest[r] == nil || escape.Cycle.Encloses(widest[r]) {
			widest[r] = escape.Cycle
		}
	}
	merged := map[mir.Reg]mir.Reg{}
	for _, r := range inHashOrder(conditions) {
		b, cycle := l.f.Def(r).Block, widest[r]
		merged[r] = l.newMask()
		mask := l.newVariable()
		mask.define(b, merged[r])
		for _, entry := range cycle.Entries {
			if i := slices.IndexFunc(entry.Preds, func(pred *mir.Block) bool { return !cycle.Contains(pred) }); i >= 0 {
				mask.define(entry.Preds[i], l.undefinedAtEnd(entry.Preds[i]))
			}
		}
		l.mergeAtEnd(b, merged[r], mask.onEntry(b), r)
	}
	for _, escape := range l.info.Escapes {
		if with, ok := merged[escape.Reg]; ok {
			l.replaceRead(escape.User, escape.Reg, with)
		}
	}
}

// inHashOrder puts registers in the order in which llc happens to merge them,
// that of a small hash table. Any order would be right.
func inHashOrder(regs []mir.Reg) []mir.Reg {
	table := make([]mir.Reg, max(64, 2*len(regs)))
	if len(regs) < 3 {
		table = table[:4]
	}
	for _, r := range regs {
		i := r.Index() * 37
		for table[i%len(table)] != mir.NoReg {
			i++
		}
		table[i%len(table)] = r
	}
	return slices.DeleteFunc(table, func(r mir.Reg) bool { return r == mir.NoReg })
}
