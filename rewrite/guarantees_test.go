package rewrite_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"rwc/check/equiv"
	"rwc/dsl"
	"rwc/internal/testtool"
	"rwc/mir"
	"rwc/rewrite"
	"rwc/target"
	"rwc/target/amdgpu"
)

var update = flag.Bool("update", false, "rewrite the expected results in testdata")

// TestGuarantees runs each archive in testdata. Its rules (the shipped peepholes
// if it has none) state no side-conditions. Each "fires/" body must be rewritten
// to code that behaves alike, and each "refuses/" body left alone; the "want" after
// it is the new body or the nearest refusal.
func TestGuarantees(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no archives")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			t.Parallel()
			runArchive(t, path)
		})
	}
}

func runArchive(t *testing.T, path string) {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	cpu := "gfx900"
	if _, named, ok := strings.Cut(string(archive.Comment), "\ncpu: "); ok {
		cpu = strings.TrimSpace(named)
	}
	rules := shipped(t, "../rules/peephole")
	got := &txtar.Archive{Comment: archive.Comment}
	var outputs strings.Builder
	for _, file := range archive.Files {
		if file.Name == "want" {
			continue
		}
		got.Files = append(got.Files, file)
		if file.Name == "rules" {
			rules = parseRules(t, string(file.Data))
			continue
		}
		f := parse(t, string(file.Data))
		if len(f.Blocks[0].LiveIns) > 0 {
			f.Props |= mir.TracksLiveness
		}
		before := f.Body()
		result, err := run(rules, f, processor(t, cpu))
		if err != nil {
			t.Fatalf("%s: %v", file.Name, err)
		}
		if changed := f.Body() != before; changed != strings.HasPrefix(file.Name, "fires/") {
			t.Errorf("%s: changed is %v:\n%s", file.Name, changed, result)
		}
		if c := equiv.Compare(processor(t, cpu), parse(t, string(file.Data)), f, equiv.Options{Trials: 200}); c.Verdict == equiv.Different {
			t.Errorf("%s: %s", file.Name, c.Difference)
		}
		got.Files = append(got.Files, txtar.File{Name: "want", Data: []byte(result)})
		fmt.Fprintf(&outputs, "---\nname: f%d\ntracksRegLiveness: %v\n%sbody: |\n%s...\n",
			len(got.Files), f.Props&mir.TracksLiveness != 0, f.HeaderText("stack"), f.Body())
	}
	if *update {
		if err := os.WriteFile(path, txtar.Format(got), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(string(txtar.Format(archive)), string(txtar.Format(got))); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	t.Run("llc verifies", func(t *testing.T) {
		// llc knows no future opcode, and wants a whole module of metadata behind a DBG_VALUE.
		known := strings.NewReplacer("S_FROM_THE_FUTURE", "S_NOP", "DBG_VALUE", "; DBG_VALUE").Replace(outputs.String())
		testtool.Run(t, "llc", known, "-mtriple=amdgcn", "-mcpu="+cpu, "-run-pass=none", "-verify-machineinstrs", "-x", "mir", "-o", os.DevNull)
	})
}

// run returns the rewritten body, or why the rule that came nearest did not fire.
func run(rules []*dsl.Rule, f *mir.Function, p target.Processor) (string, error) {
	fired, nearest, reason := false, rewrite.Refusal{}, "no pattern is rooted here"
	onMiss := func(r *rewrite.Refusal) {
		if nearest.Variant == nil || r.IsNearerThan(&nearest) {
			nearest, reason = *r, r.Why(f)
		}
	}
	engine := rewrite.ForRules(rules...)
	for _, rule := range rules {
		options := rewrite.Options{Probe: &rewrite.Probe{Rule: rule, OnMiss: onMiss}, OnRewrite: func(*rewrite.Rewrite) { fired = true }}
		if err := engine.NewRewriter(options).Run(f, p, rewrite.DefaultPasses(f)); err != nil {
			return "", err
		}
	}
	if !fired {
		return reason + "\n", nil
	}
	lines := slices.DeleteFunc(strings.Split(f.Body(), "\n"), func(line string) bool {
		return strings.TrimSpace(line) == "" || strings.Contains(line, "successors:")
	})
	return strings.Join(lines, "\n") + "\n", nil
}

func parse(t testing.TB, text string) *mir.Function {
	t.Helper()
	f, err := mir.ParseFunction(text, amdgpu.Target)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func processor(t testing.TB, cpu string) target.Processor {
	t.Helper()
	p, err := amdgpu.Target.Processor(target.Spec{CPU: cpu})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func parseRules(t testing.TB, text string) []*dsl.Rule {
	t.Helper()
	rules, err := dsl.Parse(amdgpu.Target, "test.rules", text)
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

func shipped(t testing.TB, folder string) []*dsl.Rule {
	t.Helper()
	library, err := dsl.Open(amdgpu.Target, dsl.Sources{Paths: []string{folder}})
	if err != nil {
		t.Fatal(err)
	}
	rules, err := library.Rules()
	if err != nil {
		t.Fatal(err)
	}
	return rules
}
