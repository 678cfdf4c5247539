package discover_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"rwc"
	"rwc/dsl"
	"rwc/internal/discover"
	"rwc/internal/testtool"
	"rwc/mir"
	"rwc/rewrite"
	"rwc/target"
	"rwc/target/amdgpu"
)

// kernelOf gives the body three vector and two scalar inputs, and reads %r.
func kernelOf(t *testing.T, cpu, body string) []discover.Kernel {
	testtool.Need(t, "z3")
	const inputs = "bb.0:\n%x:vgpr_32 = COPY $vgpr0\n%y:vgpr_32 = COPY $vgpr1\n%z:vgpr_32 = COPY $vgpr2\n%s:sreg_32 = COPY $sgpr0\n%t:sreg_32 = COPY $sgpr1\n"
	f, err := mir.ParseFunction(inputs+body+"\nS_ENDPGM 0, implicit %r\n", amdgpu.Target)
	if err != nil {
		t.Fatal(err)
	}
	p, err := amdgpu.Target.Processor(target.Spec{CPU: cpu})
	if err != nil {
		t.Fatal(err)
	}
	return []discover.Kernel{{File: "k.mir", Function: f, Processor: p}}
}

// firstRule interrupts the run as soon as it has a rule, which it must then keep.
func firstRule(t *testing.T, kernels []discover.Kernel, given ...*dsl.Rule) string {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	rules, tally, err := discover.Run(ctx, kernels, discover.Options{Given: given, Prefix: "new", Time: time.Hour, Jobs: 1, Progress: func(tally discover.Tally) {
		if tally.Rules > 0 {
			interrupt()
		}
	}})
	if err != nil || len(rules) != 1 {
		t.Fatalf("%v: %s", err, tally)
	}
	return rules[0].Text
}

func TestFinds(t *testing.T) {
	for _, c := range []struct{ name, cpu, body, want string }{
		{"a selector", "gfx1030", `%a:vgpr_32 = V_LSHRREV_B32_e64 8, %x, implicit $exec
%r:vgpr_32 = V_PERM_B32_e64 %a, %y, 100992001, implicit $exec`, "V_PERM_B32_e64 %a, %b, 0x7060501"},
		{"a truth table", "gfx950", `%a:vgpr_32 = V_XOR_B32_e64 %x, %y, implicit $exec
%r:vgpr_32 = V_AND_B32_e64 %a, %z, implicit $exec`, "= V_BITOP3_B32_e64 "},
		{"a byte through SDWA", "gfx900", `%a:vgpr_32 = V_LSHRREV_B32_e64 24, %x, implicit $exec
%r:vgpr_32 = V_MAX_U32_e64 %a, %y, implicit $exec`, "= V_MAX_U32_sdwa "},
		{"a source modifier", "gfx1100", `%a:vgpr_32 = V_AND_B32_e64 2147483647, %x, implicit $exec
%r:vgpr_32 = V_FLOOR_F32_e64 0, %a, 0, 0, implicit $mode, implicit $exec`, "%r = V_FLOOR_F32_e64 2, %a, 0, 0"},
		{"a guard on known bits", "gfx900", `%a:vgpr_32 = V_LSHRREV_B32_e64 12, %x, implicit $exec
%r:vgpr_32 = V_AND_B32_e64 16777215, %a, implicit $exec`, "where (~known_zero(%a) & ~#k) == 0\n=>\n  %r = COPY %a"},
		{"an inverted SCC", "gfx900", `%a:sreg_32 = S_OR_B32 %s, %t, implicit-def dead $scc
S_CMP_EQ_U32 %a, 0, implicit-def $scc
%r:sreg_32 = S_CSELECT_B32 7, %a, implicit $scc`, "keep %t\n  invert $scc"},
		{"a carry", "gfx900", `%a:sreg_32 = S_ADD_I32 %s, %t, implicit-def dead $scc
S_CMP_LT_U32 %a, %s, implicit-def $scc
%c:sreg_32 = COPY $scc
%r:sreg_64 = REG_SEQUENCE %a, %subreg.sub0, %c, %subreg.sub1`, "=>\n  %t = S_ADD_U32 %a, %b\n"},
		{"DPP", "gfx900", `%a:vgpr_32 = V_MOV_B32_dpp %z, %x, 177, 15, 15, 1, implicit $exec
%r:vgpr_32 = V_XOR_B32_e64 %a, %y, implicit $exec`, "= V_XOR_B32_dpp "},
		{"unused bits", "gfx900", `%a:vgpr_32 = V_BFE_U32_e64 %x, 0, 16, implicit $exec
%p:vreg_64 = COPY $vgpr4_vgpr5
GLOBAL_STORE_SHORT %p, %a, 0, 0, implicit $exec :: (store (s16), addrspace 1)
%r:vgpr_32 = COPY %y`, "where (~unused_bits(%r) & 0xffff0000) == 0\n=>\n  %r = COPY %a"},
		{"work for before the loop", "gfx900", `bb.1:
%i:vgpr_32 = PHI %x, %bb.0, %r, %bb.1
%a:vgpr_32 = V_SUB_U32_e64 %i, %y, 0, implicit $exec
%r:vgpr_32 = V_SUB_U32_e64 %a, %z, 0, implicit $exec
S_CMP_EQ_U32 %s, %t, implicit-def $scc
S_CBRANCH_SCC1 %bb.1, implicit $scc
bb.2:`, "where is_loop_invariant(%b)"},
		{"a mask from before the loop", "gfx1100", `%m:sreg_32 = COPY $sgpr2
bb.1:
%i:sreg_32 = PHI %s, %bb.0, %r, %bb.1
%a:sreg_32 = V_CMP_LT_U32_e64 %i, %y, implicit $exec
%r:sreg_32 = S_AND_B32 %m, %a, implicit-def dead $scc
S_CMP_EQ_U32 %s, %t, implicit-def $scc
S_CBRANCH_SCC1 %bb.1, implicit $scc
bb.2:`, "%new = V_CNDMASK_B32_e64 0, 0, 0, "},
		{"three instructions", "gfx1100", `%m:sreg_32_xm0_xexec = COPY $sgpr2
bb.1:
%i:vgpr_32 = GLOBAL_LOAD_DWORD_SADDR undef %p:sreg_64_xexec_xnull, %x, 0, 0, implicit $exec
%j:vgpr_32 = GLOBAL_LOAD_DWORD_SADDR undef %p:sreg_64_xexec_xnull, %y, 0, 0, implicit $exec
%a:vgpr_32 = V_CNDMASK_B32_e64 0, %i, 0, %j, %m, implicit $exec
%b:vgpr_32 = V_CNDMASK_B32_e64 0, %j, 0, %i, %m, implicit $exec
%r:sreg_32 = V_CMP_GE_I32_e64 %a, %b, implicit $exec
S_CMP_EQ_U32 %s, %t, implicit-def $scc
S_CBRANCH_SCC1 %bb.1, implicit $scc
bb.2:`, "%new2 = V_MED3_I32_e64 "},
		{"two instructions", "gfx900", `%a:sreg_32 = S_MUL_I32 %s, 7
%b:sreg_32 = S_MUL_I32 %t, 7
%r:sreg_32 = S_SUB_I32 %a, %b, implicit-def dead $scc`, "%new = S_SUB_I32 %a, %b\n  %r = S_MUL_I32 %k, %new"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if text := firstRule(t, kernelOf(t, c.cpu, c.body)); !strings.Contains(text, c.want) {
				t.Errorf("want %q in\n%s", c.want, text)
			}
		})
	}
}

func TestLeavesKernelsAlone(t *testing.T) {
	kernels := kernelOf(t, "gfx900", "%r:sreg_32 = S_AND_B32 %s, %s, implicit-def dead $scc")
	before := kernels[0].Function.Body()
	if text := firstRule(t, kernels); !strings.Contains(text, "%r = COPY %a") || kernels[0].Function.Body() != before {
		t.Errorf("%s\n%s", text, kernels[0].Function.Body())
	}
}

// The conversion is cheaper alone as a multiply-add, but the given rule does better still for one that is packed.
func TestLeavesSitesToBetterRules(t *testing.T) {
	const convert = "V_CVT_F16_F32_e64 0, %s, 0, 0, implicit $mode, implicit $exec\n"
	packed := kernelOf(t, "gfx942", "%a:vgpr_32 = "+fmt.Sprintf(convert, "%x")+"%b:vgpr_32 = "+fmt.Sprintf(convert, "%y")+
		"%r:vgpr_32 = V_PACK_B32_F16_e64 0, %a, 0, %b, 0, 0, implicit $mode, implicit $exec")[0]
	alone := kernelOf(t, "gfx942", "%a:vgpr_32 = "+fmt.Sprintf(convert, "%x")+"%r:vgpr_32 = V_XOR_B32_e64 %y, %z, implicit $exec\n"+
		"DS_WRITE_B16_gfx9 %y, %a, 0, 0, implicit $exec :: (store (s16), addrspace 3)")[0]
	shipped, err := rwc.LoadRules("rwc/combine/mixed.rules")
	if err != nil {
		t.Fatal(err)
	}
	given, err := shipped.Find("narrow_pair_by_mix")
	if err != nil {
		t.Fatal(err)
	}
	packed.Original = packed.Function.Clone()
	if err := rewrite.ForRules(given).NewRewriter(rewrite.Options{}).Run(packed.Function, packed.Processor, dsl.FixedPointPasses()); err != nil {
		t.Fatal(err)
	}
	if text := firstRule(t, []discover.Kernel{packed, alone}, given); !strings.Contains(text, "!feeds(%r, V_PACK_B32_F16_e64)") {
		t.Errorf("no guard in\n%s", text)
	}
}
