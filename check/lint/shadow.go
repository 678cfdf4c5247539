package lint

import (
	"slices"
	"sync"

	"rwc/dsl"
	"rwc/internal/diag"
	"rwc/matcher"
	"rwc/mir"
	"rwc/rewrite"
	"rwc/target"
)

// rootIndex lists the expansions that can match at an opcode, in the order of their rules.
type rootIndex map[mir.Opcode][]*candidate

type candidate struct {
	*dsl.Expansion
	ruleIndex int
	variants  func() []*matcher.Variant
}

func indexRoots(t target.Target, rules []*dsl.Rule) rootIndex {
	index := rootIndex{}
	for i, rule := range rules {
		for _, e := range rule.Expansions {
			c := &candidate{e, i, sync.OnceValue(func() []*matcher.Variant { return matcher.Variants(t, e) })}
			for _, op := range matcher.RootOpcodes(t, e) {
				index[op] = append(index[op], c)
			}
		}
	}
	return index
}

// shadows lists the expansions of earlier rules that apply wherever e does.
func (l *linter) shadows(e *dsl.Expansion, ruleIndex int) (found []*dsl.Expansion) {
	for _, c := range l.roots[e.Root().Opcode] {
		if c.ruleIndex >= ruleIndex {
			break
		}
		if c.Rule.Pass == e.Rule.Pass && len(c.Pattern) <= len(e.Pattern) &&
			slices.ContainsFunc(c.variants(), func(v *matcher.Variant) bool { return l.covers(v, e) }) {
			found = append(found, c.Expansion)
		}
	}
	return found
}

// shadowed reports a rule that earlier ones leave nothing to. Their patterns
// must cover its own, and the engine must take them on every instance: a rule
// may be meant for where an earlier one is illegal or would clobber SCC.
func (l *linter) shadowed(index int) *diag.Error {
	rule := l.rules[index]
	var earlier []*dsl.Rule
	isFallback := false
	for _, e := range rule.Expansions {
		shadows := l.shadows(e, index)
		if shadows == nil {
			return nil
		}
		isFallback = isFallback || !slices.ContainsFunc(shadows, func(s *dsl.Expansion) bool { return !isChoosier(l.target, s, e) })
		for _, s := range shadows {
			earlier = append(earlier, s.Rule)
		}
	}
	rivals := slices.DeleteFunc(slices.Clone(l.rules[:index]), func(r *dsl.Rule) bool { return !slices.Contains(earlier, r) })
	together, alone := rewrite.ForRules(append(rivals, rule)...), rewrite.ForRules(rule)

	var example *sample
	var winner *dsl.Rule
	for s := range l.survey(rule) {
		if s == nil {
			return nil
		}
		o := s.run(together, false)
		if len(o.fired) > 0 && o.fired[0] == rule {
			return nil
		}
		// A rule that is left only the places where a register is live is a
		// fallback, unless it is the better one everywhere.
		if example == nil && o.fired != nil {
			if own := s.run(alone, true); own.fired != nil && (!isFallback || isBetter(own.saved, o.saved)) {
				example, winner = s, o.fired[0]
			}
		}
	}
	if example == nil {
		return nil
	}
	verdict := "never fires"
	if isFallback {
		verdict = "fires only where the engine must refuse that one"
	}
	return l.atRule(rule, "rule `%s` is shadowed by `%s`, and %s", rule.Name, winner.Name, verdict).
		WithNoteAt(l.atRule(winner, "`%s` comes first, and matches all that `%s` does", winner.Name, rule.Name)).
		WithNote("for example %s", example)
}

func isBetter(saved, other target.Cost) bool {
	return saved.Cycles > other.Cycles || saved.Cycles == other.Cycles && saved.Instrs > other.Instrs
}
