package syntax

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// Keywords start the declarations. A new one is listed here and in parser.
var Keywords = []string{"rule", "pattern", "set", "let", "import", "pass", "banks"}

// forceWord may stand before `rule`. It is a plain name anywhere else.
const forceWord = "force"

type anyDeclaration struct {
	Declaration Declaration `parser:"@@"`
}

// The grammar needs no lookahead, so an error is found at the token that causes it.
var parser = sync.OnceValue(func() *participle.Parser[anyDeclaration] {
	return participle.MustBuild[anyDeclaration](
		participle.Lexer(tokenNames{}),
		participle.UseLookahead(0),
		participle.Union[Declaration](&RuleDecl{}, &PatternDecl{}, &SetDecl{}, &LetDecl{}, &ImportDecl{}, &PassDecl{}, &BanksDecl{}),
	)
})

// Item is one declaration of a file, not yet parsed.
type Item struct {
	Keyword string
	// Name is the word after the keyword, known even if the rest does not parse.
	Name Name
	// Doc is the comment just above.
	Doc    string
	file   string
	tokens []token
}

// IsRule reports whether the item is a rule or a table of banks, which counts as one.
func (it *Item) IsRule() bool { return it.Keyword == "rule" || it.Keyword == "banks" }

// IsDefinition reports whether the item is a set, a let or a pattern, which others can name.
func (it *Item) IsDefinition() bool {
	return it.Keyword == "set" || it.Keyword == "let" || it.Keyword == "pattern"
}

// Split cuts a file into its declarations.
func Split(file, text string) []Item {
	tokens, starts := split(text)
	items := make([]Item, len(starts))
	for i, start := range starts {
		end := len(tokens)
		if i+1 < len(starts) {
			end = starts[i+1]
		}
		keyword := start + keywordIndex(tokens[start:end])
		name, _ := (&feed{file: file, tokens: tokens[keyword+1 : end], last: tokens[keyword]}).Next()
		items[i] = Item{tokens[keyword].text, name, docComment(tokens[:start+1]), file, tokens[start:end]}
	}
	return items
}

// keywordIndex finds the keyword among the tokens that start a declaration.
func keywordIndex(tokens []token) int {
	if len(tokens) > 1 && tokens[0].text == forceWord && tokens[1].text == "rule" {
		return 1
	}
	return 0
}

// Tokens lists the words and signs of the declaration, whether or not it parses.
func (it *Item) Tokens() []Name {
	var all []Name
	for i := range it.tokens {
		if t := &it.tokens[i]; !t.isTrivia() && t.kind != eolToken {
			all = append(all, Name{Type: lexer.TokenType(t.kind), Value: t.text, Pos: t.pos(it.file)})
		}
	}
	return all
}

// Offset is where the declaration starts.
func (it *Item) Offset() int { return int(it.tokens[0].offset) }

// docComment joins the line comments that stand directly above the last token.
func docComment(tokens []token) string {
	var lines []string
	for i := len(tokens) - 2; i >= 0; i-- {
		t := &tokens[i]
		if t.kind != commentToken || t.line != tokens[i+1].line-1 || i > 0 && tokens[i-1].line == t.line {
			break
		}
		lines = append(lines, strings.TrimSpace(strings.TrimLeft(strings.TrimSuffix(t.text, "*/"), "/;*")))
	}
	slices.Reverse(lines)
	return strings.Join(lines, "\n")
}

// Parse parses the declaration. Items may be parsed concurrently.
func (it *Item) Parse() (Declaration, *Error) {
	if first := &it.tokens[0]; first.kind != invalidToken && !slices.Contains(Keywords, it.Keyword) {
		return nil, &Error{
			Pos: first.pos(it.file), Length: len(first.text), Misspelt: first.text,
			Message: "expected a declaration (" + strings.Join(Keywords, ", ") + "), found `" + first.text + "`",
		}
	}
	if err := it.checkTokens(); err != nil {
		return nil, err
	}
	lex, _ := lexer.Upgrade(&feed{file: it.file, tokens: it.tokens}) // a feed never fails
	parsed, err := parser().ParseFromLexer(lex)
	if err != nil {
		mistake := it.explain(err)
		mistake.Note = cmp.Or(mistake.Note, it.advice(mistake))
		return nil, mistake
	}
	return parsed.Declaration, nil
}

// checkTokens finds what the scanner could not read, and blocks nested too deep.
func (it *Item) checkTokens() *Error {
	// An `else if` nests without a brace, so it counts until its statement ends.
	var chains []int
	depth := 0
	for i := range it.tokens {
		t := &it.tokens[i]
		switch {
		case t.kind == invalidToken:
			return invalid(t.pos(it.file), t.text)
		case t.text == "{":
			chains = append(chains, depth)
			depth++
		case t.text == "}" && len(chains) > 0:
			depth, chains = chains[len(chains)-1], chains[:len(chains)-1]
		case t.text == "else":
			depth++
		case t.kind == eolToken && len(chains) > 0:
			depth = chains[len(chains)-1] + 1
		}
		if depth > MaxNesting {
			return tooDeep(t.pos(it.file))
		}
	}
	return nil
}

// FindPass returns the name in a file's `pass` line without parsing the rest.
func FindPass(file, text string) (Name, bool) {
	if !strings.Contains(text, "pass") {
		return Name{}, false
	}
	s := newScanner(text)
	for {
		previous := s.previous
		switch t := s.next(); {
		case t.kind == endToken:
			return Name{}, false
		case t.kind == wordToken && previous.text == "pass":
			return Name{Value: t.text, Pos: t.pos(file)}, true
		}
	}
}
