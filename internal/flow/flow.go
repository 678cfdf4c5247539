// Package flow answers data-flow questions about a function while it is being
// rewritten: who reads and writes a register, what is live, and where a value
// comes from. It serves SSA, non-SSA and allocated code alike, and may import
// mir, term and target.
package flow

import (
	"slices"

	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// Flow is the analysis of one function. Edit instructions through Insert and
// Erase, and call Reset after changing the control flow.
type Flow struct {
	Func      *mir.Function
	Processor target.Processor
	// Pipeline is nil, and Quirks empty, until Survey. Quirks are those of all instructions.
	Pipeline target.Pipeline
	Quirks   target.Quirks

	opaque    map[*mir.Instr]bool
	modes     map[*mir.Instr]laneMode
	indexes   map[*mir.Block][]*accessIndex
	liveIn    map[mir.Reg][]bool
	histories []*history
	// isStructured is nil until it is asked for.
	isStructured *bool
	facts        *facts
	narrowsExec  map[*mir.Cycle]bool
	readings     map[reading]uint64
	scratch      scratch
}

// scratch is memory that serves one function after another.
type scratch struct {
	bounds solver[term.Bounds]
	lives  []life
	// Both are indexed by block. writes is for the first history, which is nearly always that of EXEC.
	liveOut [][]mir.Reg
	writes  [][]*mir.Instr
}

// emptyLists returns n empty lists, which have the room that those of old had.
func emptyLists[T any](old [][]T, n int) [][]T {
	lists := slices.Grow(old[:cap(old)], max(0, n-cap(old)))[:n]
	for i := range lists {
		lists[i] = lists[i][:0]
	}
	return lists
}

// Reset starts the analysis of f afresh.
func (fl *Flow) Reset(f *mir.Function, p target.Processor) {
	*fl = Flow{Func: f, Processor: p, scratch: fl.scratch}
}

// Insert puts in into b before the instruction next, or at the end if that is nil.
// The edit may make no physical register live into a block but a reserved one,
// and must give in the lane mode of next.
func (fl *Flow) Insert(b *mir.Block, next, in *mir.Instr) {
	fl.Func.Insert(b, next, in)
	fl.noteArrival(in)
}

// MoveBefore is mir's, and keeps the analyses up to date.
func (fl *Flow) MoveBefore(in, next *mir.Instr) {
	fl.noteDeparture(in)
	in.MoveBefore(next)
	fl.noteArrival(in)
}

func (fl *Flow) noteArrival(in *mir.Instr) {
	b := in.Block
	if fl.modes != nil {
		fl.modes[in] = fl.modes[in.Next]
	}
	for _, index := range fl.indexes[b] {
		index.add(in, fl.AccessOf(in, mir.Use(index.reg)))
	}
	for _, h := range fl.histories {
		if fl.MayWrite(in, mir.Use(h.reg)) {
			h.add(in)
			fl.isStructured = nil
		}
	}
	for _, o := range in.Operands {
		if !o.IsPhysical() || o.IsDef() {
			continue
		}
		if live := fl.liveIn[o.Reg]; live != nil && !live[b.ID] && fl.Processor.IsReserved(o.Reg) && fl.history(o.Reg).place(in) == 0 {
			delete(fl.liveIn, o.Reg)
		}
	}
}

// Erase removes in from its block.
func (fl *Flow) Erase(in *mir.Instr) {
	fl.noteDeparture(in)
	fl.Func.Erase(in)
}

func (fl *Flow) noteDeparture(in *mir.Instr) {
	for _, index := range fl.indexes[in.Block] {
		index.remove(in)
	}
	for _, h := range fl.histories {
		if fl.MayWrite(in, mir.Use(h.reg)) {
			h.remove(in)
		}
	}
}

// Allocated reports whether values live in physical registers.
// Generic code may have none and yet be far from that stage.
func (fl *Flow) Allocated() bool {
	props := fl.Func.Props
	return props&mir.NoVRegs != 0 && props&(mir.Legalized|mir.Selected) != mir.Legalized
}

// InSSA reports whether values live in virtual registers that are defined once.
func (fl *Flow) InSSA() bool { return fl.Func.Props&mir.SSA != 0 && !fl.Allocated() }

// OnlyDef returns the instruction that defines all of r, if nothing else writes r.
func (fl *Flow) OnlyDef(r mir.Reg) (def *mir.Instr, result int) {
	// In SSA form nothing writes a part.
	if def, result = fl.Func.DefOperand(r); def == nil || fl.Func.Props&mir.SSA == 0 && def.Operands[result].Sub != 0 {
		return nil, 0
	}
	return def, result
}

// IsPerLane reports whether r holds a value for each lane.
func (fl *Flow) IsPerLane(r mir.Reg) bool {
	return fl.Processor.IsPerLane(target.RegBank(fl.Processor, fl.Func, r))
}

// Bits is the width of a register operand.
func (fl *Flow) Bits(o mir.Operand) int { return target.RegBits(fl.Processor, fl.Func, o) }
