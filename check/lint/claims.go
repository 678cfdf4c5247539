package lint

import (
	"fmt"
	"strings"

	"rwc/dsl"
	"rwc/target"
	"rwc/term"
)

// universe numbers the things that guards ask about, so that the guards of two
// rules can be spoken of together.
type universe struct {
	processors []target.Processor
	ids        map[string]int
	// given is what holds of the answers on every processor.
	given *term.Term
}

func newUniverse(processors []target.Processor) *universe {
	return &universe{processors: processors, ids: map[string]int{}, given: term.Bool(true)}
}

func (u *universe) variable(key string, bits int) (v *term.Term, isNew bool) {
	id, known := u.ids[key]
	if !known {
		id = len(u.ids)
		u.ids[key] = id
	}
	return term.Var(bits, id), !known
}

// referent is what a name of a pattern stands for.
type referent struct {
	key string
	// literal is set if that is a known number.
	literal *term.Term
}

// claims puts the expressions of one expansion into a universe.
type claims struct {
	*universe
	*dsl.Expansion
	referent func(dsl.Slot) referent
}

func ownName(slot dsl.Slot) referent { return referent{key: fmt.Sprint("name", slot)} }

func (c claims) all(guards []dsl.Expr) *term.Term {
	all := term.Bool(true)
	for _, guard := range guards {
		all = term.And(all, c.translate(guard.Term))
	}
	return all
}

func (c claims) translate(t *term.Term) *term.Term {
	switch t.Op {
	case term.OpConst:
		return t
	case term.OpVar:
		return c.input(c.Inputs[t.Value], t.Bits)
	}
	args := make([]*term.Term, len(t.Args))
	for i, arg := range t.Args {
		args[i] = c.translate(arg)
	}
	return t.With(args...)
}

func (c claims) input(in dsl.Input, bits int) *term.Term {
	if in.Call == nil {
		r := c.referent(in.Slot)
		if r.literal != nil {
			return term.Resize(r.literal, bits)
		}
		v, _ := c.variable(fmt.Sprint(r.key, ":", bits), bits)
		return v
	}
	v, isNew := c.variable(fmt.Sprint(c.callKey(in.Call), ":", bits), bits)
	// A hook with an argument, such as a feature, can get any answer through -mattr.
	if hook := in.Call.Hook; isNew && hook.Reads == target.ReadsProcessor && len(hook.Params) == 0 {
		possible := term.Bool(false)
		for _, p := range c.processors {
			possible = term.Or(possible, term.Eq(v, v.Like(hook.Ask(processorSite{processor: p}, nil))))
		}
		c.given = term.And(c.given, possible)
	}
	return v
}

func (c claims) callKey(call *dsl.Call) string {
	var key strings.Builder
	key.WriteString(call.Hook.Name + "(")
	for i, arg := range call.Args {
		switch kind := call.Hook.Params[i].Kind; {
		case kind == target.Word:
			key.WriteString(arg.Word)
		case kind != target.Value && kind != target.List:
			key.WriteString(c.translate(arg.Number.Term).String())
		case arg.Elements == nil:
			key.WriteString(c.sourceKey(arg.Operand))
		}
		for _, element := range arg.Elements {
			key.WriteString(c.sourceKey(element))
		}
		key.WriteString(",")
	}
	return key.String() + ")"
}

func (c claims) sourceKey(s dsl.Source) string {
	switch s.Kind {
	case dsl.NumberSource:
		return c.translate(s.Number.Term).String()
	case dsl.ExactSource:
		return fmt.Sprint(s.Exact)
	case dsl.CallSource:
		return c.callKey(s.Call)
	}
	key := fmt.Sprint(c.referent(s.Ref.Slot).key, ".", s.Sub)
	for _, index := range []*dsl.Expr{s.Ref.Index, s.Ref.End} {
		if index != nil {
			key += "[" + c.translate(index.Term).String() + "]"
		}
	}
	return key
}

// processorSite serves the hooks that read nothing else.
type processorSite struct {
	target.Site
	processor target.Processor
}

func (s processorSite) Processor() target.Processor { return s.processor }
