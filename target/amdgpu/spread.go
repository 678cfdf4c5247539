package amdgpu

import (
	"slices"
	"strings"

	"rwc/mir"
	"rwc/target"
	"rwc/target/amdgpu/isa"
)

var (
	convergentIntrinsic = isa.MustOpcode("G_INTRINSIC_CONVERGENT")
	laneReads           = []mir.Opcode{isa.MustOpcode("V_READFIRSTLANE_B32"), isa.MustOpcode("V_READLANE_B32")}
)

// The address spaces in which lanes can see different values at one address.
const (
	flatSpace    = 0
	privateSpace = 5
)

func (p *processor) Spread(f *mir.Function, in *mir.Instr) target.Spread {
	d := isa.Describe(in.Op)
	switch {
	case d == nil || d.In(isa.NeverUniform) || in.IsInlineAsm() || d.Is(mir.Call):
		return target.Divergent
	case slices.Contains(laneReads, in.Op):
		return target.AlwaysUniform
	case d.Is(mir.Generic):
		return genericSpread(d, in)
	case in.IsPHI() || in.Op == mir.RegSequence || d.Is(mir.Terminator|mir.Meta):
		return target.LikeInputs
	case in.Op == mir.COPY:
		if from := in.Operands[1].Reg; from.IsPhysical() && p.IsPerLane(p.PhysBank(from)) {
			return target.Divergent
		}
		return target.LikeInputs
	case p.treatsLanesAlike(in):
		return target.LikeInputs
	}
	return target.Divergent
}

// treatsLanesAlike reports whether a selected instruction is known to give equal
// results in lanes whose operands are equal.
func (p *processor) treatsLanesAlike(in *mir.Instr) bool {
	d := isa.Describe(in.Op)
	if d.In(isa.SALU | isa.SMEM) {
		return true
	}
	readsMask := slices.ContainsFunc(d.Operands[d.NumDefs:], func(o mir.OperandDesc) bool { return o.Bits == mir.LaneMaskBits })
	readsLanes := slices.ContainsFunc(in.Operands[d.NumDefs:], func(o mir.Operand) bool {
		return o.IsPhysical() && !o.IsDef() && !p.IsReserved(o.Reg)
	})
	return d.In(isa.VOP1|isa.VOP2|isa.VOP3|isa.VOP3P) && !d.In(isa.DPP|isa.MAI|isa.WMMA|isa.SWMMAC) &&
		!d.Is(mir.Convergent|mir.MayLoad|mir.SideEffects) && !readsMask && !readsLanes &&
		!strings.HasPrefix(d.Name, "V_MBCNT") && !strings.HasPrefix(d.Name, "V_INTERP")
}

func genericSpread(d *isa.Instr, in *mir.Instr) target.Spread {
	if name := intrinsicOf(in); name != "" {
		switch intrinsic, known := isa.FindIntrinsic(name); {
		case !known || intrinsic.Divergent:
			return target.Divergent
		case strings.HasPrefix(name, "llvm.amdgcn.set.inactive"):
			// Its readers run in the whole wave, where it has two values.
			return target.Divergent
		case intrinsic.Uniform:
			return target.AlwaysUniform
		}
		return target.LikeInputs
	}
	perLane := func(m mir.MemOperand) bool { return m.AddrSpace == flatSpace || m.AddrSpace == privateSpace }
	mayBeAnywhere := len(in.Mem) == 0 && !isScalarBufferLoad(&d.Desc)
	if d.Is(mir.MayLoad) && (d.Is(mir.MayStore) || mayBeAnywhere || slices.ContainsFunc(in.Mem, perLane)) {
		return target.Divergent
	}
	return target.LikeInputs
}

func (p *processor) IsWaveWide(f *mir.Function, in *mir.Instr, i int) bool {
	if !in.Operands[i].IsDef() {
		return p.TakesScalar(f, in, i)
	}
	name := intrinsicOf(in)
	isSavedExec := i == 1 && (name == "llvm.amdgcn.if" || name == "llvm.amdgcn.else")
	return isSavedExec || strings.HasPrefix(name, "llvm.amdgcn.wave.reduce.") || isa.OpcodeName(in.Op) == "G_DYN_STACKALLOC"
}

// MayRunInTurns holds for calls, for accesses that each lane makes by itself, and for plain arithmetic.
func (p *processor) MayRunInTurns(in *mir.Instr) bool {
	if name := intrinsicOf(in); name != "" {
		intrinsic, known := isa.FindIntrinsic(name)
		return known && (strings.Contains(name, ".image.") || !intrinsic.Convergent && !intrinsic.Writes)
	}
	d := isa.Describe(in.Op)
	return d.Is(mir.Call|mir.MayLoad|mir.MayStore) || !d.Is(mir.Convergent|mir.SideEffects|mir.Terminator) && !in.IsPHI()
}

func intrinsicOf(in *mir.Instr) string {
	if i := in.NumDefs(); i < len(in.Operands) && in.Operands[i].Kind == mir.IntrinsicKind {
		return in.Operands[i].Text()
	}
	return ""
}

// LaneMerge uses the intrinsic that takes one value in the active lanes and
// another in the inactive ones.
func (p *processor) LaneMerge(f *mir.Function, result, previous, current mir.Reg) *mir.Instr {
	setInactive := mir.Spelt(mir.IntrinsicKind, "llvm.amdgcn.set.inactive")
	return f.NewInstr(convergentIntrinsic, mir.Result(result), setInactive, mir.Use(current), mir.Use(previous))
}
