package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"rwc/internal/testtool"
)

// TestTutorial follows docs/tutorial.md. A code block under "`NAME`:" is saved
// under that name, and in a console block each command must print the lines below it.
func TestTutorial(t *testing.T) {
	testtool.Need(t, "z3")
	path := filepath.Dir(testtool.Need(t, "lit")) + string(os.PathListSeparator) + os.Getenv("PATH")
	page, err := os.ReadFile("../../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	folder, commands := t.TempDir(), 0
	for _, block := range regexp.MustCompile("(?s)(?:`([^`\n]+)`:\n\n)?```(\\w*)\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		name, language, text := block[1], block[2], block[3]
		if language != "console" {
			save(t, filepath.Join(folder, name), text)
			continue
		}
		for _, step := range strings.Split("\n"+text, "\n$ ")[1:] {
			line, want, _ := strings.Cut(step, "\n")
			command := exec.CommandContext(t.Context(), "sh", "-c", line)
			command.Dir, command.Env = folder, append(os.Environ(), "PATH="+path)
			output, err := command.CombinedOutput()
			if failed := err != nil; failed != strings.HasPrefix(want, "refuted") {
				t.Errorf("%s: exit error %v:\n%s", line, err, output)
			}
			for wanted := range strings.Lines(want) {
				if !strings.Contains(string(output), strings.TrimSpace(wanted)) {
					t.Errorf("%s does not print %q:\n%s", line, wanted, output)
				}
			}
			commands++
		}
	}
	if commands == 0 {
		t.Error("the tutorial has no commands")
	}
}

func save(t *testing.T, path, text string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}
