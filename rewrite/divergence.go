package rewrite

import (
	"rwc/mir"
	"rwc/rewrite/divergence"
)

// lowerDivergence marks where lane masks merge and offers every instruction to
// the rules once. Only the marks have to be rewritten.
func (r *Rewriter) lowerDivergence() *mir.Instr {
	f, p := r.flow.Func, r.flow.Processor
	merges := divergence.Lower(f, p)
	r.flow.Reset(f, p)
	for _, b := range f.Blocks {
		for in := range b.Instrs() {
			r.rewriteAt(in)
		}
	}
	for _, merge := range merges {
		if merge.Block != nil {
			return merge
		}
	}
	return nil
}
