package dsl

import (
	"io"

	"rwc/dsl/syntax"
)

// Formatted is a file in the canonical layout.
type Formatted struct {
	Name, Text string
	// Changed says that the file is laid out otherwise now.
	Changed bool
}

// Format returns the text of a rules file in the canonical layout, or its syntax errors.
func Format(name, text string) (string, error) {
	formatted, problems := format(name, text)
	return formatted, gather(problems)
}

// FormatFiles formats the files that the sources name; "-" names stdin. It
// returns all of them, or the syntax errors of all.
func FormatFiles(sources Sources, stdin io.Reader) ([]Formatted, error) {
	var files []Formatted
	var problems []*problem
	for _, path := range sources.Paths {
		found, read := []location{{name: "<stdin>"}}, func(at location) (string, error) { return readAll(at.name, stdin) }
		if path != "-" {
			var err error
			if found, err = sources.at(path); err != nil {
				return nil, err
			}
			read = sources.read
		}
		for _, at := range found {
			text, err := read(at)
			if err != nil {
				return nil, err
			}
			formatted, own := format(at.name, text)
			files, problems = append(files, Formatted{at.name, formatted, formatted != text}), append(problems, own...)
		}
	}
	return files, gather(problems)
}

func format(name, text string) (string, []*problem) {
	f := newFile(location{name: name}, text)
	formatted, errs := syntax.Format(name, f.text)
	for _, err := range errs {
		f.report(f.syntaxProblem(err))
	}
	return formatted, f.problems
}
