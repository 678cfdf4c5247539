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
	arrivals, departures []*step
	// The steps of the block are body, then terminators up to the one that jumps, then onExit.
	body, terminators, onExit []*step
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
	m.Steps += 1 + len(b.arrivals) + len(b.body) + len(b.terminators)
	next, defined = m.runSteps(b.body, m.fallThrough(b))
	leaving := m.Exec
	if defined {
		next, defined = m.runSteps(b.terminators, next)
	}
	if defined {
		next, defined = m.runSteps(b.onExit, next)
	}
	if leaving != 0 {
		m.Path = append(m.Path, Visit{b.Block, leaving})
	}
	m.runUnder(leaving, b.departures)
	return next, defined
}

// runSteps stops at a jump or a return, and otherwise gives next as it was.
func (m *Machine) runSteps(steps []*step, next *block) (_ *block, defined bool) {
	for _, s := range steps {
		switch jumps, defined := m.run(s); {
		case !defined || s.meaning.Returns:
			return nil, defined
		case jumps:
			return &m.blocks[s.in.Operands[s.meaning.Target].Imm], true
		}
	}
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
	for in := range b.Instrs() {
		switch {
		case in.IsPHI() && len(in.Operands) > 0 && in.Operands[0].IsVirtual():
			b.arrivals = append(b.arrivals, m.compileCopy(in, mir.Use(in.Operands[0].Reg), 1))
		case !in.IsDebug():
			m.compileInstr(b, in)
		}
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

func (m *Machine) compileInstr(b *block, in *mir.Instr) {
	meaning := m.Meaning(in)
	if meaning.Paces && m.options.SkipPacing {
		return
	}
	if meaning.OnEntry != nil {
		b.body = slices.Insert(b.body, 0, m.compile(in, meaning.OnEntry, nil))
	}
	if meaning.OnExit != nil {
		b.onExit = append(b.onExit, m.compile(in, meaning.OnExit, nil))
	}
	s := m.compile(in, meaning, nil)
	s.unread, m.steps[in] = m.unreadResults(in), s
	if !s.setsExec {
		s.needs = m.needs[in]
	}
	if desc := m.processor.Describe(in.Op); len(b.terminators) > 0 || meaning.Returns || desc != nil && desc.Is(mir.Terminator) {
		b.terminators = append(b.terminators, s)
	} else {
		b.body = append(b.body, s)
	}
}

// compileCopy copies source to a PHI's result, with the PHI's temporary in place of operand 0 or 1.
func (m *Machine) compileCopy(phi *mir.Instr, source mir.Operand, temporary int) *step {
	b, result := &m.blocks[phi.Block.ID], phi.Operands[0]
	v, ok := b.temporaries[phi]
	if !ok {
		v = view{cells: m.registers.allocate(result.Reg), bits: m.registers.width(result.Reg)}
		if b.temporaries == nil {
			b.temporaries = map[*mir.Instr]view{}
		}
		b.temporaries[phi] = v
	}
	in := &mir.Instr{Op: phi.Op, Line: phi.Line, Operands: []mir.Operand{result, source}}
	s := m.compile(in, m.processor.Meaning(m.f, in), map[int]view{temporary: v})
	if s.needs = m.needs[phi]; temporary == 1 {
		m.steps[phi] = s
	}
	return s
}
