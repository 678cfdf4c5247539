// Package plugin runs rules inside LLVM. It builds the C++ shim that llc and clang
// load, reads the functions that the shim sends, and turns a rewritten function
// into edits for it. It may import mir, target, target/amdgpu/isa, internal/program and internal/scratch.
package plugin

import (
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/lockedfile"

	"rwc/internal/program"
)

// Release is the LLVM whose opcodes rwc knows.
const Release = "22"

//go:embed shim
var shim embed.FS

// sourceID tells a plugin that was built by another version of rwc.
var sourceID = sync.OnceValue(func() string {
	digest := sha256.New()
	files, _ := fs.Glob(shim, "shim/*")
	for _, name := range files {
		text, _ := shim.ReadFile(name)
		digest.Write(text)
	}
	return fmt.Sprintf("%.8x", digest.Sum(nil))
})

// Path returns the plugin for the LLVM that llc, a program's path, belongs to, or if
// that is empty for the one on PATH. It builds the plugin unless the user's cache has it.
func Path(ctx context.Context, llc string) (string, error) {
	config, err := findConfig(llc)
	if err != nil {
		return "", err
	}
	folder, err := cacheFolder(config)
	if err != nil {
		return "", err
	}
	path := filepath.Join(folder, "rwc.so")
	if exists(path) {
		return path, nil
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return "", err
	}
	// Under make -j, one caller builds and the others wait for it.
	unlock, err := lockedfile.MutexAt(filepath.Join(folder, "lock")).Lock()
	if err != nil {
		return "", err
	}
	defer unlock()
	if exists(path) {
		return path, nil
	}
	return path, build(ctx, config, path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// findConfig prefers the llvm-config that is installed beside llc.
func findConfig(llc string) (string, error) {
	names := []string{"llvm-config-" + Release, "llvm-config"}
	if installed, err := filepath.EvalSymlinks(llc); llc != "" && err == nil {
		names = slices.Insert(names, 0, filepath.Dir(installed)+string(filepath.Separator)+"llvm-config")
	}
	config, found := program.First(names...)
	if !found {
		return "", fmt.Errorf("cannot find llvm-config-%[1]s to build the plugin with: install the packages llvm-%[1]s and llvm-%[1]s-dev", Release)
	}
	return filepath.EvalSymlinks(config)
}

// cacheFolder changes with the shim's source and with each upgrade of LLVM, and takes no program to work out.
func cacheFolder(config string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder to keep the plugin in: %w", err)
	}
	installed, err := os.Stat(config)
	if err != nil {
		return "", err
	}
	llvm := sha256.Sum256(fmt.Append(nil, config, installed.Size(), installed.ModTime().Unix(), runtime.GOARCH))
	return filepath.Join(cache, "rwc", fmt.Sprintf("plugin-%s-%.4x", sourceID(), llvm)), nil
}

func build(ctx context.Context, config, path string) error {
	flags, err := compilerFlags(ctx, config)
	if err != nil {
		return err
	}
	compiler, found := program.First("c++", "clang++-"+Release, "clang++")
	if !found {
		return errors.New("cannot find a C++ compiler to build the plugin with: install the package g++")
	}
	work, err := os.MkdirTemp(filepath.Dir(path), "build")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if err := os.CopyFS(work, shim); err != nil {
		return err
	}
	built := filepath.Join(work, "rwc.so")
	if _, _, err := program.Run(ctx, "", compiler, append(flags, filepath.Join(work, "shim", "plugin.cpp"), "-o", built)...); err != nil {
		return fmt.Errorf("cannot build the plugin: %w", err)
	}
	return os.Rename(built, path)
}

// compilerFlags link no LLVM library: the program that loads the plugin supplies its own.
func compilerFlags(ctx context.Context, config string) ([]string, error) {
	answer, _, err := program.Run(ctx, "", config, "--version", "--includedir", "--cxxflags")
	if err != nil {
		return nil, err
	}
	version, answer, _ := strings.Cut(answer, "\n")
	headers, cxxflags, _ := strings.Cut(answer, "\n")
	if !strings.HasPrefix(version, Release+".") {
		return nil, fmt.Errorf("%s is from LLVM %s: install the packages llvm-%[3]s and llvm-%[3]s-dev", config, version, Release)
	}
	if !exists(filepath.Join(headers, "llvm", "CodeGen", "MachineFunctionPass.h")) {
		return nil, fmt.Errorf("cannot find LLVM's headers in %s to build the plugin with: install the package llvm-%s-dev", headers, Release)
	}
	flags := append(strings.Fields(cxxflags), "-O2", "-DNDEBUG", "-w", "-shared", "-fPIC", "-fvisibility-inlines-hidden", `-DRWC_PLUGIN_ID="`+sourceID()+`"`)
	if runtime.GOOS == "darwin" {
		flags = append(flags, "-undefined", "dynamic_lookup")
	}
	return flags, nil
}
