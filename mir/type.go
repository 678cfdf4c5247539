package mir

// Type is a low-level type such as s32, p1 or <4 x s16>; zero is none.
type Type uint64

const (
	typeBitsMask   = 1<<20 - 1
	typeLenShift   = 20
	typeLenMask    = 1<<16 - 1
	typeSpaceShift = 36
	typeSpaceMask  = 1<<24 - 1
	typePointer    = 1 << 60
)

// Token is s0, the type of a convergence token.
const Token Type = 1 << 61

// Scalar returns the type sN.
func Scalar(bits int) Type { return Type(bits) }

// Pointer returns the type pN, for pointers of the given width.
func Pointer(space, bits int) Type { return typePointer | Type(space)<<typeSpaceShift | Type(bits) }

// Vector returns <n x elem>, or elem itself when n is 1.
func Vector(n int, elem Type) Type {
	if n == 1 {
		return elem
	}
	return elem | Type(n)<<typeLenShift
}

// IsVector reports whether t has several elements.
func (t Type) IsVector() bool { return t>>typeLenShift&typeLenMask != 0 }

// IsPointer reports whether t is a single pointer.
func (t Type) IsPointer() bool { return t&typePointer != 0 && !t.IsVector() }

// Len is the number of elements, 1 for a scalar or a pointer.
func (t Type) Len() int { return max(1, int(t>>typeLenShift&typeLenMask)) }

// Elem is the type of one element.
func (t Type) Elem() Type { return t &^ (typeLenMask << typeLenShift) }

// Bits is the width of the whole type.
func (t Type) Bits() int { return t.Len() * int(t&typeBitsMask) }

// AddrSpace is the address space of a pointer or of a vector of pointers.
func (t Type) AddrSpace() int { return int(t >> typeSpaceShift & typeSpaceMask) }
