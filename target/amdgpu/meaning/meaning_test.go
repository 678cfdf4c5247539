package meaning_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"rwc/mir"
	"rwc/target"
	"rwc/target/amdgpu"
	"rwc/target/amdgpu/isa"
	"rwc/term"
)

func processor(t testing.TB, cpu string) target.Processor {
	t.Helper()
	p, err := amdgpu.Target.Processor(target.Spec{CPU: cpu})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// instance gives an opcode a new register for each operand that takes one, and field(name) for the rest.
func instance(p target.Processor, op mir.Opcode, field func(name string) mir.Operand) (*mir.Function, *mir.Instr) {
	f, desc := mir.NewFunction("f", p), p.Describe(op)
	var operands []mir.Operand
	for i, o := range desc.Operands {
		info := mir.RegInfo{Class: p.OperandClass(op, i)}
		if o.TypeIndex >= 0 {
			info.Type = mir.Scalar(32)
		}
		switch {
		case i < desc.NumDefs:
			operands = append(operands, mir.Result(f.NewReg(info)))
		case o.TakesReg || o.Bits != 0:
			operands = append(operands, mir.Use(f.NewReg(info)))
		default:
			operands = append(operands, field(o.Name))
		}
	}
	return f, &mir.Instr{Op: op, Operands: p.AppendImplicit(operands, op)}
}

func zero(string) mir.Operand { return mir.Imm(0) }

// The examples follow the pseudocode of AMD's manuals, for what llc does not make of
// the functions that check/interp compares with lli. Each gives the registers and
// fields that are not zero, then the results in order, SCC last. They are for lane 0
// of gfx900 unless they say otherwise, and a register given as "lanes" holds 100 plus the lane's number.
var examples = []string{
	"S_ABSDIFF_I32 src0=0x80000000 src1=1 -> 0x7fffffff 1",
	"S_ADDC_U32 src0=0xffffffff scc=1 -> 0 1",
	"S_SUBB_U32 src0=5 src1=5 scc=1 -> 0xffffffff 1",
	"S_ADD_I32 src0=0x7fffffff src1=1 -> 0x80000000 1",
	"S_ADDK_I32 src0=1 simm16=0xfffe -> 0xffffffff 0",
	"S_CMPK_LT_U32 sdst=0x10000 simm16=0xffff -> 0",
	"S_CMPK_GT_I32 sdst=0 simm16=0xffff -> 1",
	"S_LSHL2_ADD_U32 src0=0x40000001 src1=1 -> 5 1",
	"S_MIN_U32 src0=0 src1=5 -> 0 1",
	"S_MAX_I32 src0=0xffffffff src1=5 -> 5 0",
	"S_BFE_I32 src0=0xf0 src1=0x40004 -> 0xffffffff 1",
	"S_BFE_U32 src0=0xffffffff src1=4 -> 0 0",
	"S_BFE_U64 src0=0xabcd00000000 src1=0x400020 -> 0xabcd 1",
	"S_BFM_B64 src0=4 src1=62 -> 0xc000000000000000",
	"S_BITSET0_B32 src0=33 sdst_in=7 -> 5",
	"S_BITCMP1_B64 src0=0x100000000 src1=96 -> 1",
	"S_BCNT0_I32_B64 src0=0xff -> 56 1",
	"S_FF0_I32_B32 src0=0xffffffff -> 0xffffffff",
	"S_FLBIT_I32 src0=0xffff0000 -> 16",
	"S_FLBIT_I32_I64 src0=0 -> 0xffffffff",
	"S_ANDN2_SAVEEXEC_B64 src0=0b1100 exec=0b1010 -> 0b0100 1 0b1010",
	"S_ANDN1_SAVEEXEC_B64 src0=0b1100 exec=0b1010 -> 0b0010 1 0b1010",
	"V_PERM_B32_e64 src0=0x80112233 src1=0x44556677 src2=0x0d0c0b04 -> 0xff00ff33",
	"V_PERM_B32_e64 src0=0x00008000 src1=0x00007fff src2=0x0a090803 -> 0xff000000",
	"V_ALIGNBYTE_B32_e64 src0=0x11223344 src1=0x55667788 src2=5 -> 0x44556677",
	"V_BFE_I32_e64 src0=0x80000000 src1=28 src2=8 -> 0xfffffff8",
	"V_BFE_U32_e64 src0=0xffffffff src1=0 src2=32 -> 0",
	"V_SAD_U8_e64 src0=0x0000ff01 src1=0x00020003 src2=1 -> 260",
	"V_MUL_HI_I32_I24_e64 src0=0x800000 src1=0x7fffff -> 0xffffc000",
	"V_MAD_U64_U32_e64 src0=1 src1=1 src2=0xffffffffffffffff exec=0b101 -> 0 0b101",
	"V_MAD_I64_I32_e64 src0=0xffffffff src1=1 exec=1 -> 0xffffffffffffffff 1",
	"V_SUBBREV_U32_e64 src0=1 src1=1 src2=1 exec=3 -> 0xffffffff 1",
	"V_ADD_CO_U32_e64 src0=0xffffffff src1=2 clamp=1 exec=1 -> 0xffffffff 1",
	"V_CNDMASK_B32_e64 src1=0x80000001 src1_modifiers=2 src2=1 -> 1",
	"V_MBCNT_LO_U32_B32_e64 src0=0xffffffff src1=7 -> 7",
	"V_MAD_F32_e64 src0=0x00400000 src1=0x40000000 -> 0",
	"V_MUL_LEGACY_F32_e64 src0=0x7f800000 -> 0",
	"V_MAX_F32_e64 src0=0x80000000 -> 0",
	"V_MIN_F32_e64 src0=0x7f800001 src1=0x3f800000 -> 0x7fc00001",
	"V_MIN_F32_e64 src0=0x7fc00001 src1=0x3f800000 -> 0x3f800000",
	"V_ADD_F32_e64 src0=0x7fc00000 clamp=1 -> 0",
	"V_FRACT_F32_e64 src0=0x80000001 -> 0x3f7fffff",
	"V_CVT_FLR_I32_F32_e64 src0=0xbf000000 -> 0xffffffff",
	"V_PK_ADD_I16 src0=0x7fff0001 src1=0x00010002 src0_modifiers=8 src1_modifiers=12 clamp=1 -> 0x7fff0002",
	"V_MAD_U16_e64 src0=0x10100 src1=0x101 -> 0x100",
	"V_ADD_F32_e64 src0=0xff800123 src1=0x3f800000 -> 0xffc00123",
	"V_RCP_F32_e64 src0=0x00400000 -> 0x7f800000",
	"V_CVT_PKRTZ_F16_F32_e64 src0=0x3f803fff src1=0xc8000000 -> 0xfbff3c01",
	"V_CVT_PK_I16_I32_e64 src0=0x12345 src1=0xfffffffe -> 0xfffe7fff",
	"V_CVT_PK_U16_U32_e64 src0=0x12345 src1=7 -> 0x7ffff",
	"V_CVT_OFF_F32_I4_e64 src0=0x18 -> 0xbf000000",
	"V_CVT_PK_BF16_F32_e64 cpu=gfx950 src0=0x3f808000 src1=0x3f818000 -> 0x3f823f80",
	"V_CVT_F32_FP8_e32 cpu=gfx942 src0=0x7f -> 0x43700000",
	"V_CVT_F32_FP8_e32 cpu=gfx950 src0=0xfe -> 0xc3e00000",
	"V_CVT_F32_BF8_e32 cpu=gfx942 src0=0x01 -> 0x37000000",
	"V_CVT_F32_BF8_OP_SEL_e64 cpu=gfx1201 src0=0x7c0000 byte_sel=2 -> 0x7f800000",
	"V_FMA_MIXHI_F16 cpu=gfx942 src0=0x40000000 src0_modifiers=13 src1=0x40400000 vdst_in=0x12345678 -> 0xc6005678",
	"V_DOT4_I32_IU8 cpu=gfx1100 src0=0xff02 src0_modifiers=9 src1=0xff03 src1_modifiers=8 src2=1 src2_modifiers=8 -> 0xffffff08",
	"V_PK_MOV_B32 cpu=gfx942 src0=0x100000002 src0_modifiers=4 src1=0x300000004 src1_modifiers=8 -> 0x400000001",
	"V_MOV_B32_dpp src0=lanes dpp_ctrl=0x142 row_mask=10 bank_mask=15 exec=0xffffffffffffffff lane=50 -> 147",
	"V_MOV_B32_dpp src0=lanes dpp_ctrl=0x143 row_mask=12 bank_mask=15 exec=0xffffffffffffffff lane=50 -> 131",
	"V_MOV_B32_dpp src0=lanes dpp_ctrl=0x138 row_mask=15 bank_mask=15 exec=0xffffffffffffffff lane=16 -> 115",
	"V_MOV_B32_dpp src0=lanes old=7 dpp_ctrl=0x111 row_mask=15 bank_mask=15 exec=0b10 lane=1 -> 7",
	"V_ADD_U32_dpp src0=lanes src1=1 old=7 dpp_ctrl=0x111 row_mask=15 bank_mask=14 bound_ctrl=1 exec=0xffff lane=1 -> 7",
	"V_MOV_B32_dpp8_gfx11 cpu=gfx1100 src0=lanes dpp8=0o5000 exec=0xffff lane=11 -> 113",
	"DS_SWIZZLE_B32 addr=lanes offset=0x401f exec=0xffffffffffffffff lane=33 -> 149",
	"V_PERMLANEX16_B32_e64 cpu=gfx1100 src0=lanes src0_modifiers=4 src2=0x30 exec=0x200 lane=9 -> 119",
	"V_PERMLANE32_SWAP_B32_e32 cpu=gfx950 vdst_in=7 src0=lanes exec=0xffffffffffffffff lane=40 -> 108 140",
}

func waveOf(text string) *term.Wave {
	if text != "lanes" {
		v, _ := strconv.ParseUint(text, 0, 64)
		return term.Uniform(v)
	}
	w := &term.Wave{}
	for lane := range w.Reserve(64) {
		w.Lanes[lane] = uint64(100 + lane)
	}
	return w
}

func TestExamplesFromTheManuals(t *testing.T) {
	for _, example := range examples {
		given, want, _ := strings.Cut(example, " -> ")
		words, values := strings.Fields(given), map[string]string{"cpu": "gfx900"}
		for _, word := range words[1:] {
			name, text, _ := strings.Cut(word, "=")
			values[name] = text
		}
		p, lane := processor(t, values["cpu"]), int(waveOf(values["lane"]).At(0))
		// The fields stay symbolic, as for the prover.
		f, in := instance(p, isa.MustOpcode(words[0]), func(string) mir.Operand { return mir.Spelt(mir.OpaqueKind, "") })
		meaning := p.Meaning(f, in)
		var outputs []*term.Term
		for _, out := range meaning.Outputs {
			outputs = append(outputs, out.Value)
		}
		program := term.NewWorkspace(p.Lanes()).Compile(func(id int) *term.Wave {
			place := meaning.Inputs[id]
			if place.Kind == target.InRegister {
				return waveOf(values[strings.TrimSuffix(p.PhysRegName(place.Reg), "_lo")])
			}
			return waveOf(values[p.Describe(in.Op).Operands[place.Index].Name])
		}, outputs...)
		program.Run()
		for i, text := range strings.Fields(want) {
			if v, _ := strconv.ParseUint(text, 0, 64); program.Results[i].At(lane) != v {
				t.Errorf("%s: result %d is %#x", example, i, program.Results[i].At(lane))
			}
		}
	}
}

// TestEveryOpcode checks that no opcode makes a definition panic, and that known bits hold.
func TestEveryOpcode(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, cpu := range []string{"gfx803", "gfx1200"} {
		p := processor(t, cpu)
		for op := range p.Opcodes() {
			if !p.Has(op) || op == mir.PHI || op == mir.GPHI {
				continue
			}
			f, in := instance(p, op, zero)
			meaning := p.Meaning(f, in)
			if in.NumDefs() == 0 || len(meaning.Outputs) == 0 || meaning.Outputs[0].Place != (target.Place{Bits: meaning.Outputs[0].Bits}) {
				continue
			}
			values := make([]uint64, len(in.Operands))
			for i := range values {
				values[i] = r.Uint64() >> r.IntN(64)
			}
			known := p.Bounds(f, in, meaning.Outputs[0].Place, func(source target.Place) term.Bounds {
				hidden, v := r.Uint64()&r.Uint64()&r.Uint64()>>r.IntN(64), values[source.Index]>>source.Low
				return term.Known{Zero: ^v &^ hidden, One: v &^ hidden}.Bounds(source.Bits)
			})
			got := meaning.Outputs[0].Value.Eval(func(id int) uint64 {
				if place := meaning.Inputs[id]; place.Kind == target.InOperand && in.Operands[place.Index].IsReg() {
					return values[place.Index] >> place.Low
				}
				return 0
			})
			if !known.Allows(got) {
				t.Errorf("%s on %s gives %#x, against %#x", p.OpcodeName(op), cpu, got, known)
			}
		}
	}
}

func TestKnown(t *testing.T) {
	for _, c := range []struct{ cpu, body, want string }{
		{"gfx900", "%0:sreg_32 = S_LSHL_B32 $sgpr0, 4, implicit-def $scc", "0xf 0x0"},
		{"gfx900", "%0:sreg_32 = S_OR_B32 6, 9, implicit-def $scc", "0xfffffff0 0xf"},
		{"gfx900", "%0:vgpr_32 = GLOBAL_LOAD_UBYTE $vgpr0_vgpr1, 0, 0, implicit $exec", "0xffffff00 0x0"},
		{"gfx900", "%0:vgpr_32 = V_LSHRREV_B16_e64 8, $vgpr0, implicit $exec", "0xffffff00 0x0"},
		{"gfx1030", "%0:vgpr_32 = V_LSHRREV_B16_e64 8, $vgpr0, implicit $exec", "0xff00 0x0"},
		{"gfx900", "%0:sreg_64 = S_MOV_B64 -4096", "0xffffffff00000000 0x0"},
		{"gfx900", "%0:sreg_64 = REG_SEQUENCE $sgpr0, %subreg.sub0", "0x0 0x0"},
		{"gfx900", "%0:_(p5) = G_FRAME_INDEX %stack.0", "0xfffe0000 0x0"},
		{"gfx900", "%0:vgpr_32 = V_RCP_F32_e32 1065353216, implicit $mode, implicit $exec", "0x0 0x0"},
	} {
		f, err := mir.ParseFunction("name: f\nstack:\n  - { id: 0, size: 4 }\nbody: |\n  bb.0:\n    "+c.body+"\n", amdgpu.Target)
		if err != nil {
			t.Fatal(err)
		}
		p, in := processor(t, c.cpu), f.Blocks[0].First
		result := target.Place{Bits: target.RegBits(p, f, in.Operands[0])}
		k := p.Bounds(f, in, result, func(source target.Place) term.Bounds { return term.Unbounded(source.Bits) })
		if got := fmt.Sprintf("%#x %#x", k.Zero, k.One); got != c.want {
			t.Errorf("%s on %s: the zeros and ones are %s, want %s", c.body, c.cpu, got, c.want)
		}
	}
}

func TestFloatModeComesFromTheFunction(t *testing.T) {
	for keeps, want := range map[bool]uint64{true: 2, false: 0} {
		f, err := mir.ParseFunction(fmt.Sprintf("name: f\nmachineFunctionInfo:\n  mode:\n    fp32-input-denormals: %t\nbody: |\n  bb.0:\n"+
			"    $vgpr0 = V_ADD_F32_e32 $vgpr0, $vgpr1, implicit $mode, implicit $exec\n", keeps), amdgpu.Target)
		if err != nil {
			t.Fatal(err)
		}
		if got := processor(t, "gfx900").Meaning(f, f.Blocks[0].First).Outputs[0].Value.Eval(func(int) uint64 { return 1 }); got != want {
			t.Errorf("with denormals %t, twice the least one is %#x", keeps, got)
		}
	}
}
