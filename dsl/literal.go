package dsl

import (
	"math"
	"strconv"
	"strings"

	"rwc/dsl/syntax"
	"rwc/term"
)

func floatValue(f float64) value { return value{floatKind, term.Const(64, math.Float64bits(f))} }

func (b *builder) numberLiteral(e bound) value {
	// C's suffixes change nothing, and a leading zero does not mean octal in MIR.
	text, base := strings.TrimRight(e.Text, "uUlL"), 10
	if len(text) > 2 && text[0] == '0' && strings.Contains("xXbB", text[1:2]) {
		base = 0
	} else {
		text = strings.ReplaceAll(text, "_", "")
	}
	if n, err := strconv.ParseUint(text, base, 64); err == nil {
		return intValue(n)
	}
	if n, err := strconv.ParseInt(text, base, 64); err == nil {
		return intValue(uint64(n))
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil && base == 10 && strings.ContainsAny(text, ".eE") {
		return floatValue(f)
	}
	b.fail(e.span(), "`%s` is not a number of at most 64 bits", e.Text)
	return value{}
}

// typedLiteral reads "i32 5" as an int, and "float 1.0" as a bit-vector.
func (b *builder) typedLiteral(e bound) value {
	inner := b.resolve(e.arg(0))
	if e.Text[0] != 'i' {
		if bits, v := b.floatLiteral(e.Text, inner); v.isValid() {
			return value{bitsKind, v.resize(bits)}
		}
	} else if v := b.integer(inner); v.isValid() {
		bits, _ := strconv.Atoi(e.Text[1:])
		return value{intKind, term.SExt(v.resize(min(max(bits, 1), 64)), 64)}
	}
	return value{}
}

func (b *builder) floatLiteral(format string, e bound) (int, value) {
	bits := 16
	switch format {
	case "float":
		bits = 32
	case "double":
		bits = 64
	}
	if e.Kind == syntax.Number && (strings.HasPrefix(e.Text, "0xH") || strings.HasPrefix(e.Text, "0xR")) {
		if n, err := strconv.ParseUint(e.Text[3:], 16, 16); err == nil {
			return bits, intValue(n)
		}
	}
	v := b.eval(e)
	switch {
	case v.kind == intKind && strings.HasPrefix(e.Text, "0x") && len(e.Text) == len("0x")+16:
		// MIR writes the bits of a double, whatever the type.
		v.kind = floatKind
	case v.kind == intKind && v.term.Op == term.OpConst && !strings.HasPrefix(e.Text, "0x"):
		v = floatValue(float64(int64(v.term.Value)))
	case v.kind != floatKind:
		return bits, b.integer(e)
	}
	if format == "bfloat" {
		single := b.floatAt(e, v, 32)
		return bits, value{bitsKind, term.Extract(single.term, 16, 16)}
	}
	return bits, b.floatAt(e, v, bits)
}

// floatAt gives the bits of a floating-point literal in the IEEE format of that width.
func (b *builder) floatAt(e bound, v value, bits int) value {
	if !term.IsFloatWidth(bits) {
		b.fail(e.span(), "`%s` needs a type here, as in `float %[1]s`", e.source())
		return value{}
	}
	return value{bitsKind, term.Const(bits, term.EncodeFloat(v.float(), bits))}
}
