package vcgen

import (
	"fmt"
	"maps"
	"slices"

	"rwc/dsl"
	"rwc/internal/check/typing"
	"rwc/term"
)

// maxPaths bounds the ways through one replacement.
const maxPaths = 256

// All returns a VC for each path through the replacement.
func All(s *typing.Assignment) []*VC { return appendPaths(nil, s, nil) }

// pins gives values to some of the pattern's numbers.
type pins map[dsl.Slot]uint64

func appendPaths(vcs []*VC, s *typing.Assignment, pinned pins) []*VC {
	var decisions []bool
	for len(vcs) <= maxPaths {
		m := newMachine(s, decisions)
		m.pinned, m.lowBits = pinned, map[uint64]uint64{}
		m.state()
		if len(vcs) == maxPaths {
			m.Refusal, m.Gap, m.Premises = "", fmt.Sprintf("the replacement has more than %d paths", maxPaths), nil
			return append(vcs, m.VC)
		}
		if !slices.ContainsFunc(m.Premises, func(t *term.Term) bool { return t.Is(0) }) {
			vcs = append(vcs, m.VC)
		}
		for _, more := range m.cases {
			vcs = appendPaths(vcs, s, more)
		}
		// Take the other side of the last fork that has one left.
		for decisions = m.decisions; len(decisions) > 0 && !decisions[len(decisions)-1]; {
			decisions = decisions[:len(decisions)-1]
		}
		if len(decisions) == 0 {
			break
		}
		decisions[len(decisions)-1] = false
	}
	return vcs
}

// fork decides cond one way in this run, and the other way in a later one.
func (m *machine) fork(cond *term.Term) bool {
	if value, ok := cond.Constant(); ok || m.stopped() {
		return ok && value != 0
	}
	if m.forks == len(m.decisions) {
		m.decisions = append(m.decisions, true)
	}
	taken := m.decisions[m.forks]
	m.forks++
	m.assume(term.Xor(cond, term.Bool(!taken)))
	return taken
}

// concreteRange bounds the values that concretize tries: any bit's place in a register.
const concreteRange = 1024

// concretize is for a number that must be a constant. If only the low bits of the pattern's number in t matter, there is a
// path for each setting of those. Otherwise later runs pin it to each small value that the premises allow, and this run gives up on the others.
func (m *machine) concretize(t *term.Term) *term.Term {
	variables := term.Variables(t)
	if len(variables) == 0 || m.stopped() {
		return t.Like(t.Value)
	}
	only := variables[:1]
	if len(variables) == 1 && followsFromLowBits(t) {
		return t.Like(withLowBits(t, m.settleLowBits(only[0])).Min)
	}
	slot := slices.IndexFunc(m.scope.Names, func(n name) bool { return n.Number != nil && slices.Equal(term.Variables(n.Number), only) })
	bounds := term.All(slices.DeleteFunc(slices.Clone(m.Premises), func(premise *term.Term) bool {
		return !slices.Equal(term.Variables(premise), only) || premise.Has(term.OpApply)
	})...)
	for value := uint64(0); slot >= 0 && slot < len(m.Names) && m.Names[slot] != nil && value < concreteRange; value++ {
		if value <= term.Mask(only[0].Bits) && bounds.Eval(func(int) uint64 { return value }) == 1 {
			more := pins{dsl.Slot(slot): value}
			maps.Copy(more, m.pinned)
			m.cases = append(m.cases, more)
			m.assume(term.Ne(only[0], only[0].Like(value)))
		}
	}
	m.giveUp("an operand or a memory operand depends on a constant that may have too many values")
	return t.Like(0)
}

// lowSettings counts the settings of a number's low bits: enough for a byte's place in a line of the cache.
const lowSettings = 64

// withLowBits bounds t, whose only variable ends in those bits.
func withLowBits(t *term.Term, low uint64) term.Bounds {
	return t.Bounds(func(v *term.Term) term.Bounds { return term.Known{Zero: ^low % lowSettings, One: low}.Bounds(v.Bits) })
}

func followsFromLowBits(t *term.Term) bool {
	for low := range uint64(lowSettings) {
		if b := withLowBits(t, low); b.Min != b.Max {
			return false
		}
	}
	return true
}

// settleLowBits decides the low bits of a variable for the rest of this run.
func (m *machine) settleLowBits(v *term.Term) uint64 {
	if low, ok := m.lowBits[v.Value]; ok {
		return low
	}
	own := slices.DeleteFunc(slices.Clone(m.Premises), func(premise *term.Term) bool { return !slices.Equal(term.Variables(premise), []*term.Term{v}) })
	for low := range min(lowSettings-1, term.Mask(v.Bits)) + 1 {
		isRuledOut := slices.ContainsFunc(own, func(premise *term.Term) bool { return withLowBits(premise, low).Max == 0 })
		if !isRuledOut && m.fork(term.Eq(term.And(v, v.Like(lowSettings-1)), v.Like(low))) {
			m.lowBits[v.Value] = low
			return low
		}
	}
	m.assume(term.Bool(false)) // no setting is left
	return 0
}
