package dsl

import (
	"slices"
	"strings"

	"rwc/dsl/syntax"
)

// checkUnused looks over the declarations that no rule has used, and so none
// has checked. It finds the mistakes that do not depend on a caller.
func (l *Library) checkUnused() []*problem {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	var problems []*problem
	for _, f := range l.listed {
		if f.isPrecompiled {
			continue
		}
		for _, d := range f.definitions {
			d.parse()
			if problems = append(problems, d.problems...); d.isUsed.Load() || d.broken {
				continue
			}
			u := unused{builder: &builder{expander: &expander{library: l, file: f}, target: l.target, out: &Expansion{}, name: d.span()}}
			u.definition(d)
			problems = append(problems, u.builder.problems...)
		}
	}
	return problems
}

type unused struct {
	builder *builder
	// locals are the words that a caller or a row gives a meaning.
	locals []string
}

func (u *unused) definition(d *definition) {
	if d.let != nil {
		u.introduce(d.let.Params)
		u.expr(d.let.Value)
	}
	if d.set != nil {
		u.rows(d.set.Rows)
	}
	for _, pattern := range d.alternatives {
		u.introduce(pattern.Params)
		for _, clause := range pattern.Body.Fors {
			u.rows(clause.Rows)
			u.introduce(clause.Names)
		}
		u.statements(slices.Concat(pattern.Body.Pattern, pattern.Body.Replacement))
	}
}

func (u *unused) introduce(params []syntax.Param) {
	for _, param := range params {
		u.locals = append(u.locals, param.Value)
	}
}

func (u *unused) isDeclared(word string) bool {
	d, _ := u.builder.file.lookup(word)
	return d != nil || slices.Contains(u.locals, word)
}

func (u *unused) bound(e *syntax.Expr) bound { return bound{e, &scope{file: u.builder.file}} }

// rows takes an item that is spelt like an opcode for one.
func (u *unused) rows(items []*syntax.Expr) {
	b := u.builder
	for _, item := range items {
		_, isOpcode := b.target.Opcode(item.Text)
		switch {
		case item.Kind == syntax.Tuple:
			u.rows(item.Args)
		case item.Kind != syntax.Word:
			u.expr(item)
		case !isOpcode && !u.isDeclared(item.Text) && 'A' <= item.Text[0] && item.Text[0] <= 'Z' && strings.Contains(item.Text, "_"):
			b.unknown(u.bound(item), "opcode", OpcodeNames(b.target), b.file.visible("set"))
		}
	}
}

func (u *unused) statements(list []*syntax.Statement) {
	for _, s := range list {
		switch {
		case s.Instruction != nil:
			u.instruction(newLine(s, &scope{file: u.builder.file}))
		case s.Use != nil && !u.isDeclared(s.Use.Text):
			u.builder.unknown(u.bound(s.Use.Callee), "pattern", u.builder.file.visible("pattern"))
		case s.Where != nil:
			u.expr(s.Where)
		case s.Let != nil:
			u.locals = append(u.locals, s.Let.Name.Text)
			u.expr(s.Let.Value)
		case s.Loop != nil:
			u.statements(s.Loop.Body)
		}
		for branch := s.If; branch != nil; branch = branch.ElseIf {
			u.expr(branch.Cond)
			u.statements(slices.Concat(branch.Then, branch.Else))
		}
	}
}

func (u *unused) instruction(l line) {
	if u.isDeclared(l.Opcode.Text) {
		return
	}
	if _, desc := u.builder.opcode(l, true); desc != nil {
		results, sources := u.builder.patternOperands(l, nil)
		u.builder.checkCounts(l, desc, tallyOf(results), tallyOf(sources))
	}
}

func (u *unused) expr(e *syntax.Expr) {
	if !u.builder.enter(u.bound(e).span()) {
		return
	}
	defer u.builder.leave()
	if e.Kind == syntax.Call && !u.isDeclared(e.Text) && e.Text != "intrinsic" && e.Text != ByWave && PredicateNames(e.Text) == nil {
		u.builder.hook(u.bound(e))
	}
	for _, arg := range e.Args {
		u.expr(arg)
	}
}
