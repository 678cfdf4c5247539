package amdgpu

import (
	"slices"
	"strings"

	"rwc/mir"
	"rwc/target"
	"rwc/target/amdgpu/isa"
)

var _ target.Pipeline = (*processor)(nil)

// kind is what an opcode or an intrinsic has to do with lane modes, waits and unlisted state.
type kind uint8

const (
	ordinary kind = iota
	copying       // may write a shader's result
	indexing      // reaches the register at an offset of M0 from the one that it names
	stateful
	redirecting
	waiting
	exactOnly
	nesting
	sampling
	quadMarker
	softQuadMarker
	strictQuadMarker
	waveMarker
	inactiveSetter
	parameterLoad
	exporting
	intrinsicCall
)

func (p *processor) kindOf(in *mir.Instr) kind {
	if d := p.opcode(in.Op); d == nil {
		return ordinary
	} else if d.kind != intrinsicCall {
		return d.kind
	}
	if i := slices.IndexFunc(in.Operands, func(o mir.Operand) bool { return o.Kind == mir.IntrinsicKind }); i >= 0 {
		return classifyIntrinsic(strings.TrimPrefix(in.Operands[i].Text(), "llvm.amdgcn."))
	}
	return ordinary
}

func classify(d *isa.Instr) kind {
	switch name := d.Name; {
	case hasPrefix(name, "V_MOVREL", "S_MOVREL", "V_SWAPREL", "V_MOV_B32_indirect"):
		return indexing
	case hasPrefix(name, "S_SETVSKIP", "S_CBRANCH_G_FORK", "S_CBRANCH_I_FORK", "S_CBRANCH_JOIN", "S_RFE", "S_ALLOC_VGPR", "S_SETKILL"):
		return stateful
	case hasPrefix(name, "S_SET_GPR_IDX", "S_SET_VGPR_MSB"):
		return redirecting
	case hasPrefix(name, "S_WAITCNT", "S_WAIT_") && !strings.Contains(name, "_soft"):
		return waiting
	case name == "SI_IF", name == "SI_ELSE", name == "SI_END_CF", name == "SI_LOOP":
		return nesting
	case name == "WQM":
		return quadMarker
	case name == "SOFT_WQM":
		return softQuadMarker
	case name == "STRICT_WQM":
		return strictQuadMarker
	case name == "STRICT_WWM":
		return waveMarker
	case hasPrefix(name, "V_SET_INACTIVE"):
		return inactiveSetter
	case hasPrefix(name, "G_INTRINSIC", "G_AMDGPU_INTRIN_IMAGE"):
		return intrinsicCall
	case name == "COPY":
		return copying
	case d.In(isa.LDSDIR):
		return parameterLoad
	case d.In(isa.WholeQuad):
		return sampling
	case d.In(isa.EXP):
		return exporting
	case d.In(isa.ExactOnly):
		return exactOnly
	}
	return ordinary
}

// classifyIntrinsic is classify for what an intrinsic is selected to.
func classifyIntrinsic(name string) kind {
	switch {
	case hasPrefix(name, "wqm.vote", "wqm.demote"):
	case hasPrefix(name, "wqm"):
		return quadMarker
	case hasPrefix(name, "softwqm"):
		return softQuadMarker
	case hasPrefix(name, "strict.wqm"):
		return strictQuadMarker
	case hasPrefix(name, "strict.wwm", "wwm"):
		return waveMarker
	case hasPrefix(name, "set.inactive"):
		return inactiveSetter
	case hasPrefix(name, "lds.param.load", "lds.direct.load"):
		return parameterLoad
	case hasPrefix(name, "image.sample", "image.gather4", "image.getlod"):
		return sampling
	}
	return ordinary
}

func (p *processor) Quirks(f *mir.Function, in *mir.Instr) target.Quirks {
	switch k := p.kindOf(in); k {
	case indexing:
		// llc lists the whole vector in an implicit operand more.
		if d := isa.Describe(in.Op); len(in.Operands) <= len(d.Slots)+len(d.ImplicitDefs)+len(d.ImplicitUses) {
			return target.HiddenOperands
		}
	case nesting:
		return target.NestsExec
	case stateful:
		return target.HiddenOperands
	case redirecting:
		if in.Flags&mir.Bundled == 0 {
			return target.HiddenOperands | target.RedirectsOperands
		}
	case waiting:
		return target.Waits
	case exactOnly:
		return target.NeedsExactLanes
	case exporting:
		if p.blendsTwoSources(in) {
			return target.NeedsExactLanes | target.SetsLaneMode
		}
		return target.NeedsExactLanes
	case softQuadMarker, strictQuadMarker, waveMarker, inactiveSetter, parameterLoad:
		return target.SetsLaneMode
	case quadMarker, sampling, copying:
		if p.needsWholeQuads(f, in, k) {
			return target.SetsLaneMode | target.StartsWholeQuad
		}
	}
	return 0
}

func (p *processor) LaneDemand(f *mir.Function, in *mir.Instr, i int) (needs, stops target.LaneModes) {
	const strict = target.StrictWholeQuad | target.StrictWholeWave
	switch k := p.kindOf(in); {
	case k == waveMarker:
		return target.StrictWholeWave, 0
	case k == strictQuadMarker, k == exporting && p.blendsTwoSources(in):
		return target.StrictWholeQuad, 0
	case k == inactiveSetter && isInactiveValue(in, i):
		return target.StrictWholeWave, strict
	case k == inactiveSetter:
		return 0, strict
	case k == exactOnly:
		return 0, strict | target.WholeQuad
	case p.needsWholeQuads(f, in, k):
		return target.WholeQuad, 0
	}
	return 0, 0
}

// isInactiveValue reports whether operand i of a set.inactive is the value for the lanes that are off.
func isInactiveValue(in *mir.Instr, i int) bool {
	d := isa.Describe(in.Op)
	if d.Is(mir.Generic) {
		return i == len(in.Explicit())-1
	}
	return i == d.Src[1]
}

func (p *processor) needsWholeQuads(f *mir.Function, in *mir.Instr, k kind) bool {
	switch {
	case k == sampling:
		// Only a pixel shader takes derivatives. Without its IR, a function may be one.
		return f.IR().CallingConv == "amdgpu_ps" || !f.IR().Exists()
	case k == copying && len(in.Operands) > 0 && in.Operands[0].IsPhysical() && p.IsPerLane(isa.RegBank(in.Operands[0].Reg)):
		_, all := f.IR().Attribute("amdgpu-ps-wqm-outputs")
		return all
	}
	return k == quadMarker
}

// blendsTwoSources reports whether an export is one of dual-source blending.
func (p *processor) blendsTwoSources(export *mir.Instr) bool {
	const first, second = 21, 22
	to, _ := isa.Describe(export.Op).Field(export, "tgt")
	return to == first || to == second
}
