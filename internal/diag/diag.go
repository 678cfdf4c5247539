// Package diag holds errors that point at a place in a file. It imports no
// other rwc package.
package diag

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Severity says how much a diagnostic matters.
type Severity uint8

// The severities.
const (
	Fatal Severity = iota
	Warning
	Note
)

func (s Severity) String() string { return [...]string{"error", "warning", "note"}[s] }

// Error is a message about a place in a file.
type Error struct {
	File string
	// Line and Column count from 1, Column in bytes; zero is unknown.
	Line, Column int
	// Length is the number of bytes to underline.
	Length   int
	Severity Severity
	Message  string
	// Source is the text of the line.
	Source string
	Notes  []*Error
}

// At returns an error about length bytes at an offset into text, the contents of file.
func At(file, text string, offset, length int, format string, args ...any) *Error {
	offset = min(max(offset, 0), len(text))
	start := strings.LastIndexByte(text[:offset], '\n') + 1
	source, _, _ := strings.Cut(text[start:], "\n")
	return &Error{
		File:    file,
		Line:    strings.Count(text[:start], "\n") + 1,
		Column:  offset - start + 1,
		Length:  length,
		Message: fmt.Sprintf(format, args...),
		Source:  strings.TrimRight(source, "\r"),
	}
}

// WithNote adds a remark that has no place of its own, and returns e.
func (e *Error) WithNote(format string, args ...any) *Error {
	return e.WithNoteAt(&Error{Message: fmt.Sprintf(format, args...)})
}

// WithNoteAt adds a remark about another place, and returns e.
func (e *Error) WithNoteAt(note *Error) *Error {
	note.Severity = Note
	e.Notes = append(e.Notes, note)
	return e
}

// Error renders "file:line:column: error: message", the source line, a caret
// and the notes, without a final newline.
func (e *Error) Error() string {
	var out strings.Builder
	if e.File != "" {
		out.WriteString(e.File)
		for _, n := range []int{e.Line, e.Column} {
			if n > 0 {
				fmt.Fprintf(&out, ":%d", n)
			}
		}
		out.WriteString(": ")
	}
	fmt.Fprintf(&out, "%s: %s", e.Severity, e.Message)
	if e.Source != "" {
		out.WriteString("\n" + e.excerpt())
	}
	for _, note := range e.Notes {
		out.WriteString("\n" + note.Error())
	}
	return out.String()
}

// context is how many bytes of a long line are shown on each side of the place.
const context = 160

func (e *Error) excerpt() string {
	at := min(max(e.Column-1, 0), len(e.Source))
	before, after := e.Source[:at], e.Source[at:]
	if len(before) > context {
		before = "..." + before[len(before)-context:]
	}
	if len(after) > context {
		after = after[:context] + "..."
	}
	line := strings.Map(printable, before+after)
	if e.Column == 0 {
		return line
	}
	indent := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, before)
	width := utf8.RuneCountInString(after[:min(max(e.Length, 0), len(after))])
	return line + "\n" + indent + "^" + strings.Repeat("~", max(width-1, 0))
}

// printable keeps a file's control characters from acting on the terminal.
func printable(r rune) rune {
	if r != '\t' && unicode.IsControl(r) {
		return utf8.RuneError
	}
	return r
}

// Count words a number of things, as in "1 result" and "2 results".
func Count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}
