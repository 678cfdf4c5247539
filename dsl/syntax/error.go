package syntax

import (
	"errors"
	"fmt"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// Error is a mistake in the text of a declaration.
type Error struct {
	Pos     Pos
	Length  int
	Message string
	Note    string
	// Misspelt is a word that stands where one of the Keywords should.
	Misspelt string
}

func (e *Error) Error() string { return fmt.Sprintf("%s: %s", e.Pos, e.Message) }

func unexpected(t *lexer.Token, expected string) *Error {
	found := "`" + t.Value + "`"
	if t.Type == eolToken || t.EOF() {
		found = "the end of the line"
	}
	return &Error{Pos: t.Pos, Length: len(t.Value), Message: "expected " + expected + ", found " + found}
}

func tooDeep(pos Pos) *Error {
	return &Error{Pos: pos, Message: fmt.Sprintf("nested more than %d deep", MaxNesting)}
}

func invalid(pos Pos, text string) *Error {
	e := &Error{Pos: pos, Length: 1, Message: fmt.Sprintf("unexpected character %+q", text)}
	switch text[0] {
	case '/':
		e.Message = "this comment is never closed"
	case '"':
		e.Message = "this quote is never closed"
	case '(':
		e.Message = "this `(` is never closed"
	case '#':
		e.Note = "a constant is written `#name`; a comment starts with `//`"
	}
	return e
}

// explain turns participle's error, which speaks in EBNF, into plain words.
func (it *Item) explain(err error) *Error {
	if own, ok := errors.AsType[*Error](err); ok {
		return own
	}
	bad, ok := errors.AsType[*participle.UnexpectedTokenError](err)
	if !ok {
		return &Error{Pos: it.Name.Pos, Message: err.Error()}
	}
	if bad.Unexpected.EOF() {
		if open := it.unclosedBrace(); open != nil {
			return open
		}
	}
	_, rest, _ := strings.Cut(bad.Message(), " (expected ")
	first, _, _ := strings.Cut(rest, " ")
	first = strings.TrimRight(strings.TrimLeft(first, "("), ")*?")
	if first == "<eol>" && bad.Unexpected.Value == "," {
		return unexpected(&bad.Unexpected, "`&&` or the end of the line")
	}
	return unexpected(&bad.Unexpected, describe(first))
}

// describe words the first thing that the grammar expected.
func describe(symbol string) string {
	switch symbol {
	case "":
		return "the end of the declaration"
	case "<eol>":
		return "`,` or the end of the line"
	case "<word>", "Param":
		return "a name"
	case "<string>":
		return "a path in quotes"
	case "<constant>":
		return "a counter such as `#i`"
	case "Body", "ForClause":
		return "`for` or `{`"
	case `"if"`:
		return "`if` or `{`"
	case `"}"`:
		return "an instruction or `}`"
	}
	if symbol[0] == '"' {
		return "`" + strings.Trim(symbol, `"`) + "`"
	}
	return "an operand or an expression"
}

func (it *Item) unclosedBrace() *Error {
	var open []*token
	note := ""
	for i := range it.tokens {
		switch t := &it.tokens[i]; {
		case t.text == "{":
			open = append(open, t)
		case t.text == "}" && len(open) > 0:
			open = open[:len(open)-1]
		case t.kind == commentToken && t.text[0] == ';' && strings.HasSuffix(t.text, "}"):
			note = "`;` starts a comment, as in MIR; put each instruction on a line of its own"
		}
	}
	if len(open) == 0 {
		return nil
	}
	return &Error{Pos: open[len(open)-1].pos(it.file), Length: 1, Message: "this `{` is never closed", Note: note}
}
