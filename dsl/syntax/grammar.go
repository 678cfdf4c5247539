package syntax

import (
	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"rwc/mir"
)

// Name is a word as written.
type Name = lexer.Token

// Declaration is one top-level item of a file.
type Declaration interface {
	// Declares is the name that follows the keyword.
	Declares() Name
}

// PassDecl is `pass peephole`.
type PassDecl struct {
	Name Name `parser:"'pass' @Word"`
}

// ImportDecl is `import "other.rules"`.
type ImportDecl struct {
	Path Name `parser:"'import' @String"`
}

// SetDecl is `set NAME = A, B`.
type SetDecl struct {
	Name Name    `parser:"'set' @Word '='"`
	Rows []*Expr `parser:"@@ (',' @@?)*"`
}

// LetDecl is `let name(#k) = EXPR`.
type LetDecl struct {
	Name   Name    `parser:"'let' @(Word | Call | Constant)"`
	Params []Param `parser:"('(' (@@ (',' @@)*)? ')')?"`
	Value  *Expr   `parser:"'=' @@"`
}

// PatternDecl is one alternative of a sub-pattern.
type PatternDecl struct {
	Name   Name    `parser:"'pattern' @(Word | Call)"`
	Params []Param `parser:"'(' (@@ (',' @@)*)? ')'"`
	Body   Body    `parser:"@@"`
}

// RuleDecl is a rule.
type RuleDecl struct {
	Name Name `parser:"'rule' @Word"`
	Body Body `parser:"@@"`
}

func (d *PassDecl) Declares() Name    { return d.Name }
func (d *ImportDecl) Declares() Name  { return d.Path }
func (d *SetDecl) Declares() Name     { return d.Name }
func (d *LetDecl) Declares() Name     { return d.Name }
func (d *PatternDecl) Declares() Name { return d.Name }
func (d *RuleDecl) Declares() Name    { return d.Name }

// Body is what follows the name of a rule or a pattern.
type Body struct {
	Fors        []*ForClause `parser:"@@*"`
	Pattern     []*Statement `parser:"'{' (@@ EOL)*"`
	Arrow       Name         `parser:"( @'=>'"`
	Replacement []*Statement `parser:"  (@@ EOL)* )?"`
	Close       Name         `parser:"@'}'"`
}

// ForClause is `for (X, Y) in ROWS`.
type ForClause struct {
	Names []Param `parser:"'for' ( @@ | '(' @@ (',' @@)* ')' )"`
	Rows  []*Expr `parser:"'in' @@ (',' @@?)*"`
}

// Statement is a line of a pattern or of a replacement; one field is set.
type Statement struct {
	Pos         Pos
	Use         *Use         `parser:"  @@"`
	Instruction *Instruction `parser:"| @@"`
	Where       *Expr        `parser:"| 'where' @@"`
	Let         *Let         `parser:"| 'let' @@"`
	Keep        []*Expr      `parser:"| 'keep' @@ (',' @@)*"`
	Invert      *Expr        `parser:"| 'invert' @@"`
	If          *If          `parser:"| 'if' @@"`
	Loop        *Loop        `parser:"| 'for' @@"`
}

// Let names an expression or an operand.
type Let struct {
	Name  *Expr `parser:"@@ '='"`
	Value *Expr `parser:"@@"`
}

// If chooses between statements.
type If struct {
	Cond   *Expr        `parser:"@@"`
	Then   []*Statement `parser:"'{' (@@ EOL)* '}'"`
	ElseIf *If          `parser:"( 'else' ( 'if' @@"`
	Else   []*Statement `parser:"         | '{' (@@ EOL)* '}' ) )?"`
}

// Loop repeats statements.
type Loop struct {
	Counter Name         `parser:"@Constant"`
	Range   *Expr        `parser:"'in' @@"`
	Body    []*Statement `parser:"'{' (@@ EOL)* '}'"`
}

// Instruction is a line of MIR with holes.
type Instruction struct {
	Results []*Result  `parser:"(@@ (',' @@)* '=')?"`
	Opcode  Opcode     `parser:"@@"`
	Sources []*Operand `parser:"(@@ (',' @@)*)?"`
	// Memory is the first pasted memory operand, and Slice what a replacement writes instead.
	Memory     Name  `parser:"( '::' ( @Memory"`
	MoreMemory bool  `parser:"         (',' @Memory)*"`
	Slice      *Expr `parser:"       | @@ ) )?"`
	EndPos     Pos
}

// Param is a name that a let, a pattern or a `for` introduces.
type Param struct{ Name }

// Parse reads a word, a %x or a #k.
func (p *Param) Parse(lex *lexer.PeekingLexer) error {
	if kind := lex.Peek().Type; kind != wordToken && kind != valueToken && kind != constantToken {
		return participle.NextMatch
	}
	p.Name = *lex.Next()
	return nil
}

// Use is a line that stands for a sub-pattern.
type Use struct{ Expr }

// Parse reads name(args).
func (u *Use) Parse(lex *lexer.PeekingLexer) error {
	if lex.Peek().Type != callToken {
		return participle.NextMatch
	}
	p := exprParser{lex: lex}
	u.Expr = *p.primary()
	return p.err
}

// Opcode is an opcode with the flags before it.
type Opcode struct {
	Name    Expr
	Flags   mir.InstrFlags
	Inherit bool
}

// Parse reads the flags, whose names are not reserved elsewhere, and the opcode.
func (o *Opcode) Parse(lex *lexer.PeekingLexer) error {
	for lex.Peek().Type == wordToken || lex.Peek().Type == callToken {
		t := lex.Next()
		if flag, ok := mir.InstrFlag(t.Value); ok {
			o.Flags |= flag
		} else if t.Value == "inherit" {
			o.Inherit = true
		} else {
			o.Name = Expr{Kind: Word, Text: t.Value, Pos: t.Pos, End: t.Pos.Offset + len(t.Value)}
			return nil
		}
	}
	if o.Flags != 0 || o.Inherit {
		return unexpected(lex.Peek(), "an opcode")
	}
	return participle.NextMatch
}

// Operand is an operand with the flags before it.
type Operand struct {
	Expr
	Flags mir.RegFlags
}

// Parse reads the flags and the operand.
func (o *Operand) Parse(lex *lexer.PeekingLexer) error {
	flagged := false
	for lex.Peek().Type == wordToken {
		flag, ok := mir.RegFlag(lex.Peek().Value)
		if !ok {
			break
		}
		o.Flags, flagged = o.Flags|flag, true
		lex.Next()
	}
	if flagged && !startsExpr(lex.Peek()) {
		return unexpected(lex.Peek(), "a register")
	}
	return o.Expr.Parse(lex)
}

// Result is an operand before the "=".
type Result struct{ Operand }

// Parse tells a result from an opcode by its first token.
func (r *Result) Parse(lex *lexer.PeekingLexer) error {
	t := lex.Peek()
	if t.Type != valueToken && t.Type != registerToken && t.Type != constantToken && t.Value != "_" {
		if _, isFlag := mir.RegFlag(t.Value); !isFlag {
			return participle.NextMatch
		}
	}
	return r.Operand.Parse(lex)
}
