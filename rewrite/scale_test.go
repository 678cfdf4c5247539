package rewrite_test

import (
	"fmt"
	"strings"
	"testing"

	"rwc/rewrite"
)

const scaleRules = `
rule multiply_to_shift {
  %r = S_MUL_I32 %x, #k
  where is_pow2(#k)
=>
  %r = S_LSHL_B32 %x, log2(#k)
}
rule shift_then_or {
  %t = V_LSHLREV_B32_e64 %n, %x
  %r = V_OR_B32_e64 %t, %y
=>
  %r = V_LSHL_OR_B32_e64 %x, %n, %y
}`

// sccLiveThroughout has n instructions between a compare and its reader. A third
// are refused because of that SCC, and the rest are fused in pairs.
func sccLiveThroughout(n, perBlock int) string {
	var body strings.Builder
	body.WriteString("bb.0:\n%0:sreg_32 = COPY $sgpr0\n%1:vgpr_32 = COPY $vgpr0\nS_CMP_EQ_U32 %0, 0, implicit-def $scc\n")
	for i := 2; i < n; i += 3 {
		if i%perBlock < 3 {
			fmt.Fprintf(&body, "bb.%d:\n", i/perBlock+1)
		}
		fmt.Fprintf(&body, "%%%d:sreg_32 = S_MUL_I32 %%0, 4\n", i)
		fmt.Fprintf(&body, "%%%d:vgpr_32 = V_LSHLREV_B32_e64 1, %%1, implicit $exec\n", i+1)
		fmt.Fprintf(&body, "%%%d:vgpr_32 = V_OR_B32_e64 %%%d, %%%d, implicit $exec\n", i+2, i+1, i)
	}
	body.WriteString("S_ENDPGM 0, implicit $scc")
	return body.String()
}

// BenchmarkScale shows that the time per instruction stays flat as a function grows.
func BenchmarkScale(b *testing.B) {
	engine, p := rewrite.ForRules(parseRules(b, scaleRules)...), processor(b, "gfx900")
	for _, shape := range []struct {
		name     string
		perBlock int
	}{{"one_block", 1 << 30}, {"small_blocks", 12}} {
		for _, n := range []int{10_000, 100_000, 1_000_000} {
			b.Run(fmt.Sprintf("%s/%d", shape.name, n), func(b *testing.B) {
				text := sccLiveThroughout(n, shape.perBlock)
				for b.Loop() {
					b.StopTimer()
					f := parse(b, text)
					b.StartTimer()
					if err := engine.NewRewriter(rewrite.Options{}).Run(f, p, rewrite.DefaultPasses(f)); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/instr")
			})
		}
	}
}
