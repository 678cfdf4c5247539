package amdgpu

import (
	"strings"
	"sync"

	"rwc/mir"
	"rwc/target"
	"rwc/target/amdgpu/isa"
)

var commutations sync.Map // mir.Opcode -> target.Commutation

func (arch) Commute(op mir.Opcode) (target.Commutation, bool) {
	d := isa.Describe(op)
	if d == nil {
		return target.Commutation{}, false
	}
	known, ok := commutations.Load(op)
	if !ok {
		var c target.Commutation
		if commutes(d) {
			c = swapSources(d, d.Reversed)
		}
		known, _ = commutations.LoadOrStore(op, c)
	}
	c := known.(target.Commutation)
	return c, c.From != nil
}

// commutes corrects LLVM's flag, which looks at the main result only and is missing from some opcodes.
func commutes(d *isa.Instr) bool {
	switch {
	case d.In(isa.DPP | isa.SOPK), // the lane pattern applies to src0 alone; the constant is no register
		hasPrefix(d.Name, "S_MIN_I", "S_MIN_U", "S_MAX_I", "S_MAX_U"), // SCC says which source was chosen
		hasPrefix(d.Name, "V_PK_MOV", "V_INTERP"),
		selectsResultHalf(d),
		len(d.Slots) != len(isa.Describe(d.Reversed).Slots):
		return false
	}
	return d.Commutable || d.Reversed != d.Opcode || hasPrefix(d.Name,
		"G_UADDE", "G_SADDE", "G_FMAD", "G_AMDGPU_MAD_U64_U32", "G_AMDGPU_MAD_I64_I32", "V_XNOR_B32",
		"S_ADD_U64_PSEUDO", "V_ADD_U64_PSEUDO", "S_MUL_U64_U32_PSEUDO", "S_MUL_I64_I32_PSEUDO") || d.Name == "G_FMA"
}

// selectsResultHalf reports whether src0_modifiers also says which half of the
// result is written, a bit that must not move with the source.
func selectsResultHalf(d *isa.Instr) bool {
	return d.Index("op_sel") >= 0 && !d.In(isa.VOP3P) && d.NumDefs > 0 && d.Operands[0].Bits == 32
}

// swapSources trades the first two sources, with their modifiers and selectors.
func swapSources(d *isa.Instr, into mir.Opcode) target.Commutation {
	c := keepOperands(d, into)
	pairs := [][2]int{{d.Src[0], d.Src[1]}, {d.Mods[0], d.Mods[1]}, {d.Index("src0_sel"), d.Index("src1_sel")}}
	if d.Src[0] < 0 {
		pairs[0] = [2]int{d.NumDefs, d.NumDefs + 1}
	}
	for _, pair := range pairs {
		switch a, b := pair[0], pair[1]; {
		case (a < 0) != (b < 0):
			return target.Commutation{}
		case a >= 0:
			c.From[a], c.From[b] = b, a
		}
	}
	return c
}

func keepOperands(d *isa.Instr, into mir.Opcode) target.Commutation {
	from := make([]int, len(d.Slots))
	for i := range from {
		from[i] = i
	}
	return target.Commutation{Opcode: into, From: from}
}

func (p *processor) InvertReader(in *mir.Instr) (target.Commutation, bool) {
	switch d := isa.Describe(in.Op); {
	case d == nil:
	case d.Name == "S_CBRANCH_SCC0":
		return keepOperands(d, isa.MustOpcode("S_CBRANCH_SCC1")), true
	case d.Name == "S_CBRANCH_SCC1":
		return keepOperands(d, isa.MustOpcode("S_CBRANCH_SCC0")), true
	case strings.HasPrefix(d.Name, "S_CSELECT_"):
		return swapSources(d, in.Op), true
	}
	return target.Commutation{}, false
}
