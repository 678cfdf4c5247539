package discover

import (
	"context"
	"slices"

	"rwc/internal/check"
	"rwc/internal/discover/dag"
	"rwc/internal/discover/generalize"
	"rwc/internal/discover/synth"
	"rwc/rewrite"
)

// lead is a fragment for which the search has guesses.
type lead struct {
	task
	seed    uint64
	search  *synth.Search
	guesses []*dag.Rewrite
	// judged counts the guesses that went to the prover.
	judged int
	// draft is proved for all GPUs that it admits.
	draft *generalize.Draft
	// isHard says that the prover ran out of time on a guess.
	isHard bool
}

// promise is the share of the kernels' slots that the best guess would save.
func (l *lead) promise() float64 { return l.share * float64(l.guesses[0].Gain) / float64(l.Price) }

// patience bounds the prover's time on one lead, in refuted guesses. One that is left in doubt takes longer, and counts double.
const patience = 4

// pursue fills in the draft, if some guess gains in the engine and can be proved.
func (l *lead) pursue(ctx context.Context, judge *generalize.Judge) {
	g := &generalize.Generalizer{Judge: judge, Machine: dag.NewMachine(l.seed)}
	for left := patience; len(l.guesses) > 0 && left > 0 && !g.HasTimedOut() && ctx.Err() == nil; {
		guess := generalize.NewDraft(l.guesses[0])
		if l.guesses = l.guesses[1:]; !l.gains(guess) {
			continue
		}
		// Lines that stay only slow the prover down, and those with floats by much. Most often it can do without them.
		short := g.WithoutKeptLines(guess)
		if short.KeepsFloats() {
			continue
		}
		if l.judged++; short != guess && g.Proves(short) {
			l.draft = l.generalize(g, short)
			return
		}
		if left--; guess.KeepsFloats() {
			continue
		}
		result := g.Verdict(guess)
		switch {
		case result.Verdict == check.Proved:
		case result.Counterexample != nil && l.search.Learn(generalize.TestOf(guess, result.Counterexample), guess.Rewrite):
			l.guesses = l.search.Run(ctx, l.effort)
			continue
		default:
			if guess = g.WithConditions(guess); guess == nil {
				left--
				continue
			}
		}
		l.draft = l.generalize(g, guess)
		return
	}
	l.isHard = g.HasTimedOut()
}

// generalize returns the most general draft that still gains.
func (l *lead) generalize(g *generalize.Generalizer, proved *generalize.Draft) *generalize.Draft {
	lean := g.Lean(proved)
	for _, draft := range slices.Compact([]*generalize.Draft{g.NameConstants(lean), lean, proved}) {
		if !l.gains(draft) {
			continue
		}
		if draft = g.ForAllGPUs(draft); draft != nil {
			return draft
		}
	}
	return nil
}

// gains reports whether the draft, alone, saves slots in the kernel with the example.
func (l *lead) gains(draft *generalize.Draft) bool {
	rule, err := generalize.Parse(l.kernel.Processor, draft.Text("draft"))
	if err != nil {
		return false
	}
	result := l.kernel.try(rewrite.ForRules(rule), l.kernel.current)
	return result.err == nil && result.saved > 0
}
