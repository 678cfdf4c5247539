package dsl

import (
	"fmt"
	"iter"
	"slices"

	"rwc/dsl/syntax"
)

// PassOf returns the pass of the rule of that name. It checks no rule.
func (l *Library) PassOf(name string) (Pass, error) {
	var names []string
	for _, f := range l.listed {
		for _, item := range syntax.Split(f.name, f.text) {
			if item.Keyword != "rule" && item.Keyword != "banks" {
				continue
			}
			if item.Name.Value == name {
				return f.pass, nil
			}
			names = append(names, item.Name.Value)
		}
	}
	if near := nearest(name, []iter.Seq[string]{slices.Values(names)}); near != "" {
		return "", fmt.Errorf("there is no rule named `%s`; did you mean `%s`?", name, near)
	}
	return "", fmt.Errorf("there is no rule named `%s`", name)
}
