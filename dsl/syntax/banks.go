package syntax

import (
	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// BanksDecl is a table of register banks.
type BanksDecl struct {
	Name Name `parser:"'banks' @(Word | Keyword)"`
	// Heads are opcodes, intrinsics and sets of them.
	Heads []*Expr    `parser:"'for' @@ (',' @@?)*"`
	Rows  []*BankRow `parser:"'{' @@* '}'"`
}

func (d *BanksDecl) Declares() Name { return d.Name }

// BankRow is a line of a table. Without "=", all its cells are in Left.
type BankRow struct {
	Left   []*Cell `parser:"@@ (',' @@)*"`
	Right  []*Cell `parser:"('=' @@ (',' @@)*)? EOL"`
	Guards []*Expr `parser:"('where' @@ EOL)*"`
}

// Cell is `%x:FROM|FROM -> TO(TYPE)...`, in which nearly all is optional. `is FROM` has no To.
type Cell struct {
	// Expr covers the whole cell, and holds its Type and Spread.
	Expr
	Name, To *Expr
	From     []*Expr
}

// Parse reads a cell.
func (c *Cell) Parse(lex *lexer.PeekingLexer) error {
	first := lex.Peek()
	if first.Type != wordToken && first.Type != callToken && first.Type != valueToken {
		return participle.NextMatch
	}
	p := exprParser{lex: lex}
	if first.Type == valueToken {
		c.Name = p.node(Value, first.Pos, p.next().Value)
	}
	if c.Name == nil || p.accept(":") {
		c.parseBanks(&p)
	}
	if p.accept("(") {
		c.Type = p.choice()
		p.expect(")")
	}
	c.Spread = p.accept("...")
	c.Pos, c.End = first.Pos, p.end
	return p.err
}

func (c *Cell) parseBanks(p *exprParser) {
	stays := p.accept("is")
	banks := []*Expr{p.word("a bank")}
	for p.accept("|") {
		banks = append(banks, p.word("a bank"))
	}
	switch {
	case stays:
		c.From = banks
	case len(banks) > 1 || p.lex.Peek().Value == "->":
		p.expect("->")
		c.From, c.To = banks, p.word("a bank")
	default:
		c.To = banks[0]
	}
}
