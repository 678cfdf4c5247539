package equiv

import (
	"slices"

	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// changes returns the instructions of each function that the other does not have in the same
// block and order. Registers go by their numbers, so renumbering them changes everything.
func changes(p target.Processor, first, second *mir.Function) (changed [2][]*mir.Instr) {
	kept := map[*mir.Instr]bool{}
	for i := range min(len(first.Blocks), len(second.Blocks)) {
		a, b := first.Blocks[i], second.Blocks[i]
		if !sameEdges(a, b) {
			continue
		}
		instrs, positions := slices.Collect(a.Instrs()), map[uint64][]int{}
		for n, in := range instrs {
			key := fingerprint(p, first, in)
			positions[key] = append(positions[key], n)
		}
		next := 0
		for in := range b.Instrs() {
			alike := positions[fingerprint(p, second, in)]
			if n, _ := slices.BinarySearch(alike, next); n < len(alike) && !in.IsDebug() {
				kept[in], kept[instrs[alike[n]]], next = true, true, alike[n]+1
			}
		}
	}
	for side, f := range [...]*mir.Function{first, second} {
		for in := range f.Instrs() {
			if !kept[in] && !in.IsDebug() {
				changed[side] = append(changed[side], in)
			}
		}
	}
	return changed
}

// inChanges gathers, for each function, what find finds in its changed instructions.
func inChanges[T any](c *comparison, find func(*mir.Instr, *target.Meaning) []T) (found [2][]T) {
	for side, changed := range c.changed {
		for _, in := range changed {
			found[side] = append(found[side], find(in, c.options.Meanings[in])...)
		}
	}
	return found
}

// fingerprint hashes all that an instruction's meaning depends on.
func fingerprint(p target.Processor, f *mir.Function, in *mir.Instr) (h uint64) {
	mix := func(numbers ...uint64) {
		for _, n := range numbers {
			h = term.Mix(h, n)
		}
	}
	mix(term.Hash(f.OpcodeName(in)), uint64(in.Flags))
	for _, o := range in.Operands {
		mix(uint64(o.Kind), uint64(o.Flags&(mir.Def|mir.Undef)), uint64(o.Sub), uint64(o.Reg), uint64(o.Imm))
		if o.IsVirtual() {
			mix(uint64(p.Storage(f, o.Reg)), uint64(target.RegBits(p, f, o)), uint64(f.Reg(o.Reg).Type))
		} else if !o.IsReg() {
			mix(term.Hash(o.Text()))
		}
	}
	for _, m := range in.Mem {
		mix(uint64(m.Flags), uint64(m.Type), uint64(m.AddrSpace), m.BaseAlign, uint64(m.Offset), term.Hash(m.Ordering+m.TargetFlags))
	}
	return h
}

func sameGraph(a, b *mir.Function) bool { return slices.EqualFunc(a.Blocks, b.Blocks, sameEdges) }

func sameEdges(a, b *mir.Block) bool {
	return a.ID == b.ID && slices.EqualFunc(a.Succs, b.Succs, func(s, t *mir.Block) bool { return s.ID == t.ID })
}
