// Package term holds typed bit-vector terms of 1 to 64 bits, in which opcode
// meanings and rule guards are written. A boolean is one bit. One term can be
// evaluated, asked for its known bits, and written as SMT-LIB. The package
// imports no other rwc package.
//
// Constructors fold constants. They panic with a WidthError on widths that do
// not agree: text from users is type-checked before it gets here.
package term

import (
	"fmt"
	"slices"
	"strings"
)

// Term is an immutable expression.
type Term struct {
	Op   Op
	Bits int
	Args []*Term
	// Value is a constant's bits, a variable's id, the lowest bit that an
	// extraction takes, a Rounding, or the identity of an uninterpreted function.
	Value uint64

	function *function
}

// Mask has the low bits set.
func Mask(bits int) uint64 { return 1<<uint(bits) - 1 }

// Signed reads the low bits of v as a two's complement number.
func Signed(v uint64, bits int) int64 {
	spare := uint(64-bits) & 63
	return int64(v<<spare) >> spare
}

// smallInts are shared, which keeps the commonest numbers of all rules in the cache.
var smallInts = func() (terms [8]Term) {
	for v := range terms {
		terms[v] = Term{Op: OpConst, Bits: 64, Value: uint64(v)}
	}
	return terms
}()

// Const returns the low bits of v.
func Const(bits int, v uint64) *Term {
	if bits == 64 && v < uint64(len(smallInts)) {
		return &smallInts[v]
	}
	return &Term{Op: OpConst, Bits: checkWidth(bits), Value: v & Mask(bits)}
}

// Bool returns a one-bit constant.
func Bool(b bool) *Term { return &booleans[bit(b)] }

var booleans = [...]Term{{Op: OpConst, Bits: 1}, {Op: OpConst, Bits: 1, Value: 1}}

// Var returns the variable with the given id, which is not negative.
func Var(bits, id int) *Term {
	return &Term{Op: OpVar, Bits: checkWidth(bits), Value: uint64(id)}
}

// Constant returns the value of t if it is a constant.
func (t *Term) Constant() (uint64, bool) { return t.Value, t.Op == OpConst }

// Is reports whether t is the constant whose bits are the low ones of v.
func (t *Term) Is(v uint64) bool { return t.Op == OpConst && t.Value == v&Mask(t.Bits) }

// Like returns a constant as wide as t.
func (t *Term) Like(v uint64) *Term { return Const(t.Bits, v) }

// Eval computes t without allocating. It asks only for the variables that it
// needs: Ite takes one branch, and one-bit And and Or stop at a deciding left
// side. A shared part is computed each time it is met; a Program does better.
func (t *Term) Eval(variable func(id int) uint64) uint64 {
	switch t.Op {
	case OpConst:
		return t.Value
	case OpVar:
		return variable(int(t.Value)) & Mask(t.Bits)
	case OpIte:
		return t.Args[2-t.Args[0].Eval(variable)].Eval(variable)
	case OpAnd, OpOr:
		if t.Bits == 1 {
			if left := t.Args[0].Eval(variable); left == bit(t.Op == OpOr) {
				return left
			}
			return t.Args[1].Eval(variable)
		}
	}
	var v [3]uint64
	for i, arg := range t.Args {
		if v[i] = arg.Value; arg.Op != OpConst {
			v[i] = arg.Eval(variable)
		}
	}
	return t.Compute(v[0], v[1], v[2])
}

// Compute applies t's operation, which takes arguments, to their values.
func (t *Term) Compute(a, b, c uint64) uint64 { return operators[t.Op].eval(t, a, b, c) & Mask(t.Bits) }

// String spells t in prefix form, for messages and tests.
func (t *Term) String() string {
	switch t.Op {
	case OpConst:
		return fmt.Sprintf("%#x:%d", t.Value, t.Bits)
	case OpVar:
		return fmt.Sprintf("v%d:%d", t.Value, t.Bits)
	}
	parts := []string{fmt.Sprintf("%s:%d", t.Op, t.Bits)}
	if t.Value != 0 {
		parts[0] += fmt.Sprintf("@%d", t.Value)
	}
	for _, arg := range t.Args {
		parts = append(parts, arg.String())
	}
	return "(" + strings.Join(parts, " ") + ")"
}

// build makes a term, or the constant that it comes to.
func build(op Op, bits int, value uint64, args ...*Term) *Term {
	// One allocation holds both the term and its arguments.
	whole := &struct {
		Term
		args [3]*Term
	}{Term: Term{Op: op, Bits: checkWidth(bits), Value: value}}
	t := &whole.Term
	t.Args = slices.Clip(append(whole.args[:0], args...))
	for _, arg := range args {
		if arg.Op != OpConst {
			return t
		}
	}
	*t = Term{Op: OpConst, Bits: bits, Value: t.Eval(nil)}
	return t
}

// WidthError is what a constructor panics with.
type WidthError string

func (e WidthError) Error() string { return "term: " + string(e) }

func widthError(format string, widths ...any) WidthError {
	return WidthError(fmt.Sprintf(format, widths...))
}

func checkWidth(bits int) int {
	if bits < 1 || bits > 64 {
		panic(widthError("width %d is not between 1 and 64", bits))
	}
	return bits
}

func commonWidth(a, b *Term) int {
	if a.Bits != b.Bits {
		panic(widthError("widths %d and %d differ", a.Bits, b.Bits))
	}
	return a.Bits
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
