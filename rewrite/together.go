package rewrite

import (
	"slices"

	"rwc/matcher"
	"rwc/mir"
	"rwc/target"
)

// Some rewrites pay only together: when three addresses share one scaled index, it
// is deleted with the last of them. The limits keep the search for such a group short.
const (
	maxGroup       = 8
	maxGroupSearch = 48
)

// group adds up the plans of rewrites that may pay together.
type group struct {
	roots  []*mir.Instr
	doomed []*mir.Instr
	reads  []read
	added  target.Cost
}

func (g *group) join(p *plan) {
	g.roots, g.reads, g.added = append(g.roots, p.root), append(g.reads, p.reads...), g.added.Plus(p.added)
	for _, in := range p.doomed {
		if !slices.Contains(g.doomed, in) {
			g.doomed = append(g.doomed, in)
		}
	}
}

// payTogether is asked about the plan of v, which costs more than it saves. If that
// changes when the other readers of a matched instruction are rewritten likewise,
// it notes them all as paid for. Either way it leaves another plan behind.
func (r *Rewriter) payTogether(v *matcher.Variant) bool {
	p := &r.plan
	root, matched, shared := p.root, slices.Clone(p.matched), p.sharedInstr()
	var g group
	g.join(p)
	for _, peer := range p.peersOf(shared) {
		for _, variant := range r.peerSearch.Candidates(r.program.tree, &r.flow, peer) {
			if variant.Expansion == v.Expansion && r.attempt(variant, peer, false) == nil {
				p.abandon()
				if slices.Contains(p.matched, shared) {
					g.join(p)
				}
				break
			}
		}
	}
	p.root, p.matched, p.doomed, p.reads = root, matched, g.doomed, g.reads
	p.doomSources()
	if saved := p.doomedCost().Minus(g.added); saved.Cycles < 0 || saved.Instrs <= 0 {
		return false
	}
	for _, in := range g.roots {
		r.paid[in] = v.Expansion
	}
	return true
}

// sharedInstr is the last matched instruction that stays only because others read it.
func (p *plan) sharedInstr() *mir.Instr {
	for _, in := range slices.Backward(p.matched) {
		if !p.isDoomed(in) && p.mayDelete(in) && !slices.ContainsFunc(p.reads, func(r read) bool { return p.feeds(in, r.Value) }) {
			return in
		}
	}
	return nil
}

// peersOf follows shared's results to other instructions like the root, in its loop.
// It passes only through what the pattern could match or look through.
func (p *plan) peersOf(shared *mir.Instr) (peers []*mir.Instr) {
	f := p.Function()
	seen := []*mir.Instr{shared}
	for next := 0; next < len(seen); next++ {
		for _, result := range seen[next].Operands[:seen[next].NumDefs()] {
			for user := range f.Users(result.Reg) {
				switch {
				case user.IsDebug() || user == p.root || slices.Contains(seen, user) || slices.Contains(peers, user):
				case len(seen) == maxGroupSearch || len(peers) == maxGroup:
					return nil
				case user.Op == p.root.Op && f.Cycles().Innermost(user.Block) == f.Cycles().Innermost(p.root.Block):
					peers = append(peers, user)
				case p.flow.IsCopy(user) || slices.ContainsFunc(p.matched, func(in *mir.Instr) bool { return in.Op == user.Op }):
					seen = append(seen, user)
				}
			}
		}
	}
	return peers
}
