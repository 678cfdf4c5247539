package rules_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rwc/dsl"
	"rwc/rules"
	"rwc/target"
	"rwc/target/amdgpu"
	"rwc/term"
)

func open(t *testing.T, sources dsl.Sources) *dsl.Library {
	sources.Shipped = rules.Shipped
	library, err := dsl.Open(amdgpu.Target, sources)
	if err != nil {
		t.Fatal(err)
	}
	return library
}

func TestPrecompiledIsFresh(t *testing.T) {
	fresh, err := open(t, dsl.Sources{}).Precompile()
	if err != nil {
		t.Fatal(err)
	}
	if fresh != rules.Precompiled {
		t.Error("zrules.bin is out of date: run `go generate ./rules`")
	}
}

// requireSameRules loads the sources with and without the precompiled form.
func requireSameRules(t *testing.T, sources dsl.Sources) error {
	checked, want := open(t, sources).Rules()
	sources.Precompiled = rules.Precompiled
	decoded, got := open(t, sources).Rules()
	if (got == nil) != (want == nil) || got != nil && got.Error() != want.Error() || len(decoded) != len(checked) {
		t.Fatalf("%d rules and the error %v; want %d and %v", len(decoded), got, len(checked), want)
	}
	sameHook := cmp.Comparer(func(a, b *target.Hook) bool { return a == b })
	for i, rule := range checked {
		if !reflect.DeepEqual(rule, decoded[i]) {
			t.Fatalf("%s, -checked +decoded:\n%s", rule.Name, cmp.Diff(rule, decoded[i], sameHook, cmp.AllowUnexported(term.Term{})))
		}
	}
	return got
}

func TestPrecompiledRulesAreTheCheckedOnes(t *testing.T) {
	for _, paths := range [][]string{nil, {"."}} {
		if err := requireSameRules(t, dsl.Sources{Paths: paths}); err != nil {
			t.Error(err)
		}
	}
}

func TestChangedCopyIsReadAgain(t *testing.T) {
	const imported = "common/floats.rules"
	for name, c := range map[string]struct{ file, old, new, mistake string }{
		"a rule":             {"peephole/compare.rules", "S_CSELECT_B32", "S_CSELECT_B33", "unknown opcode `S_CSELECT_B33`"},
		"an imported name":   {imported, "let ", "let other_", "unknown"},
		"an imported number": {imported, "== 32", "== 64", ""},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			if err := os.CopyFS(folder, rules.Shipped); err != nil {
				t.Fatal(err)
			}
			path := filepath.Join(folder, c.file)
			text, err := os.ReadFile(path)
			if err != nil || !strings.Contains(string(text), c.old) {
				t.Fatalf("%s lacks %q: %v", path, c.old, err)
			}
			changed := map[string]string{path: strings.Replace(string(text), c.old, c.new, 1)}
			err = requireSameRules(t, dsl.Sources{Paths: []string{folder}, Texts: changed})
			if (err == nil) != (c.mistake == "") || err != nil && !strings.Contains(err.Error(), c.mistake) {
				t.Errorf("the error is %v, want %q", err, c.mistake)
			}
		})
	}
}
