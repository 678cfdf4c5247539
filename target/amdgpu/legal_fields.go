package amdgpu

import (
	"math"
	"slices"
	"strings"

	"rwc/mir"
	"rwc/target"
	"rwc/target/amdgpu/isa"
)

// The bits of a source's modifiers.
const (
	modifierNeg     = 1 << 0
	modifierAbs     = 1 << 1 // in a packed instruction, negates the high half
	modifierOpSel   = 1 << 2
	modifierOpSelHi = 1 << 3 // in src0 of an unpacked instruction, selects the result's half
	modifierSext    = 1 << 4
)

// The largest values of SDWA's fields.
const (
	sdwaDword    = 6 // a selector that takes all 32 bits
	sdwaPreserve = 2 // the dst_unused that keeps the rest of the result
)

var (
	featureIntClamp           = isa.MustFeature("int-clamp-insts")
	featureSDWAOmod           = isa.MustFeature("sdwa-omod")
	featureSDWACompareClamp   = isa.MustFeature("sdwa-out-mods-vopc")
	featureGDS                = isa.MustFeature("gds")
	featureGFX90A             = isa.MustFeature("gfx90a-insts")
	featureFlatOffsets        = isa.MustFeature("flat-inst-offsets")
	featureFlatOffsetBug      = isa.MustFeature("flat-segment-offset-bug")
	featureNegativeScratchBug = isa.MustFeature("negative-scratch-offset-bug")
	featureOddScratchBug      = isa.MustFeature("negative-unaligned-scratch-offset-bug")
)

// fields checks the operands that are bits of the encoding.
func (j judge) fields() *target.Illegal {
	for i := range j.d.Slots {
		o := &j.in.Operands[i]
		if o.Kind != mir.ImmKind || o.Imm == 0 && j.d.zeroFits>>i&1 != 0 {
			continue
		}
		if j.d.Slots[i].Format == 0 && j.d.In(isa.Encodings) && !j.fieldHolds(j.d.Instr, i, o.Imm) && !j.marksNullAccess(i) {
			return illegal("%s cannot be %d on %s", j.d.Operands[i].Name, o.Imm, j.spec.CPU)
		}
	}
	return nil
}

// marksNullAccess reports whether field i is the offset of -1 that llc gives a buffer
// access of the null private pointer. Such an access is undefined wherever it leads.
func (j judge) marksNullAccess(i int) bool {
	vaddr := j.d.Index("vaddr")
	if j.in.Operands[i].Imm != -1 || i != j.d.Index("offset") || !j.d.In(isa.MUBUF) || vaddr < 0 {
		return false
	}
	def := j.f.Def(j.in.Operands[vaddr].Reg)
	if def == nil {
		return false
	}
	source, ok := j.Move(j.f, def)
	return ok && def.Operands[source].IsImm() && def.Operands[source].Imm == -1
}

// fieldHolds reports whether field i can be v. It allows anything in a field that it does not know.
func (p *processor) fieldHolds(d *isa.Instr, i int, v int64) bool {
	if low, high, ok := p.FieldRange(d.Opcode, i); ok && (v < low || v > high) {
		return false
	}
	if n := slices.Index(d.Mods[:], i); n >= 0 {
		fixedHalves := d.In(isa.DOT) && d.In(isa.VOP3P) && p.hasFeature("gfx940-insts")
		return v&^p.modifierMask(d, n) == 0 && (!fixedHalves || v&(modifierOpSel|modifierOpSelHi) == modifierOpSelHi)
	}
	switch d.Slots[i].Name {
	case "dpp_ctrl":
		return p.hasLanePattern(d, v)
	case "cpol":
		return p.hasCachePolicy(d, v)
	case "offset":
		return v >= 0 || v%4 == 0 || !d.In(isa.FlatScratch) || !p.gpu.Has(featureOddScratchBug)
	}
	return true
}

func (p *processor) FieldRange(op mir.Opcode, i int) (low, high int64, ok bool) {
	d := isa.Describe(op)
	if d == nil || i >= len(d.Slots) || !d.In(isa.Encodings) {
		return 0, 0, false
	}
	if n := slices.Index(d.Mods[:], i); n >= 0 {
		return 0, p.modifierMask(d, n), true
	}
	switch d.Slots[i].Name {
	case "clamp": // llc prints a true i1 as 1 or as -1
		return onlyIf(p.clamps(d), -1), onlyIf(p.clamps(d), 1), true
	case "omod":
		return 0, onlyIf(!d.In(isa.SDWA) || p.gpu.Has(featureSDWAOmod), 3), true
	case "gds":
		return onlyIf(p.gpu.Has(featureGDS), -1), onlyIf(p.gpu.Has(featureGDS), 1), true
	case "dst_sel":
		return onlyIf(d.Src[2] >= 0, sdwaDword), sdwaDword, true // an accumulator is written whole
	case "src0_sel", "src1_sel":
		return 0, sdwaDword, true
	case "dst_unused":
		return 0, sdwaPreserve, true
	case "byte_sel":
		return 0, 3, true
	case "row_mask", "bank_mask", "dmask", "op_sel", "op_sel_hi", "neg_lo", "neg_hi":
		return 0, 15, true
	case "offset0", "offset1", "bitop3":
		return 0, math.MaxUint8, true
	case "offset":
		bits, signed := p.offsetField(d)
		return onlyIf(signed, -1<<bits), 1<<bits - 1, d.In(isa.Memory)
	case "simm16":
		low, high = simm16Range(d)
		return low, high, true
	}
	return 0, 0, false
}

func onlyIf(allowed bool, v int64) int64 {
	if allowed {
		return v
	}
	return 0
}

// modifierMask is the modifiers that source n can have.
func (p *processor) modifierMask(d *isa.Instr, n int) int64 {
	mask := int64(modifierNeg | modifierAbs)
	switch {
	case d.In(isa.VOP3P):
		return mask | modifierOpSel | modifierOpSelHi
	case d.In(isa.SDWA):
		return onlyIf(!strings.Contains(d.Name, "8_sdwa"), mask|modifierSext) // 8-bit floats take none
	case d.In(isa.VOP3) && d.NumDefs == 2: // the scalar result takes the bits of abs
		return modifierNeg
	case d.Index("op_sel") < 0 && d.Index("byte_sel") < 0:
		return mask
	case d.In(isa.DOT) && n < 2: // these sources are read whole
		return mask | onlyIf(n == 0 && d.Operands[0].Bits >= 32, modifierOpSelHi)
	}
	// A 16-bit register is a half already.
	return mask | onlyIf(d.Src[n] < 0 || d.Operands[d.Src[n]].Bits != 16, modifierOpSel) |
		onlyIf(n == 0 && d.Operands[0].Bits >= 32, modifierOpSelHi)
}

func (p *processor) clamps(d *isa.Instr) bool {
	if d.In(isa.SDWA) {
		return !strings.HasPrefix(d.Name, "V_CMP") || p.gpu.Has(featureSDWACompareClamp)
	}
	return d.In(isa.FPClamp) || p.gpu.Has(featureIntClamp)
}

// hasLanePattern reports whether this processor has a value of dpp_ctrl.
func (p *processor) hasLanePattern(d *isa.Instr, ctrl int64) bool {
	switch row := ctrl >> 4; {
	case slices.ContainsFunc(d.Operands, func(o mir.OperandDesc) bool { return o.Bits == 64 }) && !d.Unencoded:
		return row == 0x15 && p.hasFeature("dpp-64bit")
	case ctrl >= 0 && ctrl <= 0xff, ctrl == 0x140, ctrl == 0x141: // quad_perm, row mirrors
		return true
	case row >= 0x10 && row <= 0x12: // row shifts and rotation
		return ctrl&15 != 0
	case row == 0x13 && ctrl&3 == 0, ctrl == 0x142, ctrl == 0x143: // wave shifts, row broadcasts
		return p.gpu.Generation < 10
	case row == 0x15: // row_share, or row_newbcast
		return p.gpu.Generation >= 10 || p.gpu.Has(featureGFX90A)
	default: // row_xmask
		return row == 0x16 && p.gpu.Generation >= 10
	}
}

func (p *processor) hasCachePolicy(d *isa.Instr, policy int64) bool {
	const glc, slc, dlc, scc = 1, 2, 4, 16
	// GFX12 has a temporal hint in bits 0 to 2, then the scope, and flags.
	const highHint, deviceScope, hintScopeAndVolatility, swizzle, scaleOffset = 4, 16, 0x3f, 1 << 6, 1 << 11
	if d.In(isa.AtomicRet|isa.AtomicNoRet) && d.In(isa.AtomicRet) != (policy&glc != 0) {
		return false // this bit asks for the old value
	}
	var mask int64
	switch generation := p.gpu.Generation; {
	case generation >= 12:
		mask = hintScopeAndVolatility | swizzle | scaleOffset
		if d.In(isa.SMEM) || d.In(isa.AtomicRet|isa.AtomicNoRet) && policy&deviceScope == 0 {
			mask &^= highHint
		}
	case d.In(isa.SMEM):
		mask = onlyIf(generation >= 8, glc) | onlyIf(generation >= 10, dlc)
	default:
		mask = glc | slc | onlyIf(generation >= 10, dlc) | onlyIf(p.gpu.Has(featureGFX90A), scc)
	}
	return policy&^mask == 0
}

func simm16Range(d *isa.Instr) (low, high int64) {
	switch {
	case !d.In(isa.SOPK):
		return math.MinInt16, math.MaxUint16
	case strings.HasPrefix(d.Name, "S_CMPK") && strings.HasSuffix(d.Name, "_U32"), strings.HasPrefix(d.Name, "S_GETREG"):
		return 0, math.MaxUint16
	}
	return math.MinInt16, math.MaxInt16
}

// offsetFits reports whether a memory instruction's offset operand can be v. That
// of a scalar load counts dwords before GFX8; all others count bytes.
func (p *processor) offsetFits(d *isa.Instr, v int64) bool {
	i := d.Index("offset")
	return i >= 0 && p.fieldHolds(d, i, v)
}

// offsetField gives the bits of an offset, without its sign, and whether it may be negative.
func (p *processor) offsetField(d *isa.Instr) (bits int, signed bool) {
	generation := p.gpu.Generation
	switch {
	case d.In(isa.DS):
		return 16, false
	case d.In(isa.FLAT):
		return p.flatOffsetField(d)
	case d.In(isa.SMEM):
		// Only a register offset can keep the sum of the offsets from being negative, as it must be.
		signed = generation >= 9 && !strings.HasPrefix(d.Name, "S_BUFFER") && d.Index("soffset") >= 0
	}
	switch {
	case generation >= 12:
		return 23, signed
	case !d.In(isa.SMEM):
		return 12, false
	case generation >= 8:
		return 20, signed
	case strings.HasSuffix(d.Name, "_ci"):
		return 32, false
	}
	return 8, false
}

func (p *processor) flatOffsetField(d *isa.Instr) (bits int, signed bool) {
	segmented := d.In(isa.FlatGlobal | isa.FlatScratch)
	signed = segmented && !(d.In(isa.FlatScratch) && p.gpu.Has(featureNegativeScratchBug))
	switch {
	case !p.gpu.Has(featureFlatOffsets), !segmented && p.gpu.Has(featureFlatOffsetBug):
		return 0, false
	case p.gpu.Generation >= 12:
		return 23, true
	case p.gpu.Generation == 10:
		return 11, signed
	}
	return 12, signed
}
