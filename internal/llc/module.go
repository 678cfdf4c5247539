package llc

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"rwc/target"
)

// Module is LLVM IR, as text or bitcode, with the processor to compile it for.
type Module struct {
	Name string
	Spec target.Spec
	ir   string
}

// MIRName names the module's MIR in messages, whose line numbers are not those of the IR.
func (m *Module) MIRName() string { return m.Name + " (as MIR)" }

// Open completes the flags in spec from what the IR says of its triple and GPU.
func (c Compiler) Open(ctx context.Context, name, ir string, spec target.Spec) (*Module, error) {
	text := ir
	if isBitcode(ir) {
		// Stopped before it has done anything, llc prints the module as text.
		var err error
		if text, _, err = c.run(ctx, ir, "-mtriple="+spec.Triple, "-stop-before=pre-isel-intrinsic-lowering", "-o", "-", "-"); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	spec.Triple = cmp.Or(spec.Triple, tripleOf(text))
	if !strings.HasPrefix(spec.Triple, "amdgcn") {
		return nil, fmt.Errorf("%s: the triple is %s, not amdgcn; set it with -mtriple", name, spec.Triple)
	}
	// llc prefers a function's attribute to -mcpu, yet labels the output by -mcpu.
	for _, attribute := range regexp.MustCompile(`(?m)^\s*(?:attributes|define)\b[^;\n]*"target-cpu"="([^"]+)"`).FindAllStringSubmatch(text, -1) {
		if spec.CPU = cmp.Or(spec.CPU, attribute[1]); spec.CPU != attribute[1] {
			return nil, fmt.Errorf(`%s: cannot compile for %s, since a function has "target-cpu"="%s"`, name, spec.CPU, attribute[1])
		}
	}
	if spec.CPU == "" {
		return nil, fmt.Errorf("%s: no GPU is named; choose one with -mcpu", name)
	}
	return &Module{name, spec, ir}, nil
}

// isBitcode looks for the magic number of bitcode, bare or wrapped.
func isBitcode(ir string) bool {
	return strings.HasPrefix(ir, "BC\xc0\xde") || strings.HasPrefix(ir, "\xde\xc0\x17\x0b")
}

// tripleOf returns the module's triple. Without one it is HSA's, or PAL's for shaders, which HSA refuses.
func tripleOf(text string) string {
	if triple := regexp.MustCompile(`(?m)^\s*target\s+triple\s*=\s*"([^"]+)"`).FindStringSubmatch(text); triple != nil {
		return triple[1]
	}
	if regexp.MustCompile(`(?m)^\s*define\b[^@]*\bamdgpu_(?:[cvgphel]s|cs_chain\w*)\b`).MatchString(text) {
		return "amdgcn-amd-amdpal"
	}
	return "amdgcn-amd-amdhsa"
}
