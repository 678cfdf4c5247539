package mir_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"rwc/mir"
	"rwc/target"
	"rwc/target/amdgpu"
)

// unseen is a target for which no phrase has been remembered, since each pointer to one differs.
type unseen struct{ target.Target }

// A parser that has met a phrase must read it, and any slip of the pen near it, as one that has not.
func TestRememberedPhrasesChangeNothing(t *testing.T) {
	lines := []string{
		"%0:vgpr_32 = COPY $vgpr0", "%1:vreg_64 = REG_SEQUENCE %0, %subreg.sub0, killed %0, %subreg.sub1",
		"%2:vgpr_32 = nnan nofpexcept V_ADD_F32_e64 0, %1.sub0, 0, -1, 0, 0, implicit $mode, implicit $exec",
		"%3:sgpr(s32) = G_CONSTANT i32 7", "%4:_(s32), %5:_(s32) = G_UNMERGE_VALUES %1(s64)", "%6:vcc(s1) = G_ICMP intpred(eq), %3(s32), %4",
		"%7:vgpr_32 = GLOBAL_LOAD_DWORD %1, 0, 0, implicit $exec :: (load (s32))", "undef %8.sub0:vreg_64 = COPY %0", "S_BRANCH %bb.0",
	}
	read := func(parser *mir.Parser, body string) string {
		f, text := new(mir.Function), "name: f\nbody: |\n  bb.0:\n  "+body+"\n  S_ENDPGM 0\n"
		if err := parser.Parse(f, mir.Document{Module: &mir.Module{}, Text: text, Line: 1}); err != nil {
			return err.Error()
		}
		return fmt.Sprint(f.Props, f.NumUnknown, f)
	}
	random, seasoned := rand.New(rand.NewPCG(1, 2)), mir.NewParser(&unseen{amdgpu.Target})
	for range 4000 {
		line := lines[random.IntN(len(lines))]
		const slips = " ,:.()=;%$_0189sxV"
		at := random.IntN(len(line))
		line = line[:at] + string(slips[random.IntN(len(slips))]) + line[at+random.IntN(2):]
		// Coming first, the line meets no phrase that a new parser knows.
		body := strings.Join(append([]string{line}, lines[:random.IntN(len(lines)+1)]...), "\n  ")
		if want, got := read(mir.NewParser(&unseen{amdgpu.Target}), body), read(seasoned, body); want != got {
			t.Fatalf("%s\ngives\n%s\ninstead of\n%s", body, got, want)
		}
	}
}
