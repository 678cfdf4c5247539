package synth

import (
	"math/bits"
	"slices"

	"rwc/internal/discover/dag"
	"rwc/internal/discover/form"
	"rwc/term"
)

// constants are the guesses for those that cannot be solved.
type constants struct {
	// own are the fragment's and the commonest, and derived has what follows from those as well.
	own, derived []uint64
	// extremes has the ends of the signed range beside own, for a select to choose from.
	extremes []uint64
	// floats and halves are for sums and products. A denormal there would pass for zero, and defeat the prover.
	floats, halves []uint64
	// counts are guesses for a shift or a width.
	counts []uint64
}

// everyCount is all that a short source can be.
var everyCount = func() (all [64]uint64) {
	for i := range all {
		all[i] = uint64(i)
	}
	return all
}()

// mostDerived keeps a fragment with many constants from taking all the time.
const mostDerived = 56

// constantsOf also takes the values of an input at which the fragment's condition flips.
func constantsOf(f *dag.Fragment, thresholds []uint64) (c constants) {
	var found []uint64
	isFloat := false
	for i := range f.Instrs {
		in := &f.Instrs[i]
		isFloat = isFloat || in.Form.Traits.IsFloat()
		for j, arg := range in.Sources() {
			if arg.Kind == dag.Constant {
				found = union(found, uint64(term.Signed(arg.Constant, in.Form.Sources[j].Bits)))
			}
		}
	}
	c.own = union(slices.Clone(found), 0, 1, term.Mask(64))
	c.floats = union(slices.Clone(found), term.EncodeFloat(1, 32), 1<<31, 0)
	c.halves = union(slices.Clone(found), term.EncodeFloat(1, 16), 1<<15, 0)
	c.extremes, c.derived = union(slices.Clone(c.own), 1<<31, 1<<31-1), union(slices.Clone(c.own), thresholds...)
	if c.derived = union(c.derived, 1<<31, 1<<31-1); isFloat {
		c.derived = union(c.derived, slices.Concat(c.floats, c.halves)...)
	}
	for _, k := range found {
		low := uint32(k)
		c.derived = union(c.derived, -k, ^k, k+1, k-1)
		c.counts = union(c.counts, k, uint64(bits.TrailingZeros32(low)), uint64(bits.OnesCount32(low)))
		if k < 32 {
			c.derived, c.counts = union(c.derived, 1<<k, term.Mask(int(k))), union(c.counts, 32-k)
		} else {
			c.derived = union(c.derived, k^1<<31, k>>32, uint64(low>>16), uint64(low<<16), uint64(low&0xffff)*0x10001)
		}
	}
	for _, a := range found {
		for _, b := range found {
			if c.derived = union(c.derived, a+b, a-b, a*b); b < 32 {
				c.derived, c.counts = union(c.derived, a<<b, uint64(uint32(a)>>b)), union(c.counts, a+b, a-b)
			}
		}
	}
	c.derived = c.derived[:min(len(c.derived), mostDerived)]
	c.counts = slices.DeleteFunc(union(c.counts, 0, 1, 16, 31), func(k uint64) bool { return k > 63 })
	return c
}

func union(set []uint64, more ...uint64) []uint64 {
	for _, k := range more {
		if !slices.Contains(set, k) {
			set = append(set, k)
		}
	}
	return set
}

// isShort reports whether a source is a count of bits.
func isShort(source *form.Source) bool { return source.Reads < uint64(len(everyCount)) }

func (c *constants) floatsFor(source *form.Source) []uint64 {
	if source.FloatBits == 16 {
		return c.halves
	}
	return c.floats
}

// innerConstants are the guesses for an instruction that is not the last, in which that many are open.
func (s *Search) innerConstants(source *form.Source, open int) []uint64 {
	switch {
	case isShort(source):
		return s.constants.counts
	case source.FloatBits > 0:
		return s.constants.floatsFor(source)
	case open > 1 && source.PieceBits == 1:
		return s.constants.extremes
	case open > 1:
		return s.constants.own
	}
	return s.constants.derived
}

// lastConstants are those for the last instruction, in which none is open but the one being solved, or some more are. If it is the only one, there is time for more.
func (s *Search) lastConstants(source *form.Source, open int) []uint64 {
	switch {
	case len(s.added) > 1, source.FloatBits > 0:
		return s.laterConstants(source, open)
	case isShort(source):
		return everyCount[:source.Reads+1]
	case open == 0:
		return s.constants.derived
	}
	return s.constants.own
}

// laterConstants are those for a last instruction that follows others.
func (s *Search) laterConstants(source *form.Source, _ int) []uint64 {
	switch {
	case isShort(source):
		return s.constants.counts
	case source.FloatBits > 0:
		return s.constants.floatsFor(source)
	}
	return s.constants.own
}
