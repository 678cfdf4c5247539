// Package core takes one instruction from match to commit. It serves every pass, and
// names none: a pass is a Policy and a driver that calls RewriteAt. It may import the
// steps (build, legalize, safety, profit and commit) and what they may.
package core

import (
	"cmp"
	"slices"

	"rwc/internal/flow"
	"rwc/internal/refusal"
	"rwc/internal/site"
	"rwc/matcher"
	"rwc/mir"
	"rwc/rewrite/internal/build"
	"rwc/rewrite/internal/commit"
	"rwc/rewrite/internal/edit"
	"rwc/rewrite/internal/legalize"
	"rwc/rewrite/internal/profit"
	"rwc/rewrite/internal/safety"
	"rwc/target"
)

// Core tries rules at instructions. Each goroutine needs its own.
type Core struct {
	*Options
	Flow flow.Flow
	Site *site.Site
	// Program holds the rules of the pass that is running.
	Program *Program
	Loops   LoopGuard
	// MayFireLater says that the last RewriteAt met a pattern that matched, and was refused
	// for a reason that a rewrite further down could remove.
	MayFireLater bool
	// Worklist is scratch space for the driver.
	Worklist []*mir.Instr

	// The steps of a rewrite, in order. They share one edit.
	search        matcher.Search
	partnerSearch matcher.PartnerSearch
	binding       matcher.Binding
	edit          edit.Edit
	builder       *build.Builder
	legalizer     legalize.Legalizer
	safety        safety.Checker
	profit        profit.Model
	committer     commit.Committer

	// peerSearch serves while search is in use.
	peerSearch           matcher.Search
	positions, invariant []*mir.Instr
	verdicts             map[accessKind]*[]verdict
	// These spare the commonest refusals an allocation.
	mismatch, nearest refusal.Refusal
}

// Options adjust a Rewriter. What the callbacks get is valid only during the call.
type Options struct {
	// IgnoreCost lets rules fire that make the code no better, so that they can be tested.
	IgnoreCost bool
	// Partial lets a lowering pass skip the instructions that no rule covers and
	// keep the rest of its work, so that one rule can be tested alone.
	Partial bool
	Probe   *Probe
	// BeforeRewrite hears of each rewrite while the code is still as it was, and OnRewrite once it is done.
	BeforeRewrite func(*Pending)
	OnRewrite     func(*commit.Rewrite)
	// OnRefusal hears of the patterns that pass the decision tree and do not fire.
	OnRefusal func(*refusal.Refusal)
}

// Pending is a rewrite that is about to be carried out.
type Pending struct {
	Flow *flow.Flow
	// Changing are the instructions that will be erased, moved or changed in place.
	Matched, Changing []*mir.Instr
	// Answers are those on which the rule relies.
	Answers []site.Answer
}

// New returns a Core that heeds the options as they are at each moment.
func New(options *Options) *Core {
	c := &Core{Options: options, verdicts: map[accessKind]*[]verdict{}}
	c.Site, c.edit.Flow = site.New(&c.Flow), &c.Flow
	c.legalizer.Edit, c.safety.Edit, c.profit.Edit, c.committer.Edit = &c.edit, &c.edit, &c.edit, &c.edit
	c.builder = build.New(c.Site, &c.legalizer)
	return c
}

// Start analyses f afresh, for a new pass or after a change of its control flow.
func (c *Core) Start(f *mir.Function, p target.Processor) {
	c.Flow.Reset(f, p)
	c.Site.ForgetAnalyses()
	c.Site.KeepsAnswers = c.BeforeRewrite != nil
	legality := p.(target.Legality)
	c.legalizer.Legality, c.safety.Legality, c.committer.Legality = legality, legality, legality
	c.builder.Start()
	c.profit.Start()
}

// TriesRulesAt reports whether RewriteAt has anything to do at the opcode.
func (c *Core) TriesRulesAt(op mir.Opcode) bool {
	return c.Program.Tree.Roots(op) || c.Probe != nil && len(c.probed(op)) > 0
}

// RewriteAt fires the first rule that can at root, and returns nil if none can.
// The result is valid until the next call.
func (c *Core) RewriteAt(root *mir.Instr) *commit.Rewrite {
	var rival *matcher.Variant
	c.partnerSearch.Forget()
	if c.MayFireLater = false; c.Probe != nil {
		rival = c.probeAt(root)
	}
	for _, v := range matcher.InOrder(c.siftByAccess(c.search.Candidates(c.Program.Tree, &c.Flow, root), root)) {
		refused := c.try(v, root)
		if refused == nil {
			if rival != nil && rival.Rule != v.Rule {
				c.reportMiss(&refusal.Refusal{Variant: rival, Cause: refusal.Preempted, Reason: v.Rule.Name + " comes first and fires here"}, root)
			}
			return c.commit()
		}
		if c.OnRefusal != nil {
			refused.Variant, refused.Root, refused.Binding = v, root, &c.binding
			c.OnRefusal(refused)
		}
	}
	return nil
}

// prepare leaves a safe edit in c.edit, or the function untouched.
func (c *Core) prepare(v *matcher.Variant, root *mir.Instr) *refusal.Refusal {
	if mismatch, ok := c.binding.Match(&c.Flow, v, root); !ok {
		c.mismatch = refusal.Refusal{Cause: refusal.NoMatch, Mismatch: mismatch}
		return &c.mismatch
	}
	c.Site.Enter(v.Expansion, root, c.binding.Slots)
	if guard := c.Site.FalseGuard(v.Guards); guard != nil {
		c.MayFireLater = c.MayFireLater || c.Site.Asked&site.AboutReaders != 0
		c.mismatch = refusal.Refusal{Cause: refusal.GuardFalse, Guard: guard}
		return &c.mismatch
	}
	c.MayFireLater = true
	c.edit.Policy, c.edit.Names = c.Program.Policy, c.binding.Slots
	c.edit.Set(v.Expansion, c.binding.Instrs, root)
	if refused := c.safety.CheckMatch(); refused != nil {
		return refused
	}
	var first *refusal.Refusal
	c.positions = c.edit.AppendPositions(c.positions[:0])
	for _, position := range c.positions {
		refused := c.prepareAt(position)
		if refused == nil {
			return nil
		}
		c.edit.Discard()
		if first = cmp.Or(first, refused); refused.Cause == refusal.Malformed {
			break
		}
	}
	return first
}

// prepareAt builds the replacement before position, and checks that it is safe there.
func (c *Core) prepareAt(position *mir.Instr) *refusal.Refusal {
	c.edit.Start(position)
	c.edit.RaiseInputs()
	if refused := c.builder.Build(c.binding.Slots); refused != nil {
		return refused
	}
	var steps []*mir.Instr
	if c.edit.LoopPHI() != nil {
		steps = c.edit.PlaceRoundLoop()
	}
	var preheader edit.Place
	c.invariant, preheader = c.safety.AppendInvariant(c.invariant[:0])
	c.profit.Hoist(c.invariant, preheader)
	if c.edit.LoopPHI() != nil {
		c.edit.PlaceInLatch(steps)
	} else {
		c.profit.ReuseValues()
	}
	c.edit.FindDead()
	c.edit.FindInverted()
	return c.safety.CheckEdit()
}

// prepareProfitable is prepare for an edit that must pay, alone or with others.
func (c *Core) prepareProfitable(v *matcher.Variant, root *mir.Instr) *refusal.Refusal {
	refused := c.prepare(v, root)
	if refused != nil || c.IgnoreCost {
		return refused
	}
	if refused = c.profit.Check(); refused == nil {
		return nil
	}
	triedPeers := false
	paysTogether := c.profit.PayTogether(func(peer *mir.Instr) bool {
		triedPeers = true
		return slices.ContainsFunc(matcher.InOrder(c.peerSearch.Candidates(c.Program.Tree, &c.Flow, peer)), func(other *matcher.Variant) bool {
			return other.Expansion == v.Expansion && c.prepare(other, peer) == nil
		})
	})
	if paysTogether {
		return c.prepare(v, root)
	} else if triedPeers {
		// Whoever hears of the refusal is shown this match.
		c.binding.Match(&c.Flow, v, root)
	}
	return refused
}

func (c *Core) commit() *commit.Rewrite {
	var saved target.Cost
	if c.OnRewrite != nil {
		saved = c.profit.Saved()
	}
	c.profit.Accept()
	if c.BeforeRewrite != nil {
		c.BeforeRewrite(&Pending{&c.Flow, c.edit.Matched, slices.Concat(c.edit.Dead, c.edit.Inverted), c.Site.Answers})
	}
	done := c.committer.Commit()
	c.Site.Rewritten()
	if done.Saved = saved; c.OnRewrite != nil {
		c.OnRewrite(done)
	}
	return done
}
