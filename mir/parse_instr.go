package mir

import (
	"cmp"
	"slices"
	"strings"
)

// parseInstr reads an instruction, up to the newline or the brace that follows it.
func (p *Parser) parseInstr() *Instr {
	p.operands, p.extra, p.listed, p.isForeign = p.operands[:0], instrExtra{}, 0, false
	in := &p.f.instrs.take(1)[0]
	*in = Instr{Line: p.line}
	p.parseResults()

	start := p.pos
	symbol := p.recallHead(in)
	spelling := p.text[start:p.pos]
	if in.Op == cfiInstruction {
		p.skipBlanks()
		p.parseDirective(in)
	}
	for more := !isOperandsEnd(p.skipBlanks()); more; {
		p.recallOperand(in)
		if rest := p.text[p.pos:]; rest[0] == ',' && rest[1] == ' ' && startsOperand(rest[2]) {
			p.pos += len(", ")
		} else {
			more = rest[0] != '\n' && p.accept(',') && !isOperandsEnd(p.skipBlanks())
		}
	}
	if p.peek() == ':' && p.take("::") {
		in.Mem = p.parseMemOperands()
	}
	if c := p.peek(); c != '\n' && c != '{' {
		p.expected("`,` or the end of the instruction")
	}

	fits := symbol.desc != nil && p.conform(in, symbol)
	in.Operands = p.f.operands.clone(p.operands)
	if p.extra.attachments != "" || p.extra.ties != nil {
		in.extra = new(p.extra)
	}
	if !fits || p.isForeign {
		p.f.makeUnknown(in, spelling)
	}
	return in
}

func startsOperand(c byte) bool { return c == '%' || isWordChar(c) }

func isOperandsEnd(c byte) bool { return c == '\n' || c == ':' || c == '{' }

// parseResults reads the registers before "=", if there are any.
func (p *Parser) parseResults() {
	for more := true; more; more = p.accept(',') {
		if p.skipBlanks() == '%' && isDigit(p.text[p.pos+1]) && p.recallVirtual(p.pos, Def) {
			if strings.HasPrefix(p.text[p.pos:], " = ") {
				p.pos++
				break
			}
			continue
		}
		flags, flagged := p.parseRegFlags()
		if !p.atRegister() {
			if flagged || len(p.operands) > 0 {
				p.expected("a register")
			}
			return
		}
		p.parseRegister(flags | Def)
	}
	p.expect('=')
	p.skipBlanks()
}

// parseOpcode reads the instruction's flags and its opcode.
func (p *Parser) parseOpcode(in *Instr) opcodeSymbol {
	for {
		if !isLetter(p.peek()) {
			p.expected("an instruction")
		}
		start := p.pos
		word := p.word()
		flag, isFlag := InstrFlags(0), false
		if isLower(word[0]) {
			flag, isFlag = InstrFlag(word)
		}
		if !isFlag {
			symbol, known := p.symbols.opcode(word)
			if known || !isLower(word[0]) {
				in.Op = symbol.op
				return symbol
			}
			p.isForeign = true // a flag of another release, if an opcode follows
		}
		in.Flags |= flag
		if !isLetter(p.skipBlanks()) {
			p.failAt(start, len(word), "expected an instruction")
		}
	}
}

// parseDirective reads the text of a CFI instruction, whose commas separate no operands.
func (p *Parser) parseDirective(in *Instr) {
	text, _, located := strings.Cut(p.rest(), ", debug-location ")
	text, _, commented := strings.Cut(text, ";")
	p.pos += len(text)
	if text = strings.TrimSpace(text); text != "" {
		p.operands = append(p.operands, Spelt(OpaqueKind, text))
	}
	if located && !commented {
		p.pos += len(", debug-location ")
		in.DebugLoc = p.parseOpaque()
	}
}

// conform adds what llc adds to the operands that it reads, and reports whether
// they have the shape that the table gives the opcode.
func (p *Parser) conform(in *Instr, symbol opcodeSymbol) bool {
	desc, operands := symbol.desc, p.operands
	if in.IsInlineAsm() {
		return true
	}
	var explicit, masks, implicitDefs, implicitUses int
	inOrder := true
	for i := range operands {
		switch o := &operands[i]; {
		case !o.Is(Implicit):
			inOrder = inOrder && explicit == i
			explicit++
			if o.Kind == RegMaskKind && explicit > len(desc.Operands) {
				masks++
			}
		case o.IsDef():
			implicitDefs++
		default:
			implicitUses++
		}
	}
	if !inOrder && p.extra.ties == nil {
		slices.SortStableFunc(operands, func(a, b Operand) int { return cmp.Compare(a.Flags&Implicit, b.Flags&Implicit) })
	}
	if explicit < len(desc.Operands) || explicit-masks > len(desc.Operands) && !desc.Is(Variadic) {
		return false
	}
	for i := range desc.NumDefs {
		if !operands[i].IsDef() {
			return false
		}
	}
	if symbol.constrains || p.extra.ties != nil {
		p.applyConstraints(desc)
	}
	if in.Op <= RegSequence && !p.nameSubRegIndices(in.Op) {
		return false
	}
	if in.IsPHI() && !isPHIShaped(operands[1:explicit]) {
		return false
	}
	return desc.Is(Call) || implicitDefs >= len(desc.ImplicitDefs) && implicitUses >= len(desc.ImplicitUses)
}

func isPHIShaped(sources []Operand) bool {
	for i, o := range sources {
		if o.Kind != [...]OperandKind{RegKind, BlockKind}[i%2] {
			return false
		}
	}
	return len(sources)%2 == 0
}

// applyConstraints marks early clobbers. It keeps the ties only if the table
// does not imply them all, as llc then prints every one.
func (p *Parser) applyConstraints(desc *Desc) {
	implied := 0
	for i, want := range desc.Operands {
		if want.EarlyClobber && p.operands[i].IsDef() {
			p.operands[i].Flags |= EarlyClobber
		}
		if def, tied := p.extra.ties[i]; tied && def == want.TiedTo {
			implied++
		}
	}
	if implied == len(p.extra.ties) {
		p.extra.ties = nil
		return
	}
	for i, want := range desc.Operands {
		if _, tied := p.extra.ties[i]; !tied && want.TiedTo >= 0 && p.operands[i].Kind == RegKind {
			p.extra.ties[i] = want.TiedTo
		}
	}
}

// nameSubRegIndices makes a SubRegKind of each operand that op takes as a
// subregister index, and reports whether they all can be.
func (p *Parser) nameSubRegIndices(op Opcode) bool {
	first := 2
	switch op {
	case InsertSub, SubRegToReg:
		first = 3
	case ExtractSub:
	case RegSequence:
		if len((&Instr{Operands: p.operands}).Explicit())%2 == 0 {
			return false
		}
	default:
		return true
	}
	for i := first; i < len(p.operands) && !p.operands[i].Is(Implicit); i += 2 {
		o := &p.operands[i]
		if o.Kind == ImmKind && o.Imm == int64(SubReg(o.Imm)) && p.names.SubRegName(SubReg(o.Imm)) != "" {
			o.Kind = SubRegKind
		}
		if o.Kind != SubRegKind {
			return false
		}
	}
	return true
}
