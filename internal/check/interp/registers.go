package interp

import (
	"slices"

	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

const wordBits = 32

// cell is a word of a register, or as much of one as the register has.
type cell struct {
	term.Wave
	bits    int
	perLane bool
	// physical cells have an index in the register file, and start out as Inputs says. The others start as garbage.
	physical bool
	index    int
	// loaded says that the cell has its content for this run.
	loaded bool
	// leftBy is the instruction whose unread result the cell holds, if there is one.
	leftBy *mir.Instr
}

// registers hands out cells as instructions come to need them.
type registers struct {
	f         *mir.Function
	processor target.Processor
	virtual   [][]*cell
	byIndex   map[int]*cell
	// physical are the cells of the register file, in the order of first need, and loaded those that this run has used.
	physical, exec, loaded []*cell
	waveWide               map[mir.Reg]bool
}

func newRegisters(f *mir.Function, p target.Processor, meaning func(*mir.Instr) *target.Meaning) registers {
	r := registers{f: f, processor: p, virtual: make([][]*cell, len(f.Regs)), byIndex: map[int]*cell{}, waveWide: waveWideRegisters(f, p, meaning)}
	r.exec = r.of(p.Exec(), 0).cells
	return r
}

// use marks a cell as loaded.
func (r *registers) use(c *cell) {
	if !c.loaded {
		c.loaded, r.loaded = true, append(r.loaded, c)
	}
}

// reset takes time only for the cells that the last run used, which in a large function are few.
func (r *registers) reset() {
	for _, c := range r.loaded {
		c.loaded, c.leftBy = false, nil
	}
	r.loaded = r.loaded[:0]
}

// view is the bits of a register or a subregister: those from low upward in cells.
type view struct {
	cells     []*cell
	low, bits int
}

func (r *registers) of(reg mir.Reg, sub mir.SubReg) view {
	var v view
	if reg.IsVirtual() {
		if r.virtual[reg.Index()] == nil {
			r.virtual[reg.Index()] = r.allocate(reg)
		}
		v = view{cells: r.virtual[reg.Index()], bits: r.width(reg)}
	} else {
		v = r.inFile(reg)
	}
	if sub != 0 {
		low, bits := r.processor.SubRegSpan(sub)
		v.low, v.bits = v.low+low, max(0, min(bits, v.bits-low))
	}
	return v
}

func (r *registers) width(reg mir.Reg) int {
	if r.processor.Storage(r.f, reg) == target.LaneMask {
		return r.processor.Lanes()
	}
	if bits := target.RegBits(r.processor, r.f, mir.Use(reg)); bits != 0 {
		return bits
	}
	return wordBits
}

// allocate returns new cells in the image of a virtual register.
func (r *registers) allocate(reg mir.Reg) (cells []*cell) {
	perLane := r.processor.Storage(r.f, reg) == target.PerLane && !r.waveWide[reg]
	for bits := r.width(reg); bits > 0; bits -= wordBits {
		cells = append(cells, &cell{bits: min(bits, wordBits), perLane: perLane})
	}
	return cells
}

func (r *registers) inFile(reg mir.Reg) view {
	first := r.processor.PhysOffset(reg)
	v := view{low: first % wordBits, bits: r.processor.PhysBits(reg)}
	for index := first / wordBits; index*wordBits < first+v.bits; index++ {
		c := r.byIndex[index]
		if c == nil {
			c = &cell{bits: wordBits, perLane: r.processor.Storage(r.f, reg) == target.PerLane, physical: true, index: index}
			if reg == r.processor.Condition() {
				c.bits = 1
			}
			r.byIndex[index], r.physical = c, append(r.physical, c)
		}
		v.cells = append(v.cells, c)
	}
	return v
}

// segment is some bits of one cell, which are bits from upward of the place that asked.
type segment struct {
	cell            *cell
	low, bits, from int
}

// segments divides a place among cells, leaving out what is past the register's end.
func (v view) segments(place target.Place) (all []segment) {
	for at := place.Low; at < min(place.Low+place.Bits, v.bits); {
		c, low := v.cells[(v.low+at)/wordBits], (v.low+at)%wordBits
		bits := min(c.bits-low, place.Low+place.Bits-at, v.bits-at)
		if bits <= 0 {
			break
		}
		all = append(all, segment{c, low, bits, at - place.Low})
		at += bits
	}
	return all
}

// waveWideRegisters finds the registers without a bank that hold saved lane masks. They
// belong to the wave, not to a lane: they must outlast the lanes that computed them.
func waveWideRegisters(f *mir.Function, p target.Processor, meaning func(*mir.Instr) *target.Meaning) map[mir.Reg]bool {
	if f.Props&(mir.RegBankSelected|mir.NoVRegs) != 0 {
		return nil
	}
	found := map[mir.Reg]bool{}
	var follow func(in *mir.Instr)
	follow = func(in *mir.Instr) {
		for _, o := range in.Operands {
			if !o.IsVirtual() || found[o.Reg] || target.RegBank(p, f, o.Reg) != 0 || f.Reg(o.Reg).Type == mir.Scalar(1) {
				continue
			}
			found[o.Reg] = true
			if def := f.Def(o.Reg); def != nil {
				follow(def)
			}
		}
	}
	for in := range f.Instrs() {
		if desc := p.Describe(in.Op); desc != nil && desc.Is(mir.SideEffects) && ChangesExec(p, meaning(in)) {
			follow(in)
		}
	}
	return found
}

// ChangesExec reports whether an instruction switches lanes on or off.
func ChangesExec(p target.Processor, meaning *target.Meaning) bool {
	return meaning.OnExit != nil || slices.ContainsFunc(meaning.Outputs, func(out target.Output) bool {
		return out.Kind == target.InRegister && out.Reg == p.Exec()
	})
}
