package edit

import (
	"slices"

	"rwc/internal/flow"
	"rwc/mir"
)

// This file brings the roots of a pattern with several together. Their replacement must come
// before the first reader of any of them, so what the later roots read may have to move up.

// maxRaised bounds the instructions that are looked at to make room for one replacement.
const maxRaised = 16

// Raised is an instruction that the edit has moved up to its position, from before Next.
type Raised struct {
	Instr, Next *mir.Instr
}

// meetingPoint is the root, or the first instruction above it that reads another root's result.
func (m *Match) meetingPoint() *mir.Instr {
	point := m.Root
	for i, in := range m.Matched {
		if !m.Expansion.IsRoot(i) {
			continue
		}
		for _, result := range in.Operands[:in.NumDefs()] {
			if !in.Before(point) {
				break
			}
			if reader := m.AccessBetween(mir.UsePart(result.Reg, result.Sub), flow.Reads|flow.Writes, in.Next, point, m.Matched); reader != nil {
				point = reader
			}
		}
	}
	return point
}

// RaiseInputs moves up to the position what a pattern with several roots reads from below
// it, as far as that is safe. Each move keeps the meaning of the function by itself.
func (e *Edit) RaiseInputs() {
	if len(e.Expansion.OtherRoots) == 0 || e.Position == e.Root || !e.InSSA() || e.HasLaneModes() {
		return
	}
	budget := maxRaised
	for _, in := range e.Matched {
		if in.Block == e.Position.Block && !in.Before(e.Position) {
			e.raiseSources(in, &budget)
		}
	}
}

// raiseSources reports whether all the virtual registers that in reads are then defined above the position.
func (e *Edit) raiseSources(in *mir.Instr, budget *int) bool {
	ready := true
	for _, o := range in.Operands {
		if o.IsVirtual() && !o.IsDef() && !o.Is(mir.Undef) {
			def, _ := e.OnlyDef(o.Reg)
			ready = def != nil && e.raise(def, budget) && ready
		}
	}
	return ready
}

func (e *Edit) raise(in *mir.Instr, budget *int) bool {
	if in.Block != e.Position.Block || in.Before(e.Position) {
		return true
	}
	if *budget--; *budget < 0 || in == e.Position || slices.Contains(e.Matched, in) || !e.canRise(in) || !e.raiseSources(in, budget) {
		return false
	}
	e.Raised = append(e.Raised, Raised{in, in.Next})
	e.MoveBefore(in, e.Position)
	return true
}

// canRise reports whether in only computes virtual registers, and would compute the same at the position.
func (e *Edit) canRise(in *mir.Instr) bool {
	desc := e.Describe(in)
	if desc == nil || desc.Is(mir.Ordered|mir.Terminator|mir.Convergent) || in.Flags&mir.Bundled != 0 || in.HasOwnTies() || e.IsOpaque(in) ||
		desc.Is(mir.MayRaiseFPException) && in.Flags&mir.NoFPExcept == 0 || e.DependsOnLanes(in) && !e.SameExec(in, e.Position) {
		return false
	}
	return !slices.ContainsFunc(in.Operands, func(o mir.Operand) bool {
		if o.IsDef() {
			def, _ := e.OnlyDef(o.Reg)
			return def != in
		}
		return o.IsPhysical() && !(e.Processor.IsReserved(o.Reg) && e.Unchanged(o, e.Position, in))
	})
}

func (e *Edit) undoRaising() {
	for _, h := range slices.Backward(e.Raised) {
		e.MoveBefore(h.Instr, h.Next)
	}
	e.Raised = e.Raised[:0]
}
