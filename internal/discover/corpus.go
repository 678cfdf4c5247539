package discover

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"rwc/dsl"
	"rwc/internal/discover/harvest"
	"rwc/internal/pool"
	"rwc/mir"
	"rwc/rewrite"
	"rwc/target"
)

// Kernel is a function of the user's, as the given rules have left it. Run does not change it.
type Kernel struct {
	// File is where it came from.
	File     string
	Function *mir.Function
	// Original, unless nil, is the function before those rules. A new rule may take a site from them, which shows only from there.
	Original  *mir.Function
	Processor target.Processor
}

// kernel is a Kernel as the rules found so far leave it.
type kernel struct {
	Kernel
	// slots is the weighted price of Function, and currentSlots that of current.
	slots, currentSlots int
	current             *mir.Function
	// finds are of current, unless the kernel is stale.
	finds   []*harvest.Find
	isStale bool
}

type corpus struct {
	kernels []*kernel
	given   []*dsl.Rule
	jobs    int
}

func newCorpus(kernels []Kernel, given []*dsl.Rule, jobs int) *corpus {
	c := &corpus{given: given, jobs: jobs}
	for _, k := range kernels {
		k.Original = cmp.Or(k.Original, k.Function)
		slots := harvest.Slots(k.Processor, k.Function)
		c.kernels = append(c.kernels, &kernel{Kernel: k, slots: max(1, slots), currentSlots: slots, current: k.Function, isStale: true})
	}
	return c
}

// staleInstrs is the size of the kernels that have changed since they were harvested.
func (c *corpus) staleInstrs() (count int) {
	for _, k := range c.kernels {
		if k.isStale {
			count += 1 + len(k.current.Regs)
		}
	}
	return count
}

func (c *corpus) harvest(ctx context.Context, h *harvest.Harvester) {
	pool.Run(ctx, c.jobs, len(c.kernels), nil, func(_, i int) {
		if k := c.kernels[i]; k.isStale {
			k.finds, k.isStale = h.Harvest(k.Processor, k.current), false
		}
	})
}

// trial is what some rules make of a kernel.
type trial struct {
	function *mir.Function
	// saved is the fall from the current price of the whole function, which the gains of single rewrites may overstate.
	saved int
	gains map[*dsl.Rule]*Gain
	err   error
}

// Gain is what a rule does for the kernels.
type Gain struct {
	Sites, Functions int
	// Slots are weighted by loop depth, and Share is their mean part of a function's.
	Slots int
	Share float64
	// Example is the site that saves most.
	Example      string
	exampleShare float64
}

func (g *Gain) add(other *Gain) {
	g.Sites, g.Functions, g.Slots, g.Share = g.Sites+other.Sites, g.Functions+other.Functions, g.Slots+other.Slots, g.Share+other.Share
	if g.Example == "" || other.exampleShare > g.exampleShare {
		g.Example, g.exampleShare = other.Example, other.exampleShare
	}
}

// try runs the engine on a copy of f, which is some state of the kernel.
func (k *kernel) try(engine *rewrite.Engine, f *mir.Function) trial {
	t := trial{function: f.Clone(), gains: map[*dsl.Rule]*Gain{}}
	rewriter := engine.NewRewriter(rewrite.Options{OnRewrite: func(done *rewrite.Rewrite) {
		rule, block, slots := done.Expansion.Rule, blockOf(done), done.Saved.Cycles
		if t.gains[rule] == nil {
			t.gains[rule] = &Gain{Functions: 1}
		}
		share := float64(slots) / float64(k.slots)
		site := Gain{Sites: 1, Slots: slots, Share: share, Example: fmt.Sprintf("%s in %s", f.Name, k.File), exampleShare: share}
		if block != nil {
			site.Example = fmt.Sprintf("bb.%d of %s", block.ID, site.Example)
		}
		t.gains[rule].add(&site)
	}})
	t.err = rewriter.Run(t.function, k.Processor, dsl.FixedPointPasses())
	if t.err == nil && len(t.gains) > 0 {
		t.saved = k.currentSlots - harvest.Slots(k.Processor, t.function)
	}
	return t
}

func blockOf(done *rewrite.Rewrite) *mir.Block {
	for _, in := range slices.Backward(slices.Concat(done.Inverted, done.Added)) {
		if in.Block != nil {
			return in.Block
		}
	}
	return nil
}

// tryAll runs the given rules and then the new ones on the originals of the wanted kernels.
// It returns the trials, and each rule's gain in all of them.
func (c *corpus) tryAll(rules []*Rule, isWanted func(*kernel) bool) ([]trial, map[*dsl.Rule]*Gain) {
	all := slices.Clone(c.given)
	for _, rule := range rules {
		all = append(all, rule.parsed)
	}
	engine, trials := rewrite.ForRules(all...), make([]trial, len(c.kernels))
	pool.Run(context.Background(), c.jobs, len(c.kernels), nil, func(_, i int) {
		if k := c.kernels[i]; isWanted(k) {
			trials[i] = k.try(engine, k.Original)
		}
	})
	gains := map[*dsl.Rule]*Gain{}
	for _, t := range trials {
		for rule, gain := range t.gains {
			if gains[rule] == nil {
				gains[rule] = new(Gain)
			}
			gain.Share /= float64(len(c.kernels))
			gains[rule].add(gain)
		}
	}
	return trials, gains
}

// mayMatch reports whether the kernel has the rule's opcodes, before or after the other rules.
func (k *kernel) mayMatch(rule *dsl.Rule) bool {
	return hasOpcodes(k.current, rule) || hasOpcodes(k.Original, rule)
}

// readersOf lists the opcodes that read the results of those with the given one.
func (k *kernel) readersOf(f *mir.Function, op mir.Opcode) (names []string) {
	for in := range f.Instrs() {
		if in.Op != op || in.NumDefs() == 0 || !in.Operands[0].IsVirtual() {
			continue
		}
		for reader := range f.Users(in.Operands[0].Reg) {
			if !reader.IsDebug() && reader.Op != mir.UnknownOpcode && !slices.Contains(names, k.Processor.OpcodeName(reader.Op)) {
				names = append(names, k.Processor.OpcodeName(reader.Op))
			}
		}
	}
	return names
}

// hasOpcodes reports whether f has every opcode that the rule matches.
func hasOpcodes(f *mir.Function, rule *dsl.Rule) bool {
	var missing []mir.Opcode
	for _, match := range rule.Expansions[0].Pattern {
		missing = append(missing, match.Opcode)
	}
	for in := range f.Instrs() {
		if missing = slices.DeleteFunc(missing, func(op mir.Opcode) bool { return op == in.Op }); len(missing) == 0 {
			return true
		}
	}
	return false
}
