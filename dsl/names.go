package dsl

import (
	"fmt"
	"iter"
	"slices"

	"rwc/dsl/syntax"
)

// CheckName returns an error unless some listed file declares a rule of that
// name. It checks no rule.
func (l *Library) CheckName(name string) error {
	var names []string
	for _, f := range l.listed {
		for _, item := range syntax.Split(f.name, f.text) {
			if item.Keyword == "rule" || item.Keyword == "banks" {
				names = append(names, item.Name.Value)
			}
		}
	}
	if slices.Contains(names, name) {
		return nil
	}
	if near := nearest(name, []iter.Seq[string]{slices.Values(names)}); near != "" {
		return fmt.Errorf("there is no rule named `%s`; did you mean `%s`?", name, near)
	}
	return fmt.Errorf("there is no rule named `%s`", name)
}
