// Package llc drives LLVM's llc: it stops a compilation where rules apply and
// resumes it afterwards. It may import target and internal/program.
package llc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"rwc/internal/program"
	"rwc/target"
)

// release is the one whose MIR and opcodes rwc knows.
const release = "22"

// lateSSA is the best place for rules: the code is still SSA, vector instructions
// are still _e64, and dead-code removal follows.
const lateSSA = "si-shrink-instructions"

// Options say how to run llc.
type Options struct {
	// Path names the program; if empty, it is looked for on PATH.
	Path string
	// Flags are added to both halves of a compilation.
	Flags []string
	// Timeout bounds each run; zero is no bound.
	Timeout time.Duration
	// Warnings receives what a successful run says.
	Warnings io.Writer
}

// Compiler is an llc of the right release.
type Compiler struct{ options Options }

// Find locates llc and checks its release.
func Find(ctx context.Context, options Options) (*Compiler, error) {
	advice := fmt.Sprintf("install LLVM %s, or name its llc with -llc", release)
	names := []string{"llc-" + release, "llc"}
	if options.Path != "" {
		names = []string{options.Path}
	}
	found := slices.IndexFunc(names, func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil
	})
	if found < 0 {
		return nil, fmt.Errorf("cannot find %s: %s", strings.Join(names, " or "), advice)
	}
	options.Path = names[found]
	c := &Compiler{options}
	banner, _, err := c.run(ctx, "", "--version")
	if err != nil {
		return nil, err
	}
	switch version := regexp.MustCompile(`LLVM version ((\d+)\S*)`).FindStringSubmatch(banner); {
	case version == nil:
		return nil, fmt.Errorf("%s does not say which LLVM it is from: %s", options.Path, advice)
	case version[2] != release:
		return nil, fmt.Errorf("%s is from LLVM %s: %s", options.Path, version[1], advice)
	}
	return c, nil
}

func (c Compiler) run(ctx context.Context, input string, args ...string) (output, warnings string, err error) {
	if limit := c.options.Timeout; limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("no answer in %s (see -timeout)", limit))
		defer cancel()
	}
	output, warnings, err = program.Run(ctx, input, c.options.Path, args...)
	if err == nil && output == "" {
		err = fmt.Errorf("%s printed nothing", c.options.Path)
	}
	return output, warnings, err
}

// compile runs one half of a compilation. Both halves must name the processor:
// llc would resume for a default GPU without a word.
func (c Compiler) compile(ctx context.Context, name, input string, spec target.Spec, flags ...string) (string, error) {
	processor := []string{"-mtriple=" + spec.Triple, "-mcpu=" + spec.CPU, "-mattr=" + spec.Features}
	output, warnings, err := c.run(ctx, input, slices.Concat(processor, c.options.Flags, flags, []string{"-o", "-", "-"})...)
	if err != nil {
		return "", errors.New(strings.ReplaceAll(err.Error(), "<stdin>", name))
	}
	if c.options.Warnings != nil {
		// llc repeats a complaint about a flag for every subtarget that it makes.
		lines := slices.Collect(strings.Lines(strings.ReplaceAll(warnings, "<stdin>", name)))
		fmt.Fprint(c.options.Warnings, strings.Join(slices.Compact(lines), ""))
	}
	return output, nil
}

// Stop compiles the module as far as late SSA and returns its MIR.
func (c Compiler) Stop(ctx context.Context, m *Module) (string, error) {
	return c.compile(ctx, m.Name, m.ir, m.Spec, "-stop-before="+lateSSA)
}

// Finish says how to end a compilation.
type Finish struct {
	// Object asks for an object file instead of assembly.
	Object bool
	// Verify has llc check the code after every pass.
	Verify bool
	// Quiet drops the warnings, for a run that repeats another.
	Quiet bool
}

// Resume finishes the module from MIR that rwc has printed.
func (c Compiler) Resume(ctx context.Context, m *Module, mir string, finish Finish) (string, error) {
	flags := []string{"-x", "mir", "-start-before=" + lateSSA}
	if finish.Object {
		flags = append(flags, "-filetype=obj")
	}
	if finish.Verify {
		flags = append(flags, "-verify-machineinstrs")
	}
	if finish.Quiet {
		c.options.Warnings = nil
	}
	return c.compile(ctx, m.MIRName(), mir, m.Spec, flags...)
}
