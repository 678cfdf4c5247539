// Package rewrite applies rules to functions. A rewrite is built, made legal, checked against
// the code around it, priced, and only then carried out: docs/architecture.md follows
// those steps through the packages under internal. This package runs the passes.
package rewrite

import (
	"slices"
	"sync"

	"rwc/dsl"
	"rwc/matcher"
	"rwc/rewrite/internal/core"
	"rwc/target"
)

// Engine holds rules and their decision trees. It is safe for concurrent use.
type Engine struct {
	rules func(dsl.Pass) ([]*dsl.Entry, error)

	mutex    sync.Mutex
	loaded   map[dsl.Pass]func() (core.Rules, error)
	programs map[programKey]func() (*core.Program, error)
}

type programKey struct {
	pass      dsl.Pass
	processor target.Processor
}

// New returns an engine that asks for a pass's rules when it first runs that pass.
func New(rules func(dsl.Pass) ([]*dsl.Entry, error)) *Engine {
	return &Engine{rules: rules, loaded: map[dsl.Pass]func() (core.Rules, error){}, programs: map[programKey]func() (*core.Program, error){}}
}

// ForRules returns an engine for rules that are already loaded.
func ForRules(rules ...*dsl.Rule) *Engine {
	return New(func(pass dsl.Pass) ([]*dsl.Entry, error) {
		return dsl.EntriesOf(slices.DeleteFunc(slices.Clone(rules), func(r *dsl.Rule) bool { return r.Pass != pass })...), nil
	})
}

func (e *Engine) program(key programKey) (*core.Program, error) {
	return once(&e.mutex, e.programs, key, func() (*core.Program, error) { return e.compile(key) })
}

// once gives what compute gave when key first came up.
func once[K comparable, V any](mutex *sync.Mutex, known map[K]func() (V, error), key K, compute func() (V, error)) (V, error) {
	mutex.Lock()
	get, ok := known[key]
	if !ok {
		get = sync.OnceValues(compute)
		known[key] = get
	}
	mutex.Unlock()
	return get()
}

// Prepare builds the passes' decision trees, which otherwise grow as opcodes come up. Run reports any errors.
func (e *Engine) Prepare(p target.Processor, passes []dsl.Pass) {
	for _, pass := range passes {
		if program, err := e.program(programKey{pass, p}); err == nil {
			program.Tree.Prepare(p.Has)
		}
	}
}

func (e *Engine) compile(key programKey) (*core.Program, error) {
	rules, err := once(&e.mutex, e.loaded, key.pass, func() (core.Rules, error) {
		entries, err := e.rules(key.pass)
		return core.Rules{Entries: entries, Tree: matcher.Compile(key.processor, entries)}, err
	})
	if err != nil {
		return nil, err
	}
	return core.Compile(key.pass, passes[key.pass], rules, key.processor), nil
}
