package equiv

import (
	"cmp"
	"fmt"

	"rwc/internal/check/interp"
	"rwc/target"
)

// memoryMismatch compares what each epoch leaves in memory, and reports the first word that differs.
func (c *comparison) memoryMismatch(want *interp.Machine) (first *Difference) {
	var at interp.Word
	compare := func(w interp.Word, expected, actual interp.Content) {
		if first != nil && compareWords(w, at) >= 0 {
			return
		}
		if d := contentMismatch(expected, actual); d != nil {
			first, at = d, w
		}
	}
	for w, expected := range want.Memory.Stored() {
		compare(w, expected, c.after.Memory.At(w))
	}
	for w, actual := range c.after.Memory.Stored() {
		compare(w, want.Memory.At(w), actual)
	}
	if first != nil {
		first.Place += wordName(at)
	}
	return first
}

// contentMismatch leaves the word's name for the caller to add to the place.
func contentMismatch(expected, actual interp.Content) *Difference {
	switch {
	case (expected.Bits^actual.Bits)&^expected.Undefined != 0:
		return ValueDifference(32, uint64(expected.Bits), uint64(expected.Undefined), uint64(actual.Bits))
	case actual.Written&^expected.Written != 0:
		// Another wave may own those bytes, so even putting back what they held is wrong.
		return named("the mask of the bits written in ", ValueDifference(32, uint64(expected.Written), 0, uint64(actual.Written)))
	case actual.Written != 0 && actual.Policy != expected.Policy:
		return named("the cache policy of the store to ", ValueDifference(32, uint64(expected.Policy), 0, uint64(actual.Policy)))
	}
	return nil
}

func named(place string, d *Difference) *Difference {
	d.Place = place
	return d
}

func compareWords(a, b interp.Word) int {
	return cmp.Or(cmp.Compare(a.Epoch, b.Epoch), cmp.Compare(a.Memory, b.Memory), cmp.Compare(a.Lane, b.Lane), cmp.Compare(a.Address, b.Address))
}

func wordName(w interp.Word) string {
	name := fmt.Sprintf("%s[%#x]", w.Memory, w.Address)
	if w.Memory == target.Private {
		name += fmt.Sprintf(" of lane %d", w.Lane)
	}
	if w.Epoch != 0 {
		name += fmt.Sprintf(" in epoch %d", w.Epoch)
	}
	if w.Variant != 0 {
		name += fmt.Sprintf(" as load %#x finds it", w.Variant)
	}
	return name
}
