package program

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestRunPassesTextThrough(t *testing.T) {
	stdout, stderr, err := Run(t.Context(), "in", "sh", "-c", "cat; echo note >&2")
	if stdout != "in" || stderr != "note\n" || err != nil {
		t.Errorf("got %q, %q, %v", stdout, stderr, err)
	}
}

func TestRunDropsTheOutputOfAFailure(t *testing.T) {
	stdout, _, err := Run(t.Context(), "", "sh", "-c", "echo half; echo why >&2; kill -KILL $$")
	if want := "sh failed: signal: killed\nwhy"; stdout != "" || err == nil || err.Error() != want {
		t.Errorf("got %q, %v; want the error %q", stdout, err, want)
	}
}

func TestCancellingEndsChildrenToo(t *testing.T) {
	pidFile := filepath.Join(t.TempDir(), "pid")
	reason := errors.New("enough")
	ctx, cancel := context.WithCancelCause(t.Context())
	pids := make(chan string, 1)
	go func() {
		defer cancel(reason)
		var pid []byte
		eventually(func() bool {
			pid, _ = os.ReadFile(pidFile)
			return len(pid) > 0
		})
		pids <- strings.TrimSpace(string(pid))
	}()
	if _, _, err := Run(ctx, "", "sh", "-c", `sleep 100 & echo $! >"$0"; wait`, pidFile); !errors.Is(err, reason) {
		t.Errorf("got %v, want %v", err, reason)
	}
	pid := <-pids
	if !eventually(func() bool {
		status, err := os.ReadFile("/proc/" + pid + "/status")
		return pid != "" && (err != nil || strings.Contains(string(status), "zombie"))
	}) {
		t.Errorf("the child %q still runs", pid)
	}
}

func eventually(holds func() bool) bool {
	for range 2000 {
		if holds() {
			return true
		}
		time.Sleep(5 * time.Millisecond)
	}
	return false
}
