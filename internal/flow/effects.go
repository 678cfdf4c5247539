package flow

import (
	"slices"

	"rwc/mir"
)

// IsOrdered reports whether in's place in the program matters.
func (fl *Flow) IsOrdered(in *mir.Instr) bool { return fl.Describe(in).Is(mir.Ordered) }

// IsRemovable reports whether in does nothing but give its results, from memory perhaps.
func (fl *Flow) IsRemovable(in *mir.Instr) bool {
	desc := fl.Describe(in)
	return !desc.Is(mir.Ordered&^mir.MayLoad|mir.Terminator) && (!desc.Is(mir.MayLoad) || in.IsPlainAccess())
}

// HasExtraOperands reports whether in has implicit operands that its opcode does not.
// It overlooks the EXEC that llc adds to a vector copy.
func (fl *Flow) HasExtraOperands(in *mir.Instr) bool {
	desc := fl.Describe(in)
	return len(in.Operands)-len(in.Explicit()) > len(desc.ImplicitDefs)+len(desc.ImplicitUses) && (in.Op != mir.COPY || !fl.IsCopy(in))
}

// Feeds reports whether some of v may have been written by def.
func (fl *Flow) Feeds(def *mir.Instr, v Value) bool {
	if !fl.MayWrite(def, v.Operand) {
		return false
	}
	if only, _ := fl.OnlyDef(v.Reg); only != nil || v.At == nil || def.Block != v.At.Block {
		return true
	}
	if !def.Before(v.At) {
		return false
	}
	last := fl.LastWrite(v.Operand, v.At.Prev)
	return last == def || fl.AccessOf(last, v.Operand)&Kills == 0
}

// AccessBetween finds an instruction, other than those excepted, that has one of
// the accesses to place, from `from` up to but not including `to`.
func (fl *Flow) AccessBetween(place mir.Operand, accesses Access, from, to *mir.Instr, except []*mir.Instr) *mir.Instr {
	for from != to {
		in, access := fl.NextAccess(place, from)
		if in == nil || !in.Before(to) {
			break
		}
		if access&accesses != 0 && !slices.Contains(except, in) {
			return in
		}
		from = in.Next
	}
	return nil
}

// ClearInBundle takes a flag off place in an instruction, and in its bundle's header.
func (fl *Flow) ClearInBundle(in *mir.Instr, place mir.Operand, flag mir.RegFlags) {
	for ; ; in = in.Prev {
		for i := range in.Operands {
			if o := &in.Operands[i]; o.IsReg() && fl.Overlaps(*o, place) {
				o.Flags &^= flag
			}
		}
		if in.Flags&mir.BundledWithPrev == 0 {
			return
		}
	}
}
