package equiv

import (
	"fmt"
	"iter"
	"slices"

	"rwc/internal/check/interp"
	"rwc/term"
)

// readMismatch finds a byte that the second function loads though nothing shows it to be there,
// or takes to be invariant though the first does not.
func (c *comparison) readMismatch(want *interp.Machine) *Difference {
	actual := newReads(want, c.after.Memory.Reads)
	if len(actual) == 0 || want.Memory.Strayed {
		return nil
	}
	safe, unchanging := map[interp.Word]uint32{}, map[interp.Word]uint32{}
	for w, content := range want.Memory.Stored() {
		w.Epoch = 0
		safe[w] |= content.Written
	}
	for _, r := range want.Memory.Reads {
		for w, mask := range wordsOf(r, r.Bytes+r.Spare) {
			if safe[w] |= mask; r.Invariant {
				unchanging[w] |= mask
			}
		}
	}
	for _, r := range actual {
		allowed, loads := safe, "the loads from "
		if r.Invariant {
			allowed, loads = unchanging, "the invariant loads from "
		}
		for w, mask := range wordsOf(r, r.Bytes) {
			if mask&^allowed[w] != 0 {
				return &Difference{
					Place: loads + wordName(w), Lane: NoLane,
					Expected: "none of bits " + hex(uint64(^allowed[w]), 32), Actual: fmt.Sprintf("%d bytes at %#x", r.Bytes, r.Address),
				}
			}
		}
	}
	return nil
}

// lookAhead bounds the search for a load among those of the first function.
const lookAhead = 256

// newReads leaves out the reads of arguments, and those that want made too at about the same time. That is most often all.
func newReads(want *interp.Machine, reads []interp.Read) (rest []interp.Read) {
	expected := want.Memory.Reads
	for _, r := range reads {
		if i := slices.Index(expected[:min(len(expected), lookAhead)], r); i >= 0 {
			expected = expected[i+1:]
		} else if !want.ReadsArguments(r) {
			rest = append(rest, r)
		}
	}
	return rest
}

// wordsOf yields the words that hold that many bytes from a load's address, each with their bits there.
func wordsOf(r interp.Read, bytes uint8) iter.Seq2[interp.Word, uint32] {
	return func(yield func(interp.Word, uint32) bool) {
		for done := 0; done < int(bytes); {
			address := interp.Wrap(r.Memory, r.Address+uint64(done))
			first := int(address & 3)
			count := min(4-first, int(bytes)-done)
			if !yield(interp.Word{Address: address &^ 3, Memory: interp.Backing(r.Memory), Lane: r.Lane}, uint32(term.Mask(8*count)<<(8*first))) {
				return
			}
			done += count
		}
	}
}
