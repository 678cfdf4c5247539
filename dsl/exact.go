package dsl

import (
	"slices"
	"strings"

	"rwc/dsl/syntax"
	"rwc/mir"
	"rwc/target"
)

const subRegPrefix = "%subreg"

// exact reads an operand that stands for itself; e is resolved.
func (b *builder) exact(e bound) (mir.Operand, bool) {
	switch e.Kind {
	case syntax.Register:
		return mir.Use(b.physReg(e)), true
	case syntax.Opaque:
		return mir.Spelt(mir.OpaqueKind, e.Text), true
	case syntax.Word:
		return mir.Spelt(mir.RegMaskKind, e.Text), strings.HasPrefix(e.Text, "csr_")
	case syntax.Part:
		if e.Args[0].Text == subRegPrefix {
			return mir.Numbered(mir.SubRegKind, int64(b.subReg(e.arg(1)))), true
		}
	case syntax.Call:
		switch e.Text {
		case "intpred", "floatpred":
			return mir.Numbered(mir.PredicateKind, int64(b.predicate(e))), true
		case "intrinsic":
			return mir.Spelt(mir.IntrinsicKind, b.intrinsic(e)), true
		}
	}
	return mir.Operand{}, false
}

func (b *builder) physReg(e bound) mir.Reg {
	reg, ok := b.target.PhysReg(e.Text[1:])
	if !ok && e.Text != "$noreg" {
		b.unknown(e, "register", slices.Values([]string{"$noreg", "$exec", "$vcc", "$" + b.target.PhysRegName(b.target.Condition())}))
	}
	return reg
}

func (b *builder) subReg(e bound) mir.SubReg {
	name := b.resolveChoice(e)
	if name.Kind == syntax.Part && name.Args[0].Text == subRegPrefix {
		name = name.arg(1)
	}
	name, ok := b.word(name, "a subregister index")
	if !ok {
		return 0
	}
	sub, ok := b.target.SubReg(name.Text)
	if !ok {
		b.unknown(name, "subregister index", b.vocabulary(func(v target.Vocabulary) []string { return v.SubRegs }))
	}
	return sub
}

// onlyArgument returns what stands between the parentheses of intpred(...) and its like.
func (b *builder) onlyArgument(call bound) (bound, bool) {
	if len(call.Args) != 1 {
		b.fail(call.span(), "`%s` takes 1 argument, not %d", call.Text, len(call.Args))
		return call, false
	}
	return b.resolveChoice(call.arg(0)), true
}

func (b *builder) predicate(call bound) mir.Predicate {
	name, ok := b.onlyArgument(call)
	if !ok {
		return 0
	}
	p, ok := mir.ParsePredicate(call.Text, name.source())
	if !ok {
		b.fail(name.span(), "unknown predicate `%s`", name.source()).note("%s takes %s", call.Text, strings.Join(PredicateNames(call.Text), ", "))
	}
	return p
}

func (b *builder) intrinsic(call bound) string {
	name, ok := b.onlyArgument(call)
	if !ok {
		return ""
	}
	return b.intrinsicName(name)
}

func (b *builder) intrinsicName(written bound) string {
	name := strings.TrimPrefix(written.Text, "@")
	if !strings.HasPrefix(written.Text, "@llvm.") {
		b.fail(written.span(), "expected the name of an intrinsic, such as `@llvm.amdgcn.rcp`")
	} else if !b.target.IsIntrinsic(name) {
		b.fail(written.span(), "unknown intrinsic `%s`", name).suggest(name, b.vocabulary(func(v target.Vocabulary) []string { return v.Intrinsics }))
	}
	return name
}

// PredicateNames lists what may stand in "intpred" or "floatpred".
func PredicateNames(kind string) (names []string) {
	for p := mir.FloatFalse; p <= mir.IntSLE; p++ {
		if parsed, ok := mir.ParsePredicate(kind, p.Name()); ok && parsed == p {
			names = append(names, p.Name())
		}
	}
	return names
}
