package fuzz

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"rwc/dsl"
	"rwc/internal/check"
	"rwc/rewrite"
)

// tally gathers what the jobs find, in a way that does not depend on their order.
type tally struct {
	mutex sync.Mutex
	// rewrites counts, for each expansion or row, those that ran alike before and after.
	rewrites map[*dsl.Expansion]int
	// doubts counts its instances on which that could not be told.
	doubts map[*dsl.Expansion]int
	// failures and obstacles keep that of the earliest job.
	failures  map[*dsl.Rule]*failure
	obstacles map[*dsl.Rule]obstacle
}

// obstacle is why a rule was not tested somewhere.
type obstacle struct {
	job int
	// nearness orders obstacles by how far the test got.
	nearness int
	reason   string
}

const notCompared = int(rewrite.Costlier) + 1

func newTally() *tally {
	return &tally{
		rewrites: map[*dsl.Expansion]int{}, doubts: map[*dsl.Expansion]int{},
		failures: map[*dsl.Rule]*failure{}, obstacles: map[*dsl.Rule]obstacle{},
	}
}

func (t *tally) count(e *dsl.Expansion) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.rewrites[e]++
}

func (t *tally) doubt(e *dsl.Expansion) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.doubts[e]++
}

func (t *tally) fail(f *failure) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if first := t.failures[f.blamed.Rule]; first == nil || f.job < first.job {
		t.failures[f.blamed.Rule] = f
	}
}

// isRefuted reports whether job or an earlier one has refuted the rule.
func (t *tally) isRefuted(rule *dsl.Rule, job int) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.failures[rule] != nil && t.failures[rule].job <= job
}

func (t *tally) obstruct(rule *dsl.Rule, o obstacle) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if old, ok := t.obstacles[rule]; !ok || cmp.Or(o.nearness-old.nearness, old.job-o.job) > 0 {
		t.obstacles[rule] = o
	}
}

// standing lists those of the rules that are not refuted. No job may be running.
func (t *tally) standing(rules []*dsl.Rule) []*dsl.Rule {
	return slices.DeleteFunc(slices.Clone(rules), func(rule *dsl.Rule) bool { return t.failures[rule] != nil })
}

// idle lists the places of the units whose rules have not fired. No job may be running.
func (t *tally) idle(units []unit) (places []int) {
	fired := map[*dsl.Rule]bool{}
	for _, u := range units {
		if t.rewrites[u.expansion]+t.doubts[u.expansion] > 0 || t.failures[u.rule] != nil {
			fired[u.rule] = true
		}
	}
	for i, u := range units {
		if !fired[u.rule] {
			places = append(places, i)
		}
	}
	return places
}

func (t *tally) result(ctx context.Context, rule *dsl.Rule, outOfTime bool) check.Result {
	result := check.NewResult(rule)
	if f := t.failures[rule]; f != nil {
		result.Verdict, result.Counterexample = check.Refuted, f.shrunk(ctx).counterexample()
		return result
	}
	for _, e := range rule.Alternatives() {
		// Where a meaning is missing, the few runs that agree are those in which the result did not matter.
		if t.rewrites[e] > t.doubts[e] {
			result.Rewrites, result.Covered = result.Rewrites+t.rewrites[e], result.Covered+1
		}
	}
	switch result.Verdict = check.Untested; {
	case result.Rewrites > 0:
		result.Verdict, result.OnlyUniform = check.Tested, rule.Table != nil && rule.Table.TrustsUniform()
	case outOfTime:
		result.Reason = "the time ran out first"
	case rule.FalseGuard != nil && len(rule.Expansions) == 0:
		result.Reason = "it never fired: the guard `" + rule.FalseGuard.Text + "` is false"
	default:
		result.Reason = cmp.Or(t.obstacles[rule].reason, "it never fired: no instance was found that satisfies its pattern and guards")
	}
	return result
}
