// Package instance builds small MIR functions in which a rule's pattern occurs:
// with constants that satisfy its guards, inputs of the kinds that its hooks ask
// for, and, if wanted, surroundings that tempt a wrong rewrite. It needs no
// solver. It may import mir, term, target, dsl, matcher, and its siblings vcgen,
// search and typing.
package instance

import (
	"math/rand/v2"
	"slices"

	"rwc/dsl"
	"rwc/internal/check/search"
	"rwc/internal/check/typing"
	"rwc/internal/check/vcgen"
	"rwc/matcher"
	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// Instance is a function that holds a pattern. Whether the rule fires there is
// for the engine to say.
type Instance struct {
	Processor target.Processor
	Function  *mir.Function
	// Preset has the inputs that the search came upon, by register.
	Preset map[mir.Reg][]uint64
}

// Style says what to build round the pattern.
type Style uint8

// The styles.
const (
	// Plain is what the rule most likely fires on.
	Plain Style = iota
	// Hostile adds copies, other readers, and changes to SCC, EXEC and inputs, and may leave SSA.
	Hostile
)

// guardMoves is the effort spent on satisfying the guards once.
const guardMoves = 600

// Suited lists those of the processors on which e might fire.
func Suited(e *dsl.Expansion, processors []target.Processor) []target.Processor {
	return slices.DeleteFunc(slices.Clone(processors), func(p target.Processor) bool { return !typing.Suits(e, p) })
}

// Random builds an instance of e on p, one of many. It returns nil if it finds
// none this time.
func Random(e *dsl.Expansion, p target.Processor, style Style, random *rand.Rand) *Instance {
	variants := matcher.Variants(p, e)
	commuted := *e
	commuted.Pattern = nil
	for _, line := range variants[random.IntN(len(variants))].Pattern {
		commuted.Pattern = append(commuted.Pattern, *line)
	}
	const maxAssignments = 8
	tried := 0
	for s := range typing.Shuffled(&commuted, p, random) {
		vcs := slices.DeleteFunc(vcgen.All(s), func(c *vcgen.VC) bool { return c.Refusal != "" })
		if len(vcs) > 0 {
			c := vcs[random.IntN(len(vcs))]
			if values, ok := c.Search(random, guardMoves, c.Active()); ok {
				askLess(c, values)
				return Build(s, c, values, style, random)
			}
		}
		if tried++; tried == maxAssignments {
			break
		}
	}
	return nil
}

// askLess clears the bits of the hooks' answers that the guards can do without,
// so that known bits leave the inputs as free as they may be.
func askLess(c *vcgen.VC, values search.Values) {
	for id, v := range c.Variables {
		if v.Kind != vcgen.Answer || v.Bits == 1 {
			continue
		}
		premises := c.OneLane()(term.All(slices.Concat(c.Premises, c.Likely)...))
		alone := term.Substitution(func(other *term.Term) *term.Term {
			if int(other.Value) == id {
				return other
			}
			return other.Like(values[other.Value])
		})(premises)
		for bit := range term.LanesIn(values[id]) {
			if less := values[id] &^ (1 << bit); alone.Eval(func(int) uint64 { return less }) == 1 {
				values[id] = less
			}
		}
	}
}

// Build writes the type assignment out with the VC's variables at those values. It
// returns nil if that cannot be done legally.
func Build(s *typing.Assignment, c *vcgen.VC, values search.Values, style Style, random *rand.Rand) *Instance {
	return newBuilder(s, c, values, style, random).build()
}

func newBuilder(s *typing.Assignment, c *vcgen.VC, values search.Values, style Style, random *rand.Rand) *builder {
	return &builder{
		Editor: NewEditor(s.NewFunction(), s.Processor), assignment: s, vc: c, values: values, oneLane: c.OneLane(),
		style: style, random: random, regs: map[mir.Reg]mir.Reg{},
	}
}
