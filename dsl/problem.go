package dsl

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/hashicorp/go-multierror"

	"rwc/dsl/syntax"
	"rwc/internal/diag"
)

// maxProblems is how many mistakes one run spells out.
const maxProblems = 200

// span is a piece of a file.
type span struct {
	file   *file
	pos    syntax.Pos
	length int
}

func (f *file) at(name syntax.Name) span { return span{f, name.Pos, len(name.Value)} }

func (s span) place() Pos   { return Pos{s.file.name, s.pos.Line, s.pos.Column, s.pos.Offset} }
func (s span) text() string { return s.file.text[s.pos.Offset : s.pos.Offset+s.length] }

func (s span) diagnostic(message string) *diag.Error {
	fromLine := s.file.text[s.pos.Offset-s.pos.Column+1:]
	e := diag.At(s.file.name, fromLine, s.pos.Column-1, s.length, "%s", message)
	e.Line = s.pos.Line
	return e
}

// problem is a mistake. Many expansions can meet the same one, so the search
// for a suggestion waits until it is shown.
type problem struct {
	span
	message    string
	notes      []remark
	misspelt   string
	candidates []iter.Seq[string]
	// lastResort is a note for when no candidate is near.
	lastResort string
}

// remark is a note, with a place or without.
type remark struct {
	span
	message string
}

func (s span) problem(format string, args ...any) *problem {
	return &problem{span: s, message: fmt.Sprintf(format, args...)}
}

func (p *problem) note(format string, args ...any) *problem { return p.noteAt(span{}, format, args...) }

func (p *problem) noteAt(at span, format string, args ...any) *problem {
	p.notes = append(p.notes, remark{at, fmt.Sprintf(format, args...)})
	return p
}

func (p *problem) suggest(misspelt string, candidates ...iter.Seq[string]) *problem {
	p.misspelt, p.candidates = misspelt, candidates
	return p
}

func (p *problem) noteUnlessSuggested(message string) *problem {
	p.lastResort = message
	return p
}

func (p *problem) render() *diag.Error {
	e := p.diagnostic(p.message)
	if near := nearest(p.misspelt, p.candidates); near != "" {
		e.Message += "; did you mean `" + near + "`?"
	} else if p.lastResort != "" {
		e.WithNote("%s", p.lastResort)
	}
	for _, note := range p.notes {
		if note.file == nil {
			e.WithNote("%s", note.message)
		} else {
			e.WithNoteAt(note.diagnostic(note.message))
		}
	}
	return e
}

// gather keeps the first problem at each place, in the order of the text.
func gather(problems []*problem) error {
	problems = slices.Clone(problems)
	byPlace := func(a, b *problem) int {
		return cmp.Or(cmp.Compare(a.file.name, b.file.name), cmp.Compare(a.pos.Offset, b.pos.Offset))
	}
	slices.SortStableFunc(problems, byPlace)
	problems = slices.CompactFunc(problems, func(a, b *problem) bool { return byPlace(a, b) == 0 })
	var all *multierror.Error
	for i, p := range problems {
		if i == maxProblems {
			all = multierror.Append(all, p.diagnostic(fmt.Sprintf("%d more errors from here on are not shown", len(problems)-i)))
			break
		}
		all = multierror.Append(all, p.render())
	}
	if all != nil {
		all.ErrorFormat = oneAfterAnother
	}
	return all.ErrorOrNil()
}

func oneAfterAnother(errs []error) string {
	return strings.Join(slices.Collect(spellings(errs, error.Error)), "\n")
}

func spellings[T any](items []T, spell func(T) string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, item := range items {
			if !yield(spell(item)) {
				return
			}
		}
	}
}
