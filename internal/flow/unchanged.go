package flow

import (
	"slices"

	"rwc/mir"
)

// Unchanged reports whether place holds the same just before a and just before
// b. One of them must dominate the other.
func (fl *Flow) Unchanged(place mir.Operand, a, b *mir.Instr) bool {
	if def, _ := fl.OnlyDef(place.Reg); def != nil {
		return fl.defined(def, a) && fl.defined(def, b)
	}
	if place.Reg.IsPhysical() && fl.Processor.IsReserved(place.Reg) {
		return fl.history(place.Reg).unchanged(fl.Func, a, b) && (fl.SameMode(a, b) || !fl.Processor.Overlaps(place.Reg, fl.Processor.Exec()))
	}
	if a.Block != b.Block {
		return false
	}
	if b.Before(a) {
		a, b = b, a
	}
	return !fl.writtenBetween(place, a, b)
}

// SameExec reports whether the same lanes will be active at a and at b.
func (fl *Flow) SameExec(a, b *mir.Instr) bool {
	return fl.history(fl.Processor.Exec()).unchanged(fl.Func, a, b) && fl.SameMode(a, b)
}

// defined reports whether def, which dominates some use in the same block as
// at or above it, has run by the time of at. A PHI reads at the end of another block.
func (fl *Flow) defined(def, at *mir.Instr) bool {
	return (def.Block != at.Block || at.IsPHI()) && fl.InSSA() || fl.Func.Dominates(def, at)
}

// writtenBetween looks from a up to, but not including, b.
func (fl *Flow) writtenBetween(place mir.Operand, a, b *mir.Instr) bool {
	for range shortScan {
		if a == b {
			return false
		}
		if fl.MayWrite(a, place) {
			return true
		}
		a = a.Next
	}
	write := fl.farWrite(place, b.Prev)
	return write != nil && !write.Before(a)
}

// history lists the writes of a reserved register such as EXEC, which are few
// and asked about often.
type history struct {
	reg mir.Reg
	// Both are indexed by block. entries is worked out on the first question across blocks.
	writes  [][]*mir.Instr
	entries []version
}

// version names a register's value by the write that made it, or by the block
// on whose entry several values meet. As in SSA, two points with one version,
// of which one dominates the other, see the same value.
type version struct {
	write *mir.Instr
	merge *mir.Block
}

func (fl *Flow) history(r mir.Reg) *history {
	for _, h := range fl.histories {
		if h.reg == r {
			return h
		}
	}
	h := &history{reg: r}
	if len(fl.histories) == 0 {
		fl.scratch.writes = emptyLists(fl.scratch.writes, len(fl.Func.Blocks))
		h.writes = fl.scratch.writes
	} else {
		h.writes = make([][]*mir.Instr, len(fl.Func.Blocks))
	}
	for _, b := range fl.Func.Blocks {
		for in := b.First; in != nil; in = in.Next {
			if fl.MayWrite(in, mir.Use(r)) {
				h.writes[b.ID] = append(h.writes[b.ID], in)
			}
		}
	}
	fl.histories = append(fl.histories, h)
	return h
}

// place is the number of writes before in, in its block.
func (h *history) place(in *mir.Instr) int {
	writes := h.writes[in.Block.ID]
	low, high := 0, len(writes)
	for low < high {
		if middle := (low + high) / 2; writes[middle].Before(in) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

func (h *history) add(in *mir.Instr) {
	h.writes[in.Block.ID], h.entries = slices.Insert(h.writes[in.Block.ID], h.place(in), in), nil
}

func (h *history) remove(in *mir.Instr) {
	i := h.place(in)
	h.writes[in.Block.ID], h.entries = slices.Delete(h.writes[in.Block.ID], i, i+1), nil
}

func (h *history) unchanged(f *mir.Function, a, b *mir.Instr) bool {
	if a.Block == b.Block {
		return h.place(a) == h.place(b)
	}
	if h.entries == nil {
		h.findEntries(f)
	}
	return h.after(a.Block, h.place(a)) == h.after(b.Block, h.place(b))
}

// after is the version that follows the first n writes of b.
func (h *history) after(b *mir.Block, n int) version {
	if n == 0 {
		return h.entries[b.ID]
	}
	return version{write: h.writes[b.ID][n-1]}
}

// findEntries makes one pass in reverse post-order. A cycle keeps the version
// that enters it unless something inside writes the register.
func (h *history) findEntries(f *mir.Function) {
	h.entries = make([]version, len(f.Blocks))
	cycles, writtenIn := f.Cycles(), map[*mir.Cycle]bool{}
	for _, b := range f.Blocks {
		h.entries[b.ID] = version{merge: b}
		for c := cycles.Innermost(b); len(h.writes[b.ID]) > 0 && c != nil && !writtenIn[c]; c = c.Parent {
			writtenIn[c] = true
		}
	}
	visited := make([]bool, len(f.Blocks))
	for _, b := range f.ReversePostOrder() {
		var incoming version
		agree := b != f.Blocks[0]
		for _, pred := range b.Preds {
			switch c, exit := cycles.Innermost(b), h.after(pred, len(h.writes[pred.ID])); {
			case !visited[pred.ID]:
				agree = agree && c != nil && c.Contains(pred) && !writtenIn[c] && c.IsReducible()
			case incoming == version{}:
				incoming = exit
			case incoming != exit:
				agree = false
			}
		}
		if visited[b.ID] = true; agree {
			h.entries[b.ID] = incoming
		}
	}
}
