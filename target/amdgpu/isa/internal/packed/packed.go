// Package packed is the format of the instruction table: lists, hash tables and
// records that are read in place, without a parsing step. It imports no other
// rwc package.
package packed

import (
	"encoding/binary"
	"math/bits"
)

// The sections of the table, which is a List of them.
const (
	OpcodeNames    = iota // Names
	OpcodeShape           // Words: each opcode's place in Shapes
	Shapes                // List
	RegNames              // Names
	RegSpans              // Names: a register's first bit and width
	SubRegNames           // Names
	SubRegSpans           // Names: an index's first bit and width
	ClassNames            // Names
	Classes               // List
	FeatureNames          // Names
	Features              // List
	CPUNames              // Names
	CPUs                  // List
	IntrinsicNames        // Names
	Intrinsics            // List
	OperandNames          // List
	NumSections
)

// List is a sequence of strings: a count, the offsets of their bounds, then their bytes.
type List string

// MakeList packs items.
func MakeList(items []string) List {
	out := binary.LittleEndian.AppendUint32(nil, uint32(len(items)))
	end := 4 * (len(items) + 2)
	out = binary.LittleEndian.AppendUint32(out, uint32(end))
	for _, item := range items {
		end += len(item)
		out = binary.LittleEndian.AppendUint32(out, uint32(end))
	}
	for _, item := range items {
		out = append(out, item...)
	}
	return List(out)
}

// Len is the number of items.
func (l List) Len() int { return int(binary.LittleEndian.Uint32([]byte(l[:4]))) }

// At returns item i.
func (l List) At(i int) string {
	bounds := binary.LittleEndian.Uint64([]byte(l[4*i+4:][:8]))
	return string(l[uint32(bounds) : bounds>>32])
}

// Words is an array of 16-bit numbers.
type Words string

// MakeWords packs values.
func MakeWords(values []uint16) Words {
	var out []byte
	for _, v := range values {
		out = binary.LittleEndian.AppendUint16(out, v)
	}
	return Words(out)
}

// Len is the number of words.
func (w Words) Len() int { return len(w) / 2 }

// At returns word i.
func (w Words) At(i int) int { return int(w[2*i]) | int(w[2*i+1])<<8 }

// Names is a List with a hash table that finds an item's place.
type Names struct {
	List
	// slots hold an item's place plus one, or zero; collisions take the next slot.
	slots Words
}

// MakeNames packs names for OpenNames. Of equal names, Find returns the first.
func MakeNames(names []string) string {
	slots := make([]uint16, 2<<bits.Len(uint(len(names))))
	mask := len(slots) - 1
	for i, name := range names {
		slot := hash(name) & mask
		for slots[slot] != 0 {
			slot = (slot + 1) & mask
		}
		slots[slot] = uint16(i + 1)
	}
	return string(MakeList([]string{string(MakeList(names)), string(MakeWords(slots))}))
}

// OpenNames reads what MakeNames wrote.
func OpenNames(data string) Names { return Names{List(List(data).At(0)), Words(List(data).At(1))} }

// Find returns the place of name.
func (n *Names) Find(name string) (int, bool) {
	mask := n.slots.Len() - 1
	for slot := hash(name) & mask; ; slot = (slot + 1) & mask {
		i := n.slots.At(slot) - 1
		if i < 0 {
			return 0, false
		}
		if n.At(i) == name {
			return i, true
		}
	}
}

// hash must give the same on every machine and in every run, which rules out hash/maphash.
func hash(s string) int {
	const multiplier = 0x9e3779b97f4a7c15
	h := uint64(len(s))
	for ; len(s) >= 8; s = s[8:] {
		h = bits.RotateLeft64((h^binary.LittleEndian.Uint64([]byte(s[:8])))*multiplier, 29)
	}
	for i := range len(s) {
		h = bits.RotateLeft64(h, 8) ^ uint64(s[i])
	}
	return int((h ^ h>>32) * multiplier >> 40)
}

// Span is the key under which a run of bits is kept in Names.
func Span(first, width int) (key [6]byte) {
	binary.LittleEndian.PutUint32(key[:], uint32(first))
	binary.LittleEndian.PutUint16(key[4:], uint16(width))
	return key
}

// Spans is the items of a List of Span keys. Being of one length, they need no bounds.
type Spans string

// SpansOf opens such a list.
func SpansOf(l List) Spans { return Spans(l[4*(l.Len()+2):]) }

// At undoes Span for item i.
func (s Spans) At(i int) (first, width int) {
	key := []byte(s[6*i:][:6])
	return int(binary.LittleEndian.Uint32(key)), int(binary.LittleEndian.Uint16(key[4:]))
}
