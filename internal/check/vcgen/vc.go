// Package vcgen runs a rule's pattern and its replacement on symbols, and states
// as terms what must hold for the rule to be right. The prover hands these to
// z3; the fuzzer searches them for constants and inputs worth running. It may
// import rewrite and what that may, and its siblings search and typing.
package vcgen

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"rwc/internal/check/search"
	"rwc/mir"
	"rwc/term"
)

// VC says that where the premises hold in every lane, no goal fails in any.
// It speaks of one path through the replacement's `if` and `for`.
type VC struct {
	Lanes int
	// Variables[i] describes term.Var i.
	Variables []Variable
	Premises  []*term.Term
	Goals     []Goal
	// Defined lists the results that the pattern may leave wholly undefined.
	Defined []Definedness
	// Likely is what the engine's hooks say in practice, beyond what they promise.
	Likely []*term.Term

	// Refusal, if set, is why the engine never carries this path out.
	Refusal string
	// Gap, if set, is why the goals could not be stated. The premises still hold.
	Gap string
	// Opaque names the operations met that have no meaning.
	Opaque []string

	// Operands has what each line of the type assignment reads, by operand.
	Operands [][]Value
	// Inputs has the values of the type assignment's operands that no line defines.
	Inputs map[mir.Operand]Value
	// Emitted lists the replacement's instructions.
	Emitted []Emitted
	// Replaced are the type assignment's registers that get new values.
	Replaced []mir.Reg
	// Excused has, for some of them, the bits that need not be right.
	Excused map[mir.Reg]*term.Term
	// Rebanks says that one of them goes from a scalar to a vector register.
	Rebanks bool
	// Physical has the values that physical registers hold before the pattern.
	Physical map[mir.Reg]Value
	// BitFacts are the premises that come of hooks which answer with a number, such as known bits.
	BitFacts []*term.Term

	firstExec *term.Term
	derived   derived
}

// derived keeps what has been made of a VC's terms, which a proof asks for again and again.
type derived struct {
	fails              map[Goal]*term.Term
	defaulted, oneLane func(*term.Term) *term.Term
}

// Variable is something that a VC holds for all values of.
type Variable struct {
	Kind    VariableKind
	Text    string
	Bits    int
	PerLane bool
	// Default is one value that an Undefined or Poison variable may take. It is nil if the VC must hold for all.
	Default *term.Term
}

// VariableKind says where a variable's value comes from.
type VariableKind uint8

// The kinds of variable.
const (
	Constant  VariableKind = iota // a number in the matched code
	Input                         // a register, or memory
	Exec                          // the active lanes
	Answer                        // what a hook says of the code
	Garbage                       // bits that the replacement leaves undefined
	Undefined                     // bits that the pattern leaves undefined: the rule may pick them
	Poison                        // the same, and so is all that is computed from them
)

// Goal is one thing that the replacement must get as the pattern does.
type Goal struct {
	What string
	// Doubt, set in place of What, is why there is no proof if the goal is missed. The rule may be right even so.
	Doubt string
	// When holds in the lanes that count.
	When             *term.Term
	Expected, Actual *term.Term
}

// Definedness holds where some bit of a result is defined. A VC in which it never does proves nothing.
type Definedness struct {
	What  string
	Holds *term.Term
}

// Fails holds in a lane where the goal is missed.
func (c *VC) Fails(g Goal) *term.Term {
	if c.derived.fails == nil {
		c.derived.fails = map[Goal]*term.Term{}
	}
	if c.derived.fails[g] == nil {
		expected, free := c.splitFree(g.Expected)
		c.derived.fails[g] = term.And(g.When, term.Ne(term.Or(expected, free), term.Or(g.Actual, free)))
	}
	return c.derived.fails[g]
}

// Wrong holds in a lane where a goal is missed that would refute the rule. It leaves
// out the goals whose sides are written alike for one lane, since it is meant for Search.
func (c *VC) Wrong() *term.Term {
	wrong := term.Bool(false)
	for _, g := range c.Goals {
		if g.Doubt == "" && term.Fingerprint(c.OneLane()(g.Expected)) != term.Fingerprint(c.OneLane()(g.Actual)) {
			wrong = term.Or(wrong, c.Fails(g))
		}
	}
	return wrong
}

// Defaulted returns a function that gives the pattern's undefined bits their defaults.
func (c *VC) Defaulted() func(*term.Term) *term.Term {
	if c.derived.defaulted == nil {
		c.derived.defaulted = term.Substitution(func(v *term.Term) *term.Term {
			return cmp.Or(c.derived.defaulted(c.Variables[v.Value].Default), v)
		})
	}
	return c.derived.defaulted
}

// OneLane returns a function that gives a term its value when only lane 0 may be
// active and the pattern's undefined bits take their defaults.
func (c *VC) OneLane() func(*term.Term) *term.Term {
	if c.derived.oneLane != nil {
		return c.derived.oneLane
	}
	c.derived.oneLane = term.Transform(func(t *term.Term, args []*term.Term) *term.Term {
		switch {
		case t.Op == term.OpVar && c.Variables[t.Value].Default != nil:
			return c.derived.oneLane(c.Variables[t.Value].Default)
		case t.Op == term.OpVar && c.Variables[t.Value].Kind == Exec:
			return term.And(t, t.Like(1))
		case t.Op == term.OpLane:
			return t.Like(0)
		case t.Op == term.OpBallot, t.Op == term.OpLaneBit, t.Op == term.OpAtLane:
			return term.Resize(args[0], t.Bits)
		}
		return t.With(args...)
	})
	return c.derived.oneLane
}

// Active holds in the lanes that are active before the pattern.
func (c *VC) Active() *term.Term { return term.LaneBit(c.firstExec) }

// Search looks for values that satisfy the premises, what is likely, and more in one lane.
func (c *VC) Search(random *rand.Rand, moves int, more ...*term.Term) (search.Values, bool) {
	return search.Solve(Value(slices.Concat(c.Premises, c.Likely, more)).each(c.OneLane()), len(c.Variables), random, moves)
}
