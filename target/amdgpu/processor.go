package amdgpu

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"rwc/mir"
	"rwc/target"
	"rwc/target/amdgpu/isa"
	"rwc/target/amdgpu/meaning"
)

var (
	featureAlignedVGPRs = isa.MustFeature("vgpr-align2")
	featureRealTrue16   = isa.MustFeature("real-true16")
	featureMAI          = isa.MustFeature("mai-insts")
)

type processor struct {
	arch
	*meaning.Model
	spec target.Spec
	gpu  *isa.Subtarget
	// usualClasses is indexed by bank and number of dwords.
	usualClasses [len(bankNames)][maxTupleDwords + 1]mir.Class
	exec         mir.Reg
	narrowed     [1 << narrowedBits]atomic.Uint64
	searched     sync.Map // narrowing -> mir.Class
	opcodes      [isa.NumOpcodes/opcodesPerPage + 1]atomic.Pointer[opcodePage]
}

var _ interface {
	target.Checkable
	target.Pricing
	target.Allocation
	target.Pipeline
	target.Lowering
} = (*processor)(nil)

// Subtarget returns the features of a processor of this target.
func Subtarget(p target.Processor) *isa.Subtarget { return p.(*processor).gpu }

var processors sync.Map // target.Spec -> *processor

// hsaFeatures are those that llc turns on for the amdhsa system.
const hsaFeatures = "+flat-for-global,+unaligned-access-mode,+trap-handler,"

// ExpandTargetID turns a CPU such as "gfx942:sramecc+:xnack-", as clang and HIP name one, into
// a plain CPU and features. Those that spec has already win. A malformed name is left as it is.
func ExpandTargetID(spec target.Spec) target.Spec {
	cpu, settings, found := strings.Cut(spec.CPU, ":")
	if !found {
		return spec
	}
	var features string
	for setting := range strings.SplitSeq(settings, ":") {
		name := strings.TrimRight(setting, "+-")
		if name != "xnack" && name != "sramecc" || len(setting) != len(name)+1 || strings.Contains(features, name) {
			return spec
		}
		features += setting[len(name):] + name + ","
	}
	spec.CPU, spec.Features = cpu, strings.TrimSuffix(features+spec.Features, ",")
	return spec
}

func (arch) Processor(spec target.Spec) (target.Processor, error) {
	spec = ExpandTargetID(spec)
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
	p.Model, p.exec = meaning.New(gpu, p), p.AtWaveWidth(isa.Exec)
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

func (p *processor) Exec() mir.Reg { return p.exec }

func (p *processor) AtWaveWidth(r mir.Reg) mir.Reg {
	switch {
	case p.Lanes() == 32 && r == isa.Exec:
		return isa.ExecLo
	case p.Lanes() == 32 && r == isa.VCC:
		return isa.VCCLo
	}
	return r
}

func (p *processor) AppendImplicit(operands []mir.Operand, op mir.Opcode) []mir.Operand {
	d := isa.Describe(op)
	for _, r := range d.ImplicitDefs {
		operands = append(operands, mir.Use(p.implicitReg(r)).With(mir.Implicit|mir.Def))
	}
	for _, r := range d.ImplicitUses {
		operands = append(operands, mir.Use(p.implicitReg(r)).With(mir.Implicit))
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
