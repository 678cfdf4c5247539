package dsl

import (
	"rwc/dsl/syntax"
	"rwc/mir"
	"rwc/term"
)

func (b *builder) binary(e bound) value {
	if e.Text == "&&" || e.Text == "||" {
		return b.logical(e)
	}
	isEquality := e.Text == "==" || e.Text == "!="
	if isEquality {
		if left, right := b.resolve(e.arg(0)), b.resolve(e.arg(1)); b.isSymbol(left) && b.isSymbol(right) {
			return boolValue(term.Bool((left.Text == right.Text) == (e.Text == "==")))
		} else if b.isOperand(left) && b.isOperand(right) {
			b.fail(e.span(), "operands cannot be compared in an expression").note("a name that the pattern repeats is the same value")
			return value{}
		}
	}
	left, right := b.eval(e.arg(0)), b.eval(e.arg(1))
	if !left.isValid() || !right.isValid() {
		return value{}
	}
	if (e.Text == "<<" || e.Text == ">>") && left.isNumber() && right.isNumber() {
		return shift(e.Text, left, right)
	}
	if isEquality || isOrdering(e.Text) {
		left, right = b.widenToCompare(e, left, right)
	}
	if left, right = b.balance(e, e.arg(0), e.arg(1), left, right); !left.isValid() {
		return value{}
	}
	isBitwise := e.Text == "&" || e.Text == "|" || e.Text == "^"
	switch {
	case !left.isNumber() && !(isEquality && left.kind != floatKind) && !(isBitwise && left.kind == boolKind):
		b.fail(e.span(), "`%s` needs numbers, but `%s` is %s", e.Text, e.arg(0).source(), left)
	case (e.Text == "/" || e.Text == "%") && right.term.Is(0):
		b.failInRow(e.arg(1).span(), "division by zero")
	case isEquality || isOrdering(e.Text):
		return boolValue(compare(e.Text, left.kind == intKind, left.term, right.term))
	default:
		return value{left.kind, arithmetic(e.Text, left.kind == intKind)(left.term, right.term)}
	}
	return value{}
}

func isOrdering(operator string) bool {
	return operator == "<" || operator == "<=" || operator == ">" || operator == ">="
}

// isSymbol reports whether e is a name that can be compared only with another, as in OP == G_ADD.
func (b *builder) isSymbol(e bound) bool {
	if e.Kind != syntax.Word || e.Text == "true" || e.Text == "false" {
		return e.Kind == syntax.String || e.Kind == syntax.Value && e.Text[0] == '@'
	}
	_, isOpcode := b.target.Opcode(e.Text)
	_, isBank := b.target.Bank(e.Text)
	_, isClass := b.target.Class(e.Text)
	_, isIntPredicate := mir.ParsePredicate("intpred", e.Text)
	_, isFloatPredicate := mir.ParsePredicate("floatpred", e.Text)
	return (isOpcode || isBank || isClass || isIntPredicate || isFloatPredicate) && e.scope.find(e.Text) == nil
}

// widenToCompare keeps a constant that is too large for a bit-vector from being
// cut to fit it, and refuses to order a bit-vector against a negative one.
func (b *builder) widenToCompare(e bound, left, right value) (value, value) {
	for i, pair := range [2][2]value{{left, right}, {right, left}} {
		vector, number := pair[0], pair[1]
		switch {
		case vector.kind != bitsKind || number.kind != intKind || number.term.Op != term.OpConst:
		case number.isNegativeConstant() && isOrdering(e.Text) && !isUnsignedLiteral(b.resolve(e.arg(1-i))):
			b.failInRow(e.span(), "`%s` is unsigned, so it cannot be ordered against a negative number", e.arg(i).source()).
				note("write `sext(%s)` to read it as signed", e.arg(i).source())
			return value{}, value{}
		case !fits(number.term.Value, vector.term.Bits):
			return value{bitsKind, left.resize(64)}, value{bitsKind, right.resize(64)}
		}
	}
	return left, right
}

// isUnsignedLiteral tells 0x8000000000000000 from a negative number.
func isUnsignedLiteral(e bound) bool { return e.Kind == syntax.Number && e.Text[0] != '-' }

// balance brings the two sides of e to one type.
func (b *builder) balance(e, leftText, rightText bound, left, right value) (value, value) {
	switch {
	case !left.isValid() || !right.isValid():
	case left.kind == right.kind && left.term.Bits == right.term.Bits:
		return left, right
	case left.kind == intKind && right.kind == bitsKind:
		return value{bitsKind, left.resize(right.term.Bits)}, right
	case left.kind == bitsKind && right.kind == intKind:
		return left, value{bitsKind, right.resize(left.term.Bits)}
	case left.kind == bitsKind && right.kind == bitsKind:
		b.failInRow(e.span(), "width mismatch: `%s` is %s, but `%s` is %s", leftText.source(), left, rightText.source(), right).
			note("convert one with u16(), u32(), u64() or sext()")
	default:
		p := b.fail(e.span(), "type mismatch: `%s` is %s, but `%s` is %s", leftText.source(), left, rightText.source(), right)
		if (left.kind == boolKind || right.kind == boolKind) && (e.Text == "&" || e.Text == "|" || e.Text == "^") {
			p.note("as in C, `==` binds more tightly than `%s`; add parentheses", e.Text)
		} else if left.kind == floatKind || right.kind == floatKind {
			p.note("a type gives a float its bits, as in `float 1.0`")
		}
	}
	return value{}, value{}
}

// shift gives what is left of the value when the amount is its width or more.
func shift(operator string, v, amount value) value {
	bits := v.term.Bits
	by := amount.term
	if by.Bits > bits {
		by = term.UMin(by, by.Like(uint64(bits)))
	}
	by = term.Resize(by, bits)
	switch {
	case operator == "<<":
		return value{v.kind, term.Shl(v.term, by)}
	case v.kind == intKind:
		return value{v.kind, term.AShr(v.term, by)}
	}
	return value{v.kind, term.LShr(v.term, by)}
}

func compare(operator string, signed bool, left, right *term.Term) *term.Term {
	less := term.ULt
	if signed {
		less = term.SLt
	}
	switch operator {
	case "==":
		return term.Eq(left, right)
	case "!=":
		return term.Ne(left, right)
	case "<":
		return less(left, right)
	case ">":
		return less(right, left)
	case "<=":
		return term.Not(less(right, left))
	}
	return term.Not(less(left, right))
}

func arithmetic(operator string, signed bool) func(a, b *term.Term) *term.Term {
	switch {
	case operator == "+":
		return term.Add
	case operator == "-":
		return term.Sub
	case operator == "*":
		return term.Mul
	case operator == "&":
		return term.And
	case operator == "|":
		return term.Or
	case operator == "^":
		return term.Xor
	case operator == "/" && signed:
		return term.SDiv
	case operator == "/":
		return term.UDiv
	case signed:
		return term.SRem
	}
	return term.URem
}
