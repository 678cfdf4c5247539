// Package typing lists a pattern's type assignments. Each is the pattern as MIR, with
// a choice for what the pattern leaves open: types, banks, the lengths of lists, the memory
// access. Constants stay open. The prover reasons about type assignments, and instances are
// built from them. It may import rewrite and what that may, and internal/check.
package typing

import (
	"iter"
	"math/rand/v2"
	"slices"

	"rwc/dsl"
	"rwc/internal/check"
	"rwc/internal/flow"
	"rwc/mir"
	"rwc/target"
)

// Assignment is one way for an expansion to match on one processor.
type Assignment struct {
	Expansion *dsl.Expansion
	Processor target.Checkable
	// Func declares the registers. Its one block is empty.
	Func *mir.Function
	Flow *flow.Flow
	// Lines parallels the pattern.
	Lines []Line
	// Names has the operands that each name of the pattern stands for.
	Names [][]mir.Operand
	// Lengths are those picked for the pattern's lists.
	Lengths []int
	Mode    target.Mode
	// FlagsMatter, once set by whoever is given an assignment, has All go on to
	// volatile and atomic accesses, for which a plain one otherwise stands.
	FlagsMatter bool

	choices  []choice
	deadEnds int
	cells    []*cell
	// blocks counts those named, which are numbered from 1.
	blocks int64
	// open are the groups whose type the pattern does not state.
	open []*group
	// scratch spares isWellTyped, which runs millions of times, an allocation.
	scratch []mir.Type
}

// Line is one matched instruction. A constant's place is held by a register
// where one is allowed, and by an opaque operand elsewhere.
type Line struct {
	*mir.Instr
	// Holes and Roles parallel the explicit operands and any tied implicit one, which follows them.
	Holes []*dsl.Hole
	Roles []Role
}

// Root is the last line.
func (s *Assignment) Root() *Line { return &s.Lines[len(s.Lines)-1] }

// Types lists the types that were picked because the pattern states none.
func (s *Assignment) Types() (types []mir.Type) {
	for _, g := range s.open {
		types = append(types, g.shape)
	}
	return types
}

// HasOpaqueIntrinsic reports whether some intrinsic has no meaning with types that were picked for it.
func (s *Assignment) HasOpaqueIntrinsic() bool {
	return len(s.open) > 0 && slices.ContainsFunc(s.Lines, func(line Line) bool {
		return s.signature(&line).IsIntrinsic && s.Processor.Meaning(s.Func, line.Instr).Opaque != ""
	})
}

// Choices describes the float mode and the registers whose types were picked.
func (s *Assignment) Choices() (choices []check.Assignment) {
	for slot, operands := range s.Names {
		if len(operands) == 0 || !operands[0].IsVirtual() || !slices.Contains(s.open, s.cells[operands[0].Reg.Index()].group) {
			continue
		}
		info := s.Func.Reg(operands[0].Reg)
		shape := info.Type.String()
		if info.Bank != 0 {
			shape = s.Processor.BankName(info.Bank) + "(" + shape + ")"
		}
		choices = append(choices, check.Assignment{Name: "type(" + s.Expansion.Names[slot].Text + ")", Value: shape})
	}
	if s.Mode.Name != "" {
		choices = append(choices, check.Assignment{Name: "float mode", Value: s.Mode.Name})
	}
	return choices
}

// All yields the most general type assignments: a value that may be in either bank is
// taken to differ between lanes, unless a guard asks about its bank. Each is
// valid until the next.
func All(e *dsl.Expansion, p target.Processor) iter.Seq[*Assignment] { return assignments(e, p, nil) }

// Shuffled yields type assignments, general or not, in random order.
func Shuffled(e *dsl.Expansion, p target.Processor, random *rand.Rand) iter.Seq[*Assignment] {
	return assignments(e, p, random)
}

func assignments(e *dsl.Expansion, p target.Processor, random *rand.Rand) iter.Seq[*Assignment] {
	return func(yield func(*Assignment) bool) {
		if !Suits(e, p) {
			return
		}
		lengths, modes := listLengths(e), modesFor(e, p)
		count, start := len(lengths)*len(modes), 0
		if random != nil {
			start = random.IntN(count)
		}
		for step := range count {
			i := (start + step) % count
			s, ok := outline(e, p, lengths[i/len(modes)], modes[i%len(modes)])
			if !ok {
				continue
			}
			if _, more := s.enumerate(s.choices, random, yield); !more {
				return
			}
		}
	}
}

// Suits reports whether p has the opcodes of e's pattern, and passes the guards
// that ask about the processor alone.
func Suits(e *dsl.Expansion, p target.Processor) bool {
	if slices.ContainsFunc(e.Pattern, func(m dsl.Match) bool { return !p.Has(m.Opcode) }) {
		return false
	}
	s := Assignment{Expansion: e, Processor: p.(target.Checkable), Flow: &flow.Flow{Processor: p}}
	return s.guardsAt(knowsProcessor)()
}

// choice is one open question with n answers.
type choice struct {
	n int
	// pick applies an answer, and reports whether the type assignment is still plausible.
	pick func(answer int) bool
	// general, if set, tells whether the first answer that works covers the later ones.
	general func() bool
	// shuffled starts with the answers that have been drawn.
	shuffled []int
}

// draw returns a random answer that is not among those already drawn.
func (c *choice) draw(drawn int, random *rand.Rand) int {
	for len(c.shuffled) < c.n {
		c.shuffled = append(c.shuffled, len(c.shuffled))
	}
	i := drawn + random.IntN(c.n-drawn)
	c.shuffled[drawn], c.shuffled[i] = c.shuffled[i], c.shuffled[drawn]
	return c.shuffled[drawn]
}

func (s *Assignment) choose(n int, pick func(int) bool) *choice {
	s.choices = append(s.choices, choice{n: n, pick: pick})
	return &s.choices[len(s.choices)-1]
}

// require drops the type assignments in which the choices so far fail a test.
func (s *Assignment) require(holds func() bool) { s.choose(1, func(int) bool { return holds() }) }

func always() bool { return true }

// maxDeadEnds ends a random search among many free types, which takes exponential time if few fit together.
const maxDeadEnds = 5000

// enumerate yields a type assignment for each plausible way of answering the choices.
func (s *Assignment) enumerate(choices []choice, random *rand.Rand, yield func(*Assignment) bool) (found, more bool) {
	if len(choices) == 0 {
		return true, yield(s)
	}
	c := &choices[0]
	for answer := range c.n {
		if random != nil && s.deadEnds > maxDeadEnds {
			break
		}
		if random != nil && c.n > 1 {
			answer = c.draw(answer, random)
		}
		if !c.pick(answer) {
			s.deadEnds++
			continue
		}
		worked, more := s.enumerate(choices[1:], random, yield)
		found = found || worked
		if !more || worked && random == nil && c.general != nil && c.general() {
			return found, more
		}
	}
	return found, true
}
