package flow

import (
	"github.com/google/btree"

	"rwc/mir"
)

// Access is what an instruction does to a register or to a part of one.
type Access uint8

// The accesses.
const (
	Reads  Access = 1 << iota
	Writes        // may change some of it
	Kills         // overwrites all of it
)

// AccessOf says what in does to the register operand place.
func (fl *Flow) AccessOf(in *mir.Instr, place mir.Operand) (access Access) {
	if place.Reg.IsPhysical() {
		return fl.accessOfPhysical(in, place)
	}
	for i := range in.Operands {
		if o := &in.Operands[i]; o.Reg == place.Reg && o.IsReg() && !in.IsDebug() {
			access |= fl.accessBy(*o, place)
		}
	}
	return access
}

func (fl *Flow) accessOfPhysical(in *mir.Instr, place mir.Operand) (access Access) {
	if fl.IsOpaque(in) {
		return Reads | Writes
	} else if in.IsDebug() {
		return 0
	}
	for i := range in.Operands {
		if o := &in.Operands[i]; o.Reg.IsPhysical() {
			access |= fl.accessBy(*o, place)
		} else if o.Kind == mir.RegMaskKind {
			access |= fl.accessOfCall(place.Reg)
		}
	}
	if in.Op.IsStructural() {
		access |= fl.unlistedAccess(in, place.Reg)
	}
	return access
}

// accessBy is what the register operand o does to place.
func (fl *Flow) accessBy(o, place mir.Operand) Access {
	switch overlaps := fl.Overlaps(o, place); {
	case !o.IsDef():
		if overlaps && !o.Is(mir.Undef) {
			return Reads
		}
	case overlaps && fl.covers(o, place):
		return Writes | Kills
	case overlaps, o.Reg == place.Reg && o.Is(mir.Undef):
		// `undef %1.sub0 = ...` discards the other parts.
		return Writes
	}
	return 0
}

// MayWrite is AccessOf(in, place)&Writes, quick for the many instructions that write nothing of the kind.
func (fl *Flow) MayWrite(in *mir.Instr, place mir.Operand) bool {
	isPhysical := place.Reg.IsPhysical()
	for i := range in.Operands {
		if o := &in.Operands[i]; o.IsDef() && (o.Reg == place.Reg || isPhysical && !o.Reg.IsVirtual()) || isPhysical && o.Kind == mir.RegMaskKind {
			return fl.AccessOf(in, place)&Writes != 0
		}
	}
	return isPhysical && (fl.IsOpaque(in) || in.IsInlineAsm() && fl.unlistedAccess(in, place.Reg)&Writes != 0)
}

// unlistedAccess is what an opcode that all targets share does to r without saying so.
// Inline assembly lists what it clobbers, but has no way to list MODE.
func (fl *Flow) unlistedAccess(in *mir.Instr, r mir.Reg) Access {
	switch p := fl.Processor; {
	case in.IsInlineAsm() && p.IsInherited(r):
		return fl.accessOfCall(r)
	case p.Overlaps(r, p.Exec()) && fl.DependsOnLanes(in):
		return Reads
	}
	return 0
}

// accessOfCall does not consult the mask: a callee surely restores only EXEC.
func (fl *Flow) accessOfCall(r mir.Reg) Access {
	switch p := fl.Processor; {
	case p.Overlaps(r, p.Exec()):
		return Reads
	case p.IsInherited(r):
		return Reads | Writes
	}
	return Writes
}

// Overlaps reports whether two register operands share any bit.
func (fl *Flow) Overlaps(a, b mir.Operand) bool {
	if a.Reg.IsPhysical() && b.Reg.IsPhysical() {
		return a.Reg == b.Reg || fl.Processor.Overlaps(a.Reg, b.Reg)
	}
	if a.Reg != b.Reg || a.Sub == 0 || b.Sub == 0 {
		return a.Reg == b.Reg
	}
	aOffset, aBits := fl.Processor.SubRegSpan(a.Sub)
	bOffset, bBits := fl.Processor.SubRegSpan(b.Sub)
	return aOffset < bOffset+bBits && bOffset < aOffset+aBits
}

func (fl *Flow) covers(whole, inner mir.Operand) bool {
	if whole.Reg.IsPhysical() {
		return fl.Processor.Covers(whole.Reg, inner.Reg)
	}
	_, inside := fl.within(whole.Sub, inner.Sub)
	return inside
}

// shortScan is how far a search walks before it turns to an index, which keeps
// a long block with few accesses from costing quadratic time.
const shortScan = 32

// NextAccess returns the first instruction of the block, starting with from,
// that reads or writes place. It returns nil if there is none or from is nil.
func (fl *Flow) NextAccess(place mir.Operand, from *mir.Instr) (*mir.Instr, Access) {
	for steps := 0; from != nil; from, steps = from.Next, steps+1 {
		if steps == shortScan {
			if from = fl.farAccess(place, from); from == nil {
				break
			}
		}
		if access := fl.AccessOf(from, place); access != 0 {
			return from, access
		}
	}
	return nil, 0
}

func (fl *Flow) farAccess(place mir.Operand, from *mir.Instr) (found *mir.Instr) {
	if place.Reg.IsPhysical() {
		fl.index(place.Reg, from.Block).accesses.AscendGreaterOrEqual(from, func(in *mir.Instr) bool {
			found = in
			return false
		})
		return found
	}
	nearest := func(in *mir.Instr) bool {
		if in.Block == from.Block && !in.Before(from) && (found == nil || in.Before(found)) && fl.AccessOf(in, place) != 0 {
			found = in
		}
		return true
	}
	fl.Func.Defs(place.Reg)(nearest)
	fl.Func.Users(place.Reg)(nearest)
	return found
}

// LastWrite returns the last instruction of the block, up to and including
// from, that may change place. It returns nil if there is none or from is nil.
func (fl *Flow) LastWrite(place mir.Operand, from *mir.Instr) *mir.Instr {
	for steps := 0; from != nil; from, steps = from.Prev, steps+1 {
		if steps == shortScan {
			return fl.farWrite(place, from)
		}
		if fl.MayWrite(from, place) {
			return from
		}
	}
	return nil
}

func (fl *Flow) farWrite(place mir.Operand, from *mir.Instr) (found *mir.Instr) {
	if place.Reg.IsPhysical() {
		fl.index(place.Reg, from.Block).writes.DescendLessOrEqual(from, func(in *mir.Instr) bool {
			found = in
			return false
		})
		return found
	}
	for in := range fl.Func.Defs(place.Reg) {
		if in.Block == from.Block && !from.Before(in) && (found == nil || found.Before(in)) && fl.MayWrite(in, place) {
			found = in
		}
	}
	return found
}

// accessIndex orders the instructions of one block that touch one physical register.
type accessIndex struct {
	reg              mir.Reg
	accesses, writes *btree.BTreeG[*mir.Instr]
}

func (fl *Flow) index(r mir.Reg, b *mir.Block) *accessIndex {
	for _, index := range fl.indexes[b] {
		if index.reg == r {
			return index
		}
	}
	const degree = 16
	index := &accessIndex{r, btree.NewG(degree, (*mir.Instr).Before), btree.NewG(degree, (*mir.Instr).Before)}
	for in := range b.Instrs() {
		index.add(in, fl.AccessOf(in, mir.Use(r)))
	}
	if fl.indexes == nil {
		fl.indexes = map[*mir.Block][]*accessIndex{}
	}
	fl.indexes[b] = append(fl.indexes[b], index)
	return index
}

func (index *accessIndex) add(in *mir.Instr, access Access) {
	if access != 0 {
		index.accesses.ReplaceOrInsert(in)
	}
	if access&Writes != 0 {
		index.writes.ReplaceOrInsert(in)
	}
}

func (index *accessIndex) remove(in *mir.Instr) {
	index.accesses.Delete(in)
	index.writes.Delete(in)
}
