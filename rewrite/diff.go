package rewrite

import (
	"cmp"
	"slices"
	"strings"

	"rwc/mir"
)

// Diff shows the rewrite as lines that start with -, + or, for an instruction
// changed in place, with !.
func (r *Rewrite) Diff() string {
	var out strings.Builder
	list := func(mark string, instrs []*mir.Instr) {
		for _, in := range instrs {
			out.WriteString(mark + r.Function.Format(in) + "\n")
		}
	}
	removed := slices.Clone(r.Removed)
	slices.Reverse(removed)
	slices.SortStableFunc(removed, func(a, b *mir.Instr) int { return cmp.Compare(a.Line, b.Line) })
	list("- ", removed)
	list("+ ", r.Added)
	list("! ", r.Inverted)
	if r.Root.Block != nil {
		list("! ", []*mir.Instr{r.Root})
	}
	return out.String()
}
