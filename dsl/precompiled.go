package dsl

import (
	"crypto/sha256"
	"slices"
	"sync"
	"unsafe"

	"rwc/dsl/syntax"
	"rwc/mir"
)

// Parsing and checking the shipped rules would take longer than most runs do, so that is done when
// rwc is built. A file is known by its text and that of its imports, wherever it lies: an unchanged copy
// of a shipped file is as quick, and a changed one is never taken for it.

// precompiledFile is the bytes of a fileRecord, under the digest of the file's text.
type precompiledFile struct{ digest, record string }

// fileRecord is a file that has no mistake.
type fileRecord struct {
	imports []importRecord
	rules   []ruleRecord
}

// importRecord is an `import` line. Files are numbered as they come up, from the one of the fileRecord.
type importRecord struct {
	from, to     int
	path, digest string
}

// ruleRecord is an Entry, and the bytes of its Rule.
type ruleRecord struct {
	name    syntax.Name
	isTable bool
	roots   []mir.Opcode
	rule    string
}

func codePrecompiled(c *codec, files *[]precompiledFile) {
	codeList(c, files, func(c *codec, f *precompiledFile) {
		c.text(&f.digest)
		c.text(&f.record)
	})
}

func codeFileRecord(c *codec, f *fileRecord) {
	codeList(c, &f.imports, func(c *codec, line *importRecord) {
		codeNumber(c, &line.from)
		codeNumber(c, &line.to)
		c.text(&line.path)
		c.text(&line.digest)
	})
	codeList(c, &f.rules, func(c *codec, r *ruleRecord) {
		c.text(&r.name.Value)
		codeNumber(c, &r.name.Pos.Line)
		codeNumber(c, &r.name.Pos.Column)
		codeNumber(c, &r.name.Pos.Offset)
		c.flag(&r.isTable)
		codeList(c, &r.roots, codeNumber)
		c.text(&r.rule)
	})
}

func (f *file) digest() string {
	sum := sha256.Sum256(unsafe.Slice(unsafe.StringData(f.text), len(f.text)))
	return string(sum[:])
}

// Precompile checks all the library's files, and returns them in the form of Sources.Precompiled.
func (l *Library) Precompile() (string, error) {
	rules, err := l.Rules()
	if err != nil {
		return "", err
	}
	var all []precompiledFile
	for _, f := range l.listed {
		var record fileRecord
		files := []*file{f}
		for from := 0; from < len(files); from++ {
			for i, imported := range files[from].imports {
				if !slices.Contains(files, imported) {
					files = append(files, imported)
				}
				record.imports = append(record.imports, importRecord{from, slices.Index(files, imported), files[from].importPaths[i], imported.digest()})
			}
		}
		for _, rule := range rules {
			if name := l.rules[rule.Name]; name.file == f {
				record.rules = append(record.rules, ruleRecord{
					syntax.Name{Value: rule.Name, Pos: name.pos}, rule.Table != nil, rule.roots(), encode(rule, l.codecFor(files).rule),
				})
			}
		}
		all = append(all, precompiledFile{f.digest(), encode(&record, codeFileRecord)})
	}
	return encode(&all, codePrecompiled), nil
}

func (l *Library) codecFor(files []*file) *ruleCodec {
	r := &ruleCodec{hooks: l.hooks}
	for _, f := range files {
		r.files = append(r.files, f.name)
	}
	return r
}

// addPrecompiled lists the rules of f without parsing it, if it and all that it imports are as they were precompiled.
func (l *Library) addPrecompiled(list *listing, f *file) bool {
	digest := f.digest()
	i := slices.IndexFunc(l.precompiled, func(known precompiledFile) bool { return known.digest == digest })
	if i < 0 {
		return false
	}
	record, files := decode(l.precompiled[i].record, codeFileRecord), []*file{f}
	for _, line := range record.imports {
		imported, err := l.open(files[line.from].imported(line.path))
		if line.to == len(files) {
			files = append(files, imported)
		}
		if err != nil || imported != files[line.to] || imported.digest() != line.digest {
			return false
		}
	}
	code := l.codecFor(files)
	for _, r := range record.rules {
		list.problems = append(list.problems, l.reserveName(f, r.name)...)
		list.entries = append(list.entries, &Entry{
			Name: r.name.Value, IsTable: r.isTable, Roots: r.roots, Rule: sync.OnceValue(func() *Rule { return decode(r.rule, code.rule) }),
		})
	}
	f.isPrecompiled = true
	return true
}
