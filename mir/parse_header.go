package mir

import (
	"cmp"
	"slices"
	"strings"
)

// maxHeaderKeys is several times what llc has, and keeps searching them cheap.
const maxHeaderKeys = 256

// The parts of an entry of the "registers:" list as llc 22 prints it.
const (
	regEntryStart = "  - { id: "
	regEntryClass = ", class: "
	regEntryEnd   = ", preferred-register: '', flags: [  ] }\n"
)

// parseHeader reads all but the body, which it returns.
func (p *Parser) parseHeader(content Node) (body Node) {
	f := p.f
	for rest := content; rest.Exists(); {
		var entry Node
		entry, rest = rest.cutBlockEntry()
		key, value, ok := entry.cutKey()
		switch {
		case !ok:
			p.failAt(entry.offset, 1, "expected `key: value`, or a line of the body indented under `body: |`")
		case f.section(key) != nil || key == "body" && body.Exists():
			p.failAt(entry.offset, len(key), "this function already has `%s:`; is a `---` line missing?", key)
		case len(f.sections) == maxHeaderKeys:
			p.failAt(entry.offset, len(key), "the header has more keys than the limit of %d", maxHeaderKeys)
		case key == "body":
			body = value
		default:
			f.sections = append(f.sections, section{key, entry.text, value})
		}
	}
	if f.Name = strings.Clone(f.Header("name").String()); f.Name == "" {
		p.failAt(content.offset, 1, "this function has no `name:`")
	}
	p.parseProps()
	p.parseRegisters(f.Header("registers"))
	p.parseLiveIns(f.Header("liveins"))
	if !f.isDump() {
		slices.SortStableFunc(f.sections, func(a, b section) int { return cmp.Compare(keyRank(a.key), keyRank(b.key)) })
	}
	f.addPrintedSections()
	return body
}

func (p *Parser) parseProps() {
	for _, flag := range propKeys {
		value := p.f.Header(flag.key)
		if value.Bool(false) {
			p.f.Props |= flag.prop
		} else if value.Exists() && value.Bool(true) {
			p.failAt(value.offset, len(value.scalar()), "expected true or false")
		}
	}
}

func (p *Parser) parseRegisters(list Node) {
	if list.isFlow() {
		for entry := range list.Items() {
			p.parseRegisterEntry(entry)
		}
		return
	}
	for list.Exists() {
		if list.column == 2 {
			list = list.from(p.parseRegularEntries(list))
		}
		if list.Exists() {
			var entry Node
			entry, list = list.cutBlockEntry()
			p.parseRegisterEntry(entry.withoutDash())
		}
	}
}

// parseRegularEntries reads the leading entries that are just as llc prints
// them, which are over a third of a dump, and returns their length.
func (p *Parser) parseRegularEntries(list Node) int {
	start := list.offset - list.column
	p.text, p.pos = p.doc.Text, start
	for end := list.offset + len(list.text); p.pos < end && p.take(regEntryStart) && isDigit(p.peek()); start = p.pos {
		number := p.number("a register number", MaxNumber)
		if !p.take(regEntryClass) {
			break
		}
		classAt := p.pos
		class := p.name()
		if !p.take(regEntryEnd) {
			break
		}
		p.declare(p.listReg(number, start+len(regEntryStart)), class, classAt)
	}
	return max(start-list.offset, 0)
}

func (p *Parser) parseRegisterEntry(entry Node) {
	var id, class, preferred, flags Node
	for field := range entry.entries() {
		switch key, value, _ := field.cutKey(); key {
		case "id":
			id = value
		case "class":
			class = value
		case "preferred-register":
			preferred = value
		case "flags":
			flags = value
		}
	}
	number := id.Int(-1)
	if number < 0 || number > MaxNumber || !isName(class.String()) {
		p.failAt(entry.offset, 1, "expected a register such as `{ id: 0, class: vgpr_32 }`")
	}
	r := p.listReg(uint64(number), id.offset)
	p.declare(r, class.String(), class.offset)

	hint := regHint{preferred: p.headerPhysReg(preferred)}
	if strings.HasPrefix(preferred.String(), "%") {
		hint = regHint{virtual: p.headerVirtualReg(preferred)}
	}
	var words []string
	for flag := range flags.Items() {
		if words = append(words, flag.String()); !isName(flag.String()) {
			p.failAt(flag.offset, 1, "expected a register flag")
		}
	}
	if hint.flags = strings.Join(words, ", "); hint != (regHint{}) {
		put(&p.f.regHints, r, hint)
	}
}

// listReg returns the register of the entry whose number is at offset.
func (p *Parser) listReg(number uint64, offset int) Reg {
	r := p.numberedReg(number)
	if p.declared[r.Index()] {
		p.failAt(offset, 1, "register %%%d is listed twice", number)
	}
	p.f.listed = append(p.f.listed, r)
	return r
}

func isName(text string) bool {
	for i := range len(text) {
		if charKinds[text[i]]&nameChar == 0 {
			return false
		}
	}
	return text != ""
}

// headerPhysReg returns the text of a register, or "" if there is none.
func (p *Parser) headerPhysReg(value Node) string {
	text := value.String()
	if text != "" && (text[0] != '$' && text[0] != '%' || !isName(text[1:])) {
		p.failAt(value.offset, len(value.scalar()), "expected a register")
	}
	return text
}

func (p *Parser) headerVirtualReg(value Node) Reg {
	if value.String() == "" {
		return NoReg
	}
	name, ok := strings.CutPrefix(value.String(), "%")
	if number, isNumber := parseCount(name, MaxNumber); ok && isNumber {
		return p.numberedReg(uint64(number))
	}
	if !ok || !isName(name) || isDigit(name[0]) {
		p.failAt(value.offset, len(value.scalar()), "expected a virtual register")
	}
	return p.namedReg(name)
}

func (p *Parser) parseLiveIns(list Node) {
	for entry := range list.Items() {
		name, ok := strings.CutPrefix(p.headerPhysReg(entry.Get("reg")), "$")
		if !ok {
			p.failAt(entry.offset, 1, "expected a live-in such as `{ reg: '$sgpr0' }`")
		}
		physical, _ := p.symbols.physReg(name)
		p.f.LiveIns = append(p.f.LiveIns, LiveIn{physical, p.headerVirtualReg(entry.Get("virtual-reg")), name})
	}
}
