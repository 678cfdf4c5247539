package core

import (
	"rwc/matcher"
	"rwc/mir"
)

// accessKind is an opcode with a kind of memory access, on one processor.
type accessKind struct {
	program *Program
	op      mir.Opcode
	typ     mir.Type
	space   int
}

// verdict says whether a kind of access lets a variant fire.
type verdict uint8

const (
	unjudged verdict = iota
	possible
	ruledOut
)

// siftByAccess drops the candidates with a guard that the kind of the root's access makes false, and remembers
// them. A load has dozens of rules that differ in nothing else, and the tree does not see guards.
func (c *Core) siftByAccess(candidates []*matcher.Variant, root *mir.Instr) []*matcher.Variant {
	if len(candidates) == 0 || len(root.Mem) != 1 || c.OnRefusal != nil {
		return candidates
	}
	kind := accessKind{c.Program, root.Op, root.Mem[0].Type, root.Mem[0].AddrSpace}
	byRank := c.verdicts[kind]
	if byRank == nil {
		byRank = new([]verdict)
		c.verdicts[kind] = byRank
	}
	kept := candidates[:0]
	for _, v := range candidates {
		if missing := v.Rank + 1 - len(*byRank); missing > 0 {
			*byRank = append(*byRank, make([]verdict, missing)...)
		}
		known := &(*byRank)[v.Rank]
		if *known == unjudged {
			if *known = possible; len(v.OtherRoots) == 0 && c.Site.IsRuledOutByAccess(v.Expansion, root) {
				*known = ruledOut
			}
		}
		if *known == possible {
			kept = append(kept, v)
		}
	}
	return kept
}
