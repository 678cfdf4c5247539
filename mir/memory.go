package mir

import (
	"slices"
	"strings"
)

// MemOperand describes one memory access of an instruction.
type MemOperand struct {
	Flags MemFlags
	// Type is zero when the size is unknown.
	Type      Type
	AddrSpace int
	// Offset is in bytes from Value, whose alignment is BaseAlign.
	Offset    int64
	BaseAlign uint64
	// Value is what is accessed, such as "%ir.p" or "%stack.0"; it may be empty.
	Value string
	// TargetFlags are as written, such as `"amdgpu-noclobber"` with its quotes.
	TargetFlags string
	// Ordering is the scope and orderings of an atomic access, such as `syncscope("agent") seq_cst`.
	Ordering string
	// Metadata is as written, such as "!tbaa !3, !range !7".
	Metadata string
}

// MemFlags are the properties of a memory access.
type MemFlags uint16

// The memory flags.
const (
	Loads MemFlags = 1 << iota
	Stores
	Volatile
	NonTemporal
	Dereferenceable
	Invariant
	Atomic
)

// memFlagNames are in the order that llc prints.
var memFlagNames = [...]struct {
	name string
	flag MemFlags
}{
	{"volatile", Volatile},
	{"non-temporal", NonTemporal},
	{"dereferenceable", Dereferenceable},
	{"invariant", Invariant},
}

// Bytes is the size of the access, or zero if that is unknown.
func (m *MemOperand) Bytes() uint64 { return uint64(m.Type.Bits()+7) / 8 }

// Align is the alignment of the address that is accessed.
func (m *MemOperand) Align() uint64 {
	both := m.BaseAlign | uint64(m.Offset)
	return both & -both
}

// Slice returns the access of type t that starts offset bytes into m. The range
// of the values that m may load says nothing about it.
func (m MemOperand) Slice(offset int64, t Type) MemOperand {
	m.Offset, m.Type = m.Offset+offset, t
	if m.Value == "" {
		// Without a value to start from, llc keeps only the alignment of the slice itself.
		m.BaseAlign = m.Align()
	}
	if strings.Contains(m.Metadata, "!range ") {
		kept := slices.DeleteFunc(strings.Split(m.Metadata, ", "), func(item string) bool { return strings.HasPrefix(item, "!range ") })
		m.Metadata = strings.Join(kept, ", ")
	}
	return m
}

func (m *MemOperand) appendText(out []byte) []byte {
	out = append(out, '(')
	for _, f := range memFlagNames {
		if m.Flags&f.flag != 0 {
			out = append(append(out, f.name...), ' ')
		}
	}
	out = appendIfAny(out, "", m.TargetFlags, " ")
	verb, preposition := "load ", " from "
	switch m.Flags & (Loads | Stores) {
	case Stores:
		verb, preposition = "store ", " into "
	case Loads | Stores:
		verb, preposition = "load store ", " on "
	}
	out = appendIfAny(append(out, verb...), "", m.Ordering, " ")
	if m.Type == 0 {
		out = append(out, "unknown-size"...)
	} else {
		out = append(m.Type.appendText(append(out, '(')), ')')
	}
	out = m.appendAddress(out, preposition)
	if align := m.Align(); m.BaseAlign != 0 {
		if align != m.Bytes() && m.Type != Token {
			out = appendInt(append(out, ", align "...), int64(align))
		}
		if align != m.BaseAlign {
			out = appendInt(append(out, ", basealign "...), int64(m.BaseAlign))
		}
	}
	out = appendIfAny(out, ", ", m.Metadata, "")
	if m.AddrSpace != 0 {
		out = appendInt(append(out, ", addrspace "...), int64(m.AddrSpace))
	}
	return append(out, ')')
}

const unknownAddress = "unknown-address"

func (m *MemOperand) appendAddress(out []byte, preposition string) []byte {
	if m.Value == "" && m.Offset != 0 {
		out = append(append(out, preposition...), unknownAddress...)
	}
	out = appendIfAny(out, preposition, m.Value, "")
	switch {
	case m.Offset > 0:
		out = appendInt(append(out, " + "...), m.Offset)
	case m.Offset < 0:
		out = appendInt(append(out, " - "...), -m.Offset)
	}
	return out
}

// appendIfAny appends text between before and after, unless it is empty.
func appendIfAny(out []byte, before, text, after string) []byte {
	if text == "" {
		return out
	}
	return append(append(append(out, before...), text...), after...)
}

// IsPlainAccess reports whether in's memory operands show it to be neither volatile nor atomic.
func (in *Instr) IsPlainAccess() bool {
	return len(in.Mem) > 0 && !slices.ContainsFunc(in.Mem, func(m MemOperand) bool { return m.Flags&(Volatile|Atomic) != 0 })
}

// IsInvariantAccess reports whether all of in's memory operands are invariant.
func (in *Instr) IsInvariantAccess() bool {
	return !slices.ContainsFunc(in.Mem, func(m MemOperand) bool { return m.Flags&Invariant == 0 })
}
