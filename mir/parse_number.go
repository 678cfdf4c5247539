package mir

import "strconv"

// parseTypedNumber reads the number after a type such as i32 or float, if an Operand can hold it.
func (p *Parser) parseTypedNumber(typeName string) (Operand, bool) {
	format, isFloat := floatFormatOf(typeName)
	bits, isInt := parseCount(typeName[1:], typeBitsMask)
	if !isFloat && !(isInt && typeName[0] == 'i' && bits > 0) {
		return Operand{}, false
	}
	p.skipBlanks()
	start := p.pos
	for isWordChar(p.peek()) || p.peek() == '+' {
		p.pos++
	}
	text := p.text[start:p.pos]
	if isFloat {
		value, ok := format.parse(text)
		if !ok {
			p.failFrom(start, "expected a number that the type %s holds exactly", typeName)
		}
		return TypedNumber(FloatImmKind, typeName, int64(value)), true
	}
	value, ok := parseTypedInteger(text, bits)
	return TypedNumber(TypedImmKind, typeName, value), ok
}

// parseTypedInteger sign-extends a number of the given width, if it then fits 64 bits.
func parseTypedInteger(text string, bits int) (int64, bool) {
	switch text {
	case "true":
		text = "1"
	case "false":
		text = "0"
	}
	value, err := strconv.ParseInt(text, 10, 64)
	if err != nil && bits <= 64 {
		var unsigned uint64
		unsigned, err = strconv.ParseUint(text, 10, 64)
		value = int64(unsigned)
	}
	unused := max(64-bits, 0)
	return value << unused >> unused, err == nil
}
