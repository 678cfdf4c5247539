package dsl

import (
	"strconv"

	"rwc/dsl/syntax"
	"rwc/internal/diag"
)

// bindRow chooses a row of a `for` and gives its items their names.
func (b *builder) bindRow(clause *syntax.ForClause, in *scope) bool {
	// The rows see the names of earlier clauses, and not the ones that they give.
	for _, name := range clause.Names {
		if name.Value != "_" && in.find(name.Value) != nil {
			b.fail(in.file.at(name.Name), "`%s` already has a meaning here", name.Value)
			return false
		}
	}
	row := b.chooseRow(clause.Rows, in, len(clause.Names))
	items := []bound{row}
	if len(clause.Names) > 1 {
		if row = b.resolve(row); row.Kind != syntax.Tuple || len(row.Args) != len(clause.Names) {
			b.badRow(row, len(clause.Names))
			return false
		}
		items = make([]bound, len(row.Args))
		for i := range items {
			items[i] = row.arg(i)
		}
	}
	for i, name := range clause.Names {
		b.bindItem(name.Value, items[i], in)
	}
	return !b.stopped
}

func (b *builder) badRow(row bound, names int) {
	if row.Kind == syntax.Word {
		b.unknown(row, "set", row.scope.file.visible("set")).note("each row needs %s in parentheses", diag.Count(names, "item"))
		return
	}
	items := 1
	if row.Kind == syntax.Tuple {
		items = len(row.Args)
	}
	b.fail(row.span(), "this row has %s, but the `for` names %d", diag.Count(items, "item"), names)
}

func (b *builder) bindItem(name string, item bound, in *scope) {
	b.add(in, name).value = item
	b.noteAnnotation(item)
	text := item.Text
	if item.Kind != syntax.Number {
		text = item.source()
	}
	if name != "_" {
		b.labels = append(b.labels, name+"="+text)
	}
}

// chooseRow picks one of the rows, going into sets and ranges.
func (b *builder) chooseRow(rows []*syntax.Expr, in *scope, width int) bound {
	row := bound{rows[b.choose(len(rows))], in}
	if !b.enter(row.span()) {
		return row
	}
	defer b.leave()
	switch e := b.resolve(row); e.Kind {
	case syntax.Word:
		if d := b.definition(e); d != nil && d.set != nil {
			return b.chooseRow(d.set.Rows, b.newScope(d.file), width)
		}
	case syntax.Range:
		return b.chooseNumber(e)
	case syntax.Tuple:
		// The whole list may stand in parentheses.
		if len(rows) == 1 && len(e.Args) > 0 && (width == 1 || e.Args[0].Kind == syntax.Tuple && len(e.Args[0].Args) > 1) {
			return b.chooseRow(e.Args, e.scope, width)
		}
	}
	return row
}

func (b *builder) chooseNumber(rng bound) bound {
	from, fromOK := b.constant(rng.arg(0))
	to, toOK := b.constant(rng.arg(1))
	if !fromOK || !toOK {
		return rng.arg(0)
	}
	if to <= from || uint64(to-from) > maxRuleExpansions {
		b.fail(rng.span(), "a range of rows holds from 1 to %d numbers", maxRuleExpansions)
		return rng.arg(0)
	}
	n := from + int64(b.choose(int(to-from)))
	return bound{&syntax.Expr{Kind: syntax.Number, Text: strconv.FormatInt(n, 10), Pos: rng.Pos, End: rng.End}, rng.scope}
}
