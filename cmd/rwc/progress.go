package main

import (
	"os"

	"github.com/cheggaaa/pb/v3"
	"github.com/mattn/go-isatty"
)

// progress is a bar on stderr, if that is a terminal.
type progress struct{ bar *pb.ProgressBar }

func newProgress(doing string) progress {
	bar := pb.Simple.New(0).Set("prefix", doing).Set(pb.CleanOnFinish, true)
	if isatty.IsTerminal(os.Stderr.Fd()) {
		bar.Start()
	}
	return progress{bar}
}

func (p progress) show(done, total int) { p.bar.SetTotal(int64(total)).SetCurrent(int64(done)) }

func (p progress) clear() {
	if p.bar.IsStarted() {
		p.bar.Finish()
	}
}
