package equiv

import (
	"iter"
	"slices"

	"rwc/internal/check/interp"
	"rwc/mir"
)

// newlyWrittenCalleeSaved lists, word by word, the registers that the caller counts on and only the second function writes.
// Allocation writes such registers and leaves the saving to a later pass, so both functions must be on one side of it.
func (c *comparison) newlyWrittenCalleeSaved() []mir.Reg {
	const stage = mir.Selected | mir.NoVRegs
	if c.first.Props&stage != c.second.Props&stage {
		return nil
	}
	words := slices.DeleteFunc(c.writtenWords(slices.Values(c.changed[1])), func(word mir.Reg) bool {
		return !slices.ContainsFunc(c.first.Blocks, func(b *mir.Block) bool { return b.Last != nil && c.processor.IsCalleeSaved(word, b.Last.Op) })
	})
	if len(words) == 0 {
		return nil
	}
	old := c.writtenWords(c.first.Instrs())
	return slices.DeleteFunc(words, func(word mir.Reg) bool { return slices.Contains(old, word) })
}

// writtenWords has each word once.
func (c *comparison) writtenWords(instrs iter.Seq[*mir.Instr]) (words []mir.Reg) {
	p := c.processor
	for in := range instrs {
		for _, o := range in.Operands {
			if !o.IsPhysical() || !o.IsDef() {
				continue
			}
			for i := range (p.PhysBits(o.Reg) + 31) / 32 {
				if word, ok := interp.WordRegister(p, interp.WordIndex(p, o.Reg)+i); ok {
					words = append(words, word)
				}
			}
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}
