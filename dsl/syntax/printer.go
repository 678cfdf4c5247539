package syntax

import (
	"strings"
	"unicode/utf8"
)

const (
	indentation = "  "
	// maxAlignment is the column past which lining up would waste the line.
	maxAlignment = 48
	// maxMargin keeps the output in proportion to the input.
	maxMargin = 2 * MaxNesting
)

// printer writes tokens in the canonical layout.
type printer struct {
	tokens []token
	out    strings.Builder
	// last is the last token written; previous, the last that is no comment.
	last, previous *token
	// column counts the characters on the line, of which lineIndent are its margin.
	column, lineIndent int
	// runEnd indexes the token after the current run of comments.
	runEnd int

	startsDeclaration bool
	keyword           string
	// hasBody says that the last declaration ended with a brace, and still wants its blank line.
	hasBody bool
	// inHeader is set until a declaration's opening brace; brokenHeader, if that is not on the first line.
	inHeader, brokenHeader bool
	depth                  int
	// breakLine says that the next token starts a statement.
	breakLine bool
	// margins are the columns at which a broken line goes on: the statement's, then each open bracket's.
	margins []int
	// marginHere makes the next token the statement's margin.
	marginHere bool
	spacing
}

func (p *printer) endsRows(i int, starts []int) bool {
	if p.depth > 0 || len(p.margins) > 1 {
		return false
	}
	if p.precedesDeclaration(i+1, starts) {
		return true
	}
	next := p.tokens[p.afterComments(i+1)].text
	return next == "{" || next == "for" || next == ","
}

func (p *printer) token(i int) {
	t := &p.tokens[i]
	switch {
	case p.startsDeclaration:
		p.separateDeclaration(i)
		p.keyword, p.inHeader, p.brokenHeader, p.depth = t.text, true, false, 0
		p.startStatement(t, 0)
	case t.text == "}":
		p.depth--
		p.newLine(false, p.statementColumn())
	case t.text == "=>":
		p.newLine(false, p.statementColumn()-len(indentation))
	case t.text == "{" && (p.inHeader && p.brokenHeader || p.endsInLineComment()):
		p.newLine(false, p.statementColumn())
	case t.text == "{" || t.text == "else" && !p.endsInLineComment():
		p.put(" ")
	case t.text == "where" && p.keyword == "banks" && !p.startsLine(t):
		p.put(" ")
	case p.breakLine || t.text == "else":
		p.newLine(p.keepsBlankLine(t), p.statementColumn())
		p.startStatement(t, p.statementColumn())
	case t.text == "for" && p.inHeader && (p.brokenHeader || p.headerIsLong(i)):
		p.newLine(false, len(indentation))
		p.startStatement(t, len(indentation))
	case p.startsLine(t) && (p.endsInLineComment() || p.mayBreakBefore(t)):
		p.newLine(false, p.margin())
	case p.last.kind == commentToken || p.needsSpace(p.tokens, i):
		p.put(" ")
	}
	p.write(i)
}

func (p *printer) write(i int) {
	t := &p.tokens[i]
	if p.marginHere {
		p.margins[0] = p.column
	}
	if t.kind == noteToken && t.text[0] == ',' {
		p.put(", " + strings.TrimLeft(t.text[1:], " "))
	} else {
		p.put(t.text)
	}
	p.breakLine = t.text == "{" || t.text == "=>"
	p.marginHere = len(p.margins) == 1 && (t.text == "in" || t.text == "where" || t.text == "=" && p.depth == 0)
	switch t.text {
	case "{":
		p.depth++
		p.inHeader, p.hasBody = false, true
	case "(", "[":
		p.margins = append(p.margins, p.column)
	case ")", "]":
		p.margins = p.margins[:max(1, len(p.margins)-1)]
	}
	p.note(p.tokens, i)
	p.last, p.previous = t, t
}

func (p *printer) comment(i int, starts []int) {
	t := &p.tokens[i]
	switch {
	case p.last != nil && !p.startsLine(t):
		p.put(" ")
	case p.depth == 0 && p.precedesDeclaration(i, starts):
		p.separateDeclaration(i)
	case p.breakLine || p.precedesStatement(i):
		p.newLine(p.keepsBlankLine(t), p.statementColumn())
	default:
		p.newLine(false, p.margin())
	}
	p.put(strings.ReplaceAll(t.text, "\r", ""))
	p.last = t
}

// afterComments indexes the first token from i on that is no comment.
func (p *printer) afterComments(i int) int {
	if p.runEnd <= i {
		for p.runEnd = i; p.runEnd < len(p.tokens) && p.tokens[p.runEnd].kind == commentToken; {
			p.runEnd++
		}
	}
	return p.runEnd
}

func (p *printer) precedesDeclaration(i int, starts []int) bool {
	next := p.afterComments(i)
	return next == len(p.tokens) || len(starts) > 0 && starts[0] == next
}

func (p *printer) precedesStatement(i int) bool {
	next := p.afterComments(i)
	return next < len(p.tokens) && p.tokens[next].kind == eolToken
}

// separateDeclaration starts the line of a declaration, or of a comment above one.
func (p *printer) separateDeclaration(i int) {
	if p.last == nil {
		return
	}
	afterCode := p.previous != nil && p.last.line <= p.previous.line
	differs := p.keyword == "pass"
	if next := p.afterComments(i); next < len(p.tokens) {
		keyword := p.tokens[next].text
		differs = differs || keyword != p.keyword && keyword != "set" && keyword != "let" || p.keyword == "import" && keyword != "import"
	}
	p.newLine(p.hasGap(&p.tokens[i]) || p.hasBody || afterCode && differs, 0)
	p.hasBody = false
}

// headerIsLong reports whether the `for` at i, and any after it, go on lines of their own.
func (p *printer) headerIsLong(i int) bool {
	if p.startsLine(&p.tokens[i]) {
		return true
	}
	for j := i; j < len(p.tokens) && p.tokens[j].text != "{"; j++ {
		if p.tokens[j].line > p.tokens[i].line || p.tokens[j].kind == commentToken {
			return true
		}
	}
	return false
}

// mayBreakBefore keeps a break after a comma, an operator or a bracket, and before an operator.
func (p *printer) mayBreakBefore(t *token) bool {
	return t.text != "," && t.kind != noteToken &&
		(t.kind == operatorToken || continues(p.previous) || p.previous.text == "(")
}

func (p *printer) lastLine() int32 { return p.last.line + int32(strings.Count(p.last.text, "\n")) }

func (p *printer) startsLine(t *token) bool { return t.line > p.lastLine() }
func (p *printer) hasGap(t *token) bool     { return t.line > p.lastLine()+1 }

func (p *printer) keepsBlankLine(t *token) bool {
	return p.hasGap(t) && p.last.text != "{" && p.last.text != "=>"
}

func (p *printer) endsInLineComment() bool {
	return p.last.kind == commentToken && !strings.HasPrefix(p.last.text, "/*")
}

func (p *printer) statementColumn() int { return p.depth * len(indentation) }

func (p *printer) put(text string) {
	p.out.WriteString(text)
	if last := strings.LastIndexByte(text, '\n'); last >= 0 {
		p.column, text = 0, text[last+1:]
	}
	p.column += utf8.RuneCountInString(text)
}

// margin is where a broken line goes on. After a break at the very start of a
// list or an expression there is nothing to line up with, so it is indented.
func (p *printer) margin() int {
	if len(p.margins) == 0 {
		return 0
	}
	last := &p.margins[len(p.margins)-1]
	if p.marginHere || p.previous.text == "(" || *last > max(maxAlignment, p.lineIndent) {
		// In a body, a deeper indent tells it from a nested statement.
		*last = p.lineIndent + min(p.depth+1, 2)*len(indentation)
	}
	return *last
}

func (p *printer) startStatement(first *token, column int) {
	p.margins, p.marginHere, p.spacing = append(p.margins[:0], column+2*len(indentation)), false, newSpacing(first, p.depth > 0 && p.keyword != "banks")
}

func (p *printer) newLine(blank bool, column int) {
	if blank {
		p.put("\n")
	}
	p.put("\n")
	p.lineIndent = min(max(column, 0), maxMargin)
	p.put(strings.Repeat(" ", p.lineIndent))
	p.brokenHeader = p.brokenHeader || p.inHeader
}
