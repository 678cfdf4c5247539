package syntax

import (
	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// MaxNesting limits how deep brackets, operators and blocks may nest.
const MaxNesting = 100

// Expr is an expression, an operand or an item of a set. Which of them it may
// be is decided where it is used, since a `for` can put it anywhere.
type Expr struct {
	Kind ExprKind
	// Spread is a trailing "...".
	Spread bool
	// Text is the name, the literal or the operator.
	Text string
	Args []*Expr
	// Callee is the name before the parentheses of a Call.
	Callee *Expr
	// Class and Type are the annotation in %x:vgpr(s32); Class may name a bank.
	Class, Type *Expr
	Pos         Pos
	// End is the offset just past the expression.
	End int
}

// ExprKind says what an Expr is.
type ExprKind uint8

// The kinds of expression.
const (
	Word     ExprKind = iota // name
	Wildcard                 // _
	Value                    // %x, @global
	Constant                 // #k
	Register                 // $exec
	Number                   // 5, 0xff, 1.0
	Typed                    // i32 5: Text is the type, Args the literal
	String                   // "name", with its quotes
	Vector                   // <4 x s16>
	Opaque                   // shufflemask(0, 1)
	Unary
	Binary
	Choice // Args[0] ? Args[1] : Args[2]
	Call   // Text(Args)
	Tuple  // (Args); with one, plain parentheses
	Range  // Args[0]..Args[1]
	Part   // Args[0].Args[1], as in %x.sub0 and %subreg.sub0
	Index  // Args[0][Args[1]]
)

// IsAnnotated reports whether e names a class, a bank or a type for itself.
func (e *Expr) IsAnnotated() bool { return e.Class != nil || e.Type != nil }

// Parse reads an expression by precedence climbing, which a struct grammar
// could express only with one type and one allocation for each level.
func (e *Expr) Parse(lex *lexer.PeekingLexer) error {
	if !startsExpr(lex.Peek()) {
		return participle.NextMatch
	}
	p := exprParser{lex: lex}
	*e = *p.rangeExpr()
	return p.err
}

func startsExpr(t *lexer.Token) bool {
	switch t.Value {
	case "(", "-", "+", "~", "!":
		return true
	}
	return t.Type >= wordToken && t.Type <= opaqueToken && t.Type != keywordToken
}

// precedence is C's, and zero for what is no binary operator.
func precedence(operator string) int {
	switch operator {
	case "||":
		return 1
	case "&&":
		return 2
	case "|":
		return 3
	case "^":
		return 4
	case "&":
		return 5
	case "==", "!=":
		return 6
	case "<", "<=", ">", ">=":
		return 7
	case "<<", ">>":
		return 8
	case "+", "-":
		return 9
	case "*", "/", "%":
		return 10
	}
	return 0
}

// exprParser keeps its first error, and from then on consumes nothing.
type exprParser struct {
	lex   *lexer.PeekingLexer
	end   int
	depth int
	// awaitsColon is set between ? and :, where a colon starts no annotation.
	awaitsColon bool
	err         error
}

func (p *exprParser) next() *lexer.Token {
	t := p.lex.Next()
	p.end = t.Pos.Offset + len(t.Value)
	return t
}

func (p *exprParser) accept(text string) bool {
	if p.err != nil || p.lex.Peek().Value != text {
		return false
	}
	p.next()
	return true
}

func (p *exprParser) expect(text string) {
	if !p.accept(text) {
		p.fail("`" + text + "`")
	}
}

func (p *exprParser) fail(expected string) {
	if p.err == nil {
		p.err = unexpected(p.lex.Peek(), expected)
	}
}

// node makes an expression that starts at pos and ends with the last token read.
func (p *exprParser) node(kind ExprKind, pos Pos, text string, args ...*Expr) *Expr {
	return &Expr{Kind: kind, Text: text, Args: args, Pos: pos, End: p.end}
}

func (p *exprParser) rangeExpr() *Expr {
	e := p.choice()
	if p.accept("..") {
		e = p.node(Range, e.Pos, "..", e, p.choice())
	}
	return e
}

func (p *exprParser) choice() *Expr {
	e := p.binary(1)
	if !p.accept("?") {
		return e
	}
	p.depth++
	outer := p.awaitsColon
	p.awaitsColon = true
	yes := p.choice()
	p.awaitsColon = outer
	p.expect(":")
	e = p.node(Choice, e.Pos, "?", e, yes, p.choice())
	p.depth--
	return e
}

func (p *exprParser) binary(least int) *Expr {
	e := p.unary()
	for p.err == nil && precedence(p.lex.Peek().Value) >= least {
		operator := p.next().Value
		e = p.node(Binary, e.Pos, operator, e, p.binary(precedence(operator)+1))
	}
	return e
}

func (p *exprParser) unary() *Expr {
	t := p.lex.Peek()
	if p.depth++; p.depth > MaxNesting && p.err == nil {
		p.err = tooDeep(t.Pos)
	}
	defer func() { p.depth-- }()
	if p.err != nil || !startsExpr(t) {
		p.fail("an operand or an expression")
		return &Expr{}
	}
	if t.Type == operatorToken {
		return p.node(Unary, t.Pos, p.next().Value, p.unary())
	}
	return p.primary()
}

func (p *exprParser) primary() *Expr {
	t := p.next()
	switch t.Type {
	case valueToken:
		return p.postfix(p.node(Value, t.Pos, t.Value))
	case constantToken:
		return p.postfix(p.node(Constant, t.Pos, t.Value))
	case registerToken:
		return p.postfix(p.node(Register, t.Pos, t.Value))
	case numberToken:
		return p.node(Number, t.Pos, t.Value)
	case stringToken:
		return p.node(String, t.Pos, t.Value)
	case vectorToken:
		return p.node(Vector, t.Pos, t.Value)
	case opaqueToken:
		return p.node(Opaque, t.Pos, t.Value)
	case punctToken:
		return p.node(Tuple, t.Pos, "", p.list(")")...)
	}
	switch {
	case t.Value == "_":
		return p.postfix(p.node(Wildcard, t.Pos, t.Value))
	case p.lex.Peek().Value == "(":
		callee := p.node(Word, t.Pos, t.Value)
		p.next()
		call := p.node(Call, t.Pos, t.Value, p.list(")")...)
		call.Callee = callee
		return p.postfix(call)
	case isLiteralType(t.Value) && startsLiteral(p.lex.Peek()):
		return p.node(Typed, t.Pos, t.Value, p.unary())
	}
	return p.node(Word, t.Pos, t.Value)
}

func isLiteralType(word string) bool {
	switch word {
	case "half", "bfloat", "float", "double":
		return true
	}
	return len(word) > 1 && word[0] == 'i' && isDigit(word[1])
}

func startsLiteral(t *lexer.Token) bool { return startsExpr(t) && t.Value != "+" }

// list reads the items after an opening bracket, and the closing one.
func (p *exprParser) list(closing string) []*Expr {
	outer := p.awaitsColon
	p.awaitsColon = false
	var items []*Expr
	for p.err == nil && !p.accept(closing) {
		items = append(items, p.rangeExpr())
		if p.lex.Peek().Value != closing && !p.accept(",") {
			p.fail("`,` or `" + closing + "`")
		}
	}
	p.awaitsColon = outer
	return items
}

// postfix reads an index, a part, an annotation and "..." after a name.
func (p *exprParser) postfix(e *Expr) *Expr {
	if p.accept("[") {
		index := p.rangeExpr()
		p.expect("]")
		e = p.node(Index, e.Pos, "", e, index)
	}
	if p.accept(".") {
		e = p.node(Part, e.Pos, "", e, p.word("a subregister index"))
	}
	e.Spread = p.accept("...")
	if !p.awaitsColon && p.accept(":") {
		e.Class = p.word("a bank or a register class")
	}
	if p.accept("(") {
		e.Type = p.choice()
		p.expect(")")
	}
	e.Spread = e.Spread || p.accept("...")
	e.End = p.end
	return e
}

func (p *exprParser) word(what string) *Expr {
	t := p.lex.Peek()
	if t.Type != wordToken && t.Type != callToken {
		p.fail(what)
		return &Expr{}
	}
	return p.node(Word, t.Pos, p.next().Value)
}
