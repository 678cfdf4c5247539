package amdgpu

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"rwc/mir"
	"rwc/target"
	"rwc/target/amdgpu/isa"
	"rwc/target/amdgpu/meaning"
)

func (p *processor) Scaffold() *target.Scaffold { return scaffolds[p.Lanes()/64]() }

// scaffolds are for waves of 32 and of 64 lanes.
var scaffolds = [...]func() *target.Scaffold{
	sync.OnceValue(func() *target.Scaffold { return newScaffold(32) }),
	sync.OnceValue(func() *target.Scaffold { return newScaffold(64) }),
}

func newScaffold(lanes int) *target.Scaffold {
	op := isa.MustOpcode
	s := &target.Scaffold{
		Scalar: target.Unit{
			// The registers below hold the stack's resource and pointers.
			Bank: isa.SGPRBank, First: isa.MustReg("sgpr36"), Words: 64,
			And: op("S_AND_B32"), Or: op("S_OR_B32"), ShiftRight: op("S_LSHR_B32"), Less: op("S_CMP_LT_U32"),
		},
		Vector: target.Unit{
			Bank: isa.VGPRBank, First: isa.MustReg("vgpr0"), Words: 256,
			And: op("V_AND_B32_e32"), Or: op("V_OR_B32_e32"), ShiftRight: op("V_LSHRREV_B32_e32"), Less: op("V_CMP_LT_U32_e64"),
		},
		Banks:       []mir.Bank{isa.VGPRBank, isa.SGPRBank, isa.VCCBank, isa.AGPRBank},
		MemoryFlags: []string{`"amdgpu-noclobber"`}, AddrSpaces: 7,
		Intrinsic: op("G_INTRINSIC"), Intrinsics: sync.OnceValue(isa.IntrinsicNames),
		MaskSelect: op("S_CSELECT_B64"), MaskMove: scalarMove64,
		FirstLane: op("V_READFIRSTLANE_B32"), AtMost: op("V_CMP_LE_U32_e64"),
		Break: op("SI_IF_BREAK"), Loop: op("SI_LOOP"), Rejoin: op("SI_END_CF"),
		Select: op("S_CSELECT_B32"), BranchIf: op("S_CBRANCH_SCC1"), End: op("S_ENDPGM"),
		DeclareArguments: declareArguments,
	}
	if lanes == 32 {
		s.MaskSelect, s.MaskMove = s.Select, scalarMove32
	}
	return s
}

func declareArguments(f *mir.Function, pointer mir.Reg, bytes int) {
	const info = "machineFunctionInfo"
	f.SetHeaderField(info, "isEntryFunction", "true")
	f.SetHeaderField(info, "explicitKernArgSize", strconv.Itoa(bytes))
	f.SetHeaderField(info, "argumentInfo", "{ kernargSegmentPtr: { reg: '$"+isa.RegName(pointer)+"' } }")
}

// These are the places in meaning.ModeSwitches of the switches for input denormals. That for outputs follows each.
const denormals32, otherDenormals = 2, 4

// floatModes has a mode for each set of meaning.ModeSwitches that are off, indexed by that set.
var floatModes = sync.OnceValue(func() []target.Mode {
	modes := make([]target.Mode, 1<<len(meaning.ModeSwitches))
	for set := 1; set < len(modes); set++ {
		var off []string
		for i, name := range meaning.ModeSwitches {
			if set>>i&1 != 0 {
				off = append(off, name)
			}
		}
		modes[set].Name = strings.Join(off, ", ") + " off"
		modes[set].Header = "machineFunctionInfo:\n  mode:\n    " + strings.Join(off, ": false\n    ") + ": false\n"
	}
	return modes
})

// usualModes set any two of ieee, dx10-clamp and the two kinds of denormal in all four ways.
var usualModes = sync.OnceValue(func() (modes []target.Mode) {
	const notIEEE, noClamp, flushes32, flushesOthers = 1, 2, 3 << denormals32, 3 << otherDenormals
	for _, set := range []int{
		0, flushes32 | flushesOthers, notIEEE | noClamp, notIEEE | noClamp | flushes32 | flushesOthers,
		notIEEE | flushes32, noClamp | flushesOthers,
	} {
		modes = append(modes, floatModes()[set])
	}
	return modes
})

// ModesAround sets a type's input and output denormals apart only if one of them is named.
func (*processor) ModesAround(switches []string) (modes []target.Mode) {
	for set, mode := range floatModes() {
		splitsUnnamed := func(input int) bool {
			isNamed := func(name string) bool { return slices.Contains(switches, name) }
			return set>>input&1 != set>>(input+1)&1 && !slices.ContainsFunc(meaning.ModeSwitches[input:input+2], isNamed)
		}
		if !splitsUnnamed(denormals32) && !splitsUnnamed(otherDenormals) {
			modes = append(modes, mode)
		}
	}
	return modes
}

// stackModes have the stack pointer before and after it gets its register.
var stackModes = []target.Mode{{}, {Name: "stack pointer in $sgpr32", Header: "machineFunctionInfo:\n  stackPtrOffsetReg: '$sgpr32'\n"}}

func (*processor) Modes(op mir.Opcode) []target.Mode {
	d := isa.Describe(op)
	if d.Name == "G_DYN_STACKALLOC" {
		return stackModes
	}
	if slices.Contains(d.ImplicitUses, isa.Mode) || d.Is(mir.Generic) && d.Is(mir.MayRaiseFPException) ||
		hasPrefix(d.Name, "G_F", "G_AMDGPU_F", "G_AMDGPU_CLAMP") && !strings.HasPrefix(d.Name, "G_FR") && d.Name != "G_FCONSTANT" {
		return usualModes()
	}
	return usualModes()[:1]
}
