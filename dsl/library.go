package dsl

import (
	"iter"
	"os"
	"slices"
	"sync"

	"rwc/dsl/syntax"
	"rwc/internal/pool"
	"rwc/target"
)

// Pack holds what the files of one pass declare.
type Pack struct {
	Pass Pass
	// Rules are in the order in which they are tried.
	Rules []*Rule
}

// Library is a list of rules files. It parses those of a pass when the pass is
// first needed. It is safe for concurrent use.
type Library struct {
	target    target.Target
	sources   Sources
	directory string
	hooks     map[string]*target.Hook
	// words holds what each Word parameter of a hook may be.
	words       map[*target.Param]func() map[string]bool
	listed      []*file
	precompiled []precompiledFile

	mutex  sync.Mutex
	files  map[location]*file
	passes map[Pass]*listing
	// rules maps each rule's name to its first declaration.
	rules map[string]span
}

// listing is the rules of one pass.
type listing struct {
	entries  []*Entry
	problems []*problem
}

// Open finds and reads the files, and learns the pass of each.
func Open(t target.Target, sources Sources) (*Library, error) {
	locations, err := sources.list()
	if err != nil {
		return nil, err
	}
	l := &Library{
		target: t, sources: sources, hooks: map[string]*target.Hook{}, words: map[*target.Param]func() map[string]bool{},
		files: map[location]*file{}, passes: map[Pass]*listing{}, rules: map[string]span{},
	}
	if sources.Precompiled != "" {
		l.precompiled = *decode(sources.Precompiled, codePrecompiled)
	}
	// Without a working directory, relative paths still compare among themselves.
	l.directory, _ = os.Getwd()
	for _, hook := range Hooks(t) {
		l.addHook(hook)
	}
	for _, at := range locations {
		f, err := l.open(at)
		if err != nil {
			return nil, err
		}
		if !f.listed {
			f.listed = true
			l.listed = append(l.listed, f)
		}
	}
	return l, nil
}

func (l *Library) addHook(hook *target.Hook) {
	l.hooks[hook.Name] = hook
	for i := range hook.Params {
		if param := &hook.Params[i]; param.Words != nil {
			l.words[param] = sync.OnceValue(func() map[string]bool {
				allowed := map[string]bool{}
				for _, word := range param.Words() {
					allowed[word] = true
				}
				return allowed
			})
		}
	}
}

// Hooks lists the functions that rules for t may call.
func Hooks(t target.Target) []*target.Hook { return slices.Concat(target.CoreHooks(), t.Hooks()) }

// Parse checks the rules of one text, which can import only files on disk.
func Parse(t target.Target, name, text string) ([]*Rule, error) {
	l, err := Open(t, Sources{Paths: []string{name}, Texts: map[string]string{name: text}})
	if err != nil {
		return nil, err
	}
	return l.Rules()
}

// Target is what the rules are checked against.
func (l *Library) Target() target.Target { return l.target }

// Has reports, without parsing anything, whether some file belongs to the pass.
func (l *Library) Has(pass Pass) bool {
	return slices.ContainsFunc(l.listed, func(f *file) bool { return f.pass == pass })
}

// Files yields the name and the pass of each file, in order.
func (l *Library) Files() iter.Seq2[string, Pass] {
	return func(yield func(string, Pass) bool) {
		for _, f := range l.listed {
			if !yield(f.name, f.pass) {
				return
			}
		}
	}
}

// Entries lists the sound rules of one pass, in the order in which they are tried. The error is
// a *multierror.Error of *diag.Error, with every mistake in the pass's files.
func (l *Library) Entries(pass Pass) ([]*Entry, error) {
	list := l.list(pass)
	return list.entries, gather(list.problems)
}

// Load is Entries, with the rules themselves.
func (l *Library) Load(pass Pass) (*Pack, error) {
	list := l.list(pass)
	return &Pack{pass, list.rules()}, gather(list.problems)
}

// Rules loads every pass, as Load does, and lists their rules. It also checks
// the declarations that no rule uses.
func (l *Library) Rules() ([]*Rule, error) {
	var rules []*Rule
	var problems []*problem
	for _, pass := range Passes() {
		list := l.list(pass)
		rules, problems = append(rules, list.rules()...), append(problems, list.problems...)
	}
	return rules, gather(append(problems, l.checkUnused()...))
}

func (list *listing) rules() (rules []*Rule) {
	for _, entry := range list.entries {
		rules = append(rules, entry.Rule())
	}
	return rules
}

func (l *Library) open(at location) (*file, error) {
	key := at.identity(l.directory)
	if f := l.files[key]; f != nil {
		return f, nil
	}
	text, err := l.sources.read(at)
	if err != nil {
		return nil, err
	}
	l.files[key] = newFile(at, text)
	return l.files[key], nil
}

func (l *Library) list(pass Pass) *listing {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if list := l.passes[pass]; list != nil {
		return list
	}
	list := &listing{}
	l.passes[pass] = list
	seen, shared := map[*file]bool{}, &budget{}
	// Each rule that is to be checked, by the entry that holds its place.
	pending := map[*Entry]*expander{}
	for _, f := range l.listed {
		// A misspelt pass is reported whichever pass runs.
		if f.pass != pass && f.passProblem == nil || l.addPrecompiled(list, f) {
			continue
		}
		list.problems = append(list.problems, l.prepare(f, seen)...)
		for i := range f.items {
			if item := &f.items[i]; item.IsRule() && f.pass == pass {
				if len(pending) == 0 {
					shared.tooMany = f.at(item.Name).problem("the rules of the %s pass have more than %d expansions in all", pass, maxPassExpansions)
				}
				place := &Entry{}
				pending[place] = &expander{library: l, file: f, item: item, budget: shared}
				list.entries, list.problems = append(list.entries, place), append(list.problems, l.reserveName(f, item.Name)...)
			}
		}
	}
	list.check(pending)
	return list
}

// check fills in the entries of the rules that are sound, and drops the others.
func (list *listing) check(pending map[*Entry]*expander) {
	if len(pending) == 0 {
		return
	}
	pool.Each(list.entries, func(entry *Entry) {
		if x := pending[entry]; x != nil {
			if x.run(); len(x.problems) == 0 {
				*entry = *EntriesOf(x.rule)[0]
			}
		}
	})
	list.entries = slices.DeleteFunc(list.entries, func(entry *Entry) bool {
		if x := pending[entry]; x != nil {
			list.problems = append(list.problems, x.problems...)
		}
		return entry.Rule == nil
	})
}

// prepare reads the declarations of f and of all that it imports, and returns their mistakes.
func (l *Library) prepare(f *file, seen map[*file]bool) []*problem {
	if seen[f] {
		return nil
	}
	seen[f] = true
	f.declare(l)
	problems := slices.Clone(f.problems)
	for _, imported := range f.imports {
		problems = append(problems, l.prepare(imported, seen)...)
	}
	return problems
}

func (l *Library) reserveName(f *file, name syntax.Name) []*problem {
	first, taken := l.rules[name.Value]
	if !taken || name.Value == "{" {
		l.rules[name.Value] = f.at(name)
		return nil
	}
	clash := f.at(name).problem("there is already a rule named `%s`", name.Value).noteAt(first, "the first is here")
	if f.shipped != first.file.shipped {
		clash.note("give yours another name; -disable=%s then leaves the shipped one out", name.Value)
	}
	return []*problem{clash}
}

func (f *file) itemsOf(keyword string) iter.Seq[*syntax.Item] {
	return func(yield func(*syntax.Item) bool) {
		for i := range f.items {
			if f.items[i].Keyword == keyword && !yield(&f.items[i]) {
				return
			}
		}
	}
}
