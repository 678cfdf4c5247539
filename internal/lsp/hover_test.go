package lsp

import (
	"strings"
	"testing"

	"rwc/target/amdgpu"
)

func TestEveryOpcodeHasAHover(t *testing.T) {
	for op := range amdgpu.Target.Opcodes() {
		if text, name := describeOpcode(amdgpu.Target, op), amdgpu.Target.OpcodeName(op); !strings.Contains(text, name) {
			t.Errorf("%s: %q", name, text)
		}
	}
}

func TestMeanings(t *testing.T) {
	for name, want := range map[string]string{
		"S_AND_B32":         "sdst = src0 & src1\n$scc = sdst != 0",
		"V_CNDMASK_B32_e64": "// with src0_modifiers, src1_modifiers at 0\nvdst = lanebit(src2) ? src1 : src0",
		"GLOBAL_LOAD_DWORD": "vdst = global32[vaddr + sext(offset[12:0])]",
	} {
		op, _ := amdgpu.Target.Opcode(name)
		if got := describeMeaning(amdgpu.Target.Representatives()[0], op); got != want {
			t.Errorf("%s means %q, not %q", name, want, got)
		}
	}
}
