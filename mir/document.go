package mir

import "strings"

// extent is how far a YAML document has been found to reach.
type extent struct {
	size, lines int
	closed      bool
}

// advance extends e over the lines of text, up to a "---" or through a "...".
// continued says that text begins in the middle of the document.
func (e *extent) advance(text string, continued bool) {
	size, lines := e.size, e.lines
	for size < len(text) && !e.closed {
		rest := text[size:]
		if rest[0] != ' ' {
			if hasMarker(rest, "---") && (size > 0 || continued) {
				e.closed = true
				break
			}
			e.closed = hasMarker(rest, "...")
		}
		size += strings.IndexByte(rest, '\n') + 1
		lines++
	}
	e.size, e.lines = size, lines
}

// hasMarker reports whether text starts with the marker as a word of its own.
func hasMarker(text, marker string) bool {
	return strings.HasPrefix(text, marker) && (len(text) == len(marker) || text[len(marker)] <= ' ')
}

// documentContent returns what stands between a document's markers.
func documentContent(text string) Node {
	start := 0
	if hasMarker(text, "---") {
		start = len("---")
	}
	last := strings.LastIndexByte(strings.TrimSuffix(text, "\n"), '\n') + 1
	if hasMarker(text[last:], "...") {
		text = text[:last]
	}
	return Node{text: text}.from(start)
}

// isModuleStart reports whether text starts a block of LLVM IR.
func isModuleStart(text string) bool {
	return hasMarker(text, "---") && strings.HasPrefix(documentContent(text).text, "|")
}

func hasBody(text string) bool { return strings.Contains(text, "\nbody:") }

// runCommand returns what follows "RUN:" in a comment line.
func runCommand(line string) (string, bool) {
	command, ok := strings.CutPrefix(strings.TrimLeft(line, "# \t"), "RUN:")
	return strings.TrimSpace(command), ok
}

// withoutCommentLines drops the lines that hold only a comment, which starts with
// mark or with YAML's "#" in the first column. Left in, a test's CHECK lines would
// match themselves.
func withoutCommentLines(text string, mark byte) string {
	if strings.IndexByte(text, mark) < 0 && strings.IndexByte(text, '#') < 0 {
		return text
	}
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if words := strings.TrimLeft(line, " \t"); words == "" || words[0] != mark && line[0] != '#' {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// withoutReturns drops the carriage returns that end lines.
func withoutReturns(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for line := range strings.Lines(text) {
		out.WriteString(strings.TrimRight(line, "\r\n"))
		out.WriteByte('\n')
	}
	return out.String()
}

// dedent removes up to n spaces from the start of each line.
func dedent(text string, n int) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(line[min(n, indentation(line)):])
	}
	return out.String()
}

func indentation(line string) int {
	n := 0
	for n < len(line) && line[n] == ' ' {
		n++
	}
	return n
}

// lineLength counts the bytes of the first line of text, with its newline.
func lineLength(text string) int {
	if i := strings.IndexByte(text, '\n'); i >= 0 {
		return i + 1
	}
	return len(text)
}
