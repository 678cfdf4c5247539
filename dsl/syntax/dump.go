package syntax

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
)

// This file measures the tokens that come with lines pasted from a MIR dump.
// Each function returns zero if its token does not start the text.

// measureDumpWord reads the words of MIR that are more than a plain name.
func measureDumpWord(text string) (lexer.TokenType, int) {
	for _, word := range [...]string{"implicit-def", "early-clobber", "frame-setup", "frame-destroy", "debug-use"} {
		if strings.HasPrefix(text, word) {
			return wordToken, len(word)
		}
	}
	if n := calledLength(text, "shufflemask"); n > 0 {
		return opaqueToken, n
	}
	if n := calledLength(text, "target-flags"); n > 0 && strings.HasPrefix(text[n:], " @") {
		return valueToken, n + 1 + symbolLength(text[n+1:])
	}
	return noteToken, noteLength(text)
}

// noteLength measures a trailing "debug-location !7" or the like.
func noteLength(text string) int {
	for _, start := range [...]string{"debug-location !", "debug-instr-number ", "pcsections !", "mmra !"} {
		if strings.HasPrefix(text, start) {
			n := len(start) + nameLength(text[len(start):])
			return n + groupLength(text[n:])
		}
	}
	return 0
}

// calledLength measures name(...).
func calledLength(text, name string) int {
	if rest, ok := strings.CutPrefix(text, name); ok {
		if n := groupLength(rest); n > 0 {
			return len(name) + n
		}
	}
	return 0
}

func measureGroup(text string, isMemory bool) (lexer.TokenType, int) {
	switch n := groupLength(text); {
	case n == 0:
		return invalidToken, lineLength(text)
	case isMemory:
		return memoryToken, n
	default:
		return noteToken, n
	}
}

// maxGroup bounds the search for a closing bracket, which keeps scanning linear.
const maxGroup = 4096

// groupLength measures balanced parentheses within one line.
func groupLength(text string) int {
	depth := 0
	for i := 0; i < min(len(text), maxGroup) && text[0] == '(' && text[i] != '\n'; i++ {
		switch text[i] {
		case '"':
			i += max(0, quotedLength(text[i:])-1)
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

// valueLength measures %x, and the dotted names that are not a part of a value.
func valueLength(text string) int {
	for _, start := range [...]string{"%bb.", "%stack.", "%fixed-stack.", "%const.", "%jump-table."} {
		if len(text) > len(start) && strings.HasPrefix(text, start) && isDigit(text[len(start)]) {
			return len(start) + joinedLength(text[len(start):], ".")
		}
	}
	return 1 + nameLength(text[1:])
}

// symbolLength measures @name, @"name" and the offset in "@name + 4".
func symbolLength(text string) int {
	n := 1 + joinedLength(text[1:], ".")
	if strings.HasPrefix(text, `@"`) {
		n = 1 + quotedLength(text[1:])
	}
	rest := text[n:]
	if strings.HasPrefix(rest, "*") || strings.HasPrefix(rest, ".*") {
		// A table of banks names a family of intrinsics so.
		return n + strings.IndexByte(rest, '*') + 1
	}
	if signed := strings.TrimLeft(rest, " "); strings.HasPrefix(signed, "+") || strings.HasPrefix(signed, "-") {
		if offset := strings.TrimLeft(signed[1:], " "); offset != "" && isDigit(offset[0]) {
			return len(text) - len(offset) + nameLength(offset)
		}
	}
	return n
}

// joinedLength measures names with one of the joints between each two.
func joinedLength(text, joints string) int {
	n := nameLength(text)
	for n > 0 && n < len(text) && strings.IndexByte(joints, text[n]) >= 0 {
		more := nameLength(text[n+1:])
		if more == 0 {
			break
		}
		n += 1 + more
	}
	return n
}

// vectorLength measures "<4 x s16>".
func vectorLength(text string) int {
	count := nameLength(text[1:])
	element, ok := strings.CutPrefix(text[1+count:], " x ")
	if !ok || count == 0 || !isDigit(text[1]) {
		return 0
	}
	if n := nameLength(element); strings.HasPrefix(element[n:], ">") {
		return len(text) - len(element) + n + 1
	}
	return 0
}
