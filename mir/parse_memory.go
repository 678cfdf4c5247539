package mir

import (
	"math"
	"math/bits"
	"strings"
)

// maxAlign is LLVM's limit.
const maxAlign = 1 << 32

// parseMemOperands reads what follows "::".
func (p *Parser) parseMemOperands() []MemOperand {
	p.memory = p.memory[:0]
	for more := true; more; more = p.accept(',') {
		p.expect('(')
		var m MemOperand
		p.parseAccess(&m)
		p.parseAddress(&m)
		p.parseMemAttributes(&m)
		p.memory = append(p.memory, m)
	}
	return p.f.memory.clone(p.memory)
}

// parseAccess reads the flags, the orderings and the size.
func (p *Parser) parseAccess(m *MemOperand) {
	var targetFlags, ordering textRange
	for sized := false; !sized; {
		c := p.skipBlanks()
		start := p.pos
		switch {
		case c == '"':
			p.quoted(c)
			m.TargetFlags = targetFlags.extend(&p.scanner, start)
		case c == '(':
			p.pos++
			m.Type, sized = p.parseMemType(), true
		case isDigit(c):
			m.Type, sized = Scalar(8*int(p.number("a size in bytes", typeBitsMask/8))), true
		case p.take("unknown-size"):
			sized = true
		default:
			flag := p.parseAccessWord()
			if m.Flags |= flag; flag == Atomic {
				m.Ordering = ordering.extend(&p.scanner, start)
			}
		}
	}
	if m.Flags&(Loads|Stores) == 0 {
		p.expected("`load` or `store` before the size")
	}
}

// textRange gathers adjacent words without copying them.
type textRange struct{ start, end int }

// extend adds the text from start to the scanner's place, and returns the whole.
func (r *textRange) extend(s *scanner, start int) string {
	if r.end == 0 {
		r.start = start
	} else if strings.TrimSpace(s.text[r.end:start]) != "" {
		s.failFrom(start, "this word is out of place")
	}
	r.end = s.pos
	return s.text[r.start:r.end]
}

func (p *Parser) parseAccessWord() MemFlags {
	start := p.pos
	word := p.word()
	switch word {
	case "load":
		return Loads
	case "store":
		return Stores
	case "syncscope":
		p.parseArgument()
		return Atomic
	case "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst":
		return Atomic
	}
	for _, f := range memFlagNames {
		if f.name == word {
			return f.flag
		}
	}
	p.failFrom(start, "expected a memory flag, `load`, `store` or a size such as `(s32)`")
	return 0
}

func (p *Parser) parseMemType() Type {
	t := p.parseType()
	p.expect(')')
	return t
}

func (p *Parser) parseAddress(m *MemOperand) {
	p.skipBlanks()
	if !p.take("from ") && !p.take("into ") && !p.take("on ") {
		return
	}
	p.skipBlanks()
	start := p.pos
	if p.take("custom ") || p.take("call-entry ") {
		p.skipBlanks()
	}
	if p.balanced(" ,)+") == "" {
		p.expected("what is accessed, such as `%ir.p`")
	}
	if m.Value = p.text[start:p.pos]; m.Value == unknownAddress {
		m.Value = ""
	}
	if sign := p.skipBlanks(); sign == '+' || sign == '-' {
		p.pos++
		p.skipBlanks()
		if m.Offset = int64(p.number("an offset", math.MaxInt64)); sign == '-' {
			m.Offset = -m.Offset
		}
	}
}

// parseMemAttributes reads through the closing parenthesis.
func (p *Parser) parseMemAttributes(m *MemOperand) {
	m.BaseAlign = 1 << bits.Len64(max(m.Bytes(), 1)-1)
	spaceGiven := false
	for p.accept(',') {
		switch c := p.skipBlanks(); {
		case p.take("addrspace "):
			p.skipBlanks()
			m.AddrSpace, spaceGiven = int(p.number("an address space", typeSpaceMask)), true
		case p.take("align "), p.take("basealign "):
			p.skipBlanks()
			start := p.pos
			if m.BaseAlign = p.number("an alignment", maxAlign); bits.OnesCount64(m.BaseAlign) != 1 {
				p.failFrom(start, "an alignment is a power of two")
			}
		case c == '!':
			m.Metadata = p.joined(m.Metadata, p.balanced(",)"))
		default:
			p.expected("`align`, `basealign`, `addrspace` or metadata")
		}
	}
	p.expect(')')
	// llc takes the address space from the value, and prints any but zero.
	if !spaceGiven && m.Value != "" && !p.f.isDump() {
		m.AddrSpace = p.f.addrSpace(m.Value, p.symbols.dialect)
	}
}

// maxListLength bounds an instruction's attachments and a memory operand's
// metadata, of which LLVM has under ten kinds each.
const maxListLength = 32

// joined adds an item to a list of text that is passed through.
func (p *Parser) joined(list, item string) string {
	if list == "" {
		return item
	}
	if p.listed++; p.listed > maxListLength*(len(p.memory)+1) {
		p.failAt(p.pos, 1, "this list is longer than the limit of %d", maxListLength)
	}
	return list + ", " + item
}
