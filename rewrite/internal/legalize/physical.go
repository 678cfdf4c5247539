package legalize

import (
	"slices"

	"rwc/internal/flow"
	"rwc/internal/refusal"
	"rwc/mir"
	"rwc/rewrite/internal/edit"
)

// AddImplicit merges the implicit operands that the rule wrote with the new instruction's own.
func (l *Legalizer) AddImplicit(in *mir.Instr, written []mir.Operand) *refusal.Refusal {
	for _, o := range written {
		i := slices.IndexFunc(in.Operands, func(own mir.Operand) bool {
			return own.Is(mir.Implicit) && own.IsDef() == o.IsDef() && own.IsReg() && l.Overlaps(own, o)
		})
		if i >= 0 {
			if o.IsDef() && !o.Is(mir.Dead) && l.Policy.AsWritten {
				l.KeepFlags = append(l.KeepFlags, in)
			}
			continue
		}
		o.Flags &= mir.Def | mir.Implicit
		l.Func.SetOperands(in, append(slices.Clip(in.Operands), o)...)
		if !o.IsDef() {
			if refused := l.readPhysical(&in.Operands[len(in.Operands)-1]); refused != nil {
				return refused
			}
		}
	}
	return nil
}

// readUnnamed notes the physical registers that the last new instruction reads without
// their being a matched operand.
func (l *Legalizer) readUnnamed(in *mir.Instr, slots []slot) *refusal.Refusal {
	for i := range in.Operands {
		named := len(slots) > 0 && slots[0].index == i && slots[0].chosen.At != nil
		if len(slots) > 0 && slots[0].index == i {
			slots = slots[1:]
		}
		if o := &in.Operands[i]; o.IsPhysical() && !o.IsDef() && !named {
			if refused := l.readPhysical(o); refused != nil {
				return refused
			}
		}
	}
	return nil
}

// readPhysical finds the point in the matched code whose value the last new instruction is to see in its operand o.
func (l *Legalizer) readPhysical(o *mir.Operand) *refusal.Refusal {
	last, place := len(l.Added)-1, mir.Use(o.Reg)
	if slices.ContainsFunc(l.Added[:last], func(in *mir.Instr) bool { return l.MayWrite(in, place) }) {
		return nil
	}
	v := flow.Value{Operand: place, At: l.Root}
	if o.Reg == l.Processor.Condition() && l.Expansion.ConditionIn != nil {
		v = l.ConditionRead()
	} else if !l.Policy.TakesOverRoot {
		switch i := l.ReaderAbove(len(l.Matched), place); {
		case i >= 0 && l.ReaderAbove(l.WriterAbove(i, place)+1, place) >= 0:
			return refusal.New(refusal.Changed, "the pattern reads two values of %s: give a name to the one that the replacement means", l.RegName(place))
		case i >= 0:
			v = l.ReadBy(l.Matched[i], place)
		case !l.Processor.IsReserved(o.Reg):
			return refusal.New(refusal.Changed, "the replacement reads %s, which the pattern does not", l.RegName(place))
		}
	}
	o.Flags |= v.Flags & mir.Undef
	l.Reads = append(l.Reads, edit.Read{Value: v, Reader: last})
	return nil
}
