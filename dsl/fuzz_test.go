package dsl_test

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-multierror"
	"github.com/rogpeppe/go-internal/txtar"

	"rwc/dsl"
	"rwc/internal/diag"
	"rwc/target/amdgpu"
)

// FuzzRules checks that any text is refused with places or accepted, and that
// formatting is stable and changes neither the verdict nor the expansions.
func FuzzRules(f *testing.F) {
	for _, path := range slices.Concat(archives(f, "expand"), archives(f, "format"), archives(f, "errors")) {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for declaration := range strings.SplitAfterSeq(string(archive.Files[0].Data), "\n}\n") {
			f.Add(declaration)
		}
		f.Add(string(archive.Files[0].Data))
	}
	f.Add("rule a { %r = SI_PC_ADD_REL_OFFSET @g+ 4, @g  -12 => %r = COPY 0 }")
	f.Add("rule a { S_NOP 0 => rule b }")
	name := filepath.Join(f.TempDir(), "fuzz.rules")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "import") {
			t.Skip("it would read files of this machine")
		}
		rules, err := dsl.Parse(amdgpu.Target, name, text)
		requirePlaces(t, err)
		formatted, syntaxErr := dsl.Format(name, text)
		if requirePlaces(t, syntaxErr); syntaxErr != nil {
			if err == nil {
				t.Fatalf("sound rules cannot be formatted: %v", syntaxErr)
			}
			return
		}
		if again := format(t, name, formatted); again != formatted {
			t.Fatalf("formatting is not stable:\n%s\nthen:\n%s", formatted, again)
		}
		after, errAfter := dsl.Parse(amdgpu.Target, name, formatted)
		if (err == nil) != (errAfter == nil) || expansions(rules) != expansions(after) {
			t.Fatalf("formatting changed the meaning: %v, then %v:\n%s", err, errAfter, formatted)
		}
	})
}

func expansions(rules []*dsl.Rule) (n int) {
	for _, rule := range rules {
		n += len(rule.Expansions)
	}
	return n
}

func requirePlaces(t *testing.T, err error) {
	if all, ok := errors.AsType[*multierror.Error](err); ok {
		for _, one := range all.Errors {
			if e := one.(*diag.Error); e.Line < 1 || e.Column < 1 || strings.Contains(e.Message, "%!s(") {
				t.Fatalf("a malformed diagnostic: %v", e)
			}
		}
	} else if err != nil {
		t.Fatalf("an error with no place: %v", err)
	}
}
