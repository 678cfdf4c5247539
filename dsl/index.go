package dsl

import (
	"slices"
	"sync"
	"sync/atomic"

	"rwc/dsl/syntax"
	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// Index holds the shipped rules of a pass for one processor, and checks each only
// when an instruction that it may match comes up. That keeps the start short; the
// project's tests have found any mistakes. It is safe for concurrent use.
type Index struct {
	target target.Target
	// byWord lists, in order, the rules whose root may have the opcode of that name.
	byWord map[string][]*indexed
}

type indexed struct{ expand func() []*Expansion }

// Indexes reports whether the pass has an Index. Only the shipped select rules
// are many enough, and few enough of them are needed at a time, for that to pay.
func (l *Library) Indexes(pass Pass) bool { return pass == Select && len(l.sources.Paths) == 0 }

// Index returns nil if the pass has none. The site tells hooks the processor, and
// skip names rules to leave out.
func (l *Library) Index(pass Pass, site target.Site, skip []string) *Index {
	if !l.Indexes(pass) {
		return nil
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	index := &Index{target: l.target, byWord: map[string][]*indexed{}}
	seen := map[*file]bool{}
	for _, f := range l.listed {
		if f.pass != pass {
			continue
		}
		l.prepare(f, seen)
		for i := range f.items {
			if item := &f.items[i]; item.IsRule() && !slices.Contains(skip, item.Name.Value) {
				x := &expander{library: l, file: f, item: item, total: new(atomic.Int64), site: site}
				index.add(&indexed{sync.OnceValue(x.expansions)}, f, item.RootWords())
			}
		}
	}
	return index
}

func (x *expander) expansions() []*Expansion {
	if x.run(); len(x.problems) > 0 || x.rule == nil {
		return nil
	}
	return x.rule.Expansions
}

// add files a rule under the words, and under those of the declarations that they name in f.
func (index *Index) add(rule *indexed, f *file, words []string) {
	for _, word := range words {
		listed := index.byWord[word]
		if len(listed) > 0 && listed[len(listed)-1] == rule {
			continue
		}
		index.byWord[word] = append(listed, rule)
		d, _ := f.lookup(word)
		if d == nil {
			continue
		}
		for i := range d.file.items {
			if item := &d.file.items[i]; item.Name.Value == word && !item.IsRule() {
				index.add(rule, d.file, item.PatternWords())
			}
		}
	}
}

// At lists, in order, the expansions that can match at op, and some that cannot.
func (index *Index) At(op mir.Opcode) (expansions []*Expansion) {
	for _, rule := range index.byWord[index.target.OpcodeName(op)] {
		expansions = append(expansions, rule.expand()...)
	}
	return expansions
}

// answerNow calls a hook that needs only the processor, if the rule is being built for one.
func (b *builder) answerNow(hook *target.Hook, written []CallArg) (uint64, bool) {
	if b.site == nil || hook.Reads != target.ReadsProcessor {
		return 0, false
	}
	args := make([]target.Arg, len(written))
	for i, arg := range written {
		switch number := arg.Number.Term; {
		case hook.Params[i].Kind == target.Word:
			args[i].Word = arg.Word
		case number != nil && number.Op == term.OpConst:
			args[i].Number = number.Value
		default:
			return 0, false
		}
	}
	return hook.Ask(b.site, args), true
}

// isRuledOut reports whether a guard is false on the processor whatever is
// matched, so that the sub-patterns need not be laid out.
func (b *builder) isRuledOut(guard bound) bool {
	switch {
	case b.site == nil:
		return false
	case guard.Kind == syntax.Binary && guard.Text == "&&":
		return b.isRuledOut(guard.arg(0)) || b.isRuledOut(guard.arg(1))
	case b.namesOperands(guard):
		return false
	}
	v := b.condition(guard)
	return v.isValid() && v.term.Is(0)
}

func (b *builder) namesOperands(e bound) bool {
	if e.isName() {
		return true
	}
	e = b.resolve(e)
	for i := range e.Args {
		if b.namesOperands(e.arg(i)) {
			return true
		}
	}
	return e.isName()
}
