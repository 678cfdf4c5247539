package rewrite_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rwc"
	"rwc/dsl"
	"rwc/mir"
	"rwc/rewrite"
)

// bankedCode has a few instructions that differ little from those of the next call: in which
// sources are the same, are scalars or are copies, and in their constants, flags and classes.
func bankedCode(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	source := func() string { return pick("%s0", "%s1", "%v0", "%v1", "%copy", "%k") }
	var body strings.Builder
	fmt.Fprintf(&body, `%%s0:%s(s32) = COPY $sgpr0
%%s1:sgpr(s32) = COPY $sgpr1
%%v0:vgpr(s32) = COPY $vgpr0
%%v1:vgpr(s32) = COPY $vgpr1
%%k:sgpr(s32) = G_CONSTANT i32 %s
%%copy:vgpr(s32) = COPY %s
`, pick("sgpr", "sreg_32_xm0"), pick("1", "64", "65", "-17"), pick("%s0", "%k", "%v0"))
	switch random.IntN(3) {
	case 0:
		fmt.Fprintf(&body, "%%r:vgpr(s32) = %sG_FMA %s, %s, %s\n", pick("", "nnan "), source(), source(), source())
	case 1:
		fmt.Fprintf(&body, "%%r:vgpr(s32) = %s %s, %s\n", pick("G_ADD", "G_AND", "G_FMUL"), source(), source())
	default:
		fmt.Fprintf(&body, "%%r:vgpr(s64) = G_MERGE_VALUES %s, %s\n", source(), source())
	}
	return body.String() + "S_ENDPGM 0, implicit %r"
}

// A Rewriter keeps drafts from one function to the next, and a new one has none.
func TestDraftsGiveWhatABuildWould(t *testing.T) {
	rules, err := rwc.LoadRules()
	if err != nil {
		t.Fatal(err)
	}
	random, seasoned, selected := rand.New(rand.NewPCG(1, 2)), rules.Engine().NewRewriter(rewrite.Options{}), 0
	const functions = 1500
	for i := range functions {
		body, p := bankedCode(random), processor(t, []string{"gfx900", "gfx1100"}[2*i/functions])
		var results [2]string
		for j, rewriter := range [...]*rewrite.Rewriter{rules.Engine().NewRewriter(rewrite.Options{}), seasoned} {
			f := parse(t, body)
			f.Props |= mir.Legalized | mir.RegBankSelected
			if err := rewriter.Run(f, p, []dsl.Pass{dsl.Select}); err == nil {
				selected++
			}
			results[j] = f.String()
		}
		if diff := cmp.Diff(results[0], results[1]); diff != "" {
			t.Fatalf("from\n%s\n(-built +drafted):\n%s", body, diff)
		}
	}
	if selected < functions {
		t.Errorf("only %d runs of %d selected their function", selected, 2*functions)
	}
}
