package validate

import (
	"slices"

	"rwc/internal/check/vcgen"
	"rwc/term"
)

// problem says that where the premises hold in every lane, no goal is missed in any.
type problem struct {
	// VC has the lanes, the variables and the premises.
	vcgen.VC
	goals []goal
	// active holds in the lanes that run the root.
	active *term.Term
	// garbage is the variable that stands in for undefined bits.
	garbage *term.Term
	// readsUndefined says that the old code has a source that is undefined or always poison, so that a result may rightly be undefined.
	readsUndefined bool
	// poisons mask the bits of the old code's results that break a promise, such as nuw.
	poisons []*term.Term
	// identical names the things of which a part is the same term on both sides.
	identical []string
	numbering term.Numbering
}

// goal is the bits from low on of something that has that many.
type goal struct {
	vcgen.Goal
	low, bits int
}

func (p *problem) newVariable(v vcgen.Variable) *term.Term {
	p.Variables = append(p.Variables, v)
	return term.Var(v.Bits, len(p.Variables)-1)
}

// assume takes a fact about the active lanes.
func (p *problem) assume(fact *term.Term) {
	if p.Varies(fact) {
		fact = term.Implies(p.active, fact)
	}
	if !fact.Is(1) {
		p.Premises = append(p.Premises, fact)
	}
}

func (p *problem) aim(what string, when, expected, actual *term.Term) {
	p.aimAtPart(what, 0, expected.Bits, when, expected, actual)
}

func (p *problem) aimAtPart(what string, low, bits int, when, expected, actual *term.Term) {
	p.goals = append(p.goals, goal{vcgen.Goal{What: what, When: when, Expected: expected, Actual: actual}, low, bits})
}

func (p *problem) areAlike(a, b *term.Term) bool { return p.numbering.Of(a) == p.numbering.Of(b) }

// simplify drops the goals that hold trivially, and returns a fingerprint of the rest.
func (p *problem) simplify() (fingerprint uint64) {
	p.goals = slices.DeleteFunc(p.goals, func(g goal) bool {
		if !p.areAlike(g.Expected, g.Actual) && !g.When.Is(0) {
			return false
		}
		p.identical = append(p.identical, g.What)
		return true
	})
	if len(p.goals) == 0 {
		return 0
	}
	terms := append(slices.Clone(p.Premises), p.active, term.Const(64, uint64(p.Lanes)), term.Bool(p.readsUndefined))
	for _, g := range p.goals {
		terms = append(terms, g.When, g.Expected, g.Actual)
	}
	fingerprint = term.Fingerprint(terms...)
	for _, v := range term.Variables(terms...) {
		fingerprint = term.Mix(fingerprint, term.Hash(p.kindOf(v)))
	}
	return fingerprint
}

func (p *problem) kindOf(variable *term.Term) string {
	if v := &p.Variables[variable.Value]; v.PerLane {
		return "per lane"
	} else if v.Kind == vcgen.Exec {
		return "exec"
	}
	return "uniform"
}

// alike returns a function that gives a term its value in lane 0 when all lanes are alike.
func alike() func(*term.Term) *term.Term {
	return term.Transform(func(t *term.Term, args []*term.Term) *term.Term {
		switch t.Op {
		case term.OpLane:
			return t.Like(0)
		case term.OpBallot:
			return term.SExt(args[0], t.Bits)
		case term.OpLaneBit, term.OpAtLane:
			return term.Trunc(args[0], t.Bits)
		}
		return t.With(args...)
	})
}

// missed holds in a lane where a goal is missed in bits that the old code seems to define.
func (p *problem) missed() *term.Term {
	otherGarbage := term.Substitution(func(v *term.Term) *term.Term {
		if v.Value == p.garbage.Value {
			return term.Not(v)
		}
		return v
	})
	missed := term.Bool(false)
	for _, g := range p.goals {
		expected, actual := g.Expected, g.Actual
		if other := otherGarbage(expected); other != expected {
			free := term.Xor(expected, other)
			expected, actual = term.Or(expected, free), term.Or(actual, free)
		}
		missed = term.Or(missed, term.And(g.When, term.Ne(expected, actual)))
	}
	return missed
}

// rareCases lists the comparisons that only one side makes. Random inputs hardly ever make their operands equal.
func (p *problem) rareCases() (cases []*term.Term) {
	var expected, actual []*term.Term
	for _, g := range p.goals {
		expected, actual = append(expected, g.Expected), append(actual, g.Actual)
	}
	var made [2]map[int32]bool
	for side, terms := range [...][]*term.Term{actual, expected} {
		made[side] = map[int32]bool{}
		term.Walk(func(t *term.Term) {
			isComparison := (t.Op == term.OpEq || t.Op == term.OpULt || t.Op == term.OpSLt) && t.Args[0].Bits > 4
			if isComparison && !made[side][p.numbering.Of(t)] {
				made[side][p.numbering.Of(t)], cases = true, append(cases, t)
			}
		}, terms...)
	}
	return slices.DeleteFunc(cases, func(t *term.Term) bool { return made[0][p.numbering.Of(t)] && made[1][p.numbering.Of(t)] })
}
