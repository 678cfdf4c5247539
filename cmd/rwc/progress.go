package main

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/mattn/go-isatty"
)

// progress keeps one line of stderr up to date, if that is a terminal.
type progress struct {
	doing      string
	isTerminal bool
	mutex      sync.Mutex
	shown      time.Time
}

const eraseLine = "\r\x1b[K"

func newProgress(doing string) *progress {
	return &progress{doing: doing, isTerminal: isatty.IsTerminal(os.Stderr.Fd())}
}

func (p *progress) show(done, total int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.isTerminal && time.Since(p.shown) > 100*time.Millisecond {
		p.shown = time.Now()
		fmt.Fprintf(os.Stderr, "%s%s: %d of %d", eraseLine, p.doing, done, total)
	}
}

func (p *progress) clear() {
	if !p.shown.IsZero() {
		fmt.Fprint(os.Stderr, eraseLine)
	}
}
