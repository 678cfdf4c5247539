//go:build unix

// Package bench times the rwc command beside llc 22. docs/performance.md has the
// method and the figures.
//
//	go test ./bench -run '^$' -bench . -benchtime 5x -timeout 1h [-kernels DIR]
package bench

import (
	"errors"
	"flag"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

var (
	kernelsDir = flag.String("kernels", "", "a `folder` of .ll files to link into the large module; otherwise the corpus is repeated")
	smallFile  = flag.String("small", "../corpus/compare.mir", "the `file` that times start-up")
	workDir    = flag.String("inputs", "", "a `folder` that keeps the inputs for later runs")
)

func TestMain(m *testing.M) {
	flag.Parse()
	if *workDir == "" {
		dir, err := os.MkdirTemp("", "rwc-bench-")
		if err != nil {
			log.Fatal(err)
		}
		defer os.RemoveAll(dir)
		*workDir = dir
	}
	if err := os.MkdirAll(*workDir, 0o777); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

func work(name string) string { return filepath.Join(*workDir, name) }

var built bool

// rwcCommand builds rwc once, and returns a command line for it.
func rwcCommand(b *testing.B, args ...string) []string {
	if !built {
		run(b, []string{"go", "build", "-o", work("rwc"), "../cmd/rwc"})
		built = true
	}
	return append([]string{work("rwc")}, args...)
}

// usage is what a process took.
type usage struct {
	wall, cpu time.Duration
	// mib is the peak resident memory. On Linux it is at least this process's own.
	mib      float64
	messages string
}

func (u usage) ms() float64    { return u.wall.Seconds() * 1000 }
func (u usage) cpuMs() float64 { return u.cpu.Seconds() * 1000 }

// run fails unless the command succeeds, or is rwc reporting a finding.
func run(b *testing.B, command []string) usage {
	b.Helper()
	var messages strings.Builder
	cmd := exec.CommandContext(b.Context(), command[0], command[1:]...)
	cmd.Stderr = &messages
	start := time.Now()
	err := cmd.Run()
	wall := time.Since(start)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 && command[0] == work("rwc") {
		err = nil
	}
	if err != nil {
		b.Fatalf("%s: %v\n%s", strings.Join(command, " "), err, &messages)
	}
	mib := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" { // which counts bytes
		mib /= 1024
	}
	return usage{wall, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), mib, messages.String()}
}

// fastest runs the commands in turn, again and again, and keeps the quickest run of each.
func fastest(b *testing.B, commands ...[]string) []usage { return fastestOf(b, 1, commands...) }

// fastestOf takes that many turns in each iteration of the benchmark.
func fastestOf(b *testing.B, rounds int, commands ...[]string) []usage {
	b.Helper()
	best := make([]usage, len(commands))
	for b.Loop() {
		for turn := range rounds * len(commands) {
			i := turn % len(commands)
			os.Remove(work(outputName)) // freeing it is not the command's work
			if u := run(b, commands[i]); best[i].wall == 0 || u.wall < best[i].wall {
				best[i] = u
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	return best
}

const outputName = "out"
