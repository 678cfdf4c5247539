package mir

import (
	"math/bits"
	"slices"
	"strings"
)

// instrFlagNames is indexed by bit number, which is also the order that llc prints.
var instrFlagNames = [...]string{
	"frame-setup", "frame-destroy", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc",
	"nuw", "nsw", "exact", "nofpexcept", "nomerge", "unpredictable", "noconvergent", "nneg",
	"disjoint", "nusw", "samesign", "inbounds",
}

// InstrFlag returns the flag that MIR spells as name, such as "nsw".
func InstrFlag(name string) (InstrFlags, bool) {
	i := slices.Index(instrFlagNames[:], name)
	if i < 0 {
		return 0, false
	}
	return 1 << i, true
}

// String lists the flags as MIR does.
func (flags InstrFlags) String() string {
	return strings.TrimSuffix(string(flags.appendWords(nil)), " ")
}

// appendWords puts a space after each word.
func (flags InstrFlags) appendWords(out []byte) []byte {
	for rest := uint32(flags) & (1<<len(instrFlagNames) - 1); rest != 0; rest &= rest - 1 {
		out = append(append(out, instrFlagNames[bits.TrailingZeros32(rest)]...), ' ')
	}
	return out
}

// RegFlag returns the flags that a word before a register stands for, such as "implicit-def".
func RegFlag(name string) (RegFlags, bool) {
	switch name {
	case "implicit":
		return Implicit, true
	case "implicit-def":
		return Implicit | Def, true
	case "killed":
		return Killed, true
	case "dead":
		return Dead, true
	case "undef":
		return Undef, true
	case "renamable":
		return Renamable, true
	case "def":
		return Def, true
	case "early-clobber":
		return EarlyClobber, true
	case "internal":
		return Internal, true
	case "debug-use": // llc infers it from the opcode
		return 0, true
	}
	return 0, false
}
