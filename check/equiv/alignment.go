package equiv

import (
	"rwc/internal/check/interp"
	"rwc/mir"
)

// restsOnMisalignment reports whether the mismatch comes of an address that breaks one of the first function's
// promises. Most random addresses do, so that alone is no excuse: the mismatch must go away with the promises.
func (c *comparison) restsOnMisalignment(inputs interp.Inputs, limit int) bool {
	if !c.before.Misaligned {
		return false
	}
	if c.unpromising == nil {
		c.unpromising = newComparison(c.processor, withoutAlignment(c.first), withoutAlignment(c.second))
	}
	result, _ := c.unpromising.try(inputs, limit)
	return result == agreed
}

func withoutAlignment(f *mir.Function) *mir.Function {
	f = f.Clone()
	for in := range f.Instrs() {
		for i := range in.Mem {
			in.Mem[i].BaseAlign = 1
		}
	}
	return f
}
