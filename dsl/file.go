package dsl

import (
	"errors"
	"io/fs"
	"iter"
	"slices"
	"strings"

	"rwc/dsl/syntax"
	"rwc/internal/pool"
)

// file is one rules file. After declare it is only read.
type file struct {
	location
	text   string
	pass   Pass
	listed bool
	// isPrecompiled says that the file's rules come from Sources.Precompiled.
	isPrecompiled bool
	// passProblem is set if the `pass` line names no pass.
	passProblem *problem

	items   []syntax.Item
	imports []*file
	// importPaths parallels imports.
	importPaths []string
	definitions map[string]*definition
	// lacksImport keeps a missing file from causing an error at every use of its names.
	lacksImport bool
	problems    []*problem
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

// parse returns a declaration or its mistake.
func (f *file) parse(item *syntax.Item) (syntax.Declaration, *problem) {
	declaration, err := item.Parse()
	if err != nil {
		return nil, f.syntaxProblem(err)
	}
	return declaration, nil
}

func (f *file) syntaxProblem(err *syntax.Error) *problem {
	p := span{f, err.Pos, err.Length}.problem("%s", err.Message).suggest(err.Misspelt, slices.Values(syntax.Keywords))
	if err.Note != "" {
		p.note("%s", err.Note)
	}
	return p
}

// declare learns the file's imports and the names that it defines.
func (f *file) declare(l *Library) {
	if f.definitions != nil {
		return
	}
	f.definitions = map[string]*definition{}
	f.items = syntax.Split(f.name, f.text)
	f.report(f.passProblem)
	var defined []*definition
	hasPass := false
	for i := range f.items {
		item := &f.items[i]
		switch {
		case item.IsRule():
			continue
		case item.IsDefinition():
			defined = append(defined, f.define(item))
			continue
		}
		declaration, mistake := f.parse(item)
		switch d := declaration.(type) {
		case nil:
			f.report(mistake)
			f.lacksImport = f.lacksImport || item.Keyword == "import"
			// This may be a definition whose keyword is misspelt.
			defined = append(defined, f.define(item))
		case *syntax.PassDecl:
			if hasPass {
				f.report(f.at(d.Name).problem("a file has only one `pass` line"))
			}
			hasPass = true
		case *syntax.ImportDecl:
			f.addImport(l, d.Path)
		}
	}
	pool.Each(defined, (*definition).parse)
	for _, d := range defined {
		f.problems = append(f.problems, d.problems...)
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
		f.imports, f.importPaths = append(f.imports, imported), append(f.importPaths, name)
	}
}

// define files item under its name, and returns the definition that holds it.
func (f *file) define(item *syntax.Item) *definition {
	first := f.definitions[item.Name.Value]
	if first != nil && item.Keyword == "pattern" && first.item.Keyword == "pattern" {
		first.items = append(first.items, item)
		return first
	}
	d := &definition{file: f, item: item, items: []*syntax.Item{item}}
	if first == nil {
		f.definitions[item.Name.Value] = d
	} else if first.parse(); !first.broken {
		f.report(f.at(item.Name).problem("`%s` is declared twice", item.Name.Value).noteAt(first.span(), "the first is here"))
	}
	return d
}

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
