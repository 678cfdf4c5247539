package flow

import "rwc/mir"

// Unchanged reports whether place holds the same just before a and just before
// b. One of them must dominate the other.
func (fl *Flow) Unchanged(place mir.Operand, a, b *mir.Instr) bool {
	if def, _ := fl.OnlyDef(place.Reg); def != nil {
		return fl.defined(def, a) && fl.defined(def, b)
	}
	if a.Block == b.Block {
		if b.Before(a) {
			a, b = b, a
		}
		return !fl.writtenBetween(place, a, b)
	}
	return place.Reg.IsPhysical() && fl.Processor.IsReserved(place.Reg) && fl.versionAt(place.Reg, a) == fl.versionAt(place.Reg, b)
}

// SameExec reports whether the same lanes are active at a and at b.
func (fl *Flow) SameExec(a, b *mir.Instr) bool {
	return fl.Unchanged(mir.Use(fl.Processor.Exec()), a, b)
}

// defined reports whether def, which dominates some use in the same block as
// at or above it, has run by the time of at.
func (fl *Flow) defined(def, at *mir.Instr) bool {
	return def.Block != at.Block && fl.InSSA() || fl.Func.Dominates(def, at)
}

// writtenBetween looks from a up to, but not including, b.
func (fl *Flow) writtenBetween(place mir.Operand, a, b *mir.Instr) bool {
	for range shortScan {
		if a == b {
			return false
		}
		if fl.AccessOf(a, place)&Writes != 0 {
			return true
		}
		a = a.Next
	}
	write := fl.farWrite(place, b.Prev)
	return write != nil && !write.Before(a)
}

// version names a register's value by the write that made it, or by the block
// on whose entry several values meet. As in SSA, two points with one version,
// of which one dominates the other, see the same value.
type version struct {
	write *mir.Instr
	merge *mir.Block
}

func (fl *Flow) versionAt(r mir.Reg, in *mir.Instr) version {
	if write := fl.LastWrite(mir.Use(r), in.Prev); write != nil {
		return version{write: write}
	}
	if fl.versions[r] == nil {
		if fl.versions == nil {
			fl.versions = map[mir.Reg][]version{}
		}
		fl.versions[r] = fl.entryVersions(r)
	}
	return fl.versions[r][in.Block.ID]
}

// entryVersions makes one pass in reverse post-order. A cycle keeps the version
// that enters it unless something inside writes r.
func (fl *Flow) entryVersions(r mir.Reg) []version {
	f := fl.Func
	entry, exit := make([]version, len(f.Blocks)), make([]version, len(f.Blocks))
	cycles := f.Cycles()
	writtenIn := map[*mir.Cycle]bool{}
	for _, b := range f.Blocks {
		entry[b.ID] = version{merge: b}
		if exit[b.ID].write = fl.LastWrite(mir.Use(r), b.Last); exit[b.ID].write != nil {
			for c := cycles.Innermost(b); c != nil && !writtenIn[c]; c = c.Parent {
				writtenIn[c] = true
			}
		}
	}
	visited := make([]bool, len(f.Blocks))
	for _, b := range f.ReversePostOrder() {
		var incoming version
		agree := b != f.Blocks[0]
		for _, pred := range b.Preds {
			switch c := cycles.Innermost(b); {
			case !visited[pred.ID]:
				agree = agree && c != nil && c.Contains(pred) && !writtenIn[c] && c.IsReducible()
			case incoming == version{}:
				incoming = exit[pred.ID]
			case incoming != exit[pred.ID]:
				agree = false
			}
		}
		if agree {
			entry[b.ID] = incoming
		}
		if exit[b.ID].write == nil {
			exit[b.ID] = entry[b.ID]
		}
		visited[b.ID] = true
	}
	return entry
}

func (fl *Flow) forgetVersions(edited *mir.Instr) {
	for r := range fl.versions {
		if fl.AccessOf(edited, mir.Use(r))&Writes != 0 {
			delete(fl.versions, r)
		}
	}
}
