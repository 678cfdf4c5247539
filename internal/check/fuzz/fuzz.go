// Package fuzz tests rules by running the engine on MIR, and that MIR before and
// after: on instances of each rule's pattern, on a corpus, and on mutations of
// it. It may import mir, term, target, dsl, rewrite, corpus, check/equiv, internal/pool,
// internal/check and the packages under that but prove.
package fuzz

import (
	"cmp"
	"context"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"rwc/corpus"
	"rwc/dsl"
	"rwc/internal/check"
	"rwc/internal/pool"
	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// Options adjust a run. Without a Budget, the same options give the same results, whatever Jobs is.
type Options struct {
	Seed uint64
	// Budget, if set, is how long to go on for, round after round. Otherwise there is one round.
	Budget time.Duration
	Jobs   int
	// Processors are those for which instances are built; by default, the target's representatives.
	Processors []target.Processor

	Corpus []corpus.File
	// ProcessorFor picks the GPU for a function of the corpus.
	ProcessorFor func(*mir.Function) (target.Processor, error)
	// Lowering is what the lowering passes run on the corpus. It includes the
	// rules under test that belong to them, and the others get no verdict unless
	// they are refuted. By default it is only those under test.
	Lowering []*dsl.Rule

	// Progress, if set, hears of each job of a round that is finished, from any goroutine.
	Progress func(done, total int)
}

// fuzzer is one run.
type fuzzer struct {
	Options
	rules []*dsl.Rule
	tally *tally
	// samples are the corpus, then one instance of each expansion, on which all the rules run together.
	samples []sample
	// jobs counts those started, which orders the failures and seeds the next.
	jobs int
}

// sample is a function to run the passes on.
type sample struct {
	function  *mir.Function
	processor target.Processor
	// file is where it comes from; nil for an instance.
	file *mir.File
}

// Rules gives each rule a verdict: tested, refuted or untested. It fails only if
// the corpus cannot be read, or ctx ends.
func Rules(ctx context.Context, t target.Target, rules []*dsl.Rule, options Options) ([]check.Result, error) {
	z := &fuzzer{Options: options, rules: rules, tally: newTally()}
	z.Jobs = cmp.Or(z.Jobs, runtime.GOMAXPROCS(0))
	if z.Processors == nil {
		z.Processors = t.Representatives()
	}
	if z.Lowering == nil {
		z.Lowering = slices.DeleteFunc(slices.Clone(rules), func(rule *dsl.Rule) bool { return !rule.Pass.Lowers() })
	}
	if err := z.readCorpus(t); err != nil {
		return nil, err
	}
	limited := ctx
	if z.Budget > 0 {
		var cancel func()
		limited, cancel = context.WithTimeout(ctx, z.Budget)
		defer cancel()
	}
	z.round(limited)
	outOfTime := limited.Err() != nil
	for z.Budget > 0 && limited.Err() == nil && len(z.tally.standing(rules)) > 0 {
		z.round(limited)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return z.results(ctx, outOfTime), ctx.Err()
}

func (z *fuzzer) readCorpus(t target.Target) error {
	for _, source := range z.Corpus {
		file, err := mir.Parse(source.Name, source.Text, t)
		if err != nil {
			return err
		}
		for _, f := range file.Functions {
			p, err := z.ProcessorFor(f)
			if err != nil {
				return err
			}
			if len(f.Blocks) > 0 {
				z.samples = append(z.samples, sample{f, p, file})
			}
		}
	}
	return nil
}

// retries are for a rule that has not fired, so that narrow guards do not leave it untested by chance.
const retries = 4

// round tests each expansion alone, and then the rules that still stand together.
func (z *fuzzer) round(ctx context.Context) {
	var units []unit
	for _, rule := range z.tally.standing(z.rules) {
		units = append(units, unitsOf(rule)...)
	}
	instances := make([]sample, len(units))
	total := 2*len(units) + len(z.samples)
	z.inParallel(ctx, len(units), z.progressFrom(0, total), func(j *job, i int) { instances[i] = j.testAlone(units[i]) })
	for range retries {
		idle := z.tally.idle(units)
		z.inParallel(ctx, len(idle), nil, func(j *job, i int) { instances[idle[i]] = j.testAlone(units[idle[i]]) })
	}

	for i, u := range units {
		if z.tally.failures[u.rule] != nil {
			instances[i] = sample{}
		}
	}
	samples, all := slices.Concat(z.samples, instances), z.together()
	z.inParallel(ctx, len(samples), z.progressFrom(len(units), total), func(j *job, i int) { j.testTogether(all, samples[i]) })
}

// job is the work of one goroutine on one expansion or function.
type job struct {
	*fuzzer
	ctx    context.Context
	index  int
	random *rand.Rand
}

func (z *fuzzer) progressFrom(before, total int) func(done, _ int) {
	if z.Progress == nil {
		return nil
	}
	return func(done, _ int) { z.Progress(before+done, total) }
}

func (z *fuzzer) inParallel(ctx context.Context, count int, progress func(done, total int), do func(j *job, i int)) {
	pool.Run(ctx, z.Jobs, count, progress, func(_, i int) {
		index := z.jobs + i
		do(&job{z, ctx, index, rand.New(rand.NewPCG(z.Seed, term.Mix(z.Seed, uint64(index))))}, i)
	})
	z.jobs += count
}

func (z *fuzzer) results(ctx context.Context, outOfTime bool) []check.Result {
	rules := slices.Clone(z.rules)
	for _, rule := range z.Lowering {
		if z.tally.failures[rule] != nil && !slices.Contains(rules, rule) {
			rules = append(rules, rule)
		}
	}
	results := make([]check.Result, len(rules))
	pool.Run(ctx, z.Jobs, len(rules), nil, func(_, i int) { results[i] = z.tally.result(ctx, rules[i], outOfTime) })
	return results
}
