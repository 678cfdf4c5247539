package term

import "math/bits"

// Op is what a term does with its arguments.
type Op uint8

// The operators. Other constructors are written in terms of these.
const (
	OpConst Op = iota
	OpVar
	OpAdd
	OpSub
	OpMul
	OpMulHi
	OpUDiv
	OpURem
	OpAnd
	OpOr
	OpXor
	OpNot
	OpShl
	OpLShr
	OpAShr
	OpEq
	OpULt
	OpSLt
	OpIte
	OpZExt
	OpSExt
	OpExtract
	OpConcat
	OpPopCount
	OpClz
	OpBitReverse
	numOps
)

func (op Op) String() string { return operators[op].name }

// operator is all that is known of an Op.
type operator struct {
	name string
	// eval may leave bits set above the term's width.
	eval func(t *Term, a, b, c uint64) uint64
}

var operators = [numOps]operator{
	OpConst: {name: "const"},
	OpVar:   {name: "var"},
	OpAdd:   {name: "add", eval: func(_ *Term, a, b, _ uint64) uint64 { return a + b }},
	OpSub:   {name: "sub", eval: func(_ *Term, a, b, _ uint64) uint64 { return a - b }},
	OpMul:   {name: "mul", eval: func(_ *Term, a, b, _ uint64) uint64 { return a * b }},
	OpMulHi: {name: "mulhi", eval: func(t *Term, a, b, _ uint64) uint64 {
		hi, lo := bits.Mul64(a, b)
		return hi<<uint(64-t.Bits) | lo>>uint(t.Bits)
	}},
	OpUDiv: {name: "udiv", eval: func(_ *Term, a, b, _ uint64) uint64 {
		if b == 0 {
			return ^b
		}
		return a / b
	}},
	OpURem: {name: "urem", eval: func(_ *Term, a, b, _ uint64) uint64 {
		if b == 0 {
			return a
		}
		return a % b
	}},
	OpAnd:  {name: "and", eval: func(_ *Term, a, b, _ uint64) uint64 { return a & b }},
	OpOr:   {name: "or", eval: func(_ *Term, a, b, _ uint64) uint64 { return a | b }},
	OpXor:  {name: "xor", eval: func(_ *Term, a, b, _ uint64) uint64 { return a ^ b }},
	OpNot:  {name: "not", eval: func(_ *Term, a, _, _ uint64) uint64 { return ^a }},
	OpShl:  {name: "shl", eval: func(_ *Term, a, b, _ uint64) uint64 { return a << b }},
	OpLShr: {name: "lshr", eval: func(_ *Term, a, b, _ uint64) uint64 { return a >> b }},
	OpAShr: {name: "ashr", eval: func(t *Term, a, b, _ uint64) uint64 { return uint64(Signed(a, t.Bits) >> b) }},
	OpEq:   {name: "eq", eval: func(_ *Term, a, b, _ uint64) uint64 { return bit(a == b) }},
	OpULt:  {name: "ult", eval: func(_ *Term, a, b, _ uint64) uint64 { return bit(a < b) }},
	OpSLt: {name: "slt", eval: func(t *Term, a, b, _ uint64) uint64 {
		return bit(Signed(a, t.Args[0].Bits) < Signed(b, t.Args[0].Bits))
	}},
	OpIte:        {name: "ite", eval: func(_ *Term, a, b, c uint64) uint64 { return b&-a | c&^-a }},
	OpZExt:       {name: "zext", eval: func(_ *Term, a, _, _ uint64) uint64 { return a }},
	OpSExt:       {name: "sext", eval: func(t *Term, a, _, _ uint64) uint64 { return uint64(Signed(a, t.Args[0].Bits)) }},
	OpExtract:    {name: "extract", eval: func(t *Term, a, _, _ uint64) uint64 { return a >> t.Value }},
	OpConcat:     {name: "concat", eval: func(t *Term, a, b, _ uint64) uint64 { return a<<uint(t.Args[1].Bits) | b }},
	OpPopCount:   {name: "popcount", eval: func(_ *Term, a, _, _ uint64) uint64 { return uint64(bits.OnesCount64(a)) }},
	OpClz:        {name: "clz", eval: func(t *Term, a, _, _ uint64) uint64 { return uint64(t.Bits - bits.Len64(a)) }},
	OpBitReverse: {name: "bitreverse", eval: func(t *Term, a, _, _ uint64) uint64 { return bits.Reverse64(a) >> uint(64-t.Bits) }},
}
