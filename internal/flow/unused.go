package flow

import (
	"slices"

	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// maxCarriers and maxUsedReads keep UnusedBits cheap on a popular value.
const maxCarriers, maxUsedReads = 16, 32

// carrier is a register that holds some bits of a value: for each bit i of mask, bit i+shift of the register.
type carrier struct {
	reg   mir.Reg
	shift int
	mask  uint64
}

// carrierRead is an operand that takes those bits in, and is no copy's.
type carrierRead struct {
	carrier
	in      *mir.Instr
	operand int
}

// UnusedBits returns bits of r that nothing can tell from others. Copies, tuples and PHIs may hand them on, and it lists
// those registers, r among them. Every other instruction does just the same whatever they are. That holds
// only as long as the readers stay: after a change of those bits, call ForgetFacts.
func (fl *Flow) UnusedBits(r mir.Reg) (unused uint64, holders []mir.Reg) {
	if !fl.InSSA() || !fl.isPlain(r) || fl.Bits(mir.Use(r)) > 64 {
		return 0, nil
	}
	unused = term.Mask(fl.Bits(mir.Use(r)))
	carriers := []carrier{{reg: r, mask: unused}}
	var reads []carrierRead
	for next := 0; next < len(carriers); next++ {
		holders = append(holders, carriers[next].reg)
		for in, i := range fl.Func.Uses(carriers[next].reg) {
			read := fl.narrowed(carriers[next], in.Operands[i])
			if in.IsDebug() || read.mask == 0 {
				continue
			}
			if to, isCopy := fl.handedOn(read, in, i); !isCopy {
				reads = append(reads, carrierRead{read, in, i})
			} else if !slices.Contains(carriers, to) {
				carriers = append(carriers, to)
			}
			if len(reads) > maxUsedReads || len(carriers) > maxCarriers {
				return 0, nil
			}
		}
	}
	for _, read := range reads {
		if fl.Bits(read.in.Operands[read.operand]) <= 64 {
			read.mask &= shiftedDown(fl.bitsRead(read.in, read.operand, holders), read.shift)
		}
		if unused &^= read.mask; unused == 0 {
			break
		}
	}
	return unused, holders
}

// ForgetFacts is for a rewrite that has changed a value.
func (fl *Flow) ForgetFacts() { fl.facts = nil }

// isPlain reports whether r is a virtual register of selected code whose copies keep each bit in its place.
func (fl *Flow) isPlain(r mir.Reg) bool {
	return r.IsVirtual() && fl.Func.Reg(r).Type == 0 && fl.Func.Reg(r).Class != 0 && fl.Processor.Storage(fl.Func, r) != target.LaneMask
}

func shiftedDown(mask uint64, by int) uint64 {
	if by < 0 {
		return mask << -by
	}
	return mask >> by
}

// narrowed is what the operand o, which reads c's register, has of the value.
func (fl *Flow) narrowed(c carrier, o mir.Operand) carrier {
	if o.Sub == 0 {
		return c
	}
	low, bits := fl.Processor.SubRegSpan(o.Sub)
	c.shift -= low
	below := func(bit int) uint64 { return term.Mask(min(max(bit, 0), 64)) }
	c.mask &= below(bits-c.shift) &^ below(-c.shift)
	return c
}

// handedOn is where the bits go, if in only copies its operand i.
func (fl *Flow) handedOn(read carrier, in *mir.Instr, i int) (to carrier, ok bool) {
	if in.Op != mir.COPY && in.Op != mir.RegSequence && !in.IsPHI() || i >= len(in.Explicit()) {
		return read, false
	}
	result := in.Operands[0]
	if !fl.isPlain(result.Reg) || result.Sub != 0 {
		return read, false
	}
	low, bits := 0, fl.Bits(result)
	if in.Op == mir.RegSequence {
		low, bits = fl.Processor.SubRegSpan(mir.SubReg(in.Operands[i+1].Imm))
	}
	return carrier{result.Reg, read.shift + low, read.mask}, bits == fl.Bits(in.Operands[i])
}

// bitsRead is the bits of operand i that can sway what in does, whatever the changing registers hold.
func (fl *Flow) bitsRead(in *mir.Instr, i int, changing []mir.Reg) uint64 {
	if fl.Describe(in) == nil || in.Op.IsStructural() || in.IsPHI() || i >= len(in.Explicit()) || in.Flags&mir.Bundled != 0 || fl.HasExtraOperands(in) {
		return term.Mask(64)
	}
	// The meanings of selected instructions ignore these flags, but they speak of every bit and LLVM may heed them.
	if in.Flags&mir.IntegerPromises != 0 {
		return term.Mask(64)
	}
	constant := func(j int) (Constant, bool) {
		if slices.Contains(changing, in.Operands[j].Reg) {
			return Constant{}, false
		}
		return fl.OperandConstant(in, j)
	}
	// Unrolled code asks the same of many instructions.
	key := reading{op: in.Op, flags: in.Flags, operand: i}
	if len(in.Mem) > 0 || len(in.Operands) > len(key.operands) {
		return fl.bitsDemanded(in, i, constant)
	}
	for j, o := range in.Operands {
		own := &key.operands[j]
		if own.Operand = o; o.IsVirtual() {
			own.Reg, own.RegInfo = mir.NoReg, *fl.Func.Reg(o.Reg)
		}
		if !o.IsDef() {
			own.constant, own.isConstant = constant(j)
		}
	}
	mask, known := fl.readings[key]
	if !known {
		if fl.readings == nil {
			fl.readings = map[reading]uint64{}
		}
		mask = fl.bitsDemanded(in, i, constant)
		fl.readings[key] = mask
	}
	return mask
}

// reading is an operand of an instruction, with all else about that but the numbers of its virtual registers.
type reading struct {
	op       mir.Opcode
	flags    mir.InstrFlags
	operand  int
	operands [12]struct {
		mir.Operand
		mir.RegInfo
		constant   Constant
		isConstant bool
	}
}

// bitsDemanded works out bitsRead from in's meaning.
func (fl *Flow) bitsDemanded(in *mir.Instr, i int, constant func(operand int) (Constant, bool)) (mask uint64) {
	all, m := term.Mask(64), fl.Processor.Meaning(fl.Func, in)
	if m.Opaque != "" || m.Visible || m.Jump != nil || m.OnEntry != nil || m.OnExit != nil {
		return all
	}
	isOperand := func(p target.Place) bool { return p.Kind == target.InOperand && p.Index == i }
	if !slices.ContainsFunc(m.Inputs, isOperand) {
		return all
	}
	// A mask or a selector says which bits count.
	withConstants := term.Substitution(func(v *term.Term) *term.Term {
		if p := m.Inputs[v.Value]; p.Kind == target.InOperand {
			if c, ok := constant(p.Index); ok && p.Low+p.Bits <= c.Bits {
				return v.Like(c.Value >> p.Low)
			}
		}
		return v
	})
	var effects []*term.Term
	for _, out := range m.Outputs {
		effects = append(effects, out.Value, out.Undefined, out.Poison)
	}
	for _, access := range slices.Concat(m.Loads, m.Stores) {
		effects = append(effects, access.Address, access.Made, access.Value, access.Policy)
	}
	effects = slices.DeleteFunc(effects, func(t *term.Term) bool { return t == nil })
	for n, t := range effects {
		effects[n] = withConstants(t)
	}
	for id, demanded := range term.Demand(len(m.Inputs), effects...) {
		if isOperand(m.Inputs[id]) {
			mask |= demanded << m.Inputs[id].Low
		}
	}
	return mask
}
