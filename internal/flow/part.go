package flow

import "rwc/mir"

// Part returns the operand that reads sub of what the register operand o reads.
func (fl *Flow) Part(o mir.Operand, sub mir.SubReg) (mir.Operand, bool) {
	if sub == 0 {
		return o, true
	}
	offset, bits := fl.Processor.SubRegSpan(sub)
	if offset+bits > fl.Bits(o) {
		return o, false
	}
	return fl.Window(o, offset, bits)
}

// Window returns the operand that reads the given bits of o's register, counted
// from where o starts. In a virtual register they may lie outside o.
func (fl *Flow) Window(o mir.Operand, offset, bits int) (mir.Operand, bool) {
	if !o.IsReg() {
		return o, false
	}
	if o.Sub != 0 {
		start, _ := fl.Processor.SubRegSpan(o.Sub)
		offset += start
	}
	whole := mir.Use(o.Reg).With(o.Flags & mir.Undef)
	wholeBits := fl.Bits(whole)
	if offset == 0 && bits == wholeBits {
		return whole, true
	}
	if offset < 0 || offset+bits > wholeBits {
		return o, false
	}
	sub, ok := fl.Processor.SubRegAt(offset, bits)
	if ok && o.Reg.IsPhysical() {
		whole.Reg, ok = fl.Processor.PhysPart(o.Reg, sub)
	} else {
		whole.Sub = sub
	}
	return whole, ok
}

// PartOf returns which part of the register operand whole the operand part is.
func (fl *Flow) PartOf(whole, part mir.Operand) (mir.SubReg, bool) {
	if whole.Reg == part.Reg {
		return fl.within(whole.Sub, part.Sub)
	}
	if !whole.IsPhysical() || !part.IsPhysical() || !fl.Processor.Covers(whole.Reg, part.Reg) {
		return 0, false
	}
	bits := fl.Bits(part)
	for offset := 0; bits > 0 && offset+bits <= fl.Bits(whole); offset += bits {
		if found, ok := fl.Window(whole, offset, bits); ok && found.Reg == part.Reg {
			return fl.Processor.SubRegAt(offset, bits)
		}
	}
	return 0, false
}

// within gives inner, a part of a register, as a part of outer.
func (fl *Flow) within(outer, inner mir.SubReg) (mir.SubReg, bool) {
	switch {
	case outer == inner:
		return 0, true
	case outer == 0 || inner == 0:
		return inner, outer == 0
	}
	outerOffset, outerBits := fl.Processor.SubRegSpan(outer)
	offset, bits := fl.Processor.SubRegSpan(inner)
	if offset < outerOffset || offset+bits > outerOffset+outerBits {
		return 0, false
	}
	return fl.Processor.SubRegAt(offset-outerOffset, bits)
}
