package mir

import (
	"math"
	"strings"
)

// operandStops are what can follow an operand.
const operandStops = ",:{;/"

// parseOperand reads an operand, or one of the attachments that follow them.
func (p *Parser) parseOperand(in *Instr) {
	flags, flagged := p.parseRegFlags()
	c := p.peek()
	switch {
	case p.atRegister():
		p.parseRegister(flags)
	case flagged:
		p.expected("a register")
	case isDigit(c) || c == '-':
		o := p.newOperand()
		if o.Kind, o.Imm = ImmKind, p.parseInteger(); in.IsInlineAsm() && p.take(" ") {
			*o = o.WithText(p.blockComment()) // llc explains the operand's flags here
		}
	case c == '%':
		p.operands = append(p.operands, p.parseReference())
	case isLetter(c):
		p.parseKeyword(in)
	case c == '@' || c == '&':
		p.operands = append(p.operands, Spelt(GlobalKind, p.parseOpaque()))
	case c == '!' || c == '<' || c == '.':
		p.operands = append(p.operands, Spelt(OpaqueKind, p.parseOpaque()))
	default:
		p.expected("an operand")
	}
}

// newOperand adds an operand to be filled in, which is much quicker than copying one that has just been filled in.
func (p *Parser) newOperand() *Operand {
	p.operands = append(p.operands, Operand{})
	return &p.operands[len(p.operands)-1]
}

// parseInteger reads a number that fits 64 bits, signed or not.
func (p *Parser) parseInteger() int64 {
	if p.peek() == '-' {
		p.pos++
		return -int64(p.number("a number", 1<<63))
	}
	return int64(p.number("a number", math.MaxUint64))
}

// parseOpaque reads an operand that is passed through as text.
func (p *Parser) parseOpaque() string {
	start := p.pos
	text := p.balanced(operandStops + "%")
	// A register in it would escape renumbering.
	if text == "" || p.peek() == '%' {
		p.failAt(start, len(text), "expected an operand")
	}
	return text
}

func (p *Parser) atRegister() bool {
	switch p.peek() {
	case '$':
		return true
	case '%':
		rest := p.text[p.pos+1:]
		return isDigit(rest[0]) || !isReference(rest)
	case '_':
		return !isWordChar(p.text[p.pos+1])
	}
	return false
}

// isReference reports whether the text after a "%" names something other than a register.
func isReference(text string) bool {
	for _, kind := range [...]string{"subreg.", "bb.", "ir-block.", "ir."} {
		if strings.HasPrefix(text, kind) {
			return true
		}
	}
	// "%stack.sub0" is part of a register.
	for _, kind := range [...]string{"stack.", "fixed-stack.", "const.", "jump-table."} {
		if strings.HasPrefix(text, kind) && isDigit(text[len(kind)]) {
			return true
		}
	}
	return false
}

func (p *Parser) parseReference() Operand {
	start, kind := p.pos, OpaqueKind
	switch {
	case p.take("%subreg."):
		if sub, ok := p.names.SubReg(p.word()); ok {
			return Numbered(SubRegKind, int64(sub))
		}
		p.isForeign = true
		return Spelt(OpaqueKind, p.text[start:p.pos])
	case p.take("%bb."):
		return Numbered(BlockKind, int64(p.parseBlockRef()))
	case p.take("%stack."), p.take("%fixed-stack."):
		kind = FrameKind
	}
	p.pos = start + 1
	return Spelt(kind, p.text[start:start+1+len(p.parseOpaque())])
}

// parseRegFlags reads words such as "implicit killed", and reports whether there were any.
func (p *Parser) parseRegFlags() (flags RegFlags, flagged bool) {
	for isLower(p.peek()) {
		start := p.pos
		flag, ok := RegFlag(p.word())
		if !ok {
			p.pos = start
			break
		}
		flags, flagged = flags|flag, true
		p.skipBlanks()
	}
	return flags, flagged
}

// parseRegister reads a register with its subregister, class, type and tie.
func (p *Parser) parseRegister(flags RegFlags) {
	start := p.pos
	o := p.newOperand()
	o.Flags = flags
	sigil := p.peek()
	p.pos++
	switch {
	case sigil == '%' && isDigit(p.peek()):
		o.Reg = p.numberedReg(p.number("a register number", MaxNumber))
	case sigil == '_':
	case charKinds[p.peek()]&nameChar == 0:
		p.expected("the name of a register")
	case sigil == '%':
		o.Reg = p.namedReg(p.name())
	default:
		var known bool
		if o.Reg, known = p.symbols.physReg(p.name()); !known {
			*o, p.isForeign = Spelt(OpaqueKind, p.text[start:p.pos]).With(flags), true
		}
	}
	if o.Reg.IsVirtual() {
		o.Flags &^= Renamable
		p.parseVirtualSuffix(o)
	}
	if p.accept('(') {
		p.parseTypeOrTie(o.Reg)
	}
}

func (p *Parser) parseVirtualSuffix(o *Operand) {
	if p.peek() == '.' {
		p.pos++
		name := p.word()
		if name == "" {
			p.expected("a subregister index")
		}
		var known bool
		if o.Sub, known = p.names.SubReg(name); !known {
			*o, p.isForeign = o.WithText(name), true
		}
		p.writesParts = p.writesParts || o.IsDef()
	}
	if c := p.peek(); (c == ':' || c == ' ' && p.skipBlanks() == ':') && p.text[p.pos+1] != ':' {
		p.pos++
		p.skipBlanks()
		start := p.pos
		p.declare(o.Reg, p.name(), start)
	}
}

// parseTypeOrTie reads what is in the parentheses after the register r.
func (p *Parser) parseTypeOrTie(r Reg) {
	p.skipBlanks()
	start := p.pos
	if p.peek() == 't' && p.take("tied-def") {
		p.skipBlanks()
		put(&p.extra.ties, len(p.operands)-1, int(p.number("an operand number", math.MaxInt32)))
		p.expect(')')
		return
	}
	t := p.parseType()
	if !r.IsVirtual() {
		p.failFrom(start, "only a virtual register has a type")
	}
	info := p.f.Reg(r)
	if info.Type != 0 && info.Type != t {
		p.failFrom(start, "this register was given the type %s", info.Type)
	}
	info.Type, p.declared[r.Index()] = t, true
	p.expect(')')
	if p.take("(tied-def") {
		p.pos -= len("tied-def")
		p.parseTypeOrTie(r)
	}
}

func (p *Parser) parseType() Type {
	start := p.pos
	for c := p.peek(); c != ')' && c != '\n'; c = p.peek() {
		p.pos++
	}
	t, ok := p.symbols.typeOf(p.text[start:p.pos])
	if !ok {
		if t, ok = p.symbols.typeOf(strings.TrimSpace(p.text[start:p.pos])); !ok {
			p.failFrom(start, "expected a type such as s32, p1 or <2 x s16>")
		}
	}
	return t
}

// parseKeyword reads an operand or an attachment that starts with a word.
func (p *Parser) parseKeyword(in *Instr) {
	start := p.pos
	word := p.word()
	var o Operand
	switch word {
	case "debug-location":
		p.skipBlanks()
		in.DebugLoc = p.parseOpaque()
		return
	case "mmra":
		// llc 22 prints this but cannot read it. Without it a fence orders every address space.
		p.parseOpaque()
		return
	case "pre-instr-symbol", "post-instr-symbol", "heap-alloc-marker", "pcsections", "cfi-type",
		"deactivation-symbol", "debug-instr-number":
		p.pos = start
		p.extra.attachments = p.joined(p.extra.attachments, p.parseOpaque())
		return
	case "intpred", "floatpred":
		predicate, ok := ParsePredicate(word, p.parseArgument())
		if !ok {
			p.failFrom(start, "there is no such predicate")
		}
		o = Numbered(PredicateKind, int64(predicate))
	case "intrinsic":
		o = Spelt(IntrinsicKind, p.symbols.dialect.BaseIntrinsic(strings.TrimPrefix(p.parseArgument(), "@")))
	default:
		var isNumber bool
		if o, isNumber = p.parseTypedNumber(word); !isNumber {
			p.pos = start
			text := p.parseOpaque()
			o = Spelt(opaqueKind(word, text), text)
		}
	}
	p.operands = append(p.operands, o)
}

func opaqueKind(word, text string) OperandKind {
	switch {
	case word == "target-flags" && strings.ContainsAny(text, "@&"):
		return GlobalKind
	case word == text || word == "CustomRegMask":
		return RegMaskKind
	}
	return OpaqueKind
}

// parseArgument reads "(text)" and returns the text.
func (p *Parser) parseArgument() string {
	p.expect('(')
	p.skipBlanks()
	text := p.balanced(")")
	p.expect(')')
	return text
}
