// Package scratch sizes the buffers that serve one function after another.
package scratch

// Emptied returns s without its elements, and with room for n. It grows in large steps, since
// memory costs time when it is first touched, and none before. slices.Grow would touch it all.
func Emptied[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, 0, max(n, 4*cap(s)))
	}
	return s[:0]
}
