package dsl

import (
	"fmt"

	"rwc/mir"
)

// width is how wide a value is, as in mir.OperandDesc, and what says so.
type width struct {
	bits int
	at   bound
}

func (w width) String() string { return describeBits(w.bits) }

func describeBits(bits int) string {
	if bits == mir.LaneMaskBits {
		return "a lane mask"
	}
	return fmt.Sprintf("%d bits wide", bits)
}

// fitTogether reports whether one register can serve at both widths. A 16-bit
// operand takes a 32-bit register.
func fitTogether(a, b int) bool {
	low, high := min(a, b), max(a, b)
	return a == b || a == 0 || b == 0 || low == mir.LaneMaskBits && (high == 32 || high == 64) || low > 0 && high <= 32
}

// imply records the width of a name of the pattern.
func (b *builder) imply(v *variable, w width, isNumber bool) {
	if w.bits == 0 {
		return
	}
	known := v.width
	if !fitTogether(known.bits, w.bits) || isNumber && known.bits > 0 && w.bits > 0 && known.bits != w.bits {
		b.clash(w.at, known.at, "width mismatch: `%s` is %s here", v.text, w).noteAt(known.at.span(), "but %s here", known)
		return
	}
	if known.bits == 0 || w.bits > known.bits {
		v.width = w
	}
}

// checkWidth compares a value of the replacement with the operand that it goes into.
func (b *builder) checkWidth(e bound, have width, in place) {
	if !fitTogether(have.bits, in.bits()) {
		p := b.failInRow(e.span(), "width mismatch: `%s` is %s, but %s is %s", e.source(), have, in, describeBits(in.bits()))
		if have.at.Expr != nil {
			p.noteAt(have.at.span(), "its width comes from here")
		}
	}
}

// shapeBits is the width that an annotation implies. An s1 may be a lane mask.
func (b *builder) shapeBits(shape mir.RegInfo) int {
	switch {
	case shape.Class != 0:
		return b.target.ClassBits(shape.Class)
	case shape.Type.Bits() > 1:
		return shape.Type.Bits()
	}
	return 0
}

func (b *builder) subBits(sub mir.SubReg) int {
	_, bits := b.target.SubRegSpan(sub)
	return bits
}

// checkPart refuses a part that lies outside its register.
func (b *builder) checkPart(e bound, sub mir.SubReg, whole width) {
	if offset, bits := b.target.SubRegSpan(sub); whole.bits >= 32 && offset+bits > whole.bits {
		b.clash(e, whole.at, "there is no %s in a value that is %s", b.target.SubRegName(sub), whole).
			noteAt(whole.at.span(), "its width comes from here")
	}
}
