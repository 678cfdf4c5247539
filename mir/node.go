package mir

import (
	"iter"
	"strconv"
	"strings"
)

// Node is a YAML value in a function's header. It is only a view of the text,
// searched on each call: a header is a third of a dump, and a YAML library takes
// longer to decode one than rwc takes for the whole function. The zero Node
// stands for a missing value, and has no keys or items.
type Node struct {
	// text starts at the value's first character.
	text string
	// offset is that character's place in the document, column in its line.
	offset, column int
}

// Exists reports whether there is a value.
func (n Node) Exists() bool { return n.text != "" }

// Get returns the value of a key of a mapping.
func (n Node) Get(key string) Node {
	for entry := range n.entries() {
		if name, value, ok := entry.cutKey(); ok && name == key {
			return value
		}
	}
	return Node{}
}

// Items yields the items of a sequence.
func (n Node) Items() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for entry := range n.entries() {
			if !yield(entry.withoutDash()) {
				return
			}
		}
	}
}

// String returns a scalar, without its quotes.
func (n Node) String() string {
	switch text := n.scalar(); {
	case len(text) >= 2 && text[0] == '\'':
		return strings.ReplaceAll(text[1:len(text)-1], "''", "'")
	case len(text) >= 2 && text[0] == '"':
		if plain, err := strconv.Unquote(text); err == nil {
			return plain
		}
		return text[1 : len(text)-1]
	default:
		return text
	}
}

// Bool returns a boolean, or otherwise if the value is missing or is not one.
func (n Node) Bool(otherwise bool) bool {
	switch strings.ToLower(n.String()) {
	case "true", "yes", "y", "on":
		return true
	case "false", "no", "n", "off":
		return false
	}
	return otherwise
}

// Int returns an integer, or otherwise if the value is missing or is not one.
func (n Node) Int(otherwise int64) int64 {
	if v, err := strconv.ParseInt(n.String(), 0, 64); err == nil {
		return v
	}
	return otherwise
}

// scalar returns a one-line value as it is written.
func (n Node) scalar() string {
	line := n.text[:lineLength(n.text)]
	if line != "" && (line[0] == '\'' || line[0] == '"') {
		return strings.TrimSuffix(line[:quotedLength(line)], "\n")
	}
	line, _, _ = strings.Cut(line, " #")
	return strings.TrimRight(line, " \t\r\n")
}

// quotedLength measures the YAML string that starts text, with its quotes.
func quotedLength(text string) int {
	quote := text[0]
	for i := 1; i < len(text); i++ {
		if quote == '"' && text[i] == '\\' || quote == '\'' && strings.HasPrefix(text[i:], "''") {
			i++
		} else if text[i] == quote {
			return i + 1
		}
	}
	return len(text)
}

// from returns the value that starts at or after byte i, past blanks and comments.
func (n Node) from(i int) Node {
	column := n.column + i
	if start := strings.LastIndexByte(n.text[:i], '\n'); start >= 0 {
		column = i - start - 1
	}
	for i < len(n.text) {
		switch n.text[i] {
		case ' ', '\t', '\r':
			i, column = i+1, column+1
		case '\n', '#':
			i, column = i+lineLength(n.text[i:]), 0
		default:
			return Node{n.text[i:], n.offset + i, column}
		}
	}
	return Node{offset: n.offset + i}
}

func (n Node) upTo(i int) Node { return Node{n.text[:i], n.offset, n.column} }

func (n Node) withoutDash() Node {
	if hasMarker(n.text, "-") {
		return n.from(1)
	}
	return n
}

// cutKey splits "key: value".
func (n Node) cutKey() (key string, value Node, ok bool) {
	length := 0
	for length < len(n.text) && isWordChar(n.text[length]) {
		length++
	}
	colon := length + indentation(n.text[length:])
	if length == 0 || !hasMarker(n.text[colon:], ":") {
		return "", Node{}, false
	}
	return n.text[:length], n.from(colon + 1), true
}

func (n Node) isMapping() bool {
	_, _, ok := n.cutKey()
	return ok
}

func (n Node) isFlow() bool { return n.Exists() && (n.text[0] == '{' || n.text[0] == '[') }

// entries yields the "key: value" pairs of a mapping or the items of a sequence.
func (n Node) entries() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		rest, flow := n, n.isFlow()
		if flow {
			rest = n.from(1)
		}
		for rest.Exists() {
			var entry Node
			if flow {
				entry, rest = rest.cutFlowEntry()
			} else {
				entry, rest = rest.cutBlockEntry()
			}
			if entry.Exists() && !yield(entry) {
				return
			}
		}
	}
}

// cutBlockEntry ends the entry at the next line that is indented no further.
func (n Node) cutBlockEntry() (entry, rest Node) {
	text, isItem := n.text, hasMarker(n.text, "-")
	end := lineLength(text)
	for ; end < len(text); end += lineLength(text[end:]) {
		if n.column == 0 && text[end] == ' ' {
			continue
		}
		indent := indentation(text[end:])
		words := text[end+indent:]
		if indent > n.column || words == "" || strings.IndexByte("\n\t#]}", words[0]) >= 0 {
			continue
		}
		if isItem || !hasMarker(words, "-") {
			break
		}
	}
	return n.upTo(end), n.from(end)
}

// cutFlowEntry ends the entry at the next comma or closing bracket outside any nesting.
func (n Node) cutFlowEntry() (entry, rest Node) {
	depth := 0
	for i := 0; i < len(n.text); i++ {
		switch n.text[i] {
		case '\'', '"':
			i += quotedLength(n.text[i:]) - 1
		case '#':
			if i > 0 && n.text[i-1] <= ' ' {
				i += lineLength(n.text[i:]) - 1
			}
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth < 0 {
				return n.upTo(i), Node{}
			}
		case ',':
			if depth == 0 {
				return n.upTo(i), n.from(i + 1)
			}
		}
	}
	return n, Node{}
}
