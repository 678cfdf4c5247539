package mir

import "strings"

// Apart from its numbers, a function repeats a few hundred phrases, such as "implicit $exec" and
// ":vgpr(s32)". This file looks a phrase up whole. One that it has not met goes
// to the grammar, and what comes of it is remembered if nothing else could have had a part in that.

// head is an instruction's flags and opcode.
type head struct {
	flags InstrFlags
	opcodeSymbol
}

// regSuffix is what follows the number of a virtual register.
type regSuffix struct {
	sub      SubReg
	hasPlace bool
	info     RegInfo
}

// recallHead is parseOpcode.
func (p *Parser) recallHead(in *Instr) opcodeSymbol {
	phrase := p.text[p.pos:p.headEnd()]
	if known := p.symbols.heads.find(phrase); known != nil {
		p.pos, in.Flags, in.Op = p.pos+len(phrase), known.flags, known.op
		return known.opcodeSymbol
	}
	start := p.pos
	symbol := p.parseOpcode(in)
	if p.pos == start+len(phrase) && symbol.desc != nil && !p.isForeign {
		p.symbols.heads.add(phrase, head{in.Flags, symbol})
	}
	return symbol
}

// recallOperand is parseOperand.
func (p *Parser) recallOperand(in *Instr) {
	text, start := p.text, p.pos
	at, flags := start, RegFlags(0)
	if text[at] == 'k' && strings.HasPrefix(text[at:], "killed %") {
		at, flags = at+len("killed "), Killed
	}
	switch c := text[at]; {
	case isDigit(c):
		if n, end := shortNumber(text, at); text[end] == ',' || text[end] == '\n' {
			o := p.newOperand()
			o.Kind, o.Imm, p.pos = ImmKind, int64(n), end
			return
		}
	case c == '%' && isDigit(text[at+1]):
		if p.recallVirtual(at, flags) {
			return
		}
	case c != '%' || text[at+1] != 'b':
		phrase := text[start:p.phraseEnd(start, ',')]
		if known := p.symbols.operands.find(phrase); known != nil {
			p.operands, p.pos = append(p.operands, *known), start+len(phrase)
			return
		}
		count := len(p.operands)
		if p.parseOperand(in); p.pos == start+len(phrase) && len(p.operands) == count+1 && p.isPlain(in) {
			if o := p.operands[count]; !o.IsVirtual() && o.Kind != BlockKind {
				p.symbols.operands.add(phrase, o)
			}
		}
		return
	}
	p.parseOperand(in)
}

// isPlain reports whether what has been read of the instruction is all in its operands.
func (p *Parser) isPlain(in *Instr) bool {
	return !p.isForeign && p.extra.ties == nil && (in == nil || !in.IsInlineAsm())
}

// recallVirtual reads the numbered register whose "%" is at that offset, or reports that it has read nothing.
func (p *Parser) recallVirtual(at int, flags RegFlags) bool {
	text := p.text
	number, end := shortNumber(text, at+1)
	phrase := ""
	if c := text[end]; c != ',' && c != '\n' {
		phrase = text[end:p.phraseEnd(end, ' ')]
		if rest := text[end+len(phrase):]; rest[0] != ',' && rest[0] != '\n' && !strings.HasPrefix(rest, " = ") && !strings.HasPrefix(rest, " ::") {
			return false
		}
	}
	var suffix *regSuffix
	if phrase != "" {
		if suffix = p.symbols.suffixes.find(phrase); suffix == nil {
			p.learnSuffix(at, end, phrase, flags)
			return true
		}
	}
	if number > MaxNumber {
		return false
	}
	r := p.numberedReg(number)
	if suffix != nil && !p.declareAs(r, suffix) {
		return false
	}
	o := p.newOperand()
	if o.Flags, o.Reg, p.pos = flags, r, end+len(phrase); suffix != nil && suffix.sub != 0 {
		o.Sub, p.writesParts = suffix.sub, p.writesParts || o.IsDef()
	}
	return true
}

// learnSuffix has the grammar read the register at that offset, whose suffix starts at from.
func (p *Parser) learnSuffix(at, from int, phrase string, flags RegFlags) {
	p.pos = at
	p.parseRegister(flags)
	if strings.TrimRight(p.text[from:p.pos], " ") != phrase || !strings.ContainsRune(".:(", rune(phrase[0])) || !p.isPlain(nil) || p.f.foreignClasses != nil {
		return
	}
	o := p.operands[len(p.operands)-1]
	suffix, info := regSuffix{sub: o.Sub, hasPlace: strings.Contains(phrase, ":")}, p.f.Reg(o.Reg)
	if suffix.hasPlace {
		suffix.info.Class, suffix.info.Bank = info.Class, info.Bank
	}
	if strings.Contains(phrase, "(") {
		suffix.info.Type = info.Type
	}
	p.symbols.suffixes.add(phrase, suffix)
}

// declareAs leaves a conflict with what is already declared to the grammar, which reports it.
func (p *Parser) declareAs(r Reg, suffix *regSuffix) bool {
	info, given := p.f.Reg(r), &suffix.info
	if suffix.hasPlace && (info.Class != 0 || info.Bank != 0) && (info.Class != given.Class || info.Bank != given.Bank) ||
		given.Type != 0 && info.Type != 0 && info.Type != given.Type {
		return false
	}
	if suffix.hasPlace {
		info.Class, info.Bank, p.declared[r.Index()] = given.Class, given.Bank, true
	}
	if given.Type != 0 {
		info.Type, p.declared[r.Index()] = given.Type, true
	}
	return true
}
