package term

import (
	"math/bits"
	"unsafe"
)

// Map associates values with terms, by identity. The zero Map is empty and ready for use.
// Every traversal fills one and drops it, and with built-in maps that was a third of a proof's time.
type Map[V any] struct {
	// entries is a hash table with linear probing. Its length is a power of two, and at most three quarters are used.
	entries []mapEntry[V]
	count   int
}

// stackEntries is room for most terms, which a Map that does not escape can have on the stack.
const stackEntries = 512

type mapEntry[V any] struct {
	value V
	key   *Term
}

// Get returns the value of t, if it has one.
func (m *Map[V]) Get(t *Term) (value V, ok bool) {
	if m.count == 0 {
		return value, false
	}
	entry := m.find(t)
	return entry.value, entry.key != nil
}

// At returns the value of t, or zero.
func (m *Map[V]) At(t *Term) V {
	value, _ := m.Get(t)
	return value
}

// Len counts the terms that have a value.
func (m *Map[V]) Len() int { return m.count }

// Set gives t a value, and reports whether it had none.
func (m *Map[V]) Set(t *Term, value V) (isNew bool) {
	if 4*m.count >= 3*len(m.entries) {
		m.grow()
	}
	entry := m.find(t)
	if isNew = entry.key == nil; isNew {
		m.count++
	}
	entry.key, entry.value = t, value
	return isNew
}

// find returns the entry of t, or the free one where it belongs.
func (m *Map[V]) find(t *Term) *mapEntry[V] {
	// A term that is in a map is on the heap, where its address does not change.
	const goldenRatio = 0x9e3779b97f4a7c15
	start, _ := bits.Mul64(uint64(uintptr(unsafe.Pointer(t)))*goldenRatio, uint64(len(m.entries)))
	for i := int(start); ; i = (i + 1) & (len(m.entries) - 1) {
		if entry := &m.entries[i]; entry.key == t || entry.key == nil {
			return entry
		}
	}
}

func (m *Map[V]) grow() {
	old := m.entries
	m.entries = make([]mapEntry[V], max(32, 4*len(old)))
	for _, entry := range old {
		if entry.key != nil {
			*m.find(entry.key) = entry
		}
	}
}
