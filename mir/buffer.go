package mir

import (
	"sync"
	"sync/atomic"
)

// buffer is a stretch of input that documents point into. Fresh memory costs
// more than reading does, so one that nothing holds any longer is used again.
type buffer struct {
	bytes   []byte
	holders atomic.Int32
}

var spareBuffers sync.Pool

// newBuffer returns a buffer of at least size bytes, held once.
func newBuffer(size int) *buffer {
	b, _ := spareBuffers.Get().(*buffer)
	if b == nil || len(b.bytes) < size {
		b = &buffer{bytes: make([]byte, size)}
	}
	return b.hold()
}

func (b *buffer) hold() *buffer {
	b.holders.Add(1)
	return b
}

func (b *buffer) release() {
	// One that grew for a huge function is better given back.
	const largestSpare = 2 * fullReadSize * readsPerBuffer
	if b != nil && b.holders.Add(-1) == 0 && len(b.bytes) <= largestSpare {
		spareBuffers.Put(b)
	}
}

// Release lets later input overwrite the document. It is optional, and may be
// called once, when neither Text nor a function read from it is still in use.
// Only that function's Name stays valid.
func (d Document) Release() { d.buffer.release() }
