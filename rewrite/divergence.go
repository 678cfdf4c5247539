package rewrite

import (
	"rwc/mir"
	"rwc/rewrite/divergence"
)

// lowerDivergence offers every instruction to the rules once, and then each
// merge of lane masks that the function needs. Only the merges have to be rewritten.
func (r *Rewriter) lowerDivergence() (stuck *mir.Instr, _ error) {
	f, p := r.flow.Func, r.flow.Processor
	for in := range f.Instrs() {
		r.rewriteAt(in)
	}
	divergence.Lower(f, p, func(merge *mir.Instr) {
		if r.rewriteAt(merge) == nil && stuck == nil {
			stuck = merge
		}
	})
	return stuck, nil
}
