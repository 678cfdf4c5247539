package dsl_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"rwc/dsl"
	"rwc/target/amdgpu"
)

func rule(name string) string { return "rule " + name + " { %r = S_OR_B32 %x, 0 => %r = COPY %x }\n" }

// inFolder writes the files into a new working directory.
func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func open(t *testing.T, sources dsl.Sources) *dsl.Library {
	t.Helper()
	library, err := dsl.Open(amdgpu.Target, sources)
	if err != nil {
		t.Fatal(err)
	}
	return library
}

func requireRules(t *testing.T, sources dsl.Sources, want ...string) {
	t.Helper()
	rules, err := open(t, sources).Rules()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, each(rules, func(r *dsl.Rule) string { return r.Name })); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestFilesAreOrderedByArgumentThenByPath(t *testing.T) {
	inFolder(t, map[string]string{
		"my rules/b.rules": rule("b"), "my rules/a/z.rules": rule("z"), "my rules/notes.txt": "not rules",
		"my rules/.#b.rules": "an editor's copy", "first.txt": rule("first"),
	})
	requireRules(t, dsl.Sources{Paths: []string{"first.txt", "my rules", "./my rules/b.rules"}}, "first", "z", "b")
}

func TestUTF16IsDecoded(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(rule("größe"))
	if err != nil {
		t.Fatal(err)
	}
	inFolder(t, map[string]string{"wide.rules": wide})
	requireRules(t, dsl.Sources{Paths: []string{"wide.rules"}}, "größe")
}

func TestImportsShareDeclarationsButNotRules(t *testing.T) {
	inFolder(t, map[string]string{
		"a.rules": `import "lib/b.rules"
			import "rwc/combine/ops.rules"
			let one = 1
			rule a for OP in OPS { %r = OP %x, two => %r = COPY %x }`,
		"lib/b.rules": "import \"../a.rules\"\nlet two = one + one\n" + rule("b"),
	})
	shipped := fstest.MapFS{"combine/ops.rules": {Data: []byte("set OPS = S_OR_B32\n" + rule("shipped"))}}
	requireRules(t, dsl.Sources{Paths: []string{"a.rules"}, Shipped: shipped}, "a")
	requireRules(t, dsl.Sources{Shipped: shipped}, "shipped")
}

func TestAPassIsParsedOnlyWhenItIsNeeded(t *testing.T) {
	texts := map[string]string{"good": "pass peephole\n" + rule("good"), "bad": "pass select\nrule {{{"}
	library := open(t, dsl.Sources{Paths: []string{"good", "bad"}, Texts: texts})
	if pack, err := library.Load(dsl.Peephole); err != nil || len(pack.Rules) != 1 {
		t.Errorf("peephole: %v, %v", pack, err)
	}
	if _, err := library.Load(dsl.Select); err == nil || library.Has(dsl.Combine) {
		t.Error("the select file was accepted, or taken for a combine")
	}
}

func TestDocIsTheCommentJustAbove(t *testing.T) {
	rules, err := dsl.Parse(amdgpu.Target, "a", "// Apart.\n\n// One,\n// two.\n"+rule("a")+"let x = 1 // Trailing.\n"+rule("b"))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{"One,\ntwo.", ""}, each(rules, func(r *dsl.Rule) string { return r.Doc })); diff != "" {
		t.Error(diff)
	}
}

func TestLimits(t *testing.T) {
	guarded := func(guard string) string {
		return "rule r { %r = S_OR_B32 %x, #k where " + guard + " => %r = COPY %x }\n"
	}
	// chain repeats a line that speaks of level %[1]d and of the one below, %[2]d.
	chain := func(n int, line string) (text string) {
		for i := 1; i <= n; i++ {
			text += fmt.Sprintf(line+"\n", i, i-1)
		}
		return text
	}
	for _, c := range []struct{ text, want string }{
		{guarded(strings.Repeat("(", 100_000) + "#k"), "nested more than 100 deep"},
		{guarded(strings.Repeat("#k + ", 100_000) + "1 == 0"), "nested more than 500 deep"},
		{"rule r { S_NOP 0 => " + strings.Repeat("if true {", 1000), "nested more than 100 deep"},
		{"rule r { S_NOP 0 => " + strings.Repeat("if true {} else ", 1000) + "{} }", "nested more than 100 deep"},
		{"let f0(#k) = #k\n" + chain(40, "let f%d(#k) = f%d(#k) * f%[2]d(#k)") + guarded("f40(#k) == 0"), "steps to expand"},
		{guarded(strings.Repeat("u32(is_pow2(", 20) + "#k" + strings.Repeat("))", 20) + " == 0"), "grows to more than 20000 operations"},
		{"set S0 = 1\n" + chain(40, "set S%d = S%d, S%[2]d") + "rule r for N in S40 { S_NOP N => }", "more than 20000 expansions"},
		{chain(11, "rule r%d for N in 0..20000 { S_NOP %d where false => }"), "more than 200000 expansions in all"},
		{"pattern p0(%x) { S_NOP 0 }\n" + chain(40, "pattern p%d(%%x) { p%d(%%x)\n p%[2]d(%%x) }") + "rule r { p40(%x) => }", "more than 64 instructions"},
		{chain(300, "rule r%d { NO_SUCH_OPCODE_AT_ALL_%d => }"), "100 more errors from here on are not shown"},
	} {
		if _, err := dsl.Parse(amdgpu.Target, "big.rules", c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("want %q, got %.300v", c.want, err)
		}
	}
}
