package amdgpu

import (
	"strings"

	"rwc/mir"
	"rwc/target/amdgpu/isa"
)

func (p *processor) Has(op mir.Opcode) bool {
	if op >= isa.NumOpcodes {
		return false
	}
	const answered, exists = 1, 2
	word, shift := &p.opcodes[op/16], op%16*2
	state := word.Load() >> shift
	if state&answered == 0 {
		state = answered
		if d := isa.Describe(op); p.gpu.Encodes(d) && p.suits(d) && (!d.Unencoded || p.expands(d)) {
			state |= exists
		}
		word.Or(state << shift)
	}
	return state&exists != 0
}

func (p *processor) IsEncoded(op mir.Opcode) bool { return p.Has(op) && !isa.Describe(op).Unencoded }

func (p *processor) hasFeature(name string) bool { return p.gpu.Has(isa.MustFeature(name)) }

// suits chooses among opcodes that share an encoding, which the assembler cannot tell apart.
func (p *processor) suits(d *isa.Instr) bool {
	marked := func(mark string) bool { return strings.Contains(d.Name, mark) }
	switch {
	case !d.Pseudo:
		return true
	case d.In(isa.MUBUF|isa.MTBUF) && d.Index("soffset") >= 0:
		return marked("_VBUFFER_") == (p.gpu.Generation >= 12) &&
			(!marked("_FORMAT_D16_") || marked("_gfx80_") == p.hasFeature("unpacked-d16-vmem"))
	case marked("_t16"):
		return p.gpu.Has(featureRealTrue16)
	case marked("_fake16"):
		return p.hasFeature("true16")
	case hasPrefix(d.Name, "V_MAD_U64_U32", "V_MAD_I64_I32"):
		// The _gfx11 form keeps the result apart from the sources, which a fault of that hardware requires.
		return marked("_gfx11") == p.hasFeature("mad-intra-fwd-bug")
	case marked("_agpr"):
		return p.gpu.Has(featureGFX90A)
	case d.In(isa.DS) && marked("_gfx9"):
		return p.gpu.Generation >= 9
	}
	return !d.In(isa.VINTERP) || p.gpu.Generation >= 11
}

// expands reports whether llc replaces an opcode that has no encoding with ones that exist here.
func (p *processor) expands(d *isa.Instr) bool {
	name := d.Name
	switch {
	case hasPrefix(name, "S_MUL_U64_U32_PSEUDO", "S_MUL_I64_I32_PSEUDO"):
		return p.gpu.Generation >= 12
	case hasPrefix(name, "V_MAX_BF16_PSEUDO", "V_FMA_MIX_BF16_t16"):
		return p.hasFeature("gfx1250-insts")
	case name == "V_MOV_B64_DPP_PSEUDO":
		return p.hasFeature("dpp")
	case strings.HasPrefix(name, "AV_MOV"):
		return p.gpu.Has(featureMAI)
	case d.In(isa.Memory):
		return strings.Contains(name, "_t16")
	case !d.In(isa.Encodings) || d.In(isa.SALU):
		return true
	}
	// TableGen defines many vector forms that no generation ever had.
	return strings.Contains(name, "PSEUDO") || !strings.HasPrefix(name, "V_") ||
		hasPrefix(name, "V_SET_INACTIVE", "V_MOV_B32_indirect", "V_INDIRECT", "V_FMA_MIX_F16_t16")
}
