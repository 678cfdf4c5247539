// Package rewrite applies rules to functions. A rewrite is built, made legal, checked against
// the code around it, priced, and only then carried out: docs/architecture.md follows
// those steps through the packages under internal. This package runs the passes.
package rewrite

import (
	"slices"
	"sync"

	"rwc/dsl"
	"rwc/rewrite/internal/core"
	"rwc/target"
)

// Engine holds rules and their decision trees. It is safe for concurrent use.
type Engine struct {
	rules func(dsl.Pass) ([]*dsl.Entry, error)

	mutex    sync.Mutex
	programs map[programKey]func() (*core.Program, error)
}

type programKey struct {
	pass      dsl.Pass
	processor target.Processor
}

// New returns an engine that asks for a pass's rules when it first runs that pass.
func New(rules func(dsl.Pass) ([]*dsl.Entry, error)) *Engine {
	return &Engine{rules: rules, programs: map[programKey]func() (*core.Program, error){}}
}

// ForRules returns an engine for rules that are already loaded.
func ForRules(rules ...*dsl.Rule) *Engine {
	return New(func(pass dsl.Pass) ([]*dsl.Entry, error) {
		return dsl.EntriesOf(slices.DeleteFunc(slices.Clone(rules), func(r *dsl.Rule) bool { return r.Pass != pass })...), nil
	})
}

func (e *Engine) program(key programKey) (*core.Program, error) {
	e.mutex.Lock()
	compile, ok := e.programs[key]
	if !ok {
		compile = sync.OnceValues(func() (*core.Program, error) { return e.compile(key) })
		e.programs[key] = compile
	}
	e.mutex.Unlock()
	return compile()
}

// Prepare builds the passes' decision trees now instead of at the first function. Run reports any errors.
func (e *Engine) Prepare(p target.Processor, passes []dsl.Pass) {
	for _, pass := range passes {
		_, _ = e.program(programKey{pass, p})
	}
}

func (e *Engine) compile(key programKey) (*core.Program, error) {
	entries, err := e.rules(key.pass)
	if err != nil {
		return nil, err
	}
	return core.Compile(key.pass, passes[key.pass], entries, key.processor), nil
}
