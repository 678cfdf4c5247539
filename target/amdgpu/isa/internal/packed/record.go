package packed

import "encoding/binary"

// Writer builds a record: a run of variable-length fields.
type Writer []byte

// Int appends numbers.
func (w *Writer) Int(values ...int) {
	for _, v := range values {
		*w = binary.AppendVarint(*w, int64(v))
	}
}

// Uint64 appends a set of flags.
func (w *Writer) Uint64(v uint64) { *w = binary.AppendUvarint(*w, v) }

// Bool appends truth values.
func (w *Writer) Bool(values ...bool) {
	for _, v := range values {
		if v {
			w.Int(1)
		} else {
			w.Int(0)
		}
	}
}

// Ints appends a list of numbers.
func (w *Writer) Ints(values []int) {
	w.Int(len(values))
	w.Int(values...)
}

// Set appends a set of numbers.
func (w *Writer) Set(members []int) {
	first, last := 0, -1
	for i, m := range members {
		if i == 0 || m/8 < first {
			first = m / 8
		}
		last = max(last, m/8)
	}
	bits := make([]byte, last+1-first)
	for _, m := range members {
		bits[m/8-first] |= 1 << (m % 8)
	}
	w.Int(first, len(bits))
	*w = append(*w, bits...)
}

// Reader takes a record's fields in the order in which they were written.
type Reader string

// Uint64 takes a set of flags.
func (r *Reader) Uint64() uint64 {
	v, n := binary.Uvarint([]byte((*r)[:min(len(*r), binary.MaxVarintLen64)]))
	*r = (*r)[n:]
	return v
}

// Int takes a number.
func (r *Reader) Int() int {
	v := r.Uint64()
	return int(v>>1) ^ -int(v&1)
}

// Bool takes a truth value.
func (r *Reader) Bool() bool { return r.Int() != 0 }

// Ints takes a list of numbers.
func Ints[T ~int | ~uint16 | ~uint32](r *Reader) []T {
	values := make([]T, r.Int())
	for i := range values {
		values[i] = T(r.Int())
	}
	return values
}

// Set takes a set of numbers.
func (r *Reader) Set() Set {
	first, n := r.Int(), r.Int()
	set := Set{first, string((*r)[:n])}
	*r = (*r)[n:]
	return set
}

// Set is a bit set whose leading and trailing zero bytes are left out.
type Set struct {
	firstByte int
	bits      string
}

// Has reports whether m is a member.
func (s Set) Has(m int) bool {
	i := uint(m/8 - s.firstByte)
	return i < uint(len(s.bits)) && s.bits[i]>>(m%8)&1 != 0
}

// All yields the members in rising order.
func (s Set) All(yield func(int) bool) {
	for i := range len(s.bits) {
		for m, rest := 8*(s.firstByte+i), s.bits[i]; rest != 0; m, rest = m+1, rest>>1 {
			if rest&1 != 0 && !yield(m) {
				return
			}
		}
	}
}
