package lint

import (
	"slices"

	"rwc/dsl"
	"rwc/internal/check/search"
	"rwc/matcher"
	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// cover lays a general pattern over a special one.
type cover struct {
	target  target.Target
	general *matcher.Variant
	special *dsl.Expansion
	// over maps the general pattern's instructions to the special one's, and names its slots.
	over  []int
	names []referent
}

// subject is an expansion that earlier ones may cover.
type subject struct {
	*dsl.Expansion
	target   target.Target
	universe *universe
	// holds says that its guards hold, as they do at witness if that is not nil.
	holds   *term.Term
	witness search.Values
	// isVoid says that they never do, so that there is nothing to cover.
	isVoid bool
}

// isCoveredBy reports whether general matches, and passes its guards, wherever s does.
func (s *subject) isCoveredBy(general *matcher.Variant) bool {
	if !mayCover(general.Root(), s.Root()) || len(general.Partners) > len(s.OtherRoots) {
		return false
	}
	c := cover{s.target, general, s.Expansion, slices.Repeat([]int{-1}, len(general.Pattern)), make([]referent, len(general.Names))}
	if !c.instruction(general.Anchor, len(s.Pattern)-1) {
		return false
	}
	for n, partner := range general.Partners {
		if !c.instruction(partner, s.OtherRoots[n]) {
			return false
		}
	}
	if s.holds == nil {
		s.holds = translator{s.universe, s.Expansion, ownName}.all(s.Guards)
		formula := term.And(s.universe.given, s.holds)
		s.witness, _ = guess(formula)
		s.isVoid = s.witness == nil && !satisfiable(formula)
	}
	if s.isVoid {
		return false
	}
	theirs, all := translator{s.universe, general.Expansion, func(slot dsl.Slot) referent { return c.names[slot] }}, term.Bool(true)
	for _, guard := range general.Guards {
		// Most rules that look alike differ at the witness, which spares the solver.
		holds := theirs.translate(guard.Term)
		if s.witness != nil && variables(holds) <= len(s.witness) && holds.Eval(func(id int) uint64 { return s.witness[id] }) == 0 {
			return false
		}
		all = term.And(all, holds)
	}
	return !satisfiable(term.All(s.universe.given, s.holds, term.Not(all)))
}

// mayCover compares two instructions, their names aside.
func mayCover(g, s *dsl.Match) bool {
	return g.Opcode == s.Opcode && g.Flags&^s.Flags == 0 && (g.Mem == nil || s.Mem != nil && *g.Mem == *s.Mem) && g.NumDefs == s.NumDefs &&
		slices.EqualFunc(g.Operands, s.Operands, func(g, s dsl.Hole) bool {
			switch g.Kind {
			case dsl.LiteralHole, dsl.ExactHole:
				return s.Kind == g.Kind && s.Literal == g.Literal && s.Exact == g.Exact
			case dsl.NumberHole:
				return s.Kind == dsl.NumberHole || s.Kind == dsl.LiteralHole
			}
			return (g.Kind == dsl.ListHole) == (s.Kind == dsl.ListHole)
		})
}

func (c *cover) instruction(general, special int) bool {
	if known := c.over[general]; known >= 0 || special < 0 {
		return known >= 0 && known == special
	}
	c.over[general] = special
	g, s := c.general.Pattern[general], &c.special.Pattern[special]
	if !mayCover(g, s) {
		return false
	}
	isRoot := c.general.IsRoot(general)
	for i := range g.Operands {
		gh, sh := &g.Operands[i], &s.Operands[i]
		needsUnread := isRoot && i < g.NumDefs && gh.Kind == dsl.AnyHole
		if needsUnread && sh.Kind != dsl.AnyHole || !c.shape(gh.Shape, sh.Shape) || !c.hole(gh, sh, referentOf(sh, special, i)) {
			return false
		}
	}
	if !slices.EqualFunc(g.Handed, s.Handed[:min(len(g.Handed), len(s.Handed))], func(a, b dsl.Handover) bool {
		return a.Reg == b.Reg && c.instruction(a.From, b.From)
	}) {
		return false
	}
	return g.ConditionFrom < 0 || c.instruction(g.ConditionFrom, s.ConditionFrom)
}

func (c *cover) shape(general, special mir.RegInfo) bool {
	if special.Class != 0 {
		special.Bank = c.target.ClassBank(special.Class)
	}
	return (general.Type == 0 || general.Type == special.Type) && (general.Bank == 0 || general.Bank == special.Bank) &&
		(general.Class == 0 || special.Class != 0 && c.target.IsSubClass(special.Class, general.Class))
}

func referentOf(h *dsl.Hole, instruction, operand int) referent {
	switch h.Kind {
	case dsl.LiteralHole:
		return referent{kind: literal, number: h.Literal}
	case dsl.AnyHole, dsl.ExactHole:
		return referent{kind: unnamed, number: uint64(instruction)<<32 | uint64(operand)}
	}
	return ownName(h.Slot)
}

func (c *cover) hole(general, special *dsl.Hole, r referent) bool {
	switch {
	case general.Kind == dsl.AnyHole || general.Kind == dsl.LiteralHole || general.Kind == dsl.ExactHole:
		return true
	case general.Sub != special.Sub && (general.Sub != 0 || general.From >= 0):
		return false
	case general.Sub != special.Sub:
		r.sub = special.Sub
	}
	if known := c.names[general.Slot]; known.kind != unbound && known != r {
		return false
	}
	c.names[general.Slot] = r
	return general.From < 0 || c.instruction(general.From, special.From)
}
