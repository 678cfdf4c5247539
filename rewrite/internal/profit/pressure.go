package profit

import (
	"slices"

	"rwc/internal/flow"
	"rwc/internal/refusal"
	"rwc/mir"
	"rwc/rewrite/internal/edit"
)

// pressure is worked out when an edit first needs more registers. After that only
// hoisting is added to it, since other edits need theirs for a short stretch.
type pressure struct {
	byBlock []flow.Registers
	budget  flow.Registers
}

// spare is left for what llc's scheduler and allocator add to the pressure of SSA code.
var spare = flow.Registers{Scalar: 4, Vector: 2}

// hasRoom reports whether the blocks can have more registers live without costing a wave or a spill.
func (m *Model) hasRoom(more flow.Registers, blocks ...*mir.Block) bool {
	if m.allocation == nil || more.Scalar <= 0 && more.Vector <= 0 {
		return true
	}
	if m.pressure == nil {
		m.pressure = &pressure{byBlock: m.Pressure()}
		var most flow.Registers
		for _, own := range m.pressure.byBlock {
			most = most.Max(own)
		}
		m.pressure.budget = flow.Registers{
			Scalar: m.allocation.RegisterBudget(m.Func, false, most.Scalar+spare.Scalar),
			Vector: m.allocation.RegisterBudget(m.Func, true, most.Vector+spare.Vector),
		}
	}
	return !slices.ContainsFunc(blocks, func(b *mir.Block) bool {
		left := m.pressure.budget.Plus(-1, m.pressure.byBlock[b.ID]).Plus(-1, spare)
		return more.Scalar > max(0, left.Scalar) || more.Vector > max(0, left.Vector)
	})
}

// checkPressure refuses an edit that keeps more values alive up to its position than there is room for.
func (m *Model) checkPressure() *refusal.Refusal {
	if !m.InSSA() {
		return nil
	}
	more := m.newTuple()
	for i, r := range m.Reads {
		isFirst := !slices.ContainsFunc(m.Reads[:i], func(earlier edit.Read) bool { return earlier.Reg == r.Reg && earlier.Sub == r.Sub })
		if r.IsVirtual() && isFirst && m.endsBefore(r.Reg) {
			more = more.Plus(1, m.RegistersOf(r.Operand))
		}
	}
	if more == (flow.Registers{}) {
		return nil
	}
	for _, in := range m.Dead {
		// What a dead instruction gave to a replaced one was live there until now.
		if result := in.Operands[0]; result.IsDef() && result.IsVirtual() && !slices.Contains(m.Replaced, in) && m.feedsReplaced(result.Reg) {
			more = more.Plus(-1, m.RegistersOf(result))
		}
	}
	for _, out := range m.Outputs {
		// Another root's result starts to live later, by as much as its operands end later.
		if len(m.Expansion.OtherRoots) > 0 && out.Def.Before(m.Position) {
			more = more.Plus(-1, m.RegistersOf(out.Result))
		}
	}
	if !m.hasRoom(more, m.Position.Block) {
		return refusal.New(refusal.Costlier, "the replacement keeps more values alive, and the function is short of registers")
	}
	return nil
}

// newTuple is the size of a new result that is wider than the dead ones and than the spare registers.
// It needs that many free in a row, however little of it is read.
func (m *Model) newTuple() (size flow.Registers) {
	added, covered := m.widestResult(m.Added), m.widestResult(m.Dead).Max(spare)
	if added.Scalar > covered.Scalar {
		size.Scalar = added.Scalar
	}
	if added.Vector > covered.Vector {
		size.Vector = added.Vector
	}
	return size
}

func (m *Model) widestResult(list []*mir.Instr) (widest flow.Registers) {
	for _, in := range list {
		if len(in.Operands) > 0 && in.Operands[0].IsDef() && in.Operands[0].IsVirtual() {
			widest = widest.Max(m.RegistersOf(in.Operands[0]))
		}
	}
	return widest
}

// endsBefore reports whether r is live at the position only because of the edit.
func (m *Model) endsBefore(r mir.Reg) bool {
	if m.Func.NumUses(r) > maxNeighbours {
		return false
	}
	for user := range m.Func.Users(r) {
		if !user.IsDebug() && (user.Block == m.Position.Block && !user.Before(m.Position) || user.Block != m.Position.Block && !m.Func.Dominators().Dominates(user.Block, m.Position.Block)) {
			return false
		}
	}
	return true
}

func (m *Model) feedsReplaced(r mir.Reg) bool {
	return slices.ContainsFunc(m.Replaced, func(in *mir.Instr) bool {
		return slices.ContainsFunc(in.Operands, func(o mir.Operand) bool { return o.Reg == r && !o.IsDef() })
	})
}

// Hoist moves the new instructions that may run before the loop there, if the loop has registers for their results.
func (m *Model) Hoist(invariant []*mir.Instr, place edit.Place) {
	m.hoisted = flow.Registers{}
	if len(invariant) == 0 {
		return
	}
	for _, in := range invariant {
		m.Elsewhere = append(m.Elsewhere, edit.Placed{Instr: in, Place: place})
		if m.isReadInLoop(in, invariant) && m.findTwin(in) == nil {
			m.hoisted = m.hoisted.Plus(1, m.RegistersOf(in.Operands[0]))
		}
	}
	if !m.hasRoom(m.hoisted, m.loop().Blocks...) {
		m.Elsewhere, m.hoisted = m.Elsewhere[:len(m.Elsewhere)-len(invariant)], flow.Registers{}
	}
}

func (m *Model) loop() *mir.Cycle { return m.Func.Cycles().Innermost(m.Position.Block) }

func (m *Model) isReadInLoop(def *mir.Instr, invariant []*mir.Instr) bool {
	return slices.ContainsFunc(m.Added, func(in *mir.Instr) bool {
		return !slices.Contains(invariant, in) && m.AccessOf(in, mir.Use(def.Operands[0].Reg))&flow.Reads != 0
	})
}

// Accept notes the registers that an edit which is about to be committed takes up.
func (m *Model) Accept() {
	if m.pressure != nil && m.hoisted != (flow.Registers{}) {
		for _, b := range m.loop().Blocks {
			m.pressure.byBlock[b.ID] = m.pressure.byBlock[b.ID].Plus(1, m.hoisted)
		}
	}
}
