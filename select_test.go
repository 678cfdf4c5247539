package rwc_test

import (
	"fmt"
	"strings"
	"testing"

	"rwc/dsl"
	"rwc/internal/testtool"
)

var generations = []string{"gfx600", "gfx700", "gfx803", "gfx900", "gfx1030", "gfx1100", "gfx1200"}

// bankSelected is a file with a function for each body. A body may read these
// arguments, and the last instruction's results are %r or nothing.
func bankSelected(gpu string, bodies []string) string {
	const function = `---
name: f%d
legalized: true
regBankSelected: true
tracksRegLiveness: true
machineFunctionInfo:
  scratchRSrcReg: $sgpr0_sgpr1_sgpr2_sgpr3
stack:
  - { id: 0, size: 8192, alignment: 4 }
body: |
  bb.0:
    liveins: $sgpr4_sgpr5, $sgpr6, $vgpr0_vgpr1, $vgpr2, $vgpr3
    %%sgpr64:sgpr(s64) = COPY $sgpr4_sgpr5
    %%sgpr32:sgpr(s32) = COPY $sgpr6
    %%vgpr64:vgpr(s64) = COPY $vgpr0_vgpr1
    %%vgpr32:vgpr(s32) = COPY $vgpr2
    %%other:vgpr(s32) = COPY $vgpr3
    %s
    S_ENDPGM 0%s
...
`
	text := fmt.Sprintf("# RUN: llc -mcpu=%s\n", gpu)
	for i, body := range bodies {
		result := ""
		if strings.Contains(body, "%r:") {
			result = ", implicit %r"
		}
		text += fmt.Sprintf(function, i, strings.ReplaceAll(body, "; ", "\n    "), result)
	}
	return text
}

func selectsAsLLC(t *testing.T, bodies func(gpu string) []string) {
	testtool.Need(t, "llc")
	for _, gpu := range generations {
		t.Run(gpu, func(t *testing.T) {
			t.Parallel()
			all := bodies(gpu)
			if changed := sameAsLLC(t, dsl.Select, gpu, bankSelected(gpu, all)); changed != len(all) {
				t.Errorf("rwc and llc both select %d of %d functions", changed, len(all))
			}
		})
	}
}

func TestAddressingModesAreLLCs(t *testing.T) {
	bases := []struct {
		space, bits int
		bank, code  string
	}{
		{5, 32, "vgpr", "%base:vgpr(p5) = G_INTTOPTR %vgpr32"},
		{5, 32, "vgpr", "%mask:vgpr(s32) = G_CONSTANT i32 4092; %low:vgpr(s32) = G_AND %vgpr32, %mask; %base:vgpr(p5) = G_INTTOPTR %low"},
		{5, 32, "vgpr", "%base:vgpr(p5) = G_FRAME_INDEX %stack.0"},
		{5, 32, "sgpr", "%base:sgpr(p5) = G_FRAME_INDEX %stack.0"},
		{3, 32, "vgpr", "%base:vgpr(p3) = G_INTTOPTR %vgpr32"},
		{1, 64, "vgpr", "%base:vgpr(p1) = G_INTTOPTR %vgpr64"},
		{1, 64, "sgpr", "%base:sgpr(p1) = G_INTTOPTR %sgpr64"},
	}
	var bodies []string
	for _, base := range bases {
		for _, offset := range []int{-4096, -4, 1020, 2048, 4092, 4096, 65536, 1 << 23} {
			if offset < 0 && base.bank == "sgpr" && base.space == 1 {
				continue
			}
			address := fmt.Sprintf("%s; %%k:%s(s%d) = G_CONSTANT i%[3]d %d; %%sum:%[2]s(p%[5]d) = G_PTR_ADD %%base, %%k; %%p:vgpr(p%[5]d) = COPY %%sum; ",
				base.code, base.bank, base.bits, offset, base.space)
			bodies = append(bodies,
				address+fmt.Sprintf("%%r:vgpr(s32) = G_SEXTLOAD %%p :: (load (s16), addrspace %d)", base.space),
				address+fmt.Sprintf("G_STORE %%other, %%p :: (store (s32), addrspace %d)", base.space))
		}
	}
	for _, offset := range []int{-4, 1020, 1024, 1 << 19, 1 << 20, 1 << 32} {
		bodies = append(bodies, fmt.Sprintf("%%base:sgpr(p4) = G_INTTOPTR %%sgpr64; %%k:sgpr(s64) = G_CONSTANT i64 %d; "+
			"%%p:sgpr(p4) = G_PTR_ADD %%base, %%k; %%r:sgpr(s64) = G_LOAD %%p :: (load (s64), align 4, addrspace 4)", offset))
	}
	selectsAsLLC(t, func(string) []string { return bodies })
}

func TestArithmeticIsSelectedAsByLLC(t *testing.T) {
	selectsAsLLC(t, func(gpu string) (bodies []string) {
		operations := []string{"G_ADD", "G_SUB", "G_MUL", "G_AND", "G_OR", "G_XOR", "G_SHL", "G_LSHR", "G_ASHR", "G_SMIN", "G_UMAX"}
		for _, inner := range operations {
			bodies = append(bodies, fmt.Sprintf("%%r:sgpr(s32) = %s %%sgpr32, %%sgpr32", inner))
			for _, outer := range []string{"G_ADD", "G_OR", "G_SHL"} {
				bodies = append(bodies, fmt.Sprintf("%%t:vgpr(s32) = %s %%vgpr32, %%other; %%r:vgpr(s32) = %s %%t, %%sgpr32", inner, outer))
			}
			if gpu != "gfx600" && gpu != "gfx700" {
				bodies = append(bodies, fmt.Sprintf("%%a:vgpr(s16) = G_TRUNC %%vgpr32; %%b:vgpr(s16) = G_TRUNC %%other; "+
					"%%t:vgpr(s16) = %s %%a, %%b; %%r:vgpr(s32) = G_ZEXT %%t", inner))
			}
		}
		for _, extension := range []string{"G_SEXT", "G_ZEXT", "G_ANYEXT"} {
			for _, bank := range []string{"sgpr", "vgpr"} {
				bodies = append(bodies, fmt.Sprintf("%%r:%s(s64) = %s %%%[1]s32", bank, extension),
					fmt.Sprintf("%%t:%s(s16) = G_TRUNC %%%[1]s32; %%r:%[1]s(s32) = %s %%t", bank, extension))
			}
		}
		return append(bodies,
			"%c:vcc(s1) = G_ICMP intpred(slt), %vgpr32, %other; %r:vgpr(s32) = G_SELECT %c, %vgpr32, %other",
			"%c:sgpr(s32) = G_ICMP intpred(ugt), %sgpr32, %sgpr32; %r:sgpr(s64) = G_SELECT %c, %sgpr64, %sgpr64",
			"%m:sgpr(s32) = G_FABS %sgpr32; %n:sgpr(s32) = G_FNEG %m; %r:vgpr(s32) = G_FMA %vgpr32, %n, %other")
	})
}
