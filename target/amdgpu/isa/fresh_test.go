package isa

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rwc/internal/testtool"
)

func TestTableIsFresh(t *testing.T) {
	if testing.Short() {
		t.Skip("skipped in short mode because it builds a C++ program")
	}
	libraries := strings.TrimSpace(testtool.Run(t, "llvm-config", "", "--libdir"))
	_, noCompiler := exec.LookPath("c++")
	if _, err := os.Stat(filepath.Join(libraries, "libLLVMAMDGPUCodeGen.a")); err != nil || noCompiler != nil {
		if os.Getenv(testtool.RequireEnv) != "" {
			t.Fatalf("%s is set and llvm-22-dev or c++ is missing", testtool.RequireEnv)
		}
		t.Skip("skipped because llvm-22-dev or c++ is missing")
	}
	path := filepath.Join(t.TempDir(), "table")
	if out, err := exec.CommandContext(t.Context(), "go", "run", "./gen", path).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if fresh, err := os.ReadFile(path); err != nil || string(fresh) != table {
		t.Errorf("ztable.bin is stale: run go generate (%v)", err)
	}
}
