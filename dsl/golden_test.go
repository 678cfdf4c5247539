package dsl_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"rwc/dsl"
	"rwc/target/amdgpu"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

// golden runs each archive of a folder: its first file is the input, its last what is expected.
func golden(t *testing.T, folder string, produce func(t *testing.T, name, text string) string) {
	for _, path := range archives(t, folder) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			input, want := archive.Files[0], &archive.Files[len(archive.Files)-1]
			got := produce(t, input.Name, string(input.Data))
			if *update {
				want.Data = []byte(got)
				if err := os.WriteFile(path, txtar.Format(archive), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(string(want.Data), got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func archives(t testing.TB, folder string) []string {
	paths, err := filepath.Glob(filepath.Join("testdata", folder, "*.txtar"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no archives in %s: %v", folder, err)
	}
	return paths
}

func expand(t *testing.T, name, text string) string {
	t.Helper()
	rules, err := dsl.Parse(amdgpu.Target, name, text)
	if err != nil {
		t.Fatal(err)
	}
	return spell(rules)
}

func format(t *testing.T, name, text string) string {
	t.Helper()
	formatted, err := dsl.Format(name, text)
	if err != nil {
		t.Fatal(err)
	}
	return formatted
}

func TestExpansions(t *testing.T) {
	golden(t, "expand", func(t *testing.T, name, text string) string {
		want := expand(t, name, text)
		for way, other := range map[string]string{
			"with old Mac line ends": strings.ReplaceAll(text, "\n", "\r"),
			"formatted":              format(t, name, text),
			"saved by Notepad":       "\uFEFF" + strings.ReplaceAll(strings.TrimSpace(text), "\n", " \r\n"),
		} {
			// A label quotes the text, spaces and all.
			squeeze := strings.NewReplacer(" ", "").Replace
			if diff := cmp.Diff(squeeze(want), squeeze(expand(t, name, other))); diff != "" {
				t.Errorf("%s, it means something else:\n%s", way, diff)
			}
		}
		return want
	})
}

func TestFormat(t *testing.T) {
	golden(t, "format", func(t *testing.T, name, text string) string {
		once := format(t, name, text)
		if diff := cmp.Diff(once, format(t, name, once)); diff != "" {
			t.Errorf("formatting again changes it:\n%s", diff)
		}
		return once
	})
}

func TestErrors(t *testing.T) {
	golden(t, "errors", func(t *testing.T, name, text string) string {
		_, err := dsl.Parse(amdgpu.Target, name, text)
		if err == nil {
			t.Fatal("no error")
		}
		return err.Error() + "\n"
	})
}
