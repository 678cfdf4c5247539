package amdgpu

import (
	"slices"
	"strings"
	"sync/atomic"

	"rwc/mir"
	"rwc/target"
	"rwc/target/amdgpu/isa"
)

// opcode holds what the engine asks often of an opcode on one processor, so that names are read only once.
type opcode struct {
	*isa.Instr
	exists, isMove bool
	kind           kind
	// zeroFits has a bit for each field that may be zero, as most are.
	zeroFits uint64
	busLimit int
	// plain is the cost without operands.
	plain                target.Cost
	commutes, dualIssues bool
	mayNeedTiedMove      bool
}

// The records are kept in pages, since a run meets few of the opcodes.
const opcodesPerPage = 64

type opcodePage [opcodesPerPage]atomic.Pointer[opcode]

// opcode is nil for mir.UnknownOpcode.
func (p *processor) opcode(op mir.Opcode) *opcode {
	if op >= isa.NumOpcodes {
		return nil
	}
	if page := p.opcodes[op/opcodesPerPage].Load(); page != nil {
		if o := page[op%opcodesPerPage].Load(); o != nil {
			return o
		}
	}
	return p.study(isa.Describe(op))
}

func (p *processor) study(d *isa.Instr) *opcode {
	o := &opcode{Instr: d, exists: p.gpu.Encodes(d) && p.suits(d) && (!d.Unencoded || p.expands(d))}
	for i := range d.Slots {
		o.zeroFits |= target.Answer(!d.Operands[i].TakesReg && p.fieldHolds(d, i, 0)) << i
	}
	o.busLimit, o.commutes, o.dualIssues = p.busLimit(d), commutes(d), p.mayDualIssue(d)
	o.isMove, o.kind = isMove(d), classify(d)
	o.mayNeedTiedMove = slices.ContainsFunc(d.Operands, func(o mir.OperandDesc) bool { return o.TiedTo >= 0 }) && !hasUntiedForm(d)
	if o.plain = (target.Cost{Cycles: p.issueSlots(d), Instrs: 1, Bytes: d.Size}); d.In(isa.VALU) {
		o.plain.VectorCycles = o.plain.Cycles
	}
	page := &p.opcodes[d.Opcode/opcodesPerPage]
	if page.Load() == nil {
		page.CompareAndSwap(nil, new(opcodePage))
	}
	page.Load()[d.Opcode%opcodesPerPage].Store(o)
	return o
}

func (p *processor) Has(op mir.Opcode) bool {
	o := p.opcode(op)
	return o != nil && o.exists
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
