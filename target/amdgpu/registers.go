package amdgpu

import (
	"slices"
	"strconv"
	"strings"

	"rwc/mir"
	"rwc/target/amdgpu/isa"
)

var (
	// stackRegs are the stack, frame and base pointers of the calling convention.
	stackRegs        = [...]mir.Reg{isa.MustReg("sgpr32"), isa.MustReg("sgpr33"), isa.MustReg("sgpr34")}
	firstCalleeSaved = [...]mir.Reg{isa.MustReg("sgpr4"), isa.MustReg("vgpr40"), isa.MustReg("agpr32")}
	halfClass        = isa.MustClass("vgpr_16")
)

func (arch) Condition() mir.Reg { return isa.SCC }

func (arch) Overlaps(a, b mir.Reg) bool {
	if a == b {
		return true
	}
	aFirst, aBits := isa.RegSpan(a)
	bFirst, bBits := isa.RegSpan(b)
	return aFirst < bFirst+bBits && bFirst < aFirst+aBits && a != mir.NoReg && b != mir.NoReg
}

func (arch) Covers(whole, part mir.Reg) bool {
	if whole == part {
		return true
	}
	first, bits := isa.RegSpan(whole)
	partFirst, partBits := isa.RegSpan(part)
	return first <= partFirst && partFirst+partBits <= first+bits && part != mir.NoReg
}

func (arch) IsReserved(r mir.Reg) bool {
	switch name := isa.RegName(r); name[:min(3, len(name))] {
	case "sgp":
		return strings.HasPrefix(name, "sgpr_null") || r == stackRegs[0] || r == stackRegs[1] || r == stackRegs[2]
	case "scc", "vcc", "vgp", "agp":
		return false
	}
	return true
}

func (a arch) IsInherited(r mir.Reg) bool { return r != isa.M0 && a.IsReserved(r) }

// IsCalleeSaved takes the widest set among the conventions of callable functions.
// Kernels and shaders, which end in other ways, have no caller.
func (arch) IsCalleeSaved(r mir.Reg, ret mir.Opcode) bool {
	if !hasPrefix(isa.OpcodeName(ret), "S_SETPC", "SI_TCRETURN", "SI_WHOLE_WAVE") && isa.OpcodeName(ret) != "SI_RETURN" {
		return false
	}
	first, bits := isa.RegSpan(r)
	return slices.ContainsFunc(firstCalleeSaved[:], func(saved mir.Reg) bool {
		start, _ := isa.RegSpan(saved)
		return strings.HasPrefix(isa.RegName(r), isa.RegName(saved)[:len("sgpr")]) && first+bits > start
	})
}

func (arch) PhysBits(r mir.Reg) int {
	_, bits := isa.RegSpan(r)
	return bits
}

func (arch) PhysBank(r mir.Reg) mir.Bank { return isa.RegBank(r) }

func (arch) PhysPart(r mir.Reg, sub mir.SubReg) (mir.Reg, bool) {
	if sub == 0 {
		return r, true
	}
	first, bits := isa.RegSpan(r)
	offset, partBits := isa.SubRegSpan(sub)
	if offset+partBits > bits || partBits == bits {
		return mir.NoReg, false
	}
	return isa.RegAt(first+offset, partBits)
}

func (arch) ClassBits(c mir.Class) int { return isa.DescribeClass(c).Bits }

func (arch) ClassBank(c mir.Class) mir.Bank { return isa.DescribeClass(c).Bank }

func (arch) IsSubClass(c, of mir.Class) bool { return isa.DescribeClass(of).Includes(c) }

func (arch) LaneMaskBank() mir.Bank { return isa.VCCBank }

func (arch) IsPerLane(b mir.Bank) bool { return b == isa.VGPRBank || b == isa.AGPRBank }

func (arch) SubRegSpan(sub mir.SubReg) (offset, bits int) { return isa.SubRegSpan(sub) }

func (arch) SubRegAt(offset, bits int) (mir.SubReg, bool) { return isa.SubRegAt(offset, bits) }

func (p *processor) InClass(r mir.Reg, c mir.Class) bool { return isa.DescribeClass(c).Holds(r) }

func (p *processor) OperandClass(op mir.Opcode, i int) mir.Class {
	if d := isa.Describe(op); d != nil && i < len(d.Slots) {
		return p.gpu.Class(&d.Slots[i])
	}
	return 0
}

const maxTupleDwords = 32

func (p *processor) ClassFor(bank mir.Bank, bits int) mir.Class {
	switch dwords := (bits + 31) / 32; {
	case bank == isa.VCCBank:
		return p.usualClasses[bank][p.Lanes()/32]
	case bank == isa.VGPRBank && bits > 0 && bits <= 16 && p.gpu.Has(featureRealTrue16):
		return halfClass
	case dwords <= maxTupleDwords:
		return p.usualClasses[bank][dwords]
	}
	return 0
}

// findUsualClasses fills p.usualClasses with those that llc's selectors choose.
func (p *processor) findUsualClasses() {
	aligned := ""
	if p.gpu.Has(featureAlignedVGPRs) {
		aligned = "_align2"
	}
	for dwords := 1; dwords <= maxTupleDwords; dwords++ {
		bits := strconv.Itoa(32 * dwords)
		names := [...]string{isa.SGPRBank: "sgpr_" + bits, isa.VGPRBank: "vreg_" + bits + aligned, isa.AGPRBank: "areg_" + bits + aligned, isa.VCCBank: ""}
		switch dwords {
		case 1:
			names = [...]string{isa.SGPRBank: "sreg_32", isa.VGPRBank: "vgpr_32", isa.AGPRBank: "agpr_32", isa.VCCBank: "sreg_32_xm0_xexec"}
		case 2:
			names[isa.SGPRBank], names[isa.VCCBank] = "sreg_64", "sreg_64_xexec"
		}
		for bank, name := range names {
			p.usualClasses[bank][dwords], _ = isa.Class(name)
		}
	}
}

type narrowing struct {
	have, want mir.Class
	sub        mir.SubReg
}

func (p *processor) Narrow(have mir.Class, sub mir.SubReg, want mir.Class) (mir.Class, bool) {
	if sub == 0 && (want == 0 || p.IsSubClass(have, want)) && isa.DescribeClass(have).Allocatable {
		return have, true
	}
	// A slot holds a whole question above its answer, so goroutines can share it without a lock.
	const mixer = 0x9e3779b97f4a7c15
	question := uint64(have)<<48 | uint64(want)<<32 | uint64(sub)<<16
	slot := &p.narrowed[question*mixer>>(64-narrowedBits)]
	known := slot.Load()
	if known>>16 != question>>16 {
		known = question | uint64(p.remembered(narrowing{have, want, sub}))
		slot.Store(known)
	}
	return mir.Class(known), mir.Class(known) != 0
}

// narrowedBits sizes the cache in front of remembered.
const narrowedBits = 9

func (p *processor) remembered(n narrowing) mir.Class {
	found, ok := p.searched.Load(n)
	if !ok {
		found, _ = p.searched.LoadOrStore(n, p.searchClasses(n))
	}
	return found.(mir.Class)
}

// searchClasses relies on LLVM's order, in which a class comes before its subclasses.
func (p *processor) searchClasses(n narrowing) mir.Class {
	if n.have == 0 && n.want == 0 {
		return 0
	}
	have, want := isa.DescribeClass(n.have), isa.DescribeClass(n.want)
	for c := mir.Class(1); c < isa.NumClasses; c++ {
		if n.have != 0 && !have.Includes(c) || n.sub == 0 && n.want != 0 && !want.Includes(c) {
			continue
		}
		if c != isa.LaneMaskClass && isa.DescribeClass(c).Allocatable && p.isAligned(c) && (n.sub == 0 || p.partsLieIn(c, n.sub, n.want)) {
			return c
		}
	}
	return 0
}

func (p *processor) partsLieIn(c mir.Class, sub mir.SubReg, want mir.Class) bool {
	for r := range isa.DescribeClass(c).Members {
		if part, ok := p.PhysPart(r, sub); !ok || want != 0 && !p.InClass(part, want) {
			return false
		}
	}
	return true
}

// isAligned reports whether c respects the even alignment that some processors ask of vector tuples.
func (p *processor) isAligned(c mir.Class) bool {
	return !p.gpu.Has(featureAlignedVGPRs) || p.ClassBits(c) <= 32 || !p.IsPerLane(p.ClassBank(c)) ||
		strings.Contains(isa.ClassName(c), "align2")
}

func (arch) PhysOffset(r mir.Reg) int {
	offset, _ := isa.RegSpan(r)
	return offset
}

func (arch) PhysAt(offset, bits int) (mir.Reg, bool) { return isa.RegAt(offset, bits) }
