// Package discover finds new rules for what others leave in a user's kernels. Its subpackages are the
// steps: harvest cuts out fragments, synth searches for cheaper code, and generalize makes a proved
// rule of that. This package spends the time where it pays, tries each rule in the engine, and writes the file.
package discover

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"time"

	"rwc/dsl"
	"rwc/internal/check/prove"
	"rwc/internal/discover/generalize"
	"rwc/internal/discover/harvest"
	"rwc/internal/discover/synth"
	"rwc/internal/pool"
	"rwc/term"
)

// Options adjust a run.
type Options struct {
	// Given are the peephole and combine rules that have run on the kernels. They run again on what new rules make.
	Given []*dsl.Rule
	// Prefix starts the name of each new rule.
	Prefix string
	Time   time.Duration
	Seed   uint64
	Jobs   int
	// Solver is the z3 to run; by default, the one on PATH.
	Solver string
	// Progress, if set, hears how the run stands after each step.
	Progress func(Tally)
}

// Tally is how much has been done.
type Tally struct {
	Functions int
	// Fragments counts the distinct ones, and Searched those of them that have had a search.
	Fragments, Searched int
	// Candidates were run on test values. Guesses passed those tests and gained in the engine, and so went to the prover.
	Candidates, Guesses int
	Rules               int
	// Exhausted says that nothing was left to try.
	Exhausted bool
}

// run is the state of one discovery.
type run struct {
	Options
	Tally
	corpus    *corpus
	harvester harvest.Harvester
	queue     queue
	judges    []*generalize.Judge
	// hard has the shapes on which the prover has run out of time.
	hard  map[uint64]bool
	rules []*Rule
}

// Run searches until the time is up, nothing is left to try, or ctx ends. It returns the rules found, best
// first. All are proved, and each saves slots in the kernels. The same seed gives the same rules in the same order
// for any number of jobs, so a run that is cut short has found the start of what a longer one would.
func Run(ctx context.Context, kernels []Kernel, options Options) ([]*Rule, Tally, error) {
	if _, err := prove.New(options.Solver, 0); err != nil {
		return nil, Tally{}, err
	}
	options.Jobs = cmp.Or(options.Jobs, runtime.GOMAXPROCS(0))
	r := &run{Options: options, corpus: newCorpus(kernels, options.Given, options.Jobs), hard: map[uint64]bool{}}
	r.Functions = len(kernels)
	// The end of the time is for putting the rules in order.
	searching, stop := context.WithTimeout(ctx, options.Time-min(options.Time/12, 10*time.Second))
	defer stop()
	for range r.Jobs {
		judge := generalize.NewJudge(searching, options.Solver)
		defer judge.Close()
		r.judges = append(r.judges, judge)
	}
	r.search(searching)

	judge := generalize.NewJudge(ctx, options.Solver)
	defer judge.Close()
	rules := r.finish(ctx, judge)
	r.Rules = len(rules)
	return rules, r.Tally, nil
}

func (r *run) search(ctx context.Context) {
	for sinceHarvest := 0; ctx.Err() == nil; {
		// A harvest costs about as much as a search for each few hundred instructions.
		if stale := r.corpus.staleInstrs(); stale > 0 && (r.queue.isEmpty() || sinceHarvest*200 >= stale) {
			r.corpus.harvest(ctx, &r.harvester)
			r.queue.fill(r.corpus.kernels)
			r.Fragments, sinceHarvest = len(r.queue.seen), 0
		}
		batch := r.queue.next()
		if len(batch) == 0 {
			r.Exhausted = ctx.Err() == nil
			return
		}
		sinceHarvest += len(batch)
		r.adopt(ctx, r.guess(ctx, batch))
		r.report()
	}
}

func (r *run) report() {
	if r.Progress != nil {
		r.Progress(r.Tally)
	}
}

// guess searches each task of the batch, and returns those with a result, the most promising first.
func (r *run) guess(ctx context.Context, batch []task) []*lead {
	leads := make([]*lead, len(batch))
	pool.Run(ctx, r.Jobs, len(batch), nil, func(_, i int) {
		l := &lead{task: batch[i], seed: term.Mix(r.Seed, batch[i].Key)}
		l.search = synth.New(l.Fragment(), l.seed)
		l.guesses = l.search.Run(ctx, l.effort)
		leads[i] = l
	})
	leads = slices.DeleteFunc(leads, func(l *lead) bool {
		if l == nil {
			return true
		}
		if r.Candidates += l.search.Tried; l.effort == synth.OneInstr {
			r.Searched++
		}
		return len(l.guesses) == 0
	})
	slices.SortStableFunc(leads, func(a, b *lead) int {
		return cmp.Or(cmp.Compare(b.promise(), a.promise()), cmp.Compare(a.Size, b.Size))
	})
	return leads
}

// adopt makes rules of the leads. Those with one root opcode take turns, since one rule often serves them all.
func (r *run) adopt(ctx context.Context, leads []*lead) {
	for len(leads) > 0 && ctx.Err() == nil {
		var now, later []*lead
		for _, l := range leads {
			switch {
			case r.hard[l.Shape]:
			case slices.ContainsFunc(now, func(other *lead) bool { return other.Root().Op == l.Root().Op }):
				later = append(later, l)
			default:
				now = append(now, l)
			}
		}
		pool.Run(ctx, r.Jobs, len(now), nil, func(worker, i int) { now[i].pursue(ctx, r.judges[worker]) })
		for _, l := range now {
			r.Guesses, r.hard[l.Shape] = r.Guesses+l.judged, l.isHard
			if ctx.Err() == nil && l.draft != nil && r.accept(l.draft) {
				r.queue.favour(l.Shape)
				r.report()
			}
		}
		leads = later
	}
}
