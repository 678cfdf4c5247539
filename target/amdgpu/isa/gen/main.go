// Command gen writes the instruction table from LLVM 22's libraries. It needs a
// C++ compiler and llvm-22-dev, and may import only the table's format.
package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed dump/dump.cpp
var dumpSource []byte

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: gen TABLE")
	}
	table, err := generate()
	if err == nil {
		err = os.WriteFile(os.Args[1], []byte(table), 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func generate() (string, error) {
	known, err := askLLVM()
	if err != nil {
		return "", err
	}
	needs, err := assemblerNeeds()
	if err != nil {
		return "", err
	}
	return pack(known, needs)
}

// askLLVM builds and runs dump.cpp.
func askLLVM() (*facts, error) {
	dir, err := os.MkdirTemp("", "rwc-gen")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	source, program := filepath.Join(dir, "dump.cpp"), filepath.Join(dir, "dump")
	if err := os.WriteFile(source, dumpSource, 0o644); err != nil {
		return nil, err
	}
	flags, err := llvmConfig("--link-static", "--cxxflags", "--ldflags", "--libs", "amdgpu")
	if err != nil {
		return nil, err
	}
	// The compression libraries are named in full because llvm-22-dev does not bring their -dev packages.
	if _, err := output("c++", slices.Concat([]string{source, "-o", program}, flags, []string{"-l:libz.so.1", "-l:libzstd.so.1"})...); err != nil {
		return nil, err
	}
	text, err := output(program)
	if err != nil {
		return nil, err
	}
	known := new(facts)
	return known, json.Unmarshal(text, known)
}

func llvmConfig(args ...string) ([]string, error) {
	text, err := output("llvm-config-22", args...)
	return strings.Fields(string(text)), err
}

func output(program string, args ...string) ([]byte, error) {
	var complaints bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Stderr = &complaints
	text, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", program, err, &complaints)
	}
	return text, nil
}
