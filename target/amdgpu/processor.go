package amdgpu

import (
	"fmt"
	"strings"
	"sync"

	"rwc/mir"
	"rwc/target"
	"rwc/target/amdgpu/isa"
)

var (
	featureAlignedVGPRs = isa.MustFeature("vgpr-align2")
	featureRealTrue16   = isa.MustFeature("real-true16")
	featureTrue16       = isa.MustFeature("true16")
	featureMAI          = isa.MustFeature("mai-insts")
)

type processor struct {
	arch
	spec target.Spec
	gpu  *isa.Subtarget
	// usualClasses is indexed by bank and number of dwords.
	usualClasses [len(bankNames)][maxTupleDwords + 1]mir.Class
	narrowed     sync.Map // narrowing -> mir.Class
}

// Subtarget returns the features of a processor of this target.
func Subtarget(p target.Processor) *isa.Subtarget { return p.(*processor).gpu }

var processors sync.Map // target.Spec -> *processor

// hsaFeatures are those that llc turns on for the amdhsa system.
const hsaFeatures = "+flat-for-global,+unaligned-access-mode,+trap-handler,"

func (arch) Processor(spec target.Spec) (target.Processor, error) {
	if p, ok := processors.Load(spec); ok {
		return p.(*processor), nil
	}
	if spec.Triple != "" && !strings.HasPrefix(spec.Triple, "amdgcn") {
		return nil, fmt.Errorf("the triple %q is not amdgcn", spec.Triple)
	}
	features := spec.Features
	if strings.Contains(spec.Triple, "amdhsa") {
		features = hsaFeatures + features
	}
	gpu, err := isa.NewSubtarget(spec.CPU, features)
	if err != nil {
		return nil, err
	}
	p := &processor{spec: spec, gpu: gpu}
	p.findUsualClasses()
	first, _ := processors.LoadOrStore(spec, p)
	return first.(*processor), nil
}

func (a arch) Representatives() []target.Processor {
	var all []target.Processor
	for _, spec := range []target.Spec{
		{CPU: "gfx900"}, {CPU: "gfx1030"}, {CPU: "gfx1100"}, {CPU: "gfx1200"},
		{CPU: "gfx1100", Features: "+wavefrontsize64,-real-true16"},
		{CPU: "gfx600"}, {CPU: "gfx700"}, {CPU: "gfx803"}, {CPU: "gfx90a"}, {CPU: "gfx950"}, {CPU: "gfx1010"}, {CPU: "gfx1250"},
	} {
		p, err := a.Processor(spec)
		if err != nil {
			panic(err) // the table lacks a processor named above
		}
		all = append(all, p)
	}
	return all
}

func (p *processor) Spec() target.Spec { return p.spec }

func (p *processor) Lanes() int { return p.gpu.Lanes }

func (p *processor) Exec() mir.Reg { return p.AtWaveWidth(isa.Exec) }

func (p *processor) AtWaveWidth(r mir.Reg) mir.Reg {
	switch {
	case p.Lanes() == 32 && r == isa.Exec:
		return isa.ExecLo
	case p.Lanes() == 32 && r == isa.VCC:
		return isa.VCCLo
	}
	return r
}

func (p *processor) IsEncoded(op mir.Opcode) bool { return p.Has(op) && !isa.Describe(op).Unencoded }

func (p *processor) Has(op mir.Opcode) bool {
	d := isa.Describe(op)
	if d == nil || !p.gpu.Encodes(d) {
		return false
	}
	// The assembler cannot tell these apart, since they share encodings.
	switch name := d.Name; {
	case strings.Contains(name, "_t16") && !p.gpu.Has(featureRealTrue16),
		strings.Contains(name, "_fake16") && !p.gpu.Has(featureTrue16),
		strings.HasSuffix(name, "_agpr") && !p.gpu.Has(featureMAI),
		d.In(isa.DS) && strings.HasSuffix(name, "_gfx9") && p.gpu.Generation < 9:
		return false
	}
	return !d.Unencoded || p.expands(d)
}

// expands reports whether llc replaces an opcode that has no encoding with ones that exist here.
func (p *processor) expands(d *isa.Instr) bool {
	name := d.Name
	switch {
	case hasPrefix(name, "S_MUL_U64_U32_PSEUDO", "S_MUL_I64_I32_PSEUDO"):
		return p.gpu.Generation >= 12
	case hasPrefix(name, "V_MAX_BF16_PSEUDO", "V_FMA_MIX_BF16_t16"):
		return p.gpu.Has(isa.MustFeature("gfx1250-insts"))
	case name == "V_MOV_B64_DPP_PSEUDO":
		return p.gpu.Has(isa.MustFeature("dpp"))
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

func (p *processor) AppendImplicit(operands []mir.Operand, op mir.Opcode) []mir.Operand {
	d := isa.Describe(op)
	for _, r := range d.ImplicitDefs {
		operands = append(operands, mir.Operand{Reg: p.implicitReg(r), Flags: mir.Implicit | mir.Def})
	}
	for _, r := range d.ImplicitUses {
		operands = append(operands, mir.Operand{Reg: p.implicitReg(r), Flags: mir.Implicit})
	}
	return operands
}

// implicitReg narrows an implicit VCC as llc does. It leaves an implicit EXEC whole.
func (p *processor) implicitReg(r mir.Reg) mir.Reg {
	if r == isa.Exec {
		return r
	}
	return p.AtWaveWidth(r)
}
