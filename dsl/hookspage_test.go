package dsl_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"rwc/dsl"
	"rwc/target"
	"rwc/target/amdgpu"
)

const (
	hooksPage    = "../docs/hooks.md"
	regenerate   = "go test ./dsl -run HooksPage -update"
	hooksPreface = `# Hooks

<!-- Generated from the hooks' own descriptions: ` + regenerate + ` -->

These are the functions that [expressions](language.md#expressions) can call.

| Parameter | Takes |
|---|---|
| ` + "`int`" + ` | A number; a bit-vector is zero-extended |
| ` + "`bits`" + ` | A number of any width. As a result, it is as wide as the first argument |
| ` + "`operand`" + ` | A name such as ` + "`%x` or `#k`" + `, or a physical register |
| ` + "`list`" + ` | The operands that ` + "`%xs...`" + ` stands for |
| ` + "`word`" + ` | A name, bare or in quotes |

The last column says what ` + "`rwc prove`" + ` knows of the answer: its *definition*; the answer on each *GPU*, or for each choice of
*shapes* (types, banks, the memory access); a *fact* about the argument's value; or *nothing*, so that the rule must be
right whatever the answer.
`
)

func knowledge(hook *target.Hook) string {
	switch {
	case hook.Define != nil:
		return "definition"
	case hook.Promises():
		return "fact"
	case hook.Reads == target.ReadsProcessor:
		return "GPU"
	case hook.Reads != target.ReadsCode:
		return "shapes"
	}
	return "nothing"
}

func hookTable(title string, hooks []*target.Hook) string {
	table := "\n## " + title + "\n\n| Hook | Meaning | Prover |\n|---|---|---|\n"
	byName := func(a, b *target.Hook) int { return strings.Compare(a.Name, b.Name) }
	escape := strings.NewReplacer("|", `\|`, "<", "&lt;", "*", `\*`).Replace
	for _, hook := range slices.SortedFunc(slices.Values(hooks), byName) {
		table += fmt.Sprintf("| `%s` | %s | %s |\n", dsl.HookSignature(hook), escape(hook.Doc), knowledge(hook))
	}
	return table
}

func TestHooksPageIsFresh(t *testing.T) {
	want := hooksPreface + hookTable("On every target", target.CoreHooks()) + hookTable("AMDGPU", amdgpu.Target.Hooks())
	if *update {
		if err := os.WriteFile(hooksPage, []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(hooksPage); string(got) != want {
		t.Errorf("docs/hooks.md is out of date (%v); run: %s", err, regenerate)
	}
}

func TestHooksAreWellFormed(t *testing.T) {
	seen := map[string]bool{}
	for _, hook := range dsl.Hooks(amdgpu.Target) {
		ways := target.Answer(hook.Define != nil) + target.Answer(hook.Ask != nil) + target.Answer(hook.Operand != nil)
		if seen[hook.Name] || hook.Doc == "" || ways != 1 {
			t.Errorf("%s needs a name of its own, a Doc, and one of Define, Ask and Operand", hook.Name)
		}
		seen[hook.Name] = true
	}
}
