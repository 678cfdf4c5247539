package dsl

import (
	"slices"
	"strconv"
	"strings"

	"rwc/dsl/syntax"
	"rwc/mir"
	"rwc/term"
)

// eval checks an expression and builds its term.
func (b *builder) eval(written bound) value {
	e := b.resolve(written)
	if !b.enter(e.span()) {
		return value{}
	}
	defer b.leave()
	if exact, ok := b.exact(e); ok && (exact.Kind == mir.PredicateKind || exact.Kind == mir.SubRegKind) {
		return intValue(uint64(exact.Imm))
	}
	switch e.Kind {
	case syntax.Number:
		return b.numberLiteral(e)
	case syntax.Typed:
		return b.typedLiteral(e)
	case syntax.Constant:
		return b.numberName(e)
	case syntax.Word, syntax.Vector:
		return b.wordValue(e)
	case syntax.Unary:
		return b.unary(e)
	case syntax.Binary:
		return b.binary(e)
	case syntax.Choice:
		return b.choice(e)
	case syntax.Call:
		return b.call(e)
	case syntax.Value:
		if v := b.variable(e); !v.isBound() {
			b.unbound(e, v)
			return value{}
		}
		b.fail(e.span(), "`%s` is an operand, not a number", e.Text).
			note("write `#%s` in the pattern to match a constant there", e.Text[1:])
	default:
		b.fail(e.span(), "`%s` is not a number", e.source())
	}
	return value{}
}

func (b *builder) numberName(e bound) value {
	v := b.variable(e)
	switch {
	case v.number != nil:
		return *v.number
	case v.slot == noSlot:
		b.unbound(e, v)
		return value{}
	}
	v.mentioned = true
	return numberOfWidth(b.out.Names[v.slot].Bits, b.slotInput(v.slot))
}

func (b *builder) unbound(e bound, v *variable) {
	where := "by the pattern"
	if b.inReplacement {
		where += " or defined before this"
	}
	p := b.failInRow(e.span(), "`%s` is not bound %s", v.text, where)
	other := "#" + v.text[1:]
	if v.text[0] == '#' {
		other = "%" + v.text[1:]
	}
	if _, err := strconv.ParseInt(v.text[1:], 0, 64); err == nil && v.text[0] == '#' {
		p.note("a number needs no `#`: write `%s`", v.text[1:])
	} else if twin := e.scope.find(other); twin != nil && twin.isBound() {
		p.suggest(v.text, slices.Values([]string{other}))
	} else if len(v.text) > len("%x") {
		p.suggest(v.text, e.scope.known())
	}
}

func (b *builder) wordValue(e bound) value {
	if e.Text == "true" || e.Text == "false" {
		return boolValue(term.Bool(e.Text == "true"))
	}
	if v := e.scope.find(e.Text); v != nil && v.number != nil {
		return *v.number
	}
	if t, ok := mir.ParseType(e.Text, b.target.PointerBits); ok {
		return value{typeKind, term.Const(64, uint64(t))}
	}
	if d := b.definition(e); d != nil && d.let != nil || b.library.hooks[e.Text] != nil {
		b.fail(e.span(), "`%s` is a function; call it as `%[1]s(...)`", e.Text)
	} else if d != nil {
		b.fail(e.span(), "`%s` is a %s, not a number", e.Text, d.item.Keyword)
	} else if _, ok := mir.ParseType("s"+e.Text[1:], b.target.PointerBits); ok && strings.ContainsAny(e.Text[:1], "if") {
		b.fail(e.span(), "`%s` is no type of MIR; did you mean `s%s`?", e.Text, e.Text[1:])
	} else {
		b.unknown(e, "name", e.scope.file.visible("let"), e.scope.file.visible("set"))
	}
	return value{}
}

func (b *builder) unary(e bound) value {
	if e.Text == "!" {
		if v := b.condition(e.arg(0)); v.isValid() {
			return boolValue(term.Not(v.term))
		}
		return value{}
	}
	switch v := b.eval(e.arg(0)); {
	case !v.isValid():
	case v.kind == floatKind && e.Text == "-":
		return floatValue(-v.float())
	case !v.isNumber():
		b.fail(e.span(), "`%s` needs a number, but `%s` is %s", e.Text, e.arg(0).source(), v)
	case e.Text == "-":
		return value{v.kind, term.Neg(v.term)}
	case e.Text == "~":
		return value{v.kind, term.Not(v.term)}
	default:
		return v
	}
	return value{}
}

// choice checks only the chosen side of a ?: that is decided already, since the
// other may make no sense in this row. So do && and ||.
func (b *builder) choice(e bound) value {
	cond := b.condition(e.arg(0))
	if cond.isValid() && cond.term.Op == term.OpConst {
		return b.eval(e.arg(2 - int(cond.term.Value)))
	}
	yes, no := b.balance(e, e.arg(1), e.arg(2), b.eval(e.arg(1)), b.eval(e.arg(2)))
	if !cond.isValid() || !yes.isValid() {
		return value{}
	}
	return value{yes.kind, term.Ite(cond.term, yes.term, no.term)}
}

func (b *builder) logical(e bound) value {
	join, decisive := term.And, uint64(0)
	if e.Text == "||" {
		join, decisive = term.Or, 1
	}
	left := b.condition(e.arg(0))
	if left.isValid() && left.term.Is(decisive) {
		return left
	}
	right := b.condition(e.arg(1))
	if !left.isValid() || !right.isValid() {
		return value{}
	}
	return boolValue(join(left.term, right.term))
}
