package dsl

import (
	"slices"

	"rwc/mir"
)

// Entry is a sound rule in a pass's list. It is safe for concurrent use.
type Entry struct {
	Name string
	// IsTable says that the rule is a table of banks.
	IsTable bool
	// Roots holds every opcode that an expansion has at a root.
	Roots []mir.Opcode
	// Rule gives the rule itself. A precompiled one is decoded on the first call, since a run needs few of them.
	Rule func() *Rule
}

// EntriesOf lists rules that are at hand.
func EntriesOf(rules ...*Rule) []*Entry {
	entries := make([]*Entry, len(rules))
	for i, rule := range rules {
		entries[i] = &Entry{Name: rule.Name, IsTable: rule.Table != nil, Roots: rule.roots(), Rule: func() *Rule { return rule }}
	}
	return entries
}

func (r *Rule) roots() (roots []mir.Opcode) {
	for _, e := range r.Expansions {
		for i := range e.Pattern {
			if op := e.Pattern[i].Opcode; e.IsRoot(i) && !slices.Contains(roots, op) {
				roots = append(roots, op)
			}
		}
	}
	return roots
}
