package lsp

import (
	"slices"
	"strings"
	"unicode/utf16"

	protocol "github.com/tliron/glsp/protocol_3_16"
	"go.lsp.dev/uri"

	"rwc/dsl/syntax"
)

// document is one version of a text. The protocol counts columns in UTF-16
// units, and the rest of rwc in bytes.
type document struct {
	uri        protocol.DocumentUri
	version    protocol.Integer
	path, text string
	lineStarts []int
}

func newDocument(id protocol.DocumentUri, version protocol.Integer, text string) *document {
	d := &document{uri: id, version: version, path: id, text: text, lineStarts: []int{0}}
	if parsed, err := uri.Parse(id); err == nil && parsed.IsFile() {
		d.path = parsed.FsPath()
	}
	for i := range len(text) {
		if text[i] == '\n' {
			d.lineStarts = append(d.lineStarts, i+1)
		}
	}
	return d
}

// offset takes a position past the end of its line, or of the text, for that end.
func (d *document) offset(p protocol.Position) int {
	if int(p.Line) >= len(d.lineStarts) {
		return len(d.text)
	}
	start, units := d.lineStarts[p.Line], 0
	line, _, _ := strings.Cut(d.text[start:], "\n")
	line = strings.TrimSuffix(line, "\r")
	for i, r := range line {
		if units >= int(p.Character) {
			return start + i
		}
		units += utf16.RuneLen(r)
	}
	return start + len(line)
}

func (d *document) position(offset int) protocol.Position {
	line, exact := slices.BinarySearch(d.lineStarts, offset)
	if !exact {
		line--
	}
	return protocol.Position{Line: protocol.UInteger(line), Character: units(d.text[d.lineStarts[line]:offset])}
}

func units(text string) protocol.UInteger { return protocol.UInteger(len(utf16.Encode([]rune(text)))) }

func (d *document) span(start, end int) protocol.Range {
	return protocol.Range{Start: d.position(start), End: d.position(end)}
}

func (d *document) rangeOf(t syntax.Name) protocol.Range { return d.span(t.Pos.Offset, end(t)) }

func end(t syntax.Name) int { return t.Pos.Offset + len(t.Value) }

// declarationAt returns the tokens of the last declaration to start by offset.
func (d *document) declarationAt(offset int) []syntax.Name {
	items := syntax.Split(d.path, d.text)
	for i := range slices.Backward(items) {
		if items[i].Offset() <= offset {
			return items[i].Tokens()
		}
	}
	return nil
}

// tokenAt returns the name at a position, or just before it, and the tokens of its declaration.
func (d *document) tokenAt(p protocol.Position) (found syntax.Name, declaration []syntax.Name) {
	offset := d.offset(p)
	declaration = d.declarationAt(offset)
	for _, t := range declaration {
		if t.Pos.Offset <= offset && offset <= end(t) && isName(t.Value) {
			found = t
		}
	}
	return found, declaration
}

func isName(token string) bool { return token[0] == '"' || isNameByte(token[len(token)-1]) }

func isNameByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c >= 0x80
}

func fileURI(path string) protocol.DocumentUri { return string(uri.File(path)) }
