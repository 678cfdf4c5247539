package term

import (
	"iter"
	"math/bits"
	"slices"
)

// Wave is a value in each lane of a wave. Its slices have one element when all
// lanes are alike.
type Wave struct {
	Lanes []uint64
	// Undefined is empty, or marks for each of Lanes the bits that could as well be others.
	Undefined []uint64
}

// Uniform returns a wave with v in every lane.
func Uniform(v uint64) *Wave { return &Wave{Lanes: []uint64{v}} }

// At is the value in one lane, modulo the wave's size, which is a power of two.
func (w *Wave) At(lane int) uint64 { return w.Lanes[lane&(len(w.Lanes)-1)] }

// UndefinedAt is the undefined bits in one lane.
func (w *Wave) UndefinedAt(lane int) uint64 { return at(w.Undefined, lane) }

// Set puts v in every lane, with the given bits undefined.
func (w *Wave) Set(v, undefined uint64) {
	w.Lanes, w.Undefined = append(w.Lanes[:0], v), w.Undefined[:0]
	if undefined != 0 {
		w.Undefined = append(w.Undefined, undefined)
	}
}

// Copy gives w the values of from.
func (w *Wave) Copy(from *Wave) {
	w.Lanes = append(w.Lanes[:0], from.Lanes...)
	w.Undefined = append(w.Undefined[:0], from.Undefined...)
}

// Reserve makes w a wave of n defined values, for the caller to fill in.
func (w *Wave) Reserve(n int) []uint64 {
	if cap(w.Lanes) < n {
		w.Lanes = make([]uint64, n)
	}
	w.Lanes, w.Undefined = w.Lanes[:n], w.Undefined[:0]
	return w.Lanes
}

// MarkUndefined sets the undefined bits of one of w.Lanes.
func (w *Wave) MarkUndefined(lane int, undefined uint64) {
	if len(w.Undefined) == 0 {
		if undefined == 0 {
			return
		}
		w.Undefined = append(w.Undefined, make([]uint64, len(w.Lanes))...)
	}
	w.Undefined[lane] = undefined
}

// Merge copies from the lanes that are in mask, in a wave of n lanes.
func (w *Wave) Merge(from *Wave, mask uint64, n int) {
	if mask == Mask(n) {
		w.Copy(from)
		return
	}
	w.Lanes = merged(w.Lanes, from.Lanes, mask, n)
	if len(w.Undefined)+len(from.Undefined) != 0 {
		w.Undefined = merged(w.Undefined, from.Undefined, mask, n)
	}
}

// merged takes an empty slice for zeros.
func merged(into, from []uint64, mask uint64, n int) []uint64 {
	if len(into) < n {
		same := at(into, 0)
		into = slices.Grow(into[:0], n)[:n]
		for lane := range into {
			into[lane] = same
		}
	}
	for lane := range LanesIn(mask) {
		into[lane] = at(from, lane)
	}
	return into
}

// at is the value in one lane, or zero if there are none.
func at(values []uint64, lane int) uint64 {
	if len(values) == 0 {
		return 0
	}
	return values[lane&(len(values)-1)]
}

// is reports whether w is plainly v, and defined, in all lanes.
func (w *Wave) is(v uint64) bool {
	return len(w.Lanes) == 1 && w.Lanes[0] == v && len(w.Undefined) == 0
}

// ballot returns those of the lanes in which a boolean holds, and those in which it is undefined.
func (w *Wave) ballot(lanes uint64) (holds, undefined uint64) {
	return ballot(w.Lanes, lanes), ballot(w.Undefined, lanes)
}

func ballot(booleans []uint64, lanes uint64) (set uint64) {
	switch len(booleans) {
	case 0:
		return 0
	case 1:
		return lanes & -booleans[0]
	}
	for lane := range LanesIn(lanes) {
		set |= booleans[lane] << (lane & 63)
	}
	return set
}

// setLaneBits gives each of some lanes, in a wave of n, its bit of the mask.
func (w *Wave) setLaneBits(mask *Wave, lanes uint64, n int) {
	if set := mask.Lanes[0] & lanes; mask.is(mask.Lanes[0]) && (set == 0 || set == lanes) {
		w.Set(bit(set != 0), 0)
		return
	}
	w.Reserve(n)
	for lane := range LanesIn(lanes) {
		w.Lanes[lane] = mask.At(lane) >> (lane & 63) & 1
		w.MarkUndefined(lane, mask.UndefinedAt(lane)>>(lane&63)&1)
	}
}

// partlyDefined returns those of the lanes in which one of the low bits is defined.
func (w *Wave) partlyDefined(lanes uint64, width int) (defined uint64) {
	for lane := range LanesIn(lanes) {
		defined |= bit(w.UndefinedAt(lane) != Mask(width)) << (lane & 63)
	}
	return defined
}

// isAlikeIn compares some lanes, at least one, of a wave that has a value for each.
func (w *Wave) isAlikeIn(lanes uint64) bool {
	return areAlike(w.Lanes, lanes) && (len(w.Undefined) == 0 || areAlike(w.Undefined, lanes))
}

func areAlike(values []uint64, lanes uint64) bool {
	first := values[bits.TrailingZeros64(lanes)]
	for lane := range LanesIn(lanes) {
		if values[lane] != first {
			return false
		}
	}
	return true
}

// shrunk makes w one value if the lanes are alike, and returns it.
func (w *Wave) shrunk(lanes uint64) *Wave {
	if first := bits.TrailingZeros64(lanes); len(w.Lanes) > 1 && w.isAlikeIn(lanes) {
		w.Set(w.At(first), w.UndefinedAt(first))
	}
	return w
}

// LanesIn yields the set bits of mask, from the lowest.
func LanesIn(mask uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; mask != 0 && yield(bits.TrailingZeros64(mask)); mask &= mask - 1 {
		}
	}
}
