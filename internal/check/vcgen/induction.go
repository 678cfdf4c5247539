package vcgen

import (
	"slices"

	"rwc/dsl"
	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// A rule with a loop's PHI is proved by induction over the trips. Its invariant is that one result
// is what the replacement makes it: that of the PHI if the replacement defines it, and else the root's.

// carried is the result of a PHI on some trip, and the values that it gets.
type carried struct{ now, start, next Value }

// enterLoop gives the matched PHI any value, since it may be any trip.
func (m *machine) enterLoop() {
	result := m.Lines[m.Expansion.Induction.PHI].Operands[0]
	m.oldPHI.now = m.newValue(Input, m.Lines[m.Expansion.Induction.PHI].Holes[0].Text, m.width(result), m.storage(result) == target.PerLane)
	m.results[result.Reg] = m.oldPHI.now
}

// readLoopPHI reads the matched PHI's values, once all the lines have run.
func (m *machine) readLoopPHI() {
	phi := m.Expansion.Induction.PHI
	for j := dsl.PHIStart; j < len(m.Operands[phi]); j++ {
		m.Operands[phi][j] = m.matchedOperand(&m.Lines[phi], j)
	}
	m.oldPHI.start, m.oldPHI.next = m.Operands[phi][dsl.PHIStart], m.Operands[phi][dsl.PHINext]
}

// startPHI turns the copy of the new PHI's first value into the PHI.
func (m *machine) startPHI(start binding) binding {
	m.newPHI = carried{now: m.newValue(Input, "the new PHI", start.value.Bits(), m.storage(start.Operand) == target.PerLane), start: start.value}
	m.newPHIInfo = *m.Func.Reg(start.Reg)
	start.value = m.newPHI.now
	return start
}

// closeLoop gives the new PHI its second value.
func (m *machine) closeLoop() {
	next, ok := m.scope.One(m.Expansion.Induction.Next)
	if !ok {
		m.refuse("the new PHI has no second value")
	} else if copied := m.copyTo(m.newPHIInfo, next); !m.stopped() {
		m.newPHI.next = copied[0].value
	}
}

// isInvariant reports whether the goals about the result o are those that the induction carries.
func (m *machine) isInvariant(o mir.Operand) bool {
	line := m.Root()
	if m.Expansion.Induction == nil {
		return false
	} else if m.Expansion.Induction.HasWitness {
		line = &m.Lines[m.Expansion.Induction.PHI]
	}
	return line.NumDefs() > 0 && line.Operands[0].Reg == o.Reg
}

// induct lets the goals assume the invariant, and adds that it holds on the first trip and lasts.
func (m *machine) induct() {
	// These two stand for an earlier trip, of which the premises say nothing.
	old, now := m.earlier(m.oldPHI.now), m.earlier(m.newPHI.now)
	onTrip := func(old, now Value) func(*term.Term) *term.Term {
		return term.Substitution(func(v *term.Term) *term.Term {
			if i := slices.Index(m.oldPHI.now, v); i >= 0 {
				return m.take(old, 64*i, v.Bits)
			} else if i := slices.Index(m.newPHI.now, v); i >= 0 {
				return m.take(now, 64*i, v.Bits)
			}
			return v
		})
	}
	earlier := onTrip(old, now)
	first, next := onTrip(m.oldPHI.start, m.newPHI.start), onTrip(m.oldPHI.next.each(earlier), m.newPHI.next.each(earlier))
	holds, phis, steady := term.Bool(true), slices.Concat(m.oldPHI.now, m.newPHI.now), slices.Clone(m.oldPHI.next)
	for _, g := range m.invariant {
		holds, steady = term.And(holds, term.Implies(g.When, term.Eq(g.Expected, g.Actual))), append(steady, g.Expected, g.Actual)
	}
	if !m.isSteady(steady, phis) || !m.isSteady(m.oldPHI.start, nil) ||
		!m.isSteady(m.newPHI.next.each(m.asVectors), phis) || !m.isSteady(m.newPHI.start.each(m.asVectors), nil) {
		m.giveUp("what the loop carries depends on more than the PHIs and the values from before the loop")
		return
	}
	inAllLanes := term.Not(term.NonZero(term.Ballot(term.Not(holds), m.Lanes)))
	for i, g := range m.Goals {
		if m.Varies(g.When) {
			m.Goals[i].When = term.And(g.When, holds)
		} else {
			m.Goals[i].When = term.And(g.When, inAllLanes)
		}
	}
	for _, g := range m.invariant {
		m.aim(g.What+" on the first trip", g.When, first(g.Expected), first(g.Actual))
		m.aim(g.What+" on the next trip", term.And(g.When, earlier(holds)), next(g.Expected), next(g.Actual))
	}
}

// asVectors takes each read of one lane for its vector. Such a read stays at the root, or stands for a copy
// to a scalar register, in whose place the engine reads the scalar that the vector came from.
func (m *machine) asVectors(t *term.Term) *term.Term {
	return term.Transform(func(t *term.Term, args []*term.Term) *term.Term {
		if t.Op == term.OpAtLane && !m.Varies(t) {
			return args[0]
		}
		return t.With(args...)
	})(t)
}

func (m *machine) earlier(phi Value) Value {
	return phi.each(func(v *term.Term) *term.Term {
		like := m.Variables[v.Value]
		like.Text += ", a trip earlier"
		return m.newVariable(like)
	})
}

// isSteady reports whether the terms are the same functions of the PHIs on every trip, in a lane that makes the trip.
func (m *machine) isSteady(terms, phis Value) bool {
	fixed := slices.Clone(phis)
	steps := m.Expansion.Feeding(dsl.PHINext)
	for i, line := range m.Lines {
		if i < len(m.Lines)-1 || steps[i] || !m.Expansion.Induction.HasWitness {
			for _, o := range line.Operands {
				fixed = append(fixed, m.Inputs[mir.Use(o.Reg)]...)
			}
		}
	}
	inActiveLane := term.Transform(func(t *term.Term, args []*term.Term) *term.Term {
		if t.Op == term.OpLaneBit && t.Args[0] == m.firstExec && !slices.ContainsFunc(m.invariant, func(g Goal) bool { return g.When.Is(1) }) {
			return term.Bool(true)
		}
		return t.With(args...)
	})
	steady := true
	term.Walk(func(t *term.Term) {
		isFixed := t.Op != term.OpVar || slices.Contains(fixed, t) || m.Variables[t.Value].Kind == Constant || m.Variables[t.Value].Kind == Answer
		steady = steady && isFixed && t.Op != term.OpAtLane && t.Op != term.OpBallot
	}, terms.each(inActiveLane)...)
	return steady
}
