package amdgpu

import (
	"fmt"
	"testing"

	"rwc/mir"
	"rwc/target"
)

func TestRegisterBudgetHeedsTheFunctionsLimits(t *testing.T) {
	const module = "--- |\n  define void @f() \"amdgpu-flat-work-group-size\"=\"1,256\" %s {\n    ret void\n  }\n...\n---\nname: f\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n"
	for attributes, want := range map[string]struct{ scalars, vectors int }{
		``:                             {74, 64},
		`"amdgpu-waves-per-eu"="0, 0"`: {74, 64},
		`"amdgpu-waves-per-eu"="8,10"`: {74, 32},
		`"amdgpu-num-vgpr"="52"`:       {74, 52},
		`"amdgpu-num-sgpr"="40"`:       {34, 64},
	} {
		f, err := mir.ParseFunction(fmt.Sprintf(module, attributes), Target)
		if err != nil {
			t.Fatal(err)
		}
		p := gpu(t, "gfx900").(target.Allocation)
		if scalars, vectors := p.RegisterBudget(f, false, 50), p.RegisterBudget(f, true, 50); scalars != want.scalars || vectors != want.vectors {
			t.Errorf("%s: %d scalars and %d vectors, want %+v", attributes, scalars, vectors, want)
		}
	}
}
