// Package lint finds rules that are well-formed but cannot do their job: guards
// that never hold, replacements that no GPU can encode, rules hidden by earlier
// ones, and loops. It reports only what it can show, and needs no other program.
// It may import rewrite, the other packages under check, and what they do.
package lint

import (
	"context"
	"slices"

	"rwc/dsl"
	"rwc/internal/diag"
	"rwc/target"
)

type linter struct {
	target     target.Target
	library    *dsl.Library
	processors []target.Processor
}

// Rules returns the findings about rules, which come from library, in their order.
func Rules(ctx context.Context, library *dsl.Library, rules []*dsl.Rule) []*diag.Error {
	t := library.Target()
	l := &linter{target: t, library: library, processors: t.Representatives()}
	var findings []*diag.Error
	for _, rule := range rules {
		if finding := l.impossibleGuard(rule); finding != nil {
			findings = append(findings, finding)
		}
	}
	return findings
}

func (l *linter) at(pos dsl.Pos, length int, format string, args ...any) *diag.Error {
	finding := l.library.Diagnostic(pos, length, format, args...)
	finding.Severity = diag.Warning
	return finding
}

// emits lists the instructions of a replacement: all, or only those outside any `if` or `for`.
func emits(steps []dsl.Step, all bool) (found []*dsl.Emit) {
	for _, step := range steps {
		switch step := step.(type) {
		case *dsl.Emit:
			found = append(found, step)
		case *dsl.Repeat:
			if all {
				found = append(found, emits(step.Body, all)...)
			}
		case *dsl.Choose:
			if all {
				found = slices.Concat(found, emits(step.Then, all), emits(step.Else, all))
			}
		}
	}
	return found
}
