// Package matcher finds the rules whose patterns match at an instruction. A
// decision tree narrows them down and Binding.Match binds the names; Naive tries
// every pattern and is the tree's oracle. It may import mir, term, target, dsl and internal/flow.
package matcher

import (
	"slices"

	"rwc/dsl"
	"rwc/mir"
	"rwc/target"
)

// Variant is an expansion with each commutable instruction one way round, and one of its roots last.
type Variant struct {
	*dsl.Expansion
	// Pattern and Guards hide the expansion's own. Variants share the lines that they have in common.
	Pattern []*dsl.Match
	Guards  []dsl.Expr
	// Anchor indexes the root that comes last in the code, and Partners the other roots.
	Anchor   int
	Partners []int
	// Rank orders the variants of one root opcode of a tree as they are tried.
	Rank int
	// needs parallels Partners. It is set in a tree.
	needs [dsl.MaxRoots - 1]relation
}

// maxVariants bounds the work for one pattern; instructions nearest the root commute first.
const maxVariants = 256

// Variants lists the ways in which e can be written, the written one first.
func Variants(t target.Target, e *dsl.Expansion) []*Variant {
	return variantsAt(t, e, func(mir.Opcode) bool { return true })
}

// variantsAt is Variants for some opcodes of the root.
func variantsAt(t target.Target, e *dsl.Expansion, isWanted func(root mir.Opcode) bool) (variants []*Variant) {
	patterns := commutations(t, e)
	for n := -1; n < len(e.OtherRoots); n++ {
		anchor, partners := len(e.Pattern)-1, e.OtherRoots
		if n >= 0 {
			partners = slices.Clone(partners)
			anchor, partners[n] = partners[n], anchor
		}
		for pattern := range slices.Chunk(patterns, len(e.Pattern)) {
			if isWanted(pattern[anchor].Opcode) {
				variants = append(variants, &Variant{Expansion: e, Guards: e.Guards, Pattern: pattern, Anchor: anchor, Partners: partners})
			}
		}
	}
	return variants
}

// commutations returns e's pattern with its instructions each way round, one pattern after another.
func commutations(t target.Target, e *dsl.Expansion) []*dsl.Match {
	lines := len(e.Pattern)
	patterns := make([]*dsl.Match, lines)
	for i := range patterns {
		patterns[i] = &e.Pattern[i]
	}
	for i := lines - 1; i >= 0 && len(patterns) < maxVariants*lines; i-- {
		swapped := commuted(t, &e.Pattern[i])
		// A select rule that refines an instruction already selected must not reorder its sources.
		if swapped == nil || e.Rule.Matching.LikeTableGen && !t.Describe(swapped.Opcode).Is(mir.Generic) {
			continue
		}
		patterns = slices.Repeat(patterns, 2)
		for at := len(patterns)/2 + i; at < len(patterns); at += lines {
			patterns[at] = swapped
		}
	}
	return patterns
}

// Root is the instruction at which v is tried.
func (v *Variant) Root() *dsl.Match { return v.Pattern[v.Anchor] }

// swappedPieces is the other order of a REG_SEQUENCE of two pieces.
var swappedPieces = target.Commutation{Opcode: mir.RegSequence, From: []int{0, 3, 4, 1, 2}}

// commuted returns m the other way round, if that is another pattern, and otherwise nil.
func commuted(t target.Target, m *dsl.Match) *dsl.Match {
	c, ok := swappedPieces, true
	if m.Opcode != mir.RegSequence {
		c, ok = t.Commute(m.Opcode)
	}
	if !ok || len(c.From) != len(m.Operands) || listAt(m.Operands) >= 0 {
		return nil
	}
	swapped := *m
	swapped.Opcode = c.Opcode
	swapped.Operands = make([]dsl.Hole, len(m.Operands))
	for i, from := range c.From {
		swapped.Operands[i] = m.Operands[from]
	}
	if c.Opcode == m.Opcode && slices.Equal(swapped.Operands, m.Operands) {
		return nil
	}
	return &swapped
}

func listAt(holes []dsl.Hole) int {
	for i := range holes {
		if holes[i].Kind == dsl.ListHole {
			return i
		}
	}
	return -1
}

// position is an explicit operand's index, counted from the end if it is negative.
type position int

// positionOf places hole i, which is not the list.
func positionOf(holes []dsl.Hole, list, i int) position {
	if list >= 0 && i > list {
		return position(i - len(holes))
	}
	return position(i)
}

func (p position) in(instr *mir.Instr) (int, bool) {
	if p >= 0 {
		return int(p), int(p) < len(instr.Operands)
	}
	i := len(instr.Explicit()) + int(p)
	return i, i >= 0
}

// sameRegister lets a rule say $exec in both wave sizes.
func sameRegister(p target.Processor, written, found mir.Reg) bool {
	return found == written || found == p.AtWaveWidth(written)
}
