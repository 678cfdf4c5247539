package mir

import (
	"encoding/binary"
	"strings"
	"sync"
)

// symbols remembers the target's answers about names. A file uses a few hundred
// of its tens of thousands, over and over. Only known names are kept.
type symbols struct {
	names      Names
	dialect    Dialect
	opcodes    memo[opcodeSymbol]
	physRegs   memo[Reg]
	subRegs    memo[SubReg]
	places     memo[place]
	intrinsics memo[string]
	types      memo[Type]
}

type opcodeSymbol struct {
	op   Opcode
	desc *Desc
	// constrains is set if an operand is tied or early-clobber.
	constrains bool
}

// place is what follows a register's colon: a class, a bank or neither.
type place struct {
	class     Class
	bank      Bank
	isForeign bool
}

func newSymbols(names Names) *symbols {
	dialect, ok := names.(Dialect)
	if !ok {
		dialect = plainDialect{}
	}
	s, ok := spareSymbols.Get().(*symbols)
	if !ok {
		s = new(symbols)
	}
	*s = symbols{names: names, dialect: dialect}
	return s
}

// spareSymbols spares the checkers, which copy thousands of tiny functions, a table for each.
var spareSymbols sync.Pool

// ParseDocument is Parser.Parse for a caller that has no parser to keep.
func ParseDocument(names Names, f *Function, doc Document) error {
	p := NewParser(names)
	defer spareSymbols.Put(p.symbols)
	return p.Parse(f, doc)
}

// memo is a small cache by name, several times quicker than a map. Each name
// has two slots, the more recent first.
type memo[V any] [256][2]struct {
	name  string
	value V
}

// get returns what find says of name.
func (m *memo[V]) get(name string, find func(string) (V, bool)) (V, bool) {
	slots := &m[hashName(name)]
	for i := range slots {
		if slots[i].name == name && name != "" {
			return slots[i].value, true
		}
	}
	value, ok := find(name)
	if ok {
		slots[1] = slots[0]
		slots[0].name, slots[0].value = strings.Clone(name), value
	}
	return value, ok
}

// hashName mixes the first and the last eight bytes.
func hashName(name string) uint8 {
	const mixer = 0x9e3779b97f4a7c15
	h := uint64(len(name))
	if len(name) >= 8 {
		h += binary.LittleEndian.Uint64([]byte(name[:8]))*mixer>>8 + binary.LittleEndian.Uint64([]byte(name[len(name)-8:]))
	} else {
		for i := range len(name) {
			h = h<<8 | uint64(name[i])
		}
	}
	return uint8(h * mixer >> 56)
}

func (s *symbols) opcode(name string) (opcodeSymbol, bool) {
	return s.opcodes.get(name, func(name string) (opcodeSymbol, bool) {
		op, ok := s.names.Opcode(name)
		if !ok {
			return opcodeSymbol{op: UnknownOpcode}, false
		}
		symbol := opcodeSymbol{op: op, desc: s.names.Describe(op)}
		for _, o := range symbol.desc.Operands {
			symbol.constrains = symbol.constrains || o.EarlyClobber || o.TiedTo >= 0
		}
		return symbol, true
	})
}

func (s *symbols) physReg(name string) (Reg, bool) {
	if name == "noreg" {
		return NoReg, true
	}
	return s.physRegs.get(name, s.names.PhysReg)
}

func (s *symbols) subReg(name string) (SubReg, bool) {
	return s.subRegs.get(name, s.names.SubReg)
}

func (s *symbols) place(name string) place {
	if name == "_" {
		return place{}
	}
	found, _ := s.places.get(name, func(name string) (place, bool) {
		if class, ok := s.names.Class(name); ok {
			return place{class: class}, true
		}
		if bank, ok := s.names.Bank(name); ok {
			return place{bank: bank}, true
		}
		return place{isForeign: true}, false
	})
	return found
}

// intrinsic returns a name that outlives the document, so that passes may keep it as a key.
func (s *symbols) intrinsic(name string) string {
	base, _ := s.intrinsics.get(name, func(name string) (string, bool) {
		return strings.Clone(s.dialect.BaseIntrinsic(name)), true
	})
	return base
}

func (s *symbols) typeOf(text string) (Type, bool) {
	if strings.HasPrefix(text, "s") {
		return ParseType(text, nil)
	}
	return s.types.get(text, func(text string) (Type, bool) { return ParseType(text, s.names.PointerBits) })
}
