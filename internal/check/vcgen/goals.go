package vcgen

import (
	"fmt"
	"maps"
	"slices"

	"rwc/dsl"
	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

func (m *machine) aim(what string, when, expected, actual *term.Term) {
	m.addGoal(Goal{What: what, When: when, Expected: expected, Actual: actual})
}

// aimWithin requires actual to hold only in lanes where expected does.
func (m *machine) aimWithin(what string, expected, actual *term.Term) {
	if expected != actual {
		m.aim(what, actual, expected, term.Bool(true))
	}
}

// rely states a goal that the proof needs, though a rule that misses it may be right.
func (m *machine) rely(doubt string, when, expected, actual *term.Term) {
	m.addGoal(Goal{Doubt: doubt, When: when, Expected: expected, Actual: actual})
}

func (m *machine) addGoal(g Goal) {
	if value, ok := g.Expected.Constant(); !ok || !g.Actual.Is(value) {
		m.Goals = append(m.Goals, g)
	}
}

// requireDefined notes when the goals from first on say anything at all. Any replacement
// refines a result that is wholly undefined, which is more often a gap in a meaning than a fact.
func (m *machine) requireDefined(what string, first int) {
	some := term.Bool(first == len(m.Goals) || m.matchesUndef)
	for _, g := range m.Goals[first:] {
		some = term.Or(some, term.NonZero(term.Not(m.freeBits(g.Expected, Undefined))))
	}
	if !some.Is(1) {
		m.Defined = append(m.Defined, Definedness{what, some})
	}
}

// stateGoals lists all that the rest of the function can see of the matched
// code. The engine makes sure that nothing reads what the replacement leaves out.
func (m *machine) stateGoals() {
	for slot, operands := range m.Names {
		for i, o := range operands {
			if _, isResult := m.results[o.Reg]; !isResult {
				continue
			}
			text, now := m.Expansion.Names[slot].Text, m.scope.Names[slot].List
			if m.Expansion.Names[slot].Kind != dsl.ListName {
				now = []binding{m.scope.Names[slot].Value}
			}
			if len(now) != len(operands) {
				m.refuse("%s has another length after the replacement", text)
				return
			}
			if m.Expansion.Names[slot].Kind == dsl.ListName {
				text = fmt.Sprintf("%s[%d]", text, i)
			}
			if now[i].Operand != o {
				m.Replaced = append(m.Replaced, o.Reg)
				first := len(m.Goals)
				m.aimAtResult(text, o, now[i])
				if m.requireDefined(text, first); m.isInvariant(o) {
					m.Goals, m.invariant = m.Goals[:first], slices.Clone(m.Goals[first:])
				}
			}
		}
	}
	m.aimAtPhysical()
	m.aimAtEffects()
	if len(m.pattern.jumps)+len(m.replacement.jumps) > 0 {
		m.aimAtBranch()
	}
	m.dropDefaults()
}

// dropDefaults is for the undefined bits of a matched result that the replacement reads.
// The instruction that gives them then stays, so the rule cannot pick their value.
func (m *machine) dropDefaults() {
	if !slices.ContainsFunc(m.Variables, func(v Variable) bool { return v.Default != nil }) {
		return
	}
	var read []*term.Term
	for _, g := range m.Goals {
		read = append(read, g.When, g.Actual)
	}
	for _, v := range term.Variables(read...) {
		m.Variables[v.Value].Default = nil
	}
}

// aimAtBranch compares the paths of the active lanes. A branch on EXEC is there
// to keep a wave with none from going on, so it is compared even then.
func (m *machine) aimAtBranch() {
	exec := m.firstExec
	expected, onExecAlone := destination(m.pattern.jumps), true
	term.Walk(func(t *term.Term) { onExecAlone = onExecAlone && (t.Op != term.OpVar || t == exec) }, expected)
	m.aim("the block that control goes to", term.Or(term.Bool(onExecAlone), term.NonZero(exec)), expected, destination(m.replacement.jumps))
}

func (m *machine) aimAtResult(text string, result mir.Operand, now binding) {
	storage := m.storage(result)
	// The engine moves a scalar to the vector unit only if active lanes alone read it.
	if storage == target.Uniform && now.isNew && m.storage(now.Operand) == target.PerLane && !m.policy.AsWritten {
		storage, m.Rebanks = target.PerLane, true
	}
	if !now.IsReg() || (m.storage(now.Operand) == target.PerLane) != (storage == target.PerLane) {
		copied := m.copyTo(*m.Func.Reg(result.Reg), now)
		if m.stopped() {
			return
		}
		now = copied[0]
	}
	if class := m.Func.Reg(now.Reg).Class; class != 0 && now.Sub == 0 && storage != target.LaneMask &&
		(m.Processor.ClassBits(class)+31)/32 != (m.width(result)+31)/32 {
		m.refuse("%s cannot hold the replacement's result", text)
	}
	// A lane mask's inactive lanes count from selection on, where rules rely on compares to clear them.
	active := m.Active()
	expected := m.results[result.Reg]
	if storage == target.LaneMask && m.Expansion.Rule.Pass != dsl.Divergence {
		m.aim(text, term.Or(active, term.Bool(m.Expansion.Rule.Pass == dsl.Select)), term.LaneBit(m.take(expected, 0, m.Lanes)), term.LaneBit(m.take(now.value, 0, m.Lanes)))
		return
	}
	when := term.Or(term.Bool(storage != target.PerLane || m.pattern.writesAllLanes), active)
	for low, bits := 0, expected.Bits(); low < bits; low += 64 {
		what, width := text, min(64, bits-low)
		if bits > 64 {
			what = fmt.Sprintf("%s[%d:%d]", text, low+width-1, low)
		}
		was, is := expected.Slice(low, low+width).Term(), m.take(now.value, low, width)
		if excused := m.Excused[result.Reg]; excused != nil && excused.Bits == bits {
			was, is = term.Or(was, excused), term.Or(is, excused)
		}
		m.aim(what, when, was, is)
	}
}

// aimAtPhysical compares SCC as the rule says, EXEC, and the registers that are results of the root.
func (m *machine) aimAtPhysical() {
	p, root := m.Processor, m.Root()
	for _, r := range slices.Sorted(maps.Keys(m.pattern.written)) {
		isResult := m.Expansion.Provides(p, r) ||
			slices.ContainsFunc(root.Operands[:root.NumDefs()], func(o mir.Operand) bool { return o.IsPhysical() && p.Overlaps(o.Reg, r) })
		if r == p.Condition() || p.IsInherited(r) || !isResult || m.written[r] == nil {
			continue
		}
		when := term.Or(term.Bool(m.storage(mir.Use(r)) != target.PerLane), m.active())
		for low, bits := 0, m.written[r].Bits(); low < bits; low += 64 {
			m.aim("$"+p.PhysRegName(r), when, m.pattern.written[r].Slice(low, low+64).Term(), m.written[r].Slice(low, low+64).Term())
		}
	}
	m.aimAtInherited()
	if m.Expansion.ConditionOut == dsl.ConditionFree {
		return
	}
	expected := m.conditions[len(m.conditions)-1][1]
	if expected == nil {
		m.giveUp("the meaning of %s leaves out SCC", p.OpcodeName(root.Op))
		return
	}
	inverted := term.Bool(m.Expansion.ConditionOut == dsl.ConditionInverted)
	first, name := len(m.Goals), "$"+p.PhysRegName(p.Condition())
	m.aim(name, term.Bool(true), term.Xor(expected.Term(), inverted), m.physical(p.Condition()).Term())
	m.requireDefined(name, first)
}

// aimAtInherited compares the registers that are always live, such as EXEC and the stack pointer.
func (m *machine) aimAtInherited() {
	for _, r := range slices.Sorted(maps.Keys(m.Physical)) {
		expected := m.pattern.written[r]
		if expected == nil {
			expected = m.Physical[r]
		}
		if actual := m.current(r); m.Processor.IsInherited(r) && !slices.Equal(expected, actual) {
			for low := 0; low < expected.Bits(); low += 64 {
				m.aim("$"+m.Processor.PhysRegName(r), term.Bool(true), expected.Slice(low, low+64).Term(), actual.Slice(low, low+64).Term())
			}
		}
	}
}

// destination tells the blocks that the jumps lead to apart; falling through is zero.
func destination(jumps []jump) *term.Term {
	to := term.Const(64, 0)
	for _, j := range slices.Backward(jumps) {
		to = term.Ite(j.taken, exactValue(j.to).Term(), to)
	}
	return to
}
