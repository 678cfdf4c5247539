package isa

import (
	"strings"
	"sync/atomic"

	"rwc/mir"
	"rwc/target/amdgpu/isa/internal/packed"
)

// The register banks.
const (
	SGPRBank mir.Bank = iota + 1
	VGPRBank
	AGPRBank
	VCCBank // lane masks
)

// The registers that instructions name implicitly.
var (
	SCC    = MustReg("scc")
	VCC    = MustReg("vcc")
	VCCLo  = MustReg("vcc_lo")
	Exec   = MustReg("exec")
	ExecLo = MustReg("exec_lo")
	M0     = MustReg("m0")
	Mode   = MustReg("mode")
)

// Reg finds a physical register by its name in MIR.
func Reg(name string) (mir.Reg, bool) {
	r, ok := regNames.Find(name)
	return mir.Reg(r), ok
}

// NumRegs is the number of physical registers, with $noreg.
func NumRegs() int { return regNames.Len() }

// MustReg is Reg for a name in Go source.
func MustReg(name string) mir.Reg { return must(name, Reg) }

// RegName returns the name of a physical register.
func RegName(r mir.Reg) string { return regNames.At(int(r)) }

// RegSpan places a physical register in one imaginary register file, in which
// registers alias exactly where their bits overlap.
func RegSpan(r mir.Reg) (first, bits int) { return regPlaces.At(int(r)) }

// RegAt undoes RegSpan.
func RegAt(first, bits int) (mir.Reg, bool) {
	key := packed.Span(first, bits)
	r, ok := regSpans.Find(string(key[:]))
	return mir.Reg(r), ok
}

// RegBank returns the bank of a physical register. The special ones are all scalar.
func RegBank(r mir.Reg) mir.Bank {
	switch name := RegName(r); {
	case strings.HasPrefix(name, "vgpr"):
		return VGPRBank
	case strings.HasPrefix(name, "agpr"):
		return AGPRBank
	}
	return SGPRBank
}

// SubReg finds a subregister index by name.
func SubReg(name string) (mir.SubReg, bool) {
	sub, ok := subRegNames.Find(name)
	return mir.SubReg(sub), ok && sub != 0
}

// SubRegName returns the name of a subregister index, or "" if the number is none.
func SubRegName(sub mir.SubReg) string {
	if int(sub) >= NumSubRegs() {
		return ""
	}
	return subRegNames.At(int(sub))
}

// NumSubRegs is one more than the highest index.
func NumSubRegs() int { return subRegNames.Len() }

// SubRegSpan returns the bits that an index selects.
func SubRegSpan(sub mir.SubReg) (offset, bits int) { return subRegPlaces.At(int(sub)) }

// SubRegAt undoes SubRegSpan.
func SubRegAt(offset, bits int) (mir.SubReg, bool) {
	if (offset|bits)%subRegUnit != 0 || uint(offset) > widestTuple || uint(bits) > widestTuple {
		return 0, false
	}
	sub := subRegsByPlace[bits/subRegUnit][offset/subRegUnit]
	return sub, sub != 0
}

// An index selects whole halves of registers, in a tuple of at most 32.
const subRegUnit, widestTuple = 16, 1024

var subRegsByPlace = func() (table [widestTuple/subRegUnit + 1][widestTuple/subRegUnit + 1]mir.SubReg) {
	for sub := mir.SubReg(NumSubRegs() - 1); sub > 0; sub-- {
		if offset, bits := SubRegSpan(sub); offset+bits <= widestTuple {
			table[bits/subRegUnit][offset/subRegUnit] = sub
		}
	}
	return table
}()

// NumClasses is the number of register classes in LLVM 22, and one for none.
const NumClasses = 897

// RegClass describes a register class.
type RegClass struct {
	Bits        int
	Allocatable bool
	// The kinds of register that it holds; special registers count as SGPRs.
	HasVGPRs, HasAGPRs, HasSGPRs bool
	// Bank is zero for a class that mixes scalar and vector registers.
	Bank mir.Bank

	subClasses, members packed.Set
}

// Class finds a register class by its name in MIR.
func Class(name string) (mir.Class, bool) {
	c, ok := classNames.Find(name)
	return mir.Class(c), ok && c != 0
}

// MustClass is Class for a name in Go source.
func MustClass(name string) mir.Class { return must(name, Class) }

// ClassName returns the name of a register class.
func ClassName(c mir.Class) string { return classNames.At(int(c)) }

var classes [NumClasses]atomic.Pointer[RegClass]

// DescribeClass returns the facts about c; class zero is empty.
func DescribeClass(c mir.Class) *RegClass {
	if d := classes[c].Load(); d != nil {
		return d
	}
	return decodeClass(c)
}

// LaneMaskClass holds the i1 values of SelectionDAG until they become SGPRs.
var LaneMaskClass = MustClass("vreg_1")

func decodeClass(c mir.Class) *RegClass {
	r := record(packed.Classes, int(c))
	class := &RegClass{r.Int(), r.Bool(), r.Bool(), r.Bool(), r.Bool(), 0, r.Set(), r.Set()}
	switch {
	case c == LaneMaskClass:
		class.Bank = VCCBank
	case class.HasSGPRs == (class.HasVGPRs || class.HasAGPRs):
	case class.HasSGPRs:
		class.Bank = SGPRBank
	case class.HasVGPRs:
		class.Bank = VGPRBank
	default:
		class.Bank = AGPRBank
	}
	return publish(&classes[c], class)
}

// Holds reports whether the physical register r is in the class.
func (c *RegClass) Holds(r mir.Reg) bool { return c.members.Has(int(r)) }

// Includes reports whether sub is the class or one of its subclasses.
func (c *RegClass) Includes(sub mir.Class) bool { return c.subClasses.Has(int(sub)) }

// Members yields the registers of the class.
func (c *RegClass) Members(yield func(mir.Reg) bool) {
	c.members.All(func(r int) bool { return yield(mir.Reg(r)) })
}
