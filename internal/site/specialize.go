package site

import (
	"slices"
	"sync"

	"rwc/dsl"
	"rwc/internal/flow"
	"rwc/target"
	"rwc/term"
)

// Specializer settles the guards that depend on the processor alone. It is a matcher.Specializer, and safe for concurrent use.
type Specializer struct {
	mutex   sync.Mutex
	nowhere *Site
}

// SpecializerFor returns that of p.
func SpecializerFor(p target.Processor) *Specializer {
	return &Specializer{nowhere: New(&flow.Flow{Processor: p})}
}

// Hold reports whether guards of e that depend on the processor alone are all true.
func (s *Specializer) Hold(e *dsl.Expansion, settled []dsl.Expr) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.nowhere.Enter(e, nil, nil)
	return s.nowhere.FalseGuard(settled) == nil
}

// Split puts first, of the guards that are left, those that call no hook, since they are the quickest.
func (*Specializer) Split(e *dsl.Expansion) (settled, left []dsl.Expr) {
	left, plain := make([]dsl.Expr, 0, len(e.Guards)), 0
	for _, guard := range e.Guards {
		switch {
		case needsOnly(e, target.ReadsProcessor, guard.Term):
			settled = append(settled, guard)
		case callsHook(e, guard.Term):
			left = append(left, guard)
		default:
			left, plain = slices.Insert(left, plain, guard), plain+1
		}
	}
	return settled, left
}

func callsHook(e *dsl.Expansion, t *term.Term) bool {
	return t.Op == term.OpVar && e.Inputs[t.Value].Call != nil || slices.ContainsFunc(t.Args, func(arg *term.Term) bool { return callsHook(e, arg) })
}

// needsOnly reports whether t, a term of e, depends on nothing but the processor and that scope.
func needsOnly(e *dsl.Expansion, scope target.Scope, t *term.Term) bool {
	if t == nil {
		return true
	}
	if t.Op != term.OpVar {
		return !slices.ContainsFunc(t.Args, func(arg *term.Term) bool { return !needsOnly(e, scope, arg) })
	}
	call := e.Inputs[t.Value].Call
	if call == nil || call.Hook.Reads != target.ReadsProcessor && call.Hook.Reads != scope {
		return false
	}
	for i := range call.Args {
		if !needsOnly(e, scope, call.Args[i].Number.Term) {
			return false
		}
	}
	return true
}
