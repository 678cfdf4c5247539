package prove

import (
	"strings"
	"testing"

	"rwc/internal/check"
)

func TestEachModeSwitchIsTriedAlone(t *testing.T) {
	const timesOne = "%r = V_MUL_F32_e64 0, 1.0, 0, %x, 0, 0\nwhere never_nan(%x, s32) && "
	const copied = "\n=>\n%r = COPY %x"
	expectVerdicts(t, "rule r", []verdictCase{
		{"its own switches", timesOne + `mode_on("fp32-input-denormals") && mode_on("fp32-output-denormals")` + copied, check.Proved, ""},
		{"one of the two", timesOne + `mode_on("fp32-input-denormals")` + copied, check.Refuted, "%r"},
		{"those of another type", timesOne + `mode_on("fp64-fp16-input-denormals") && mode_on("fp64-fp16-output-denormals")` + copied, check.Refuted, "%r"},
		{"ieee for dx10-clamp", "%r = V_MAX_F32_e64 0, 0x7fc00000, 0, 0x7fc00000, 1, 0\nwhere mode_on(\"ieee\")\n=>\n%r = V_MOV_B32_e32 0", check.Refuted, "%r"},
	})
}

func TestFlagsOfTheReplacement(t *testing.T) {
	expectVerdicts(t, "pass regbank\nrule r", []verdictCase{
		{"exact division", "%r:vgpr(s32) = G_UDIV %a:vgpr, %b:vgpr\n=>\n%r = exact G_UDIV %a, %b", check.Unproved, "cannot check"},
		{"exact division kept", "%r:vgpr(s32) = exact G_UDIV %a:vgpr, %b:vgpr\n=>\n%r = exact G_UDIV %a, %b", check.Proved, ""},
		{"a product's afn on a root", "%p:vgpr(s32) = afn G_FMUL %a:vgpr, %b:vgpr\n%r:vgpr(s32) = G_FSQRT %p\n=>\n%r = afn G_FSQRT %p", check.Unproved, "cannot check"},
		{"freeze dropped", "%s:vgpr(s32) = nuw G_ADD %a:vgpr, %b:vgpr\n%r:vgpr(s32) = G_FREEZE %s\n=>\n%r = nuw G_ADD %a, %b", check.Refuted, "%r"},
		{"freeze and flag dropped", "%s:vgpr(s32) = nuw G_ADD %a:vgpr, %b:vgpr\n%r:vgpr(s32) = G_FREEZE %s\n=>\n%r = G_ADD %a, %b", check.Proved, ""},
	})
	expectVerdicts(t, "rule r", []verdictCase{
		{"a select's flags on its source", "%p = V_MAX_F32_e64 0, %a, 0, %b, 0, 0\n%r = V_CNDMASK_B32_e64 0, %p, 0, %c, %m\n=>\n" +
			"%q = inherit V_MAX_F32_e64 0, %a, 0, %b, 0, 0\n%r = V_CNDMASK_B32_e64 0, %q, 0, %c, %m", check.Refuted, "%r"},
	})
}

func TestSelectedComparesClearInactiveLanes(t *testing.T) {
	const unequal = "%r:vcc(s1) = G_ICMP intpred(ne), %a:vgpr(s32), %b:vgpr(s32)\n=>\n%equal:sreg_64 = V_CMP_EQ_U32_e64 %a, %b\n"
	expectVerdicts(t, "pass select\nrule r", []verdictCase{
		{"inverted in all lanes", unequal + "%r:sreg_64 = S_NOT_B64 %equal", check.Refuted, "%r"},
		{"inverted in the active ones", unequal + "%r:sreg_64 = S_XOR_B64 %equal, $exec", check.Proved, ""},
	})
}

func TestOpcodesThatPromiseLess(t *testing.T) {
	const sources = " %a:vgpr, %b:vgpr\n=>\n%r = "
	expectVerdicts(t, "pass regbank\nrule r", []verdictCase{
		{"saturation dropped", "%r:vgpr(s32) = G_FPTOSI_SAT %a:vgpr(s32)\n=>\n%r = G_FPTOSI %a", check.Unproved, "promises less"},
		{"saturation added", "%r:vgpr(s32) = G_FPTOSI %a:vgpr(s32)\n=>\n%r = G_FPTOSI_SAT %a", check.Proved, ""},
		{"strictness dropped", "%r:vgpr(s32) = G_STRICT_FADD" + sources + "G_FADD %a, %b", check.Unproved, "promises less"},
		{"IEEE minimum dropped", "%r:vgpr(s32) = G_FMINNUM_IEEE" + sources + "G_FMINNUM %a, %b", check.Unproved, "promises less"},
	})
	expectVerdicts(t, "rule r", []verdictCase{{"a wait that llc may drop", "S_WAITCNT #n\n=>\nS_WAITCNT_soft #n", check.Unproved, "promises less"}})
}

func TestTheStacksDescriptor(t *testing.T) {
	const load = "%r = BUFFER_LOAD_DWORD_OFFEN %v, %d, 0, 0, 0, 0 :: (load (s32), addrspace 5)\n=>\n"
	expectVerdicts(t, "rule r", []verdictCase{
		{"kept", load + "%r = BUFFER_LOAD_DWORD_OFFEN %v, %d, 0, 0, 0, 0", check.Proved, ""},
		{"lost", load + "%z:sgpr_128 = IMPLICIT_DEF\n%r = BUFFER_LOAD_DWORD_OFFEN %v, %z, 0, 0, 0, 0", check.Unproved, ""},
	})
}

// TestContractIsNotSpread has rules that compute the right values. Where the root has the
// contract flag, the unproved ones let a later pass leave out a rounding that the pattern must make.
func TestContractIsNotSpread(t *testing.T) {
	product := func(result, flags, a, b string) string {
		return result + " = " + flags + " V_MUL_F32_e64 0, " + a + ", 0, " + b + ", 0, 0\n"
	}
	sum := func(result, flags, a, b string) string {
		return strings.Replace(product(result, flags, a, b), "MUL", "ADD", 1)
	}
	const then, why = "=>\n", "contract"
	const fusedProduct = "%r = V_FMA_F32_e64 0, %a, 0, %b, 0, 0x80000000, 0, 0\n" + then
	twoSums := product("%p", "contract", "%a", "%b") + sum("%s", "", "%p", "%c") + sum("%r", "contract", "%s", "%d") + then
	expectVerdicts(t, "rule r", []verdictCase{
		{"from a product to the product", product("%r", "", "%a", "%b") + then + product("%r", "inherit", "%b", "%a"), check.Proved, ""},
		{"from a fused product to a plain one", fusedProduct + product("%r", "inherit", "%a", "%b"), check.Unproved, why},
		{"not passed on", fusedProduct + product("%r", "", "%a", "%b"), check.Proved, ""},
		{"from a fused sum to a plain one", "%r = V_FMA_F32_e64 0, %a, 0, 1.0, 0, %b, 0, 0\n" + then + sum("%r", "inherit", "%a", "%b"), check.Unproved, why},
		{"from one sum to another", twoSums + sum("%t", "contract", "%p", "%c") + sum("%r", "contract", "%t", "%d"), check.Unproved, why},
		{"kept on its sum", twoSums + sum("%t", "", "%p", "%c") + sum("%r", "contract", "%t", "%d"), check.Proved, ""},
		{
			"kept on a product within", product("%p", "contract", "%a", "%b") + sum("%r", "", "%p", "%c") + then +
				product("%q", "contract", "%a", "%b") + sum("%r", "", "%c", "%q"), check.Proved, "",
		},
	})
}
