// Package rwc rewrites AMDGPU Machine IR by rules: load the rules, parse, apply
// and print, or let Stream do the last three on a file of any size.
package rwc

import (
	"cmp"
	"fmt"
	"slices"

	"rwc/dsl"
	"rwc/mir"
	"rwc/rewrite"
	"rwc/rules"
	"rwc/target"
	"rwc/target/amdgpu"
)

// Rules is a set of rules, ready to apply. A pass's files are parsed when it is
// first needed. It is safe for concurrent use.
type Rules struct {
	library  *dsl.Library
	engine   *rewrite.Engine
	disabled []string
}

// LoadRules reads .rules files and folders of them, or the shipped rules if none is given.
func LoadRules(paths ...string) (*Rules, error) {
	library, err := dsl.Open(amdgpu.Target, dsl.Sources{Paths: paths, Shipped: rules.Shipped, Precompiled: rules.Precompiled})
	if err != nil {
		return nil, err
	}
	return newRules(library, nil), nil
}

func newRules(library *dsl.Library, disabled []string) *Rules {
	r := &Rules{library: library, disabled: disabled}
	r.engine = rewrite.New(r.entries)
	return r
}

func (r *Rules) entries(pass dsl.Pass) ([]*dsl.Entry, error) {
	entries, err := r.library.Entries(pass)
	return slices.DeleteFunc(slices.Clone(entries), func(entry *dsl.Entry) bool { return slices.Contains(r.disabled, entry.Name) }), err
}

// Without returns the rules less those named. It is an error to name one that does not exist.
func (r *Rules) Without(names ...string) (*Rules, error) {
	for _, name := range names {
		if _, err := r.library.PassOf(name); err != nil {
			return nil, err
		}
	}
	return newRules(r.library, slices.Concat(r.disabled, names)), nil
}

// Library gives the files that the rules come from, disabled rules included.
func (r *Rules) Library() *dsl.Library { return r.library }

// Engine gives the compiled rules.
func (r *Rules) Engine() *rewrite.Engine { return r.engine }

// Of lists the rules of one pass, in order. The error holds every mistake in that pass's files.
func (r *Rules) Of(pass dsl.Pass) ([]*dsl.Rule, error) {
	pack, err := r.library.Load(pass)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(pack.Rules), func(rule *dsl.Rule) bool { return slices.Contains(r.disabled, rule.Name) }), nil
}

// InPasses lists the rules of some passes, or of all if passes is nil.
func (r *Rules) InPasses(passes []dsl.Pass) (all []*dsl.Rule, err error) {
	if passes == nil {
		// This reports the mistakes of every pass at once.
		if _, err := r.library.Rules(); err != nil {
			return nil, err
		}
	}
	for _, pass := range dsl.Passes() {
		if passes != nil && !slices.Contains(passes, pass) {
			continue
		}
		rules, err := r.Of(pass)
		if err != nil {
			return nil, err
		}
		all = append(all, rules...)
	}
	return all, nil
}

// Find returns the rule of that name.
func (r *Rules) Find(name string) (*dsl.Rule, error) {
	pass, err := r.library.PassOf(name)
	if err != nil {
		return nil, err
	}
	rules, err := r.Of(pass)
	if i := slices.IndexFunc(rules, func(rule *dsl.Rule) bool { return rule.Name == name }); i >= 0 {
		return rules[i], nil
	}
	return nil, cmp.Or(err, fmt.Errorf("the rule `%s` is disabled", name))
}

// LoweringFor lists the rules with which to lower code in order to test some of r's:
// r's own of the same passes, and for the regbank pass then the shipped ones that it builds on.
func (r *Rules) LoweringFor(tested []*dsl.Rule) ([]*dsl.Rule, error) {
	passes := []dsl.Pass{}
	for _, rule := range tested {
		if rule.Pass.Lowers() {
			passes = append(passes, rule.Pass)
		}
	}
	if !slices.Contains(passes, dsl.RegBank) {
		return r.InPasses(passes)
	}
	own, err := r.InPasses(append(passes, dsl.Divergence))
	if err != nil {
		return nil, err
	}
	shipped, err := LoadRules()
	if err != nil {
		return nil, err
	}
	base, err := shipped.InPasses([]dsl.Pass{dsl.Divergence, dsl.RegBank})
	return append(own, slices.DeleteFunc(base, func(rule *dsl.Rule) bool {
		_, missing := r.library.PassOf(rule.Name)
		return missing == nil
	})...), err
}

// Options say what to run on a function. The zero value takes the GPU from the
// file and runs the passes of each function's stage.
type Options struct {
	// GPU overrides, field by field, what the file says.
	GPU target.Spec
	// Passes, unless nil, are run instead; an empty list runs none.
	Passes []dsl.Pass
}

// Parse reads the text of the MIR file called name.
func Parse(name, text string) (*mir.File, error) { return mir.Parse(name, text, amdgpu.Target) }

// Apply rewrites f in place, and mends what llc could not read back. After a
// *rewrite.Unfinished error f is as it was.
func (r *Rules) Apply(f *mir.Function, options Options) error {
	f.Checkpoint()
	return r.ApplyWith(r.engine.NewRewriter(rewrite.Options{}), f, options)
}

// ApplyWith is Apply through a Rewriter of r's Engine, which may have callbacks.
// An unfinished function goes back to its last checkpoint.
func (r *Rules) ApplyWith(rewriter *rewrite.Rewriter, f *mir.Function, options Options) error {
	defer amdgpu.Mend(f)
	return r.runPasses(rewriter, f, options)
}

func (r *Rules) runPasses(rewriter *rewrite.Rewriter, f *mir.Function, options Options) error {
	passes := options.Passes
	if passes == nil {
		passes = slices.DeleteFunc(rewrite.DefaultPasses(f), func(pass dsl.Pass) bool { return !r.library.Has(pass) })
	}
	if len(passes) == 0 {
		return nil
	}
	p, err := ProcessorFor(f, options.GPU)
	if err != nil {
		return err
	}
	return rewriter.Run(f, p, passes)
}

// ParsePasses reads the names that -pass takes; "none" adds no pass.
func ParsePasses(names []string) ([]dsl.Pass, error) {
	if len(names) == 0 {
		return nil, nil
	}
	passes := []dsl.Pass{}
	for _, name := range names {
		if slices.Contains(dsl.Passes(), dsl.Pass(name)) {
			passes = append(passes, dsl.Pass(name))
		} else if name != "none" {
			return nil, fmt.Errorf("there is no pass %q: choose from none, %s", name, dsl.PassNames())
		}
	}
	return passes, nil
}
