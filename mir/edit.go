package mir

// NewReg declares a virtual register.
func (f *Function) NewReg(info RegInfo) Reg {
	f.Regs = append(f.Regs, info)
	f.chains.regs = append(f.chains.regs, regChains{})
	return Virtual(len(f.Regs) - 1)
}

// DropRegs forgets all but the first n virtual registers. No instruction in a
// block may name the others.
func (f *Function) DropRegs(n int) {
	f.Regs, f.chains.regs = f.Regs[:n], f.chains.regs[:n]
}

// NewInstr returns an instruction, in no block yet, with a copy of the operands.
func (f *Function) NewInstr(op Opcode, operands ...Operand) *Instr {
	in := &f.instrs.take(1)[0]
	*in = Instr{Op: op, Operands: f.operands.clone(operands)}
	return in
}

// Insert puts in, which is in no block, before an instruction of b, or at the
// end of b if before is nil.
func (f *Function) Insert(b *Block, before, in *Instr) {
	in.link(b, before)
	f.chains.addInstr(in)
}

func (in *Instr) link(b *Block, before *Instr) {
	in.Block, in.Next = b, before
	if before == nil {
		in.Prev, b.Last = b.Last, in
	} else {
		in.Prev, before.Prev = before.Prev, in
	}
	if in.Prev == nil {
		b.First = in
	} else {
		in.Prev.Next = in
	}
	in.number()
}

// MoveBefore puts in, which is in a block and in no bundle, just before next.
func (in *Instr) MoveBefore(next *Instr) {
	in.unlink()
	in.link(next.Block, next)
}

// Erase takes in out of its block. It keeps its operands, Prev and Next, and
// may be inserted again.
func (f *Function) Erase(in *Instr) {
	for i := range in.Operands {
		f.chains.remove(in, i)
	}
	in.unlink()
}

func (in *Instr) unlink() {
	if in.Prev == nil {
		in.Block.First = in.Next
	} else {
		in.Prev.Next = in.Next
	}
	if in.Next == nil {
		in.Block.Last = in.Prev
	} else {
		in.Next.Prev = in.Prev
	}
	in.Block = nil
	if in.Flags&Bundled != 0 {
		in.leaveBundle()
	}
}

// leaveBundle makes the neighbour of a bundle's first or last instruction its new end.
func (in *Instr) leaveBundle() {
	switch {
	case in.Flags&Bundled == BundledWithPrev && in.Prev != nil:
		in.Prev.Flags &^= BundledWithNext
	case in.Flags&Bundled == BundledWithNext && in.Next != nil:
		in.Next.Flags &^= BundledWithPrev
	}
	in.Flags &^= Bundled
}

// SetOperand replaces operand i of in. It is the only way to change a virtual
// register, or to give it Def or Killed, while in is in a block.
func (f *Function) SetOperand(in *Instr, i int, o Operand) {
	if in.Block == nil {
		in.Operands[i] = o
		return
	}
	f.chains.remove(in, i)
	in.Operands[i] = o
	if o.IsVirtual() {
		f.chains.slots[int(in.slot)+i] = f.chains.add(in, i)
	}
}

// SetOperands gives in a copy of the operands, which may differ in number from its own.
func (f *Function) SetOperands(in *Instr, operands ...Operand) {
	if in.Block == nil {
		in.Operands = f.operands.clone(operands)
		return
	}
	for i := range in.Operands {
		f.chains.remove(in, i)
	}
	in.Operands = f.operands.clone(operands)
	f.chains.addInstr(in)
}

// orderGap separates the order numbers of instructions appended to a block.
const orderGap = 1 << 32

// number gives the newly linked in an order number. When none is free it spreads
// out the shortest run of n instructions that has more than n² numbers to share
// (Dietz and Sleator's list labelling), which keeps the amortised cost logarithmic
// even if every insertion is at one place.
func (in *Instr) number() {
	var low uint64
	if in.Prev != nil {
		low = in.Prev.order
	}
	end, n := in.Next, uint64(2)
	for end != nil && end.order-low < n*n {
		end, n = end.Next, n+1
	}
	step := uint64(orderGap)
	if end != nil {
		step = (end.order - low) / n
	}
	for ; in != end; in = in.Next {
		low += step
		in.order = low
	}
}
