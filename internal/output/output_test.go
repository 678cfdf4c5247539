package output

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var errLate = errors.New("a mistake near the end")

// producing writes text in two halves and then returns err.
func producing(text string, err error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, first := io.WriteString(w, text[:len(text)/2])
		_, second := io.WriteString(w, text[len(text)/2:])
		return errors.Join(first, second, err)
	}
}

func TestStdoutGetsAllOrNothing(t *testing.T) {
	for _, text := range []string{"short", strings.Repeat("0123456789", spoolMemory/6)} {
		var stdout bytes.Buffer
		if err := Write("", &stdout, producing(text, errLate)); !errors.Is(err, errLate) || stdout.Len() > 0 {
			t.Errorf("a failure gave %v and %d bytes", err, stdout.Len())
		}
		if err := Write("-", &stdout, producing(text, nil)); err != nil || stdout.String() != text {
			t.Errorf("a success gave %v and %d of %d bytes", err, stdout.Len(), len(text))
		}
	}
}

func TestFileIsReplacedOnlyOnSuccess(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	if err := errors.Join(os.WriteFile(file, []byte("old"), 0o600), os.Symlink(file, link)); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		err  error
		want string
	}{{errLate, "old"}, {nil, "new"}} {
		if err := Write(link, nil, producing("new", step.err)); !errors.Is(err, step.err) {
			t.Errorf("got %v, want %v", err, step.err)
		}
		text, _ := os.ReadFile(file)
		info, _ := os.Stat(file)
		entries, _ := os.ReadDir(dir)
		if string(text) != step.want || info.Mode().Perm() != 0o600 || len(entries) != 2 {
			t.Errorf("want %q alone with its mode; got %q, %v, among %v", step.want, text, info.Mode(), entries)
		}
	}
}
