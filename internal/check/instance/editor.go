package instance

import (
	"strconv"

	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// Editor adds instructions to a function, and gives it new arguments.
type Editor struct {
	f        *mir.Function
	p        target.Checkable
	scaffold *target.Scaffold
	// New instructions go into block, before next.
	block *mir.Block
	next  *mir.Instr
	// used counts the words of the scalar and the vector unit that are taken.
	used map[*target.Unit]int
	// Preset has values for the arguments. Failed says that something could not be written.
	Preset map[mir.Reg][]uint64
	Failed bool
}

// NewEditor returns an editor that writes at the start of f.
func NewEditor(f *mir.Function, p target.Processor) *Editor {
	e := &Editor{
		f: f, p: p.(target.Checkable), scaffold: p.(target.Checkable).Scaffold(), block: f.Blocks[0], next: f.Blocks[0].First,
		used: map[*target.Unit]int{}, Preset: map[mir.Reg][]uint64{},
	}
	for in := range f.Instrs() {
		for _, o := range in.Operands {
			e.reserve(o.Reg)
		}
	}
	return e
}

const wordBits = 32

func words(bits int) int { return (bits + wordBits - 1) / wordBits }

func (e *Editor) unit(bank mir.Bank) *target.Unit {
	if e.p.IsPerLane(bank) {
		return &e.scaffold.Vector
	}
	return &e.scaffold.Scalar
}

// reserve keeps new arguments clear of r.
func (e *Editor) reserve(r mir.Reg) {
	if !r.IsPhysical() {
		return
	}
	u := e.unit(e.p.PhysBank(r))
	if end := words(e.p.PhysOffset(r) + e.p.PhysBits(r) - e.p.PhysOffset(u.First)); end <= u.Words {
		e.used[u] = max(e.used[u], end)
	}
}

func (e *Editor) register(u *target.Unit, word, bits int) (mir.Reg, bool) {
	r, ok := e.p.PhysAt(e.p.PhysOffset(u.First)+word*wordBits, bits)
	return r, ok && word+words(bits) <= u.Words
}

// physical takes an unused register of the unit, and presets its words.
func (e *Editor) physical(u *target.Unit, count int, preset []uint64) mir.Operand {
	first := e.used[u]
	if count > 1 {
		align := min(count&^1, 4)
		first = (first + align - 1) / align * align
	}
	e.used[u] = first + count
	r, ok := e.register(u, first, count*wordBits)
	if !ok {
		e.Failed, r = true, u.First
	}
	for i, value := range preset {
		word, _ := e.register(u, first+i, wordBits)
		e.Preset[word] = []uint64{value}
	}
	e.f.Blocks[0].LiveIns = append(e.f.Blocks[0].LiveIns, r)
	return mir.Use(r)
}

// copyAtEntry copies an incoming register in the entry block, where alone it may be live.
func (e *Editor) copyAtEntry(info mir.RegInfo, incoming mir.Operand) mir.Operand {
	block, next := e.block, e.next
	if entry := e.f.Blocks[0]; block != entry {
		e.block, e.next = entry, entry.First
	}
	copied := e.define(info, mir.COPY, incoming)
	e.block, e.next = block, next
	return copied
}

func (e *Editor) emit(op mir.Opcode, operands ...mir.Operand) *mir.Instr {
	in := e.f.NewInstr(op, e.p.AppendImplicit(operands, op)...)
	e.f.Insert(e.block, e.next, in)
	return in
}

// define emits an instruction whose one result is a new register, and returns that.
func (e *Editor) define(info mir.RegInfo, op mir.Opcode, sources ...mir.Operand) mir.Operand {
	r := e.f.NewReg(info)
	e.emit(op, append([]mir.Operand{mir.Result(r)}, sources...)...)
	return mir.Use(r)
}

func (e *Editor) generic(name string) mir.Opcode {
	op, _ := e.p.Opcode(name)
	return op
}

func (e *Editor) classed(bank mir.Bank, bits int) mir.RegInfo {
	return mir.RegInfo{Class: e.p.ClassFor(bank, bits)}
}

func (e *Editor) bankOf(info mir.RegInfo) mir.Bank {
	if info.Class != 0 {
		return e.p.ClassBank(info.Class)
	}
	return info.Bank
}

func (e *Editor) bitsOf(info mir.RegInfo) int {
	if info.Class != 0 {
		return e.p.ClassBits(info.Class)
	}
	return info.Type.Bits()
}

// Argument returns a new register, declared as info, that holds an argument of the function.
func (e *Editor) Argument(info mir.RegInfo) mir.Operand {
	u := e.unit(e.bankOf(info))
	if e.bankOf(info) == 0 {
		u = &e.scaffold.Vector
	}
	return e.argument(info, u, nil)
}

// argument takes the value from a unit's registers, whose words are preset.
func (e *Editor) argument(info mir.RegInfo, u *target.Unit, preset []uint64) mir.Operand {
	bits := e.bitsOf(info)
	word := mir.RegInfo{Bank: info.Bank, Type: mir.Scalar(wordBits)}
	switch {
	case info.Class == 0 && info.Bank == e.p.LaneMaskBank():
		u, word.Bank = &e.scaffold.Vector, e.scaffold.Vector.Bank
		if preset != nil {
			preset = []uint64{preset[0] & 1}
		}
		low, high := e.argument(word, u, make([]uint64, len(preset))), e.argument(word, u, preset)
		return e.define(info, e.generic("G_ICMP"), mir.Numbered(mir.PredicateKind, int64(mir.IntULT)), low, high)
	case bits%wordBits == 0:
		return e.copyAtEntry(info, e.physical(u, words(bits), preset))
	case info.Class != 0:
		whole := e.argument(e.classed(e.bankOf(info), wordBits), u, preset)
		whole.Sub, _ = e.p.SubRegAt(0, bits)
		return e.define(info, mir.COPY, whole)
	}
	word.Type = mir.Scalar(words(bits) * wordBits)
	narrow := e.define(mir.RegInfo{Bank: info.Bank, Type: mir.Scalar(bits)}, e.generic("G_TRUNC"), e.argument(word, u, preset))
	return e.cast(narrow, info)
}

// Constant returns a new register, declared as info, that holds value.
func (e *Editor) Constant(info mir.RegInfo, value uint64) mir.Operand {
	bits := e.bitsOf(info)
	if info.Class == 0 && !info.Type.IsVector() {
		return e.define(info, e.generic("G_CONSTANT"), typedConstant(bits, value))
	}
	if info.Class == 0 {
		return e.cast(e.Constant(mir.RegInfo{Bank: info.Bank, Type: mir.Scalar(bits)}, value), info)
	}
	op, source, ok := e.p.Materialize(e.bankOf(info), bits, value)
	class, fits := e.p.Narrow(info.Class, 0, e.p.OperandClass(op, 0))
	if !ok || !fits {
		e.Failed = true
		return e.define(info, mir.ImplicitDef)
	}
	return e.define(mir.RegInfo{Class: class, Type: info.Type}, op, source)
}

func typedConstant(bits int, value uint64) mir.Operand {
	return mir.TypedNumber(mir.TypedImmKind, "i"+strconv.Itoa(bits), term.Signed(value, bits))
}

// cast gives the bits of a generic value another type.
func (e *Editor) cast(from mir.Operand, info mir.RegInfo) mir.Operand {
	switch {
	case *e.f.Reg(from.Reg) == info:
		return from
	case info.Type.IsPointer():
		return e.define(info, e.generic("G_INTTOPTR"), from)
	}
	return e.define(info, e.generic("G_BITCAST"), from)
}

// End ends the block with an instruction that shows the registers to the outside.
func (e *Editor) End(b *mir.Block, shown ...mir.Operand) {
	operands := e.p.AppendImplicit([]mir.Operand{mir.Imm(0)}, e.scaffold.End)
	for _, o := range shown {
		operands = append(operands, mir.UsePart(o.Reg, o.Sub).With(mir.Implicit))
	}
	e.f.Insert(b, nil, e.f.NewInstr(e.scaffold.End, operands...))
}
