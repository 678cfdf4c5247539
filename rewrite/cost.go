package rewrite

import (
	"strconv"

	"rwc/dsl"
	"rwc/target"
)

// checkCost keeps a combine from making the code slower, and a fixed-point pass
// from spending its gain on the copies that make the replacement legal.
func (p *plan) checkCost() *Refusal {
	if p.pass != dsl.Combine && (p.pass.Lowers() || !p.repaired) {
		return nil
	}
	before, after := p.doomedCost(), p.added
	saved := before.Minus(after)
	switch {
	case saved.Cycles < 0:
		return refuse(Costlier, "the cost would rise from %s to %s cycles", strconv.Itoa(before.Cycles), strconv.Itoa(after.Cycles))
	case p.repaired && saved.Cycles == 0 && saved.Instrs <= 0:
		return refuse(Costlier, "with the copy or move that makes it legal, the replacement is no cheaper")
	}
	return nil
}

// doomedCost prices what is deleted. An instruction outside the root's loop
// runs less often than what replaces it, so deleting it counts for nothing.
func (p *plan) doomedCost() (before target.Cost) {
	proc, f := p.Processor(), p.Function()
	for _, in := range p.doomed {
		if in.Block != p.root.Block {
			if loop := f.Cycles().Innermost(p.root.Block); loop != nil && !loop.Contains(in.Block) {
				continue
			}
		}
		before = before.Plus(proc.Cost(f, in))
	}
	return before
}

func (p *plan) draftCost() (after target.Cost) {
	for _, in := range p.drafts {
		after = after.Plus(p.Processor().Cost(p.Function(), in))
	}
	return after
}
