package lint

import (
	"fmt"
	"slices"

	"rwc/dsl"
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
	over  map[int]int
	names map[dsl.Slot]referent
}

// covers reports whether general matches, and passes its guards, wherever special does.
func (l *linter) covers(general *matcher.Variant, special *dsl.Expansion) bool {
	c := cover{l.target, general, special, map[int]int{}, map[dsl.Slot]referent{}}
	if !c.instruction(len(general.Pattern)-1, len(special.Pattern)-1) {
		return false
	}
	u := newUniverse(l.processors)
	holds := claims{u, special, ownName}.all(special.Guards)
	alsoHolds := claims{u, general.Expansion, func(slot dsl.Slot) referent { return c.names[slot] }}.all(general.Guards)
	return !satisfiable(term.And(u.given, term.And(holds, term.Not(alsoHolds))))
}

func (c *cover) instruction(general, special int) bool {
	if known, ok := c.over[general]; ok || special < 0 {
		return ok && known == special
	}
	c.over[general] = special
	g, s := &c.general.Pattern[general], &c.special.Pattern[special]
	if g.Opcode != s.Opcode || g.Flags&^s.Flags != 0 || g.Mem != nil && (s.Mem == nil || *g.Mem != *s.Mem) ||
		g.NumDefs != s.NumDefs || len(g.Operands) != len(s.Operands) {
		return false
	}
	isRoot := general == len(c.general.Pattern)-1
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
		return referent{fmt.Sprint("literal", h.Literal), term.Const(64, h.Literal)}
	case dsl.AnyHole, dsl.ExactHole:
		return referent{key: fmt.Sprint("operand", instruction, ".", operand)}
	}
	return ownName(h.Slot)
}

func (c *cover) hole(general, special *dsl.Hole, r referent) bool {
	switch {
	case (general.Kind == dsl.ListHole) != (special.Kind == dsl.ListHole):
		return false
	case general.Kind == dsl.AnyHole:
		return true
	case general.Kind == dsl.LiteralHole || general.Kind == dsl.ExactHole:
		return special.Kind == general.Kind && special.Literal == general.Literal && special.Exact == general.Exact
	case general.Kind == dsl.NumberHole && special.Kind != dsl.NumberHole && special.Kind != dsl.LiteralHole:
		return false
	case general.Sub != special.Sub && (general.Sub != 0 || general.From >= 0):
		return false
	case general.Sub != special.Sub:
		r.key += fmt.Sprint(".", special.Sub)
	}
	if known, ok := c.names[general.Slot]; ok && known.key != r.key {
		return false
	}
	c.names[general.Slot] = r
	return general.From < 0 || c.instruction(general.From, special.From)
}
