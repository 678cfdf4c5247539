package meaning

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"rwc/mir"
	"rwc/target/amdgpu/isa"
)

// TestListedNamesExist catches misspelt names. Those that loops put together need not all exist.
func TestListedNamesExist(t *testing.T) {
	stems := map[string]bool{}
	for op := range mir.Opcode(isa.NumOpcodes) {
		if isa.IsPseudo(op) {
			stems[stem(isa.Describe(op))] = true
		}
	}
	for _, name := range listedNames(t) {
		if _, isIntrinsic := isa.FindIntrinsic(name); !stems[name] && !isIntrinsic {
			t.Errorf("there is no opcode %s", name)
		}
	}
}

// listedNames reads the literal first arguments of define, operation and bitwise.
func listedNames(t *testing.T) (names []string) {
	call := regexp.MustCompile("t\\.(?:define|operation|bitwise)\\([\"`]([^\"`]+)[\"`],")
	paths, _ := filepath.Glob("*.go")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range call.FindAllStringSubmatch(string(text), -1) {
			names = append(names, strings.Fields(match[1])...)
		}
	}
	if len(names) < 300 {
		t.Fatalf("found only %d names", len(names))
	}
	return names
}

func BenchmarkTable(b *testing.B) {
	for b.Loop() {
		newTable()
	}
}
