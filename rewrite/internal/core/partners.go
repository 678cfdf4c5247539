package core

import (
	"rwc/internal/refusal"
	"rwc/matcher"
	"rwc/mir"
)

// try prepares an edit for v at root. If the pattern has several roots, it takes the first choice
// of partners that works, and otherwise returns the nearest miss.
func (c *Core) try(v *matcher.Variant, root *mir.Instr) *refusal.Refusal {
	if len(v.Partners) == 0 {
		return c.prepareProfitable(v, root)
	}
	// Whoever hears of a miss is told which operand failed, so nothing is sifted out for them.
	choices := c.partnerSearch.Choices(&c.Flow, v, root, c.OnRefusal == nil && c.Probe == nil)
	c.nearest = refusal.Refusal{Variant: v, Mismatch: matcher.Mismatch{Why: matcher.NoPartner, Match: v.Anchor, Hole: -1}}
	for _, c.binding.Partners = range choices {
		refused := c.prepareProfitable(v, root)
		if refused == nil {
			return nil
		}
		if refused.Variant, refused.Partners = v, c.binding.Partners; refused.IsNearerThan(&c.nearest) {
			c.nearest = *refused
		}
	}
	if c.binding.Partners = c.nearest.Partners; c.OnRefusal != nil {
		c.binding.Match(&c.Flow, v, root)
	}
	return &c.nearest
}
