package interp

import (
	"slices"

	"rwc/mir"
	"rwc/term"
)

// block is a basic block, compiled.
//
// A PHI is two copies, as after PHI elimination. Every predecessor writes a
// temporary in the lanes that reach its terminators, whichever way the wave then
// goes, since lanes that a divergent branch switches off arrive later. The block
// then reads the temporary.
type block struct {
	*mir.Block
	next *block

	compiled bool
	// arrivals read the temporaries, and departures write those of the successors.
	arrivals, steps, departures []*step
	// exit is the first of steps that steers control.
	exit int
	// isLoopHeader blocks leave alone the lanes that have left the loop.
	isLoopHeader bool
	temporaries  map[*mir.Instr]view
}

// runBlock returns the block that comes next, if any.
func (m *Machine) runBlock(b *block) (next *block, defined bool) {
	if !b.compiled {
		m.compileBlock(b)
	}
	if b.isLoopHeader {
		m.runUnder(m.Exec, b.arrivals)
	} else {
		m.runUnder(term.Mask(m.lanes), b.arrivals)
	}
	m.Steps += 1 + len(b.arrivals) + len(b.steps)
	next, leaving := m.fallThrough(b), m.Exec
	for i, s := range b.steps {
		jumps, defined := m.run(s)
		if !defined {
			return nil, false
		}
		if i < b.exit {
			leaving = m.Exec
		}
		if jumps {
			next = &m.blocks[s.in.Operands[s.meaning.Target].Imm]
			break
		}
		if s.meaning.Returns {
			next = nil
			break
		}
	}
	if leaving != 0 {
		m.Path = append(m.Path, Visit{b.Block, leaving})
	}
	m.runUnder(leaving, b.departures)
	return next, true
}

func (m *Machine) fallThrough(b *block) *block {
	if len(b.Succs) == 0 {
		return nil
	}
	return b.next
}

// runUnder runs copies with other lanes active.
func (m *Machine) runUnder(lanes uint64, copies []*step) {
	if len(copies) == 0 {
		return
	}
	exec := m.Exec
	m.setExec(lanes)
	for _, s := range copies {
		m.run(s)
	}
	m.setExec(exec)
}

func (m *Machine) compileBlock(b *block) {
	b.compiled = true
	var onEntry []*step
	for in := range b.Instrs() {
		if in.IsPHI() && len(in.Operands) > 0 && in.Operands[0].IsVirtual() {
			b.arrivals = append(b.arrivals, m.compileCopy(in, mir.Use(in.Operands[0].Reg), 1))
			continue
		}
		if in.IsDebug() {
			continue
		}
		meaning := m.processor.Meaning(m.f, in)
		if meaning.OnEntry != nil {
			onEntry = append(onEntry, m.compile(in, meaning.OnEntry, nil))
		}
		s := m.compile(in, meaning, nil)
		s.unread = m.unreadResults(in)
		b.steps = append(b.steps, s)
	}
	b.steps = append(onEntry, b.steps...)
	if b.exit = slices.IndexFunc(b.steps[len(onEntry):], m.steers); b.exit < 0 {
		b.exit = len(b.steps)
	} else {
		b.exit += len(onEntry)
	}
	b.isLoopHeader = len(b.arrivals) > 0 && m.isCycleEntry(b.Block)
	for _, successor := range b.Succs {
		for phi := successor.First; phi != nil && phi.IsPHI(); phi = phi.Next {
			if i := slices.Index(phi.Operands, b.Operand()); i > 1 && phi.Operands[0].IsVirtual() {
				b.departures = append(b.departures, m.compileCopy(phi, phi.Operands[i-1], 0))
			}
		}
	}
}

func (m *Machine) isCycleEntry(b *mir.Block) bool {
	cycle := m.f.Cycles().Innermost(b)
	return cycle != nil && slices.ContainsFunc(b.Preds, func(pred *mir.Block) bool { return !cycle.Contains(pred) })
}

// steers holds for terminators, and for the intrinsics that will become one.
func (m *Machine) steers(s *step) bool {
	desc := m.processor.Describe(s.in.Op)
	return desc != nil && (desc.Is(mir.Terminator) || desc.Is(mir.Generic) && s.setsExec && s.in.NumDefs() > 0)
}

// compileCopy copies source to a PHI's result, with the PHI's temporary in place of operand 0 or 1.
func (m *Machine) compileCopy(phi *mir.Instr, source mir.Operand, temporary int) *step {
	b, result := &m.blocks[phi.Block.ID], phi.Operands[0]
	v, ok := b.temporaries[phi]
	if !ok {
		v = view{cells: m.registers.allocate(result.Reg), bits: m.registers.width(result.Reg)}
		for _, c := range v.cells {
			c.reset(&m.garbage)
		}
		if b.temporaries == nil {
			b.temporaries = map[*mir.Instr]view{}
		}
		b.temporaries[phi] = v
	}
	in := &mir.Instr{Op: phi.Op, Line: phi.Line, Operands: []mir.Operand{result, source}}
	return m.compile(in, m.processor.Meaning(m.f, in), map[int]view{temporary: v})
}
