package mir

import "iter"

// chains list the operands that write and read each virtual register. Physical
// registers have none. A link is never used twice and keeps its next when it is
// removed, so a walk survives any edit.
type chains struct {
	regs []regChains
	// links[0] is unused, so that zero ends a list.
	links []link
	// slots[in.slot+i] is the link of in.Operands[i].
	slots []int32
}

type regChains struct {
	// def and result are the defining operand, while there is just one. It is asked for too often to go through a link.
	def    *Instr
	result int32

	defs, uses       linkList
	numDefs, numUses int32
	// kills leads through nextKill to every use that may have a kill flag.
	kills int32
}

type linkList struct{ first, last int32 }

type link struct {
	in                   *Instr // nil once removed
	operand              int32
	prev, next, nextKill int32
}

func (c *chains) addInstr(in *Instr) {
	in.slot = int32(len(c.slots))
	for i := range in.Operands {
		var id int32
		if in.Operands[i].IsVirtual() {
			id = c.add(in, i)
		}
		c.slots = append(c.slots, id)
	}
}

// add chains operand i of in, a virtual register, and returns its link.
func (c *chains) add(in *Instr, i int) int32 {
	if len(c.links) == 0 {
		c.links = append(c.links, link{})
	}
	o := &in.Operands[i]
	reg := &c.regs[o.Reg.Index()]
	list := reg.count(in, o, 1)
	id := int32(len(c.links))
	c.links = append(c.links, link{})
	l := &c.links[id]
	l.in, l.operand, l.prev = in, int32(i), list.last
	if list.last == 0 {
		list.first = id
	} else {
		c.links[list.last].next = id
	}
	list.last = id
	if o.Is(Killed) {
		l.nextKill, reg.kills = reg.kills, id
	}
	if o.IsDef() {
		c.noteOnlyDef(reg)
	}
	return id
}

func (c *chains) remove(in *Instr, i int) {
	slot := &c.slots[int(in.slot)+i]
	if *slot == 0 {
		return
	}
	o, l := &in.Operands[i], &c.links[*slot]
	list := c.regs[o.Reg.Index()].count(in, o, -1)
	if l.prev == 0 {
		list.first = l.next
	} else {
		c.links[l.prev].next = l.next
	}
	if l.next == 0 {
		list.last = l.prev
	} else {
		c.links[l.next].prev = l.prev
	}
	if l.in, *slot = nil, 0; o.IsDef() {
		c.noteOnlyDef(&c.regs[o.Reg.Index()])
	}
}

func (c *chains) noteOnlyDef(reg *regChains) {
	if reg.def, reg.result = nil, 0; reg.numDefs == 1 {
		only := &c.links[reg.defs.first]
		reg.def, reg.result = only.in, only.operand
	}
}

// count adds delta to the tally that o belongs in, and returns its list.
func (r *regChains) count(in *Instr, o *Operand, delta int32) *linkList {
	if o.IsDef() {
		r.numDefs += delta
		return &r.defs
	}
	if !in.IsDebug() {
		r.numUses += delta
	}
	return &r.uses
}

// unchained stands for a physical register.
var unchained regChains

func (c *chains) of(r Reg) *regChains {
	if !r.IsVirtual() {
		return &unchained
	}
	return &c.regs[r.Index()]
}

// walk yields the operands that are in the list now and still are when
// reached, and reports whether it came to the end.
func (c *chains) walk(list linkList, yield func(*Instr, int) bool) bool {
	for id := list.first; id != 0 && id <= list.last; id = c.links[id].next {
		if l := c.links[id]; l.in != nil && !yield(l.in, int(l.operand)) {
			return false
		}
	}
	return true
}

func (c *chains) walkInstrs(list linkList, yield func(*Instr) bool) {
	var last *Instr
	c.walk(list, func(in *Instr, _ int) bool {
		repeated := in == last
		last = in
		return repeated || yield(in)
	})
}

// Def returns the only instruction that writes the virtual register r, or nil
// if there is none or there are several.
func (f *Function) Def(r Reg) *Instr {
	def, _ := f.DefOperand(r)
	return def
}

// DefOperand is Def, with the index of the operand that writes r.
func (f *Function) DefOperand(r Reg) (*Instr, int) {
	if !r.IsVirtual() {
		return nil, 0
	}
	reg := &f.chains.regs[r.Index()]
	return reg.def, int(reg.result)
}

// NumDefs counts the operands that write the virtual register r.
func (f *Function) NumDefs(r Reg) int { return int(f.chains.of(r).numDefs) }

// NumUses counts the operands that read the virtual register r, outside debug
// instructions. Writing a part of r does not count.
func (f *Function) NumUses(r Reg) int { return int(f.chains.of(r).numUses) }

// Defs yields the instructions that write the virtual register r, as Users does its readers.
func (f *Function) Defs(r Reg) iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) { f.chains.walkInstrs(f.chains.of(r).defs, yield) }
}

// Users yields the instructions that read the virtual register r, debug ones
// too, in the order in which they came to read it. The loop may edit f: readers
// that it removes or adds are not yielded. An instruction comes twice only if
// SetOperand gave it a second r.
func (f *Function) Users(r Reg) iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) { f.chains.walkInstrs(f.chains.of(r).uses, yield) }
}

// Uses is like Users, but yields each reading operand: its instruction and index.
func (f *Function) Uses(r Reg) iter.Seq2[*Instr, int] {
	return func(yield func(*Instr, int) bool) { f.chains.walk(f.chains.of(r).uses, yield) }
}

// mentions yields each operand that writes or reads the virtual register r.
func (f *Function) mentions(r Reg) iter.Seq2[*Instr, int] {
	return func(yield func(*Instr, int) bool) {
		reg := *f.chains.of(r)
		_ = f.chains.walk(reg.defs, yield) && f.chains.walk(reg.uses, yield)
	}
}

// ClearKills takes the kill flag off every use of the virtual register r, in
// time that follows the number of flags.
func (f *Function) ClearKills(r Reg) {
	if !r.IsVirtual() {
		return
	}
	reg := &f.chains.regs[r.Index()]
	for reg.kills != 0 {
		l := &f.chains.links[reg.kills]
		if l.in != nil {
			l.in.Operands[l.operand].Flags &^= Killed
		}
		reg.kills = l.nextKill
	}
}

// ReplaceUses makes every reader of the virtual register old read with instead,
// keeping subregister indices. Since with lives longer, it loses its kill flags.
func (f *Function) ReplaceUses(old, with Reg) {
	for in, i := range f.Uses(old) {
		o := in.Operands[i]
		o.Reg = with
		o.Flags &^= Killed
		f.SetOperand(in, i, o)
	}
	f.ClearKills(with)
}
