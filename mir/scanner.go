package mir

import (
	"strconv"
	"strings"

	"rwc/internal/diag"
)

// scanner is a place in a function's body. The text ends in a newline, which
// only nextLine passes, so looking at the current byte needs no check.
type scanner struct {
	doc  Document
	text string // the document, up to the end of the body
	pos  int
	line int32
}

const (
	wordChar = 1 << iota // in an opcode, a keyword or an IR name
	nameChar             // in a register's name, which a '.' ends
)

var charKinds = func() (kinds [256]uint8) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-$" {
		kinds[c] = wordChar | nameChar
	}
	kinds['.'] = wordChar
	return kinds
}()

func isWordChar(c byte) bool { return charKinds[c]&wordChar != 0 }
func isDigit(c byte) bool    { return c-'0' <= 9 }
func isLower(c byte) bool    { return c-'a' <= 'z'-'a' }
func isLetter(c byte) bool   { return isLower(c | 0x20) }

// syntaxError carries an error, as a panic, up to Parser.Parse.
type syntaxError struct{ err *diag.Error }

func (s *scanner) failAt(offset, length int, format string, args ...any) {
	panic(syntaxError{s.doc.errorAt(offset, length, format, args...)})
}

// failFrom blames the text from start to the current place.
func (s *scanner) failFrom(start int, format string, args ...any) {
	s.failAt(start, s.pos-start, format, args...)
}

func (s *scanner) expected(what string) { s.failAt(s.pos, 1, "expected %s", what) }

func (s *scanner) peek() byte { return s.text[s.pos] }

// rest is what remains of the line, without its newline.
func (s *scanner) rest() string {
	return s.text[s.pos : s.pos+strings.IndexByte(s.text[s.pos:], '\n')]
}

func (s *scanner) nextLine() {
	s.pos++
	s.line++
}

// skipBlanks passes spaces and comments, and returns the byte after them.
func (s *scanner) skipBlanks() byte {
	text, pos := s.text, s.pos
	for text[pos] == ' ' {
		pos++
	}
	s.pos = pos
	if c := text[pos]; c != ';' && c != '/' && c != '\t' && c != '\r' {
		return c
	}
	return s.skipComments()
}

func (s *scanner) skipComments() byte {
	for {
		switch c := s.peek(); {
		case c == ' ' || c == '\t' || c == '\r':
			s.pos++
		case c == ';':
			s.pos += len(s.rest())
		case s.blockComment() == "":
			return c
		}
	}
}

// blockComment passes and returns a /* comment */, if one is next.
func (s *scanner) blockComment() string {
	start := s.pos
	if !s.take("/*") {
		return ""
	}
	for !s.take("*/") {
		if s.peek() == '\n' {
			s.failAt(start, 2, "this comment is not closed")
		}
		s.pos++
	}
	return s.text[start:s.pos]
}

// take passes prefix if it is next.
func (s *scanner) take(prefix string) bool {
	if strings.HasPrefix(s.text[s.pos:], prefix) {
		s.pos += len(prefix)
		return true
	}
	return false
}

// accept passes blanks, and then c if it is next.
func (s *scanner) accept(c byte) bool {
	if s.peek() == c || s.skipBlanks() == c {
		s.pos++
		return true
	}
	return false
}

func (s *scanner) expect(c byte) {
	if !s.accept(c) {
		s.expected("`" + string(c) + "`")
	}
}

func (s *scanner) run(kind uint8) string {
	text, start := s.text, s.pos
	end := start
	for charKinds[text[end]]&kind != 0 {
		end++
	}
	s.pos = end
	return text[start:end]
}

func (s *scanner) word() string { return s.run(wordChar) }
func (s *scanner) name() string { return s.run(nameChar) }

// quoted passes a string in the given quotes and returns it with them.
func (s *scanner) quoted(quote byte) string {
	start := s.pos
	for s.pos++; s.peek() != quote; s.pos++ {
		if s.peek() == '\n' {
			s.failAt(start, 1, "this string is not closed")
		}
	}
	s.pos++
	return s.text[start:s.pos]
}

// number reads an unsigned decimal or hexadecimal number of up to limit.
func (s *scanner) number(what string, limit uint64) uint64 {
	start := s.pos
	n, end := shortNumber(s.text, start)
	if s.pos = end; end == start || isDigit(s.text[end]) || s.text[end]|0x20 == 'x' || n > limit {
		return s.unusualNumber(start, what, limit)
	}
	return n
}

// balanced passes and returns the text up to the first of the stops that is
// outside quotes and brackets, or else up to the end of the line.
func (s *scanner) balanced(stops string) string {
	start, depth := s.pos, 0
	for c := s.peek(); c != '\n' && (depth > 0 || strings.IndexByte(stops, c) < 0); c = s.peek() {
		switch c {
		case '"', '`':
			s.quoted(c)
			continue
		case '(', '<':
			depth++
		case ')', '>':
			if depth--; depth < 0 {
				s.failAt(s.pos, 1, "this bracket closes nothing")
			}
		}
		s.pos++
	}
	if depth > 0 {
		s.expected("a closing bracket")
	}
	return strings.TrimRight(s.text[start:s.pos], " \t\r")
}

func (s *scanner) unusualNumber(start int, what string, limit uint64) uint64 {
	if s.pos == start {
		s.expected(what)
	}
	for isDigit(s.peek()) {
		s.pos++
	}
	digits, base := s.text[start:s.pos], 10
	if digits == "0" && s.peek()|0x20 == 'x' {
		s.pos++
		digits, base = s.name(), 16
	}
	n, err := strconv.ParseUint(digits, base, 64)
	if err != nil || n > limit {
		s.failFrom(start, "expected %s, of at most %d", what, limit)
	}
	return n
}
