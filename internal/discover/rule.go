package discover

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"rwc/dsl"
	"rwc/internal/check"
	"rwc/internal/discover/form"
	"rwc/internal/discover/generalize"
	"rwc/rewrite"
)

// Rule is a proved rule that saves slots in the kernels.
type Rule struct {
	Name string
	// Text is the declaration, without a comment.
	Text string
	Gain

	// drafts are its rows.
	drafts []*generalize.Draft
	parsed *dsl.Rule
}

func (r *run) newRule(name string, drafts ...*generalize.Draft) (rule *Rule, err error) {
	rule = &Rule{Name: name, Text: generalize.Fold(name, drafts), drafts: drafts}
	rule.parsed, err = generalize.Parse(drafts[0].Catalog.Processor, rule.Text)
	return rule, err
}

// accept adds a proved rule if, beside all the others, it gains and does not loop. The kernels then move on.
// If it takes sites from better rules, it gets a guard that leaves them those.
func (r *run) accept(draft *generalize.Draft) bool {
	accepted, harmed := r.tryToAccept(draft)
	if accepted || harmed == nil || draft.Type().Kind == form.Flag {
		return accepted
	}
	// Those rules have rewritten all the readers that they want.
	var taken []string
	root := draft.Root().Form.Instr.Op
	for _, k := range harmed {
		left := k.readersOf(k.current, root)
		taken = append(taken, slices.DeleteFunc(k.readersOf(k.Original, root), func(name string) bool { return slices.Contains(left, name) })...)
	}
	if slices.Sort(taken); len(taken) > 0 {
		accepted, _ = r.tryToAccept(draft.NotFeeding(slices.Compact(taken)))
	}
	return accepted
}

// tryToAccept lists the kernels that the rule makes dearer, if nothing else is against it.
func (r *run) tryToAccept(draft *generalize.Draft) (accepted bool, harmed []*kernel) {
	rule, err := r.newRule(r.nameFor(draft), draft)
	if err != nil {
		return false, nil
	}
	trials, gains := r.corpus.tryAll(append(slices.Clip(r.rules), rule), func(k *kernel) bool { return k.mayMatch(rule.parsed) })
	gain, saves := gains[rule.parsed], false
	if gain == nil || gain.Slots <= 0 || slices.ContainsFunc(trials, func(t trial) bool { return t.err != nil }) {
		return false, nil
	}
	for i, t := range trials {
		if t.gains[rule.parsed] == nil {
			continue
		}
		if saves = saves || t.saved > 0; t.saved < 0 {
			harmed = append(harmed, r.corpus.kernels[i])
		}
	}
	if !saves || harmed != nil {
		return false, harmed
	}
	for i, t := range trials {
		if k := r.corpus.kernels[i]; t.gains[rule.parsed] != nil {
			k.current, k.currentSlots, k.isStale = t.function, k.currentSlots-t.saved, true
		}
	}
	rule.Gain = *gain
	r.rules = append(r.rules, rule)
	r.Rules++
	return true, nil
}

// finish puts the rules in order, folds siblings, and drops those that then do nothing. If ctx has ended it only sorts them.
func (r *run) finish(ctx context.Context, judge *generalize.Judge) []*Rule {
	rules := bestFirst(r.rules)
	if ctx.Err() == nil {
		rules = r.replay(ctx, rules)
	}
	if folded := r.foldSiblings(rules, judge); len(folded) < len(rules) && ctx.Err() == nil {
		rules = r.replay(ctx, folded)
	}
	return rules
}

func bestFirst(rules []*Rule) []*Rule {
	slices.SortStableFunc(rules, func(a, b *Rule) int { return cmp.Compare(b.Share, a.Share) })
	return rules
}

// replay runs the rules together on the kernels as they came, until each one left gains there.
func (r *run) replay(ctx context.Context, rules []*Rule) []*Rule {
	for count := -1; count != len(rules) && ctx.Err() == nil; {
		count = len(rules)
		trials, gains := r.corpus.tryAll(rules, func(k *kernel) bool { return k.current != k.Function })
		var looping []*dsl.Rule
		for _, t := range trials {
			if loop, ok := errors.AsType[*rewrite.Loop](t.err); ok {
				looping = append(looping, loop.Rules...)
			}
		}
		rules = bestFirst(slices.DeleteFunc(rules, func(rule *Rule) bool {
			rule.Gain = *cmp.Or(gains[rule.parsed], new(Gain))
			return rule.Slots <= 0 || slices.Contains(looping, rule.parsed)
		}))
	}
	return rules
}

// foldSiblings makes one rule, with `for` rows, of those that differ only in their opcodes.
func (r *run) foldSiblings(rules []*Rule, judge *generalize.Judge) (folded []*Rule) {
	for _, rule := range rules {
		i := slices.IndexFunc(folded, func(other *Rule) bool { return generalize.AreSiblings(other.drafts[0], rule.drafts[0]) })
		if i >= 0 {
			both, err := r.newRule(folded[i].Name, slices.Concat(folded[i].drafts, rule.drafts)...)
			if err == nil && judge.Prove(both.parsed, generalize.GPUsFor(rule.drafts[0].Catalog.Processor)).Verdict == check.Proved {
				both.Gain, folded[i] = folded[i].Gain, both
				continue
			}
		}
		folded = append(folded, rule)
	}
	return folded
}
