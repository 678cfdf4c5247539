// Package validate judges each rewrite where it stands. It runs the instructions that the
// engine removed and those that it added on symbols, and searches for inputs on which the
// code around them could tell the two apart. It needs no solver. It may import rewrite
// and what that may, check/equiv, and its siblings.
package validate

import (
	"rwc/check/equiv"
	"rwc/rewrite"
)

// Finding is a rewrite that is wrong, or that cannot be judged.
type Finding struct {
	Rule string
	// Diff shows the rewrite.
	Diff string
	// Difference is nil if Doubt says why there is no verdict.
	Difference *equiv.Difference
	Doubt      string
}

// Judge follows the work of one Rewriter, whose callbacks must call Before and After.
type Judge struct {
	pending *change
	// passed has the verdict on each problem so far, by its fingerprint.
	passed map[uint64]bool
}

// NewJudge returns a Judge that has seen nothing yet.
func NewJudge() *Judge { return &Judge{passed: map[uint64]bool{}} }

// Before notes the code that is about to change.
func (j *Judge) Before(pending *rewrite.Pending) { j.pending = newChange(pending) }

// After judges the rewrite that Before heard of. It returns nil if it finds it right.
func (j *Judge) After(done *rewrite.Rewrite) *Finding {
	c := j.pending
	j.pending = nil
	failed := &verdict{doubt: "the engine did not show the code as it was before"}
	if c != nil {
		c.finish(done)
		failed = j.judge(c)
	}
	if failed == nil {
		return nil
	}
	return &Finding{done.Expansion.Rule.Name, done.Diff(), failed.difference, failed.doubt}
}

// verdict is a counterexample, or else a reason for doubt. A right rewrite has none.
type verdict struct {
	difference *equiv.Difference
	doubt      string
	// isRare says that no random wave showed the difference.
	isRare bool
}

func (j *Judge) judge(c *change) *verdict {
	if doubt := c.obstacle(); doubt != "" {
		return &verdict{doubt: doubt}
	}
	for _, edge := range c.edges() {
		var failed *verdict
		// Free inputs are the easiest to search, so more is assumed only where it is needed.
		for level := range numLevels {
			failed = j.judgeWith(setting{change: c, edge: edge, level: level})
			// Behind more instructions a rare case could be missed, so that would be no evidence.
			if failed == nil || failed.isRare && level == knownBits {
				break
			}
		}
		if failed != nil {
			return failed
		}
	}
	return nil
}

// mostContractions bounds the products whose fusing is tried both ways.
const mostContractions = 4

// judgeWith passes a rewrite that is right for some choice of the products to fuse.
func (j *Judge) judgeWith(s setting) (first *verdict) {
	for choices := uint(1); s.fused < choices; s.fused++ {
		f := newFragment(s)
		choices = 1 << min(f.contractions, mostContractions)
		failed := j.decide(f)
		if patterned := s; failed == nil && f.memory.readsBytes && len(f.goals) > 0 {
			patterned.isPatterned = true
			failed = j.decide(newFragment(patterned))
		}
		if failed == nil {
			return nil
		} else if first == nil {
			first = failed
		}
	}
	return first
}

func (j *Judge) decide(f *fragment) *verdict {
	fingerprint := f.simplify()
	passed, known := j.passed[fingerprint]
	var failed *verdict
	switch {
	case len(f.goals) == 0 || passed:
	case known && f.level == facts:
		// This verdict is never shown.
		return &verdict{}
	default:
		failed = newTester(&f.problem, fingerprint, f.level.effort()).test()
		j.passed[fingerprint] = failed == nil
	}
	if failed != nil && failed.difference != nil {
		if excuse := f.excuse(); excuse != "" {
			return &verdict{doubt: excuse, isRare: failed.isRare}
		}
	} else if f.doubt != "" {
		return &verdict{doubt: f.doubt}
	}
	return failed
}
