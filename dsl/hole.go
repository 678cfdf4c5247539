package dsl

import (
	"rwc/dsl/syntax"
	"rwc/mir"
	"rwc/term"
)

// hole checks one operand of a pattern.
func (b *builder) hole(o operand, in place) Hole {
	h := Hole{From: -1, Text: o.source()}
	a := b.patternAnnotation(o.bound)
	h.Shape = a.RegInfo
	if o.element != nil {
		h.Text = o.element.text
		b.bindName(&h, o.element, ValueName, a, in)
		return h
	}
	e := b.resolve(o.bound)
	if e.Kind == syntax.Typed && b.resolve(e.arg(0)).Kind == syntax.Constant {
		e = b.resolve(e.arg(0))
	}
	if exact, ok := b.exact(e); ok {
		h.Kind, h.Exact = ExactHole, exact
		return h
	}
	if e.Kind == syntax.Part {
		e, h.Sub = b.part(e)
	}
	switch {
	case o.isList && e.Kind == syntax.Wildcard:
		b.bindName(&h, b.add(e.scope, "_"), ListName, a, place{})
	case o.isList && e.Kind == syntax.Value:
		b.bindName(&h, b.variable(e), ListName, a, place{})
	case e.Kind == syntax.Value:
		b.bindName(&h, b.variable(e), ValueName, a, in)
	case h.Sub != 0 || o.isList:
		b.contradict(o.span(), "`%s` must be a name such as `%%x`", e.source())
	case e.Kind == syntax.Constant:
		b.bindName(&h, b.variable(e), NumberName, a, in)
	case e.Kind == syntax.Wildcard:
	case b.mentionsNames(e):
		b.computedHole(&h, o.bound, a, in)
	default:
		if v := b.operandNumber(e, in); v.isValid() {
			h.Kind, h.Literal = LiteralHole, literal(v, in.bits())
		}
	}
	return h
}

// literal is cut to the operand's width, or sign-extended if that is not known.
func literal(v value, bits int) uint64 {
	switch {
	case isBitVector(bits):
		return v.resize(bits).Value
	case v.kind == boolKind:
		return v.term.Value
	}
	return uint64(term.Signed(v.term.Value, v.term.Bits))
}

// resultHole checks a result of the index'th instruction of a pattern.
func (b *builder) resultHole(o operand, in place, index int) Hole {
	h := b.hole(o, in)
	switch h.Kind {
	case NumberHole, LiteralHole:
		b.contradict(o.span(), "a result cannot be a constant")
	case ValueHole, ListHole:
		v := b.variables[h.Slot]
		if v.definedBy >= 0 {
			first := b.lines[v.definedBy]
			b.clash(o.bound, bound{first.Opcode, first.scope}, "`%s` is the result of two instructions", v.text).
				noteAt(first.span, "the other is here")
		}
		v.definedBy = index
	}
	return h
}

func (b *builder) bindName(h *Hole, v *variable, kind NameKind, a annotation, in place) {
	if v.slot == noSlot {
		b.allot(v, kind)
	}
	if v.isFixed || b.out.Names[v.slot].Kind != kind {
		b.fail(a.at.span(), "`%s` is a list in one place and a single operand in another", v.text)
	}
	h.Kind, h.Slot = [...]HoleKind{ValueName: ValueHole, NumberName: NumberHole, ListName: ListHole}[kind], v.slot
	b.annotate(v, a)
	if h.Sub == 0 {
		b.imply(v, width{in.bits(), a.at}, kind == NumberName)
		return
	}
	b.checkWidth(a.at, width{bits: b.subBits(h.Sub)}, in)
	b.checkPart(a.at, h.Sub, v.width)
}

// computedHole matches any constant, and adds the guard that it equals e.
func (b *builder) computedHole(h *Hole, e bound, a annotation, in place) {
	name := bound{&syntax.Expr{Kind: syntax.Constant, Text: "#(" + e.source() + ")", Pos: e.Pos, End: e.End}, e.scope}
	b.bindName(h, b.variable(name), NumberName, a, in)
	b.requireEqual(name, e)
}

// mentionsNames reports whether e depends on the match.
func (b *builder) mentionsNames(e bound) bool {
	e = b.resolve(e)
	if !b.enter(e.span()) {
		return false
	}
	defer b.leave()
	if e.Kind == syntax.Call {
		if hook := b.library.hooks[b.callee(e).Text]; hook != nil && hook.Define == nil {
			return true
		}
	}
	for i := range e.Args {
		if b.mentionsNames(e.arg(i)) {
			return true
		}
	}
	return e.isName() && e.Text != subRegPrefix
}

// part splits %x.sub0 into what it is a part of, and which.
func (b *builder) part(e bound) (bound, mir.SubReg) {
	whole, sub := b.resolve(e.arg(0)), b.subReg(e.arg(1))
	if whole.Kind != syntax.Part || sub == 0 || !b.enter(e.span()) {
		return whole, sub
	}
	defer b.leave()
	whole, outer := b.part(whole)
	start, outerBits := b.target.SubRegSpan(outer)
	offset, bits := b.target.SubRegSpan(sub)
	both, ok := b.target.SubRegAt(start+offset, bits)
	if !ok || offset+bits > outerBits {
		b.failInRow(e.span(), "there is no %s in %s", b.target.SubRegName(sub), b.target.SubRegName(outer))
	}
	return whole, both
}
