package edit

import (
	"slices"

	"rwc/dsl"
	"rwc/internal/flow"
	"rwc/mir"
)

// This file follows the physical registers that a pattern reads without binding a name to them.

// UsualUnnamedReads is room for their list on the stack.
const UsualUnnamedReads = 3

// AppendUnnamedReads appends the physical registers that Matched[i] reads implicitly or
// that the pattern spells out.
func (m *Match) AppendUnnamedReads(reads []mir.Operand, i int) []mir.Operand {
	line := &m.Expansion.Pattern[i]
	for h := line.NumDefs; h < len(line.Operands); h++ {
		if hole := &line.Operands[h]; hole.Kind == dsl.ExactHole && hole.Exact.IsReg() {
			reads = append(reads, mir.Use(m.Processor.AtWaveWidth(hole.Exact.Reg)))
		}
	}
	for _, r := range m.Describe(m.Matched[i]).ImplicitUses {
		if r = m.Processor.AtWaveWidth(r); r != m.Processor.Exec() || !m.RanInMoreLanes(m.Matched[i]) {
			reads = append(reads, mir.Use(r))
		}
	}
	if m.Policy.TakesOverRoot {
		// Generic code leaves EXEC to the structure of the control flow.
		reads = slices.DeleteFunc(reads, func(o mir.Operand) bool { return o.Reg == m.Processor.Exec() })
	}
	return reads
}

// RanInMoreLanes reports whether in was matched only for what the root's lanes got from it.
func (m *Match) RanInMoreLanes(in *mir.Instr) bool {
	return in.Block != m.Root.Block && !m.Reaches(in, m.Root)
}

// WriterAbove is the line of the pattern from which line i reads place, or -1.
func (m *Match) WriterAbove(i int, place mir.Operand) int {
	line := &m.Expansion.Pattern[i]
	if place.Reg == m.Processor.Condition() {
		return line.ConditionFrom
	}
	for _, handed := range line.Handed {
		if m.Overlaps(mir.Use(handed.Reg), place) {
			return handed.From
		}
	}
	return -1
}

// ReaderAbove is the nearest line above line i that reads some of place, or -1.
func (m *Match) ReaderAbove(i int, place mir.Operand) int {
	overlaps := func(o mir.Operand) bool { return m.Overlaps(o, place) }
	for j := i - 1; j >= 0; j-- {
		if slices.ContainsFunc(m.AppendUnnamedReads(make([]mir.Operand, 0, UsualUnnamedReads), j), overlaps) {
			return j
		}
	}
	return -1
}

// ReadBy is place as the matched instruction reads it, which may be as undef.
func (m *Match) ReadBy(in *mir.Instr, place mir.Operand) flow.Value {
	isUndef := func(o mir.Operand) bool { return o.Is(mir.Undef) && !o.IsDef() && m.Overlaps(o, place) }
	if slices.ContainsFunc(in.Operands, isUndef) && m.AccessOf(in, place)&flow.Reads == 0 {
		place.Flags |= mir.Undef
	}
	return flow.Value{Operand: place, At: in}
}

// ConditionRead is the flag that the replacement starts with. Its At is nil at the end of a block.
func (m *Match) ConditionRead() flow.Value {
	from := m.Expansion.ConditionIn
	if from.After {
		return flow.Value{Operand: m.Condition(), At: m.Matched[from.Match].Next}
	}
	return m.ReadBy(m.Matched[from.Match], m.Condition())
}
