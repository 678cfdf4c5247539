package mir

import (
	"slices"
	"strconv"
	"strings"
)

// llc starts values in this column, and wraps a mapping in braces after that one.
const (
	valueColumn = 17
	wrapColumn  = 70
)

func appendKey(out []byte, key string) []byte {
	const spaces = "                 "
	out = append(append(out, key...), ':')
	return append(out, spaces[:max(valueColumn-len(key)-1, 1)]...)
}

func appendFlag(out []byte, key string, value bool) []byte {
	return append(strconv.AppendBool(appendKey(out, key), value), '\n')
}

func (f *Function) appendHeader(out []byte) []byte {
	f.addPrintedSections()
	for i := range f.sections {
		out = f.appendSection(out, &f.sections[i])
	}
	return out
}

func (f *Function) appendSection(out []byte, s *section) []byte {
	switch s.key {
	case "name":
		name := s.value.scalar()
		if s.value.String() != f.Name {
			name = quoteYAML(f.Name)
		}
		return append(append(appendKey(out, s.key), name...), '\n')
	case "registers":
		return f.appendRegisters(out)
	case "liveins":
		return f.appendLiveIns(out)
	// llc refuses a function that claims one of these three falsely.
	case "isSSA":
		return appendFlag(out, s.key, f.Props&SSA != 0)
	case "noVRegs":
		return appendFlag(out, s.key, s.value.Bool(false) && len(f.Regs) == 0)
	case "noPhis":
		return appendFlag(out, s.key, s.value.Bool(false) && !slices.ContainsFunc(f.Blocks, (*Block).hasPHI))
	}
	for _, flag := range propKeys {
		if flag.key == s.key {
			return appendFlag(out, s.key, f.Props&flag.prop != 0)
		}
	}
	out = append(out, strings.TrimRight(withoutCommentLines(s.text, '#'), " \t\r\n")...)
	return append(out, '\n')
}

func (b *Block) hasPHI() bool { return b.First != nil && b.First.IsPHI() }

func quoteYAML(text string) string {
	if isName(text) && (isLetter(text[0]) || text[0] == '_') {
		return text
	}
	return strconv.Quote(text)
}

func appendEmptyList(out []byte, key string) []byte { return append(appendKey(out, key), "[]\n"...) }

func (f *Function) appendRegisters(out []byte) []byte {
	if len(f.Regs) == len(f.regNames) {
		return appendEmptyList(out, "registers")
	}
	// The releases before 20, which lack this key, refuse a register's "flags".
	hasFlags := !f.isDump() || f.section("noPhis") != nil
	out = append(out, "registers:\n"...)
	for r := range f.regsToList {
		start := len(out)
		out = appendInt(append(out, regEntryStart...), int64(r.Index()))
		out = append(append(out, regEntryClass...), f.placeName(r)...)
		const beforeFlags = len(", preferred-register: '', ")
		if len(f.regHints) == 0 && hasFlags && len(out)-start+beforeFlags <= wrapColumn {
			out = append(out, regEntryEnd...)
		} else {
			out = f.appendRegHint(out, start, f.regHints[r], hasFlags)
		}
	}
	return out
}

// regsToList yields the registers that have no name.
func (f *Function) regsToList(yield func(Reg) bool) {
	var done []bool
	if len(f.regHints) > 0 {
		done = make([]bool, len(f.Regs))
		for _, r := range f.listed {
			if done[r.Index()] = true; !yield(r) {
				return
			}
		}
	}
	for index := range f.Regs {
		r := Virtual(index)
		skip := done != nil && done[index] || len(f.regNames) > 0 && f.regNames[r] != ""
		if !skip && !yield(r) {
			return
		}
	}
}

// appendRegHint ends the entry whose line starts at out[start].
func (f *Function) appendRegHint(out []byte, start int, hint regHint, hasFlags bool) []byte {
	out = append(append(out, ", preferred-register: '"...), hint.preferred...)
	if hint.virtual != NoReg {
		out = f.appendReg(out, hint.virtual)
	}
	if !hasFlags && hint.flags == "" {
		return append(out, "' }\n"...)
	}
	if out = append(out, "', "...); len(out)-start > wrapColumn {
		out = append(out, "\n      "...)
	}
	return append(append(append(out, "flags: [ "...), hint.flags...), " ] }\n"...)
}

func (f *Function) appendLiveIns(out []byte) []byte {
	if len(f.LiveIns) == 0 {
		return appendEmptyList(out, "liveins")
	}
	out = append(out, "liveins:\n"...)
	for _, in := range f.LiveIns {
		name := in.name
		if in.Physical != NoReg {
			name = f.Names.PhysRegName(in.Physical)
		}
		out = append(append(append(out, "  - { reg: '$"...), name...), "', virtual-reg: '"...)
		if in.Virtual != NoReg {
			out = f.appendReg(out, in.Virtual)
		}
		out = append(out, "' }\n"...)
	}
	return out
}
