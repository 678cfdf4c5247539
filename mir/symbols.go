package mir

import "strings"

// symbols remembers the target's answers about names. A file uses a few hundred
// of its tens of thousands, over and over. Only known names are kept.
type symbols struct {
	names    Names
	dialect  Dialect
	opcodes  map[string]opcodeSymbol
	physRegs map[string]Reg
	subRegs  map[string]SubReg
	places   map[string]place
	types    map[string]Type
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

func newSymbols(names Names) symbols {
	dialect, ok := names.(Dialect)
	if !ok {
		dialect = plainDialect{}
	}
	return symbols{
		names: names, dialect: dialect, opcodes: map[string]opcodeSymbol{}, physRegs: map[string]Reg{"noreg": NoReg},
		subRegs: map[string]SubReg{}, places: map[string]place{}, types: map[string]Type{},
	}
}

func remember[V any](known map[string]V, name string, find func(string) (V, bool)) (V, bool) {
	value, ok := known[name]
	if !ok {
		if value, ok = find(name); ok {
			known[strings.Clone(name)] = value
		}
	}
	return value, ok
}

func (s *symbols) opcode(name string) (opcodeSymbol, bool) {
	return remember(s.opcodes, name, func(name string) (opcodeSymbol, bool) {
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
	return remember(s.physRegs, name, s.names.PhysReg)
}

func (s *symbols) subReg(name string) (SubReg, bool) {
	return remember(s.subRegs, name, s.names.SubReg)
}

func (s *symbols) place(name string) place {
	if name == "_" {
		return place{}
	}
	found, _ := remember(s.places, name, func(name string) (place, bool) {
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

func (s *symbols) typeOf(text string) (Type, bool) {
	if text != "" && text[0] == 's' {
		return parseElementType(text, nil)
	}
	return remember(s.types, text, func(text string) (Type, bool) { return ParseType(text, s.names.PointerBits) })
}
