package amdgpu

import (
	"iter"
	"slices"
	"strings"

	"rwc/mir"
	"rwc/target/amdgpu/isa"
)

func (p *processor) Operations(f *mir.Function) (all []*mir.Instr) {
	var short []*mir.Instr
	for d := range p.arithmetic() {
		if d.In(isa.DPP) {
			continue
		}
		switch in := p.plainInstr(f, d); {
		case in == nil:
		case d.In(isa.VOP3|isa.SALU) || !d.In(isa.VOP1|isa.VOP2|isa.SDWA):
			all = append(all, in)
		default:
			short = append(short, in)
		}
	}
	// Where two encodings do the same, SSA code has the _e64 one.
	all = append(all, short...)
	low, _ := p.SubRegAt(0, 32)
	high, _ := p.SubRegAt(32, 32)
	for _, bank := range [...]mir.Bank{isa.SGPRBank, isa.VGPRBank} {
		reg := func(bits int) mir.Reg { return f.NewReg(mir.RegInfo{Class: p.ClassFor(bank, bits)}) }
		part := func(sub mir.SubReg) mir.Operand { return mir.Numbered(mir.SubRegKind, int64(sub)) }
		all = append(all,
			f.NewInstr(mir.RegSequence, mir.Result(reg(64)), mir.Use(reg(32)), part(low), mir.Use(reg(32)), part(high)),
			f.NewInstr(mir.ImplicitDef, mir.Result(reg(32))))
	}
	return all
}

func (p *processor) Kin(f *mir.Function, in *mir.Instr) (kin []*mir.Instr) {
	like := isa.Describe(in.Op)
	if like.Index("dpp_ctrl") < 0 {
		return nil
	}
	for d := range p.arithmetic() {
		if d.Index("dpp_ctrl") < 0 {
			continue
		}
		other := p.plainInstr(f, d)
		for _, name := range [...]string{"dpp_ctrl", "row_mask", "bank_mask", "bound_ctrl", "fi"} {
			if value, ok := like.Field(in, name); ok && other != nil && d.Index(name) >= 0 {
				other.Operands[d.Index(name)].Imm = value
			}
		}
		if other != nil && p.Check(f, other) == nil {
			kin = append(kin, other)
		}
	}
	return kin
}

// arithmetic yields the opcodes of the two ALUs that have no effect but their results.
func (p *processor) arithmetic() iter.Seq[*isa.Instr] {
	return func(yield func(*isa.Instr) bool) {
		for op := range p.Opcodes() {
			d := isa.Describe(op)
			if d.In(isa.VALU|isa.SALU) && !d.In(isa.Memory|isa.SOPK|isa.SOPP) && !d.Is(mir.Ordered|mir.Terminator) && p.IsEncoded(op) && !yield(d) {
				return
			}
		}
	}
}

// plainInstr has no modifiers, and takes its sources from VGPRs where it can. It is nil if an operand is too wide.
func (p *processor) plainInstr(f *mir.Function, d *isa.Instr) *mir.Instr {
	operands := make([]mir.Operand, len(d.Operands))
	for i, o := range d.Operands {
		if !o.TakesReg {
			operands[i] = mir.Imm(plainSetting(d, i))
			continue
		}
		class, bank, bits := p.OperandClass(d.Opcode, i), isa.SGPRBank, o.Bits
		if bits == mir.LaneMaskBits {
			bits = p.Lanes()
		}
		if isa.DescribeClass(class).HasVGPRs {
			bank = isa.VGPRBank
		}
		if bits > 64 || class == 0 || p.ClassBank(class) == isa.AGPRBank {
			return nil
		}
		if operands[i] = mir.Use(f.NewReg(mir.RegInfo{Class: p.ClassFor(bank, bits)})); i < d.NumDefs {
			operands[i].Flags = mir.Def
		}
	}
	return f.NewInstr(d.Opcode, p.AppendImplicit(operands, d.Opcode)...)
}

func plainSetting(d *isa.Instr, i int) int64 {
	switch name := d.Slots[i].Name; {
	case slices.Contains(d.Mods[:], i):
		return onlyIf(isPackedPair(d), modifierOpSelHi)
	case name == "dst_sel", name == "src0_sel", name == "src1_sel":
		return sdwaDword
	}
	return 0
}

// isPackedPair tells the opcodes whose op_sel_hi picks a half from those where it picks a format.
func isPackedPair(d *isa.Instr) bool { return d.In(isa.VOP3P) && !strings.Contains(d.Name, "_MIX") }

func (p *processor) Settings(in *mir.Instr, i int) (settings []int64) {
	d := isa.Describe(in.Op)
	_, high, bounded := p.FieldRange(in.Op, i)
	if !bounded {
		return nil
	}
	switch d.Slots[i].Name {
	case "op_sel", "op_sel_hi", "neg_lo", "neg_hi": // the sources' modifiers hold these bits
		return nil
	case "dst_unused": // to preserve the rest takes one more operand
		high = sdwaPreserve - 1
	}
	for v := range high + 1 {
		// To negate one half of a pair while moving the halves is too rare to be worth three times the forms.
		negatesOne := isPackedPair(d) && slices.Contains(d.Mods[:], i) && (v&modifierNeg != 0) != (v&modifierAbs != 0)
		if v != in.Operands[i].Imm && p.fieldHolds(d, i, v) && (!negatesOne || v&^(modifierNeg|modifierAbs) == modifierOpSelHi) {
			settings = append(settings, v)
		}
	}
	return settings
}
