package mir

import (
	"strconv"
	"strings"
)

// String spells t as MIR does, or as "_" if it is none.
func (t Type) String() string { return string(t.appendText(nil)) }

func (t Type) appendText(out []byte) []byte {
	switch {
	case t == 0:
		return append(out, '_')
	case t.IsVector():
		out = appendInt(append(out, '<'), int64(t.Len()))
		return append(t.Elem().appendText(append(out, " x "...)), '>')
	case t.IsPointer():
		return appendInt(append(out, 'p'), int64(t.AddrSpace()))
	}
	return appendInt(append(out, 's'), int64(t.Bits()))
}

// ParseType reads a type such as s32, p1 or <4 x s16>. pointerBits gives the
// width of a pointer into an address space.
func ParseType(text string, pointerBits func(space int) int) (Type, bool) {
	inner, isVector := strings.CutPrefix(text, "<")
	if text == "s0" {
		return Token, true
	}
	if !isVector {
		return parseElementType(text, pointerBits)
	}
	inner, closed := strings.CutSuffix(inner, ">")
	count, element, _ := strings.Cut(inner, "x")
	n, counted := parseCount(strings.TrimSpace(count), typeLenMask)
	elem, ok := parseElementType(strings.TrimSpace(element), pointerBits)
	if !closed || !counted || n == 0 || !ok {
		return 0, false
	}
	return Vector(n, elem), true
}

func parseElementType(text string, pointerBits func(space int) int) (Type, bool) {
	if digits, ok := strings.CutPrefix(text, "s"); ok {
		bits, ok := parseCount(digits, typeBitsMask)
		return Scalar(bits), ok && bits > 0
	}
	if digits, ok := strings.CutPrefix(text, "p"); ok {
		if space, ok := parseCount(digits, typeSpaceMask); ok {
			return Pointer(space, pointerBits(space)), true
		}
	}
	return 0, false
}

// parseCount reads a decimal number from 0 to limit.
func parseCount(digits string, limit int) (int, bool) {
	n := 0
	for i := range len(digits) {
		d := digits[i] - '0'
		if n = n*10 + int(d); d > 9 || n > limit {
			return 0, false
		}
	}
	return n, digits != ""
}

// appendInt is strconv.AppendInt, quicker for the short numbers that fill MIR.
func appendInt(out []byte, v int64) []byte {
	switch n := uint64(v); {
	case n < 10:
		return append(out, byte('0'+n))
	case n < 100:
		return append(out, byte('0'+n/10), byte('0'+n%10))
	case n < 1000:
		return append(out, byte('0'+n/100), byte('0'+n/10%10), byte('0'+n%10))
	case n < 10000:
		return append(out, byte('0'+n/1000), byte('0'+n/100%10), byte('0'+n/10%10), byte('0'+n%10))
	}
	return strconv.AppendInt(out, v, 10)
}
