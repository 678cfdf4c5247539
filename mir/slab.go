package mir

// slab hands out small slices from large arrays, which it can use again.
type slab[T any] struct {
	arrays [][]T
	next   int // the first array not yet in use
	free   []T
}

const (
	firstSlabLen  = 16
	slabDoublings = 8
)

// take returns n elements, which may hold stale values.
func (s *slab[T]) take(n int) []T {
	for len(s.free) < n {
		if s.next == len(s.arrays) {
			s.arrays = append(s.arrays, make([]T, max(n, firstSlabLen<<min(s.next, slabDoublings))))
		}
		s.free = s.arrays[s.next]
		s.next++
	}
	taken := s.free[:n:n]
	s.free = s.free[n:]
	return taken
}

func (s *slab[T]) clone(values []T) []T {
	taken := s.take(len(values))
	copy(taken, values)
	return taken
}

// reset takes back all that was handed out.
func (s *slab[T]) reset() { s.next, s.free = 0, nil }
