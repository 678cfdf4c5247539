package rwc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"

	"rwc/dsl"
	"rwc/internal/llc"
	"rwc/target"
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
	// Measure makes sure that Compiled.Before and After are filled.
	Measure bool
	// KeepWorse keeps the rules' code even for a function that plain llc compiles better.
	KeepWorse bool
}

// Compiled is the result of Compile.
type Compiled struct {
	Code    string
	Summary *Summary
	// Before is what the functions take when plain llc compiles them, and After what they take in Code.
	Before, After []amdgpu.Resources
	// Reverted has the functions that are left without rules, each with the figure that the rules made worse.
	Reverted map[string]string
}

// Compile turns the LLVM IR called name, text or bitcode, into machine code. It runs llc
// with the plugin, which it builds if need be, and applies the rules at the end of SSA.
// Plain llc runs beside that, and a function that the rules make worse is compiled again without them.
func (r *Rules) Compile(ctx context.Context, name, ir string, options CompileOptions) (*Compiled, error) {
	if err := checkCompilable(options.Passes); err != nil {
		return nil, err
	}
	compiler, module, err := openModule(ctx, name, ir, options.GPU, options.LLC)
	if err != nil {
		return nil, err
	}
	options.Diff = false
	options.KeepWorse = options.KeepWorse || options.Passes != nil && len(options.Passes) == 0
	c := compilation{rules: r, compiler: compiler, module: module, options: options}
	if err := c.run(ctx); err != nil {
		return nil, err
	}
	return &c.Compiled, nil
}

// MIRFor compiles the LLVM IR called name as far as the place where a pass runs, and returns its MIR.
func MIRFor(ctx context.Context, pass dsl.Pass, name, ir string, gpu target.Spec, options LLC) (string, error) {
	compiler, module, err := openModule(ctx, name, ir, gpu, options)
	if err != nil {
		return "", err
	}
	flags := []string{"-stop-before=si-shrink-instructions"}
	if next, lowers := llcPasses[pass]; lowers {
		flags = []string{"-global-isel", "-stop-before=" + next}
	}
	return compiler.Compile(ctx, module, llc.Job{Flags: flags})
}

// llcPasses are the counterparts of the lowering passes.
var llcPasses = map[dsl.Pass]string{
	dsl.Divergence: "amdgpu-global-isel-divergence-lowering", dsl.RegBank: "regbankselect", dsl.Select: "instruction-select",
}

func openModule(ctx context.Context, name, ir string, gpu target.Spec, options LLC) (*llc.Compiler, *llc.Module, error) {
	compiler, err := llc.Find(options)
	if err != nil {
		return nil, nil, err
	}
	module, err := compiler.Open(ctx, name, ir, amdgpu.ExpandTargetID(gpu))
	if err != nil {
		return nil, nil, err
	}
	// llc only warns of a GPU that it does not know.
	if _, err := amdgpu.Target.Processor(module.Spec); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", name, err)
	}
	return compiler, module, nil
}

type compilation struct {
	Compiled
	rules    *Rules
	compiler *llc.Compiler
	module   *llc.Module
	options  CompileOptions
	// coresBusy is set if the runs of llc leave no core free.
	coresBusy bool
}

func (c *compilation) run(ctx context.Context) error {
	first := llc.Job{Verify: c.options.Validate != nil}
	if c.options.KeepWorse && !c.options.Measure {
		first.Object = c.options.Object
		return c.withRules(ctx, first, c.options.StreamOptions)
	}
	// The figures are read from assembly, so an object takes one more run.
	var plain string
	c.coresBusy = runtime.GOMAXPROCS(0) <= 2
	group, both := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(c.options.Jobs, -1))
	group.Go(func() error { return c.withRules(both, first, c.options.StreamOptions) })
	group.Go(func() (err error) {
		plain, err = c.compiler.Compile(both, c.module, llc.Job{Quiet: true})
		c.Before = amdgpu.ReadResources(plain)
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	again := StreamOptions{Options: c.options.Options}
	for !c.options.KeepWorse && c.revertWorse() {
		if len(c.Reverted) < len(c.Before) {
			if err := c.withRules(ctx, llc.Job{Quiet: true}, again); err != nil {
				return err
			}
			continue
		}
		c.Code, c.After, c.Summary, again.Passes = plain, c.Before, &Summary{Functions: c.Summary.Functions}, []dsl.Pass{}
	}
	if !c.options.Object {
		return nil
	}
	return c.withRules(ctx, llc.Job{Object: true, Quiet: true}, again)
}

// revertWorse adds to Reverted, and reports whether any function is worse than with plain llc.
func (c *compilation) revertWorse() (found bool) {
	if c.Reverted == nil {
		c.Reverted = map[string]string{}
	}
	for i, after := range c.After[:min(len(c.After), len(c.Before))] {
		figure := after.WorseThan(c.Before[i])
		if figure == "" {
			continue
		}
		if found = true; c.Reverted[after.Function] == "" {
			c.Reverted[after.Function] = figure
			continue
		}
		// It is worse even without rules, so the cause lies in one of the functions that it calls.
		for _, other := range c.Before {
			c.Reverted[other.Function] = cmp.Or(c.Reverted[other.Function], figure+" of "+after.Function)
		}
		break
	}
	return found
}

// withRules runs llc with the plugin, and keeps the result.
func (c *compilation) withRules(ctx context.Context, job llc.Job, options StreamOptions) (err error) {
	c.Summary = nil
	job.Serve = func(socket io.ReadWriter) (err error) {
		c.Summary, err = c.rules.Serve(socket, ServeOptions{
			StreamOptions: options, Skip: func(function string) bool { return c.Reverted[function] != "" }, coresBusy: c.coresBusy,
		})
		if errors.Is(err, errNoPlugin) {
			return nil
		}
		return err
	}
	if c.Code, err = c.compiler.Compile(ctx, c.module, job); err == nil && c.Summary == nil {
		return c.compiler.Diagnose(ctx, errNoPlugin)
	}
	if !job.Object {
		c.After = amdgpu.ReadResources(c.Code)
	}
	return err
}
