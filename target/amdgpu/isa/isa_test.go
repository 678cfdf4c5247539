package isa

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rwc/mir"
)

func TestEveryNameIsFound(t *testing.T) {
	if opcodeNames.Len() != NumOpcodes || classNames.Len() != NumClasses {
		t.Fatalf("the table has %d opcodes and %d classes", opcodeNames.Len(), classNames.Len())
	}
	for op := range mir.Opcode(NumOpcodes) {
		if got, ok := Opcode(Describe(op).Name); !ok || got != op {
			t.Errorf("%s is found as %d, %t; want %d", OpcodeName(op), got, ok, op)
		}
	}
	for r := range mir.Reg(regNames.Len()) {
		if got, ok := Reg(RegName(r)); !ok || got != r {
			t.Errorf("$%s is found as %d, %t; want %d", RegName(r), got, ok, r)
		}
		if got, _ := RegAt(RegSpan(r)); got != r {
			t.Errorf("$%s has the same bits as $%s", RegName(r), RegName(got))
		}
	}
	for _, absent := range []string{"", "S_ADD", "s_add_u32", "S_ADD_U32 "} {
		if _, ok := Opcode(absent); ok {
			t.Errorf("%q is found", absent)
		}
	}
}

// The generator and this package spell out LLVM's numbering of operand names, operand types and flags.
func TestSignatures(t *testing.T) {
	for name, want := range map[string]string{
		"S_CSELECT_B64":             "sdst:64 src0:64# src1:64# uses scc",
		"V_ADDC_U32_e64":            "vdst:32 sdst:-1 src0:32# src1:32# src2:-1 clamp# uses exec",
		"V_FMAC_F32_e32":            "vdst:32 src0:32# src1:32 src2:32=0 uses mode exec",
		"V_MAD_U64_U32_gfx11_e64":   "vdst:64! sdst:-1 src0:32# src1:32# src2:64# clamp# uses exec",
		"V_MOV_B32_dpp":             "vdst:32 old:32=0 src0:32 dpp_ctrl# row_mask# bank_mask# bound_ctrl# uses exec",
		"V_MOV_B32_sdwa":            "vdst:32 src0_modifiers# src0:32# clamp# dst_sel# dst_unused# src0_sel# uses exec",
		"GLOBAL_STORE_DWORD_SADDR":  "vaddr:32 vdata:32 saddr:64 offset# cpol# uses exec",
		"BUFFER_LOAD_DWORD_OFFEN":   "vdata:32 vaddr:32 srsrc:128 soffset:32# offset# cpol# swz# uses exec",
		"DS_WRITE2_B32":             "addr:32 data0:32 data1:32 offset0# offset1# gds# uses m0 exec",
		"S_MOV_B64_IMM_PSEUDO":      "sdst:64 src0:64#",
		"G_SEXT_INREG":              "dst src0 src1#",
		"IMAGE_SAMPLE_V1_V1_gfx12":  "vdata:32 vaddr0:32 rsrc:256 samp:128 dmask# dim# unorm# cpol# r128# a16# tfe# lwe# d16# uses exec",
		"V_PK_ADD_F16":              "vdst:32 src0_modifiers# src0:32# src1_modifiers# src1:32# clamp# op_sel# op_sel_hi# neg_lo# neg_hi# uses mode exec",
		"S_BUFFER_LOAD_DWORDX2_IMM": "sdst:64 sbase:128 offset# cpol#",
	} {
		if diff := cmp.Diff(want, signature(Describe(MustOpcode(name)))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

// signature marks an operand that takes an immediate with #, an early clobber with ! and a tie with =.
func signature(d *Instr) string {
	var words []string
	for _, o := range d.Operands {
		word := o.Name
		if o.Bits != 0 {
			word += fmt.Sprint(":", o.Bits)
		}
		switch {
		case o.TiedTo >= 0:
			word += fmt.Sprint("=", o.TiedTo)
		case o.EarlyClobber:
			word += "!"
		case o.TakesImm:
			word += "#"
		}
		words = append(words, word)
	}
	if len(d.ImplicitUses) > 0 {
		words = append(words, "uses")
	}
	for _, r := range d.ImplicitUses {
		words = append(words, RegName(r))
	}
	return strings.Join(words, " ")
}

func TestFlagsAndTraits(t *testing.T) {
	for _, c := range []struct {
		name   string
		flags  Flags
		traits mir.Traits
	}{
		{"S_CMPK_EQ_U32", SALU | SOPK, 0},
		{"V_RCP_F32_e64", VALU | VOP3 | Trans, mir.MayRaiseFPException},
		{"V_READLANE_B32", VALU | VOP2, mir.Convergent},
		{"SCRATCH_STORE_DWORD", FLAT | FlatScratch, mir.MayStore},
		{"GLOBAL_ATOMIC_ADD_RTN", FLAT | FlatGlobal | AtomicRet, mir.MayLoad | mir.MayStore},
		{"IMAGE_LOAD_V1_V1", MIMG, mir.MayLoad},
		{"IMAGE_LOAD_V1_V1_gfx12", VIMAGE, mir.MayLoad},
		{"IMAGE_SAMPLE_V1_V1_gfx12", VSAMPLE, mir.MayLoad},
		{"S_BRANCH", SALU | SOPP, mir.Terminator | mir.Branch | mir.Barrier},
		{"DBG_VALUE", 0, mir.Debug | mir.Meta | mir.Variadic},
		{"G_ADD", 0, mir.Generic},
	} {
		if d := Describe(MustOpcode(c.name)); d.Flags&c.flags != c.flags || d.Traits != c.traits {
			t.Errorf("%s has flags %#x and traits %#x, want %#x and %#x", c.name, d.Flags, d.Traits, c.flags, c.traits)
		}
	}
}

func TestSubtargets(t *testing.T) {
	for _, c := range []struct{ cpu, features, want string }{
		{"tahiti", "", "GFX6 wave64"},
		{"gfx9-4-generic", "", "GFX9 wave64"},
		{"gfx1030", "", "GFX10 wave32"},
		{"gfx1030", "+wavefrontsize64,+no-such-feature,", "GFX10 wave64"},
		{"gfx1100", "+wavefrontsize32,-wavefrontsize32,+wavefrontsize64", "GFX11 wave64"},
		{"gfx1250", "", "GFX12 wave32"},
		{"gfx900", "+wavefrontsize32", "gfx900 has no wave32 mode"},
		{"gfx1100", "+wavefrontsize32,+wavefrontsize64", `"+wavefrontsize32,+wavefrontsize64" asks for both wave sizes`},
		{"gfx99", "", "unknown GPU \"gfx99\"; `llc -mtriple=amdgcn -mcpu=help` lists them"},
	} {
		s, err := NewSubtarget(c.cpu, c.features)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("GFX%d wave%d", s.Generation, s.Lanes)
		}
		if got != c.want {
			t.Errorf("%s %s: got %s, want %s", c.cpu, c.features, got, c.want)
		}
	}
}

func TestIntrinsics(t *testing.T) {
	for name, want := range map[string]Intrinsic{
		"llvm.amdgcn.ballot.i64":    {Name: "llvm.amdgcn.ballot", Convergent: true, Uniform: true},
		"llvm.amdgcn.workitem.id.x": {Name: "llvm.amdgcn.workitem.id.x", Divergent: true},
		"llvm.amdgcn.s.sleep":       {Name: "llvm.amdgcn.s.sleep", ImmArgs: 1, Reads: true, Writes: true},
	} {
		if got, ok := FindIntrinsic(name); !ok || got != want {
			t.Errorf("%s: got %+v, %t; want %+v", name, got, ok, want)
		}
	}
	if _, ok := FindIntrinsic("llvm.amdgcn.nothing"); ok {
		t.Error("an unknown intrinsic is found")
	}
}

func BenchmarkOpcode(b *testing.B) {
	for b.Loop() {
		Opcode("V_CNDMASK_B32_e64")
	}
}
