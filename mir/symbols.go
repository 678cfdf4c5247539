package mir

import (
	"encoding/binary"
	"reflect"
	"strings"
	"sync"
)

// symbols remembers what names and phrases mean on a target. A file uses a few hundred, over and over.
type symbols struct {
	names    Names
	dialect  Dialect
	heads    memo[head]
	operands memo[Operand]
	suffixes memo[regSuffix]
	places   memo[place]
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
	if !reflect.ValueOf(names).Comparable() || s.names != names {
		*s = symbols{names: names, dialect: dialect}
	}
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

// find is nil for a name that is not there. The value is valid until the next add.
func (m *memo[V]) find(name string) *V {
	if name == "" {
		return nil
	}
	slots := &m[hashName(name)]
	for i := range slots {
		if slots[i].name == name {
			return &slots[i].value
		}
	}
	return nil
}

func (m *memo[V]) add(name string, value V) {
	slots := &m[hashName(name)]
	slots[1] = slots[0]
	slots[0].name, slots[0].value = strings.Clone(name), value
}

// hashName mixes the first and the last bytes.
func hashName(name string) uint8 {
	const mixer = 0x9e3779b97f4a7c15
	h := uint64(len(name))
	switch n := len(name); {
	case n >= wordBytes:
		h += wordAt(name, 0)*mixer>>8 + wordAt(name, max(0, n-2*wordBytes))*mixer>>16 + wordAt(name, n-wordBytes)
	case n >= 4:
		h += uint64(binary.LittleEndian.Uint32([]byte(name[:4])))<<32 | uint64(binary.LittleEndian.Uint32([]byte(name[n-4:])))
	case n > 0:
		h += uint64(name[0])<<24 | uint64(name[n/2])<<16 | uint64(name[n-1])<<8
	}
	return uint8(h * mixer >> 56)
}

func (s *symbols) opcode(name string) (opcodeSymbol, bool) {
	op, ok := s.names.Opcode(name)
	if !ok {
		return opcodeSymbol{op: UnknownOpcode}, false
	}
	symbol := opcodeSymbol{op: op, desc: s.names.Describe(op)}
	for _, o := range symbol.desc.Operands {
		symbol.constrains = symbol.constrains || o.EarlyClobber || o.TiedTo >= 0
	}
	return symbol, true
}

func (s *symbols) physReg(name string) (Reg, bool) {
	if name == "noreg" {
		return NoReg, true
	}
	return s.names.PhysReg(name)
}

func (s *symbols) place(name string) (found place) {
	if known := s.places.find(name); known != nil {
		return *known
	}
	if class, ok := s.names.Class(name); ok {
		found.class = class
	} else if bank, ok := s.names.Bank(name); ok {
		found.bank = bank
	} else {
		found.isForeign = name != "_"
	}
	s.places.add(name, found)
	return found
}

func (s *symbols) typeOf(text string) (Type, bool) { return ParseType(text, s.names.PointerBits) }
