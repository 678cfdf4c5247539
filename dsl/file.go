package dsl

import (
	"errors"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"sync/atomic"

	"rwc/dsl/syntax"
)

// file is one rules file. After declare it is only read.
type file struct {
	location
	text   string
	pass   Pass
	listed bool
	// passProblem is set if the `pass` line names no pass.
	passProblem *problem

	items       []syntax.Item
	imports     []*file
	definitions map[string]*definition
	// lacksImport keeps a missing file from causing an error at every use of its names.
	lacksImport bool
	problems    []*problem
}

// definition is a set, a let, or the alternatives of a pattern.
type definition struct {
	file         *file
	item         *syntax.Item
	set          *syntax.SetDecl
	let          *syntax.LetDecl
	alternatives []*syntax.PatternDecl
	// broken says that it did not parse, which is reported already.
	broken bool
	isUsed atomic.Bool
}

func newFile(at location, text string) *file {
	// A comment must end at a lone carriage return too. Offsets stay as they are.
	if strings.Contains(text, "\r") {
		text = strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(text)
	}
	f := &file{location: at, text: text, pass: Combine}
	if name, ok := syntax.FindPass(at.name, text); ok {
		if slices.Contains(Passes(), Pass(name.Value)) {
			f.pass = Pass(name.Value)
		} else {
			names := spellings(Passes(), func(p Pass) string { return string(p) })
			f.passProblem = f.at(name).problem("unknown pass `%s`", name.Value).
				suggest(name.Value, names).noteUnlessSuggested("the passes are " + strings.Join(slices.Collect(names), ", "))
		}
	}
	return f
}

// parsed is a declaration or its mistake.
type parsed struct {
	item        *syntax.Item
	declaration syntax.Declaration
	problem     *problem
}

func (f *file) parse(item *syntax.Item) parsed {
	declaration, err := item.Parse()
	if err == nil {
		return parsed{item: item, declaration: declaration}
	}
	return parsed{item: item, problem: f.syntaxProblem(err)}
}

func (f *file) syntaxProblem(err *syntax.Error) *problem {
	p := span{f, err.Pos, err.Length}.problem("%s", err.Message).suggest(err.Misspelt, slices.Values(syntax.Keywords))
	if err.Note != "" {
		p.note("%s", err.Note)
	}
	return p
}

// declare parses all but the rules, which an importer does not need.
func (f *file) declare(l *Library) {
	if f.definitions != nil {
		return
	}
	f.definitions = map[string]*definition{}
	f.items = syntax.Split(f.name, f.text)
	var results []*parsed
	for i := range f.items {
		if !f.items[i].IsRule() {
			results = append(results, &parsed{item: &f.items[i]})
		}
	}
	inParallel(results, func(p *parsed) { *p = f.parse(p.item) })

	f.report(f.passProblem)
	hasPass := false
	for _, p := range results {
		switch d := p.declaration.(type) {
		case nil:
			f.report(p.problem)
			f.define(p.item).broken = true
			f.lacksImport = f.lacksImport || p.item.Keyword == "import"
		case *syntax.PassDecl:
			if hasPass {
				f.report(f.at(d.Name).problem("a file has only one `pass` line"))
			}
			hasPass = true
		case *syntax.ImportDecl:
			f.addImport(l, d.Path)
		case *syntax.SetDecl:
			f.define(p.item).set = d
		case *syntax.LetDecl:
			f.define(p.item).let = d
		case *syntax.PatternDecl:
			f.addAlternative(p.item, d)
		}
	}
}

func (f *file) report(p *problem) {
	if p != nil {
		f.problems = append(f.problems, p)
	}
}

func (f *file) addImport(l *Library, path syntax.Name) {
	name := strings.Trim(path.Value, `"`)
	imported, err := l.open(f.imported(name))
	if err != nil {
		if pathError, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathError.Err
		}
		f.report(f.at(path).problem("cannot import %s: %v", path.Value, err).suggest(name, l.sources.shippedNames()))
		f.lacksImport = true
	} else if imported != f && !slices.Contains(f.imports, imported) {
		f.imports = append(f.imports, imported)
	}
}

func (f *file) define(item *syntax.Item) *definition {
	name := item.Name.Value
	first := f.definitions[name]
	switch {
	case first == nil:
		f.definitions[name] = &definition{file: f, item: item}
		return f.definitions[name]
	case first.broken || item.Keyword == "pattern" && first.item.Keyword == "pattern":
		return first
	}
	f.report(f.at(item.Name).problem("`%s` is declared twice", name).noteAt(first.span(), "the first is here"))
	return &definition{}
}

func (f *file) addAlternative(item *syntax.Item, pattern *syntax.PatternDecl) {
	d := f.define(item)
	if len(d.alternatives) > 0 && len(d.alternatives[0].Params) != len(pattern.Params) {
		f.report(f.at(pattern.Name).problem("the alternatives of `%s` differ in their number of parameters", pattern.Name.Value).
			noteAt(d.span(), "the first has %d", len(d.alternatives[0].Params)))
		return
	}
	d.alternatives = append(d.alternatives, pattern)
}

func (d *definition) span() span { return d.file.at(d.item.Name) }

// lookup finds a name among the file's own declarations, or else among those
// that it imports. A rival is a second import that declares it.
func (f *file) lookup(name string) (found, rival *definition) {
	if d := f.definitions[name]; d != nil {
		return d, nil
	}
	for _, imported := range f.imports {
		if d := imported.definitions[name]; d != nil && found == nil {
			found = d
		} else if d != nil {
			return found, d
		}
	}
	return found, nil
}

// visible yields the names that the keyword declares for this file.
func (f *file) visible(keyword string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, from := range append([]*file{f}, f.imports...) {
			for item := range from.itemsOf(keyword) {
				if !yield(item.Name.Value) {
					return
				}
			}
		}
	}
}
