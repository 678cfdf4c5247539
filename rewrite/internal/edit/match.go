package edit

import (
	"slices"

	"rwc/dsl"
	"rwc/internal/flow"
	"rwc/internal/policy"
	"rwc/internal/refusal"
	"rwc/mir"
)

// Match is a pattern that has been found in a function.
type Match struct {
	*flow.Flow
	Policy    *policy.Policy
	Expansion *dsl.Expansion
	// Matched parallels the pattern.
	Matched []*mir.Instr
	// Names are what the pattern has bound.
	Names []dsl.Bound[flow.Value, uint64]
	// Root is the last in its block of the pattern's roots.
	Root *mir.Instr
	// Replaced are the root and the other matched instructions whose results the rule defines anew.
	Replaced []*mir.Instr
}

// Set makes m the match of e at those instructions.
func (m *Match) Set(e *dsl.Expansion, matched []*mir.Instr, root *mir.Instr) {
	m.Expansion, m.Matched, m.Root = e, matched, root
	m.Replaced = append(m.Replaced[:0], m.Root)
	for i, in := range matched {
		if !slices.Contains(m.Replaced, in) && in != m.LoopPHI() && m.redefines(&e.Pattern[i]) {
			m.Replaced = append(m.Replaced, in)
		}
	}
}

func (m *Match) redefines(line *dsl.Match) bool {
	return slices.ContainsFunc(line.Operands[:line.NumDefs], func(hole dsl.Hole) bool {
		return (hole.Kind == dsl.ValueHole || hole.Kind == dsl.ListHole) && defines(m.Expansion.Steps, hole.Slot)
	})
}

func defines(steps []dsl.Step, slot dsl.Slot) bool {
	isSlot := func(r dsl.Result) bool { return r.Kind == dsl.NamedResult && r.Ref.Slot == slot }
	for step := range dsl.AllSteps(steps) {
		if emit, ok := step.(*dsl.Emit); ok && slices.ContainsFunc(emit.Results, isSlot) {
			return true
		}
		if alias, ok := step.(*dsl.Alias); ok && alias.To.Slot == slot {
			return true
		}
	}
	return false
}

// AppendPositions appends the instructions before which the replacement may go: the
// root or the point where several meet, then the matched instructions above in its block, nearest first.
func (m *Match) AppendPositions(list []*mir.Instr) []*mir.Instr {
	last := m.Root
	if len(m.Expansion.OtherRoots) > 0 {
		last = m.meetingPoint()
	}
	list = append(list, last)
	if m.Policy.TakesOverRoot || m.LoopPHI() != nil || m.Describe(m.Root).Is(mir.Ordered|mir.Terminator) {
		return list
	}
	for _, in := range m.Matched {
		if in.Block == m.Root.Block && in.Before(last) && !slices.Contains(list, in) {
			list = append(list, in)
		}
	}
	slices.SortFunc(list, func(a, b *mir.Instr) int {
		if b.Before(a) {
			return -1
		}
		return 1
	})
	return list
}

// Blame ends the reason with the name of the instruction in the way.
func (m *Match) Blame(refused *refusal.Refusal, culprit *mir.Instr) *refusal.Refusal {
	refused.Reason += " " + m.OpcodeName(culprit)
	refused.Culprit = culprit
	return refused
}

// StillRead refuses because reader, or a later block if it is nil, needs place.
func (m *Match) StillRead(place mir.Operand, reader *mir.Instr) *refusal.Refusal {
	if reader == nil {
		return refusal.New(refusal.Live, "%s is live at the end of the block", m.RegName(place))
	}
	return m.Blame(refusal.New(refusal.Live, "%s is live: read by", m.RegName(place)), reader)
}

// OpcodeName names in for a refusal.
func (m *Match) OpcodeName(in *mir.Instr) string {
	if in.Op == mir.UnknownOpcode {
		return "an unknown instruction"
	}
	return m.Processor.OpcodeName(in.Op)
}

// RegName names the register of o for a refusal.
func (m *Match) RegName(o mir.Operand) string { return m.Func.FormatOperand(mir.Use(o.Reg)) }

// ComesFromReplaced reports whether a replaced instruction may have written some of v.
func (m *Match) ComesFromReplaced(v flow.Value) bool {
	if def, _ := m.OnlyDef(v.Reg); def != nil {
		return slices.Contains(m.Replaced, def)
	}
	for _, in := range m.Replaced {
		if m.MayWrite(in, v.Operand) && m.Feeds(in, v) {
			return true
		}
	}
	return false
}
