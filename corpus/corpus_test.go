package corpus

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestShippedIsWhatTheFolderHolds(t *testing.T) {
	t.Chdir("..")
	onDisk, err := Load("corpus")
	if err != nil || len(onDisk) == 0 {
		t.Fatalf("got %d files and %v", len(onDisk), err)
	}
	if shipped, _ := Load(); !cmp.Equal(onDisk, shipped) {
		t.Errorf("%d files are embedded, and they are not the %d in the folder", len(shipped), len(onDisk))
	}
}

func TestLoadTakesAnyFileByNameAndReportsEveryFailure(t *testing.T) {
	dump := filepath.Join(t.TempDir(), "dump.txt")
	if err := os.WriteFile(dump, []byte("text"), 0o644); err != nil {
		t.Fatal(err)
	}
	files, err := Load("first", dump, filepath.Dir(dump), "second")
	if diff := cmp.Diff([]File{{dump, "text"}}, files); diff != "" {
		t.Error(diff)
	}
	if err == nil || !strings.Contains(err.Error(), "first") || !strings.Contains(err.Error(), "second") {
		t.Errorf("got %v, want both missing files named", err)
	}
}
