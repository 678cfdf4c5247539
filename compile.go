package rwc

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"rwc/dsl"
	"rwc/internal/llc"
	"rwc/target/amdgpu"
)

// LLC says how to run llc. The zero value finds it on PATH and sets no time limit.
type LLC = llc.Options

// CompileOptions adjust Compile.
type CompileOptions struct {
	// With Validate set, llc's verifier also checks the rewritten code. Diff is ignored.
	StreamOptions
	LLC LLC
	// Object asks for an object file instead of assembly.
	Object bool
	// Measure fills Compiled.Before and After, at the price of finishing the compilation twice.
	Measure bool
}

// Compiled is the result of Compile.
type Compiled struct {
	Code    string
	Summary *Summary
	// Before is what the functions take when llc stops and resumes with no rule applied.
	Before, After []amdgpu.Resources
}

// Compile turns the LLVM IR called name, text or bitcode, into machine code
// through llc, and applies the rules at the end of SSA.
func (r *Rules) Compile(ctx context.Context, name, ir string, options CompileOptions) (*Compiled, error) {
	if i := slices.IndexFunc(options.Passes, dsl.Pass.Lowers); i >= 0 {
		return nil, fmt.Errorf("the %s pass cannot run in a compilation, where llc selects the instructions", options.Passes[i])
	}
	compiler, err := llc.Find(ctx, options.LLC)
	if err != nil {
		return nil, err
	}
	module, err := compiler.Open(ctx, name, ir, options.GPU)
	if err != nil {
		return nil, err
	}
	// llc only warns of a GPU that it does not know.
	if _, err := amdgpu.Target.Processor(module.Spec); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	stopped, err := compiler.Stop(ctx, module)
	if err != nil {
		return nil, err
	}
	options.GPU, options.Diff = module.Spec, false
	job := compilation{r, compiler, module, stopped, options}
	return job.finish(ctx)
}

// compilation is one that llc has stopped.
type compilation struct {
	rules    *Rules
	compiler *llc.Compiler
	module   *llc.Module
	stopped  string
	options  CompileOptions
}

func (c *compilation) rewrite(ctx context.Context, options StreamOptions) (string, *Summary, error) {
	var text strings.Builder
	summary, err := c.rules.Stream(ctx, &text, c.module.MIRName(), strings.NewReader(c.stopped), options)
	return text.String(), summary, err
}

func (c *compilation) finish(ctx context.Context) (*Compiled, error) {
	rewritten, summary, err := c.rewrite(ctx, c.options.StreamOptions)
	if err != nil {
		return nil, err
	}
	result := &Compiled{Summary: summary}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(c.options.Jobs, -1))
	group.Go(func() (err error) {
		result.Code, err = c.compiler.Resume(ctx, c.module, rewritten, llc.Finish{Object: c.options.Object, Verify: c.options.Validate != nil})
		if err == nil && c.options.Measure && !c.options.Object {
			result.After = amdgpu.ReadResources(result.Code)
		}
		return err
	})
	if c.options.Measure && c.options.Object {
		group.Go(func() (err error) {
			result.After, err = c.measure(ctx, rewritten)
			return err
		})
	}
	if c.options.Measure {
		group.Go(func() error {
			mended, _, err := c.rewrite(ctx, StreamOptions{Options: Options{Passes: []dsl.Pass{}}, Jobs: 1})
			if err == nil {
				result.Before, err = c.measure(ctx, mended)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return result, nil
}

func (c *compilation) measure(ctx context.Context, mir string) ([]amdgpu.Resources, error) {
	assembly, err := c.compiler.Resume(ctx, c.module, mir, llc.Finish{Quiet: true})
	return amdgpu.ReadResources(assembly), err
}
