package dsl

import (
	"encoding/binary"
	"reflect"
)

// codec writes values as bytes or reads them back. One function for each type does both, so the
// two cannot disagree. Unlike encoding/gob it needs no start-up, copies no text, and keeps sharing.
type codec struct {
	isReading bool
	in        string
	out       []byte
	// written numbers the shared values by their bytes, and read points to them in that order.
	written map[sharedKey]int
	read    []any
}

type sharedKey struct {
	kind  reflect.Type
	bytes string
}

type integer interface {
	~int | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// codeNumber adds one, so that -1 takes a single byte.
func codeNumber[T integer](c *codec, v *T) {
	if !c.isReading {
		c.out = binary.AppendUvarint(c.out, uint64(*v)+1)
		return
	}
	n, size := uint64(c.in[0]), 1
	if n >= 0x80 {
		n, size = binary.Uvarint([]byte(c.in))
	}
	*v, c.in = T(n-1), c.in[size:]
}

// count codes a number that is only known when writing, and returns it.
func (c *codec) count(n int) int {
	codeNumber(c, &n)
	return n
}

// is does the same for a truth.
func (c *codec) is(holds bool) bool {
	if holds {
		return c.count(1) == 1
	}
	return c.count(0) == 1
}

func (c *codec) flag(v *bool) {
	if is := c.is(*v); c.isReading {
		*v = is
	}
}

func (c *codec) text(v *string) {
	if n := c.count(len(*v)); c.isReading {
		*v, c.in = c.in[:n], c.in[n:]
	} else {
		c.out = append(c.out, *v...)
	}
}

// codeList tells a nil slice from an empty one.
func codeList[T any](c *codec, list *[]T, code func(*codec, *T)) {
	n := len(*list)
	if *list == nil {
		n = -1
	}
	if n = c.count(n); c.isReading && n >= 0 {
		*list = make([]T, n)
	}
	for i := range *list {
		code(c, &(*list)[i])
	}
}

func codePointer[T any](c *codec, pointer **T, code func(*codec, *T)) {
	if !c.is(*pointer != nil) {
		return
	}
	if c.isReading {
		*pointer = new(T)
	}
	code(c, *pointer)
}

// codeShared writes only a number for a value that has come before. Read back, the two share their memory.
func codeShared[T any](c *codec, v *T, code func(*codec, *T)) {
	const isNew = -1
	start := len(c.out)
	if earlier := c.count(isNew); earlier != isNew {
		*v = *c.read[earlier].(*T)
		return
	}
	if code(c, v); c.isReading {
		c.read = append(c.read, v)
		return
	}
	// The second time, all its shared parts are numbers, as they will be in any equal value.
	end := len(c.out)
	key := sharedKey{reflect.TypeFor[T](), string(c.out[start+1:])}
	if earlier, ok := c.written[key]; ok {
		c.out = c.out[:start]
		c.count(earlier)
		return
	}
	code(c, v)
	key.bytes, c.out = string(c.out[end:]), c.out[:end]
	c.written[key] = len(c.written)
}

func codeSharedList[T any](c *codec, list *[]T, code func(*codec, *T)) {
	codeShared(c, list, func(c *codec, list *[]T) { codeList(c, list, code) })
}

func codeSharedPointer[T any](c *codec, pointer **T, code func(*codec, *T)) {
	codeShared(c, pointer, func(c *codec, pointer **T) { codePointer(c, pointer, code) })
}

func encode[T any](v *T, code func(*codec, *T)) string {
	c := &codec{written: map[sharedKey]int{}}
	code(c, v)
	return string(c.out)
}

func decode[T any](bytes string, code func(*codec, *T)) *T {
	v := new(T)
	code(&codec{isReading: true, in: bytes}, v)
	return v
}
