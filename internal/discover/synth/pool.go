package synth

import (
	"slices"

	"rwc/internal/discover/dag"
	"rwc/internal/discover/form"
	"rwc/target"
	"rwc/term"
)

// value is something that a new instruction can read.
type value struct {
	ref dag.Ref
	class
	tests [quickTests]uint64
}

// class is all that decides where a value is worth trying.
type class struct {
	form.Type
	// support has, for each byte, a bit for each byte of the inputs that it depends on.
	support [8]uint64
	// keeps is the matched instructions that must stay if it is read, and uses the added ones that it comes from.
	keeps, uses dag.Set
	// varies is false if the root is in a loop that does not change the value.
	varies bool
}

// hash mixes all but the support into h.
func (c *class) hash(h uint64) uint64 {
	return term.Mix(h, uint64(c.Bits)|uint64(c.Kind)<<8|target.Answer(c.IsMask)<<12|target.Answer(c.varies)<<13|uint64(c.keeps)<<16|uint64(c.uses)<<32)
}

// supportOf is the support of the bits in a mask.
func (c *class) supportOf(reads uint64) (support uint64) {
	for i, bytes := range c.support {
		if reads>>(8*i)&0xff != 0 {
			support |= bytes
		}
	}
	return support
}

// listValues starts the pool with the inputs and all the results.
func (s *Search) listValues() {
	f := s.fragment
	s.pool, s.Type = nil, f.Type()
	for i, input := range f.Inputs {
		s.pool = append(s.pool, value{ref: dag.Ref{Kind: dag.FromInput, Index: i}, class: class{Type: input.Type, varies: !input.IsInvariant}})
	}
	for i := range f.Instrs {
		for j, result := range f.Instrs[i].Form.Results {
			ref := dag.Ref{Kind: dag.FromInstr, Index: i, Result: j}
			known := f.Instrs[i].AsInput[j]
			s.pool = append(s.pool, value{ref: ref, class: class{Type: result.Type, keeps: dag.Feeding(f.Instrs, ref), varies: known == nil || !known.IsInvariant}})
		}
	}
	s.findMasks()
}

// markMasks tells the tests which inputs are lane masks, though only scalar logic reads them.
func (s *Search) markMasks() {
	s.listValues()
	for i := range s.fragment.Inputs {
		s.fragment.Inputs[i].IsMask = s.fragment.Inputs[i].IsMask || s.pool[i].IsMask && !s.mixesLanes
	}
}

// fillPool gathers the inputs, the results of all but the root, and their halves.
func (s *Search) fillPool() {
	f, p := s.fragment, s.fragment.Catalog.Processor
	s.listValues()
	s.findSupport()
	s.hasConditions = slices.ContainsFunc(s.pool, func(v value) bool { return v.IsMask }) ||
		s.Kind == form.Flag || slices.ContainsFunc(f.Instrs, func(in dag.Instr) bool { return in.Form.SourceAt(form.Implicit) >= 0 })
	s.pool = slices.DeleteFunc(s.pool, func(v value) bool { return v.keeps.Has(len(f.Instrs)-1) || !s.isReadable(&v) })
	for _, whole := range s.pool {
		for low := 0; whole.Bits == 64 && !whole.IsMask && low < 64; low += 32 {
			half := whole
			sub, _ := p.SubRegAt(low, 32)
			half.ref.Part, half.Bits, half.support = dag.Part{Sub: sub, Low: uint8(low), Bits: 32}, 32, [8]uint64{}
			copy(half.support[:4], whole.support[low/8:])
			s.pool = append(s.pool, half)
		}
	}
	if s.IsMask || slices.ContainsFunc(s.pool, func(v value) bool { return v.IsMask }) {
		s.pool = append(s.pool, value{ref: dag.Ref{Kind: dag.Exec}, class: class{Type: form.Type{Kind: form.Scalar, Bits: p.Lanes(), IsMask: true}, varies: true}})
	}
	for i := range s.pool {
		for t := range quickTests {
			s.pool[i].tests[t] = s.tests[t].Value(&s.pool[i].ref)
		}
	}
}

// isReadable leaves out each SCC but the one that the pattern's last reader saw, unless it could be the fragment's value.
func (s *Search) isReadable(v *value) bool {
	if v.Kind != form.Flag {
		return true
	}
	for _, in := range slices.Backward(s.fragment.Instrs) {
		if i := in.Form.SourceAt(form.Implicit); i >= 0 {
			return in.Args[i] == v.ref || s.Kind == form.Flag
		}
	}
	return s.Kind == form.Flag
}

// findSupport changes each byte of each input in some tests, and sees which bytes of the other values follow.
func (s *Search) findSupport() {
	const tests = 12
	f, bit := s.fragment, uint64(1)
	s.needs = 0
	for i := range f.Inputs {
		input := &f.Inputs[i]
		for low := 0; low < input.Bits; low, bit = low+8, bit<<1 {
			s.pool[i].support[low/8] = bit
			for _, before := range s.tests[:tests] {
				after := before
				after.Inputs[i] ^= (s.machine.Random.Uint64()&0xff | 1) << low
				if !s.machine.Constrain(input, &after, i) {
					continue
				}
				if (s.machine.Evaluate(f, &after)^before.Want)&before.Care != 0 {
					s.needs |= bit
				}
				for j := len(f.Inputs); j < len(s.pool); j++ {
					v := &s.pool[j]
					for n, changed := 0, before.Value(&v.ref)^after.Value(&v.ref); changed != 0; n, changed = n+1, changed>>8 {
						if changed&0xff != 0 {
							v.support[n] |= bit
						}
					}
				}
			}
		}
	}
	s.mayNeed = s.needs
	for i := range f.Inputs {
		if all := s.pool[i].supportOf(term.Mask(64)); all&s.needs == 0 {
			s.mayNeed |= all
		}
	}
	// Tests seldom flip a compare, so whatever feeds one counts as its support.
	for j := len(f.Inputs); j < len(s.pool); j++ {
		if v := &s.pool[j]; v.IsMask || v.Kind == form.Flag || v.Kind == form.Scalar {
			var all uint64
			s.eachInput(v.keeps, func(i int) { all |= s.pool[i].supportOf(term.Mask(64)) })
			v.support = [8]uint64{all, all, all, all, all, all, all, all}
		}
	}
}

func (s *Search) eachInput(instrs dag.Set, visit func(index int)) {
	for i := range s.fragment.Instrs {
		for _, arg := range s.fragment.Instrs[i].Sources() {
			if instrs.Has(i) && arg.Kind == dag.FromInput {
				visit(arg.Index)
			}
		}
	}
}

// findMasks spreads the knowledge that a value is a lane mask through scalar logic.
func (s *Search) findMasks() {
	f := s.fragment
	lanes := f.Catalog.Processor.Lanes()
	find := func(ref dag.Ref) *value {
		if i := slices.IndexFunc(s.pool, func(v value) bool { return v.ref == ref }); i >= 0 && s.pool[i].Bits == lanes {
			return &s.pool[i]
		}
		return &value{class: class{Type: form.Type{IsMask: ref.Kind == dag.Exec}}}
	}
	for range 2 {
		for i := range f.Instrs {
			in := &f.Instrs[i]
			together := []*value{find(dag.Ref{Kind: dag.FromInstr, Index: i})}
			for j, arg := range in.Sources() {
				v := find(arg)
				v.IsMask, together = v.IsMask || in.Form.Sources[j].IsMask, append(together, v)
			}
			if isScalar(in.Form) && slices.ContainsFunc(together, func(v *value) bool { return v.IsMask }) {
				for _, v := range together {
					v.IsMask = true
				}
			}
		}
	}
	s.IsMask = s.IsMask || find(dag.Ref{Kind: dag.FromInstr, Index: len(f.Instrs) - 1, Result: f.Result}).IsMask
	s.mixesLanes = s.Kind != form.Vector && !s.IsMask || slices.ContainsFunc(f.Instrs, func(in dag.Instr) bool {
		return isScalar(in.Form) && !in.Form.IsBitwise() && (find(dag.Ref{Kind: dag.FromInstr, Index: slices.Index(f.Instrs, in)}).IsMask ||
			slices.ContainsFunc(in.Sources(), func(arg dag.Ref) bool { return find(arg).IsMask }))
	})
}
