package interp

import (
	"math/bits"
	"slices"

	"rwc/target"
	"rwc/term"
)

// run performs one instruction.
func (m *Machine) run(s *step) (jumps, defined bool) {
	if s.needs != target.ActiveLanes {
		defer m.setExec(m.Exec)
		m.setExec(m.lanesFor(s.needs))
	}
	if s.meaning.Opaque != "" {
		m.noteOpaque(s)
	}
	if s.meaning.ReadsMode && m.modeChange.At(0)|m.modeChange.UndefinedAt(0) != 0 {
		if s.inOtherMode == nil {
			s.inOtherMode = m.compileInOtherMode(s)
		}
		s = s.inOtherMode
	}
	return m.perform(s)
}

func (m *Machine) perform(s *step) (jumps, defined bool) {
	for _, c := range s.reads {
		m.load(c)
	}
	if s.readsHistory {
		m.showStores()
	}
	if s.addresses != nil {
		if s.addresses.RunIn(atLeastOne(m.Exec)); m.options.TrackUndefined && !s.isValid(m.Exec) {
			return false, false
		}
		m.Misaligned = m.Misaligned || !s.isAligned(m.Exec)
		if s.firstAccess().Ordering != "" {
			return m.runOrdered(s)
		}
	}
	return m.runInTurns(s)
}

func (m *Machine) runInTurns(s *step) (jumps, defined bool) {
	if !s.meaning.Atomic {
		return m.runLanes(s, m.Exec)
	}
	m.Steps += bits.OnesCount64(m.Exec)
	for lane := range term.LanesIn(m.Exec) {
		if _, defined := m.runLanes(s, 1<<lane); !defined {
			return false, false
		}
	}
	return false, true
}

func (m *Machine) runLanes(s *step, lanes uint64) (jumps, defined bool) {
	for i := range s.loads {
		m.Memory.loadLanes(reserve(&m.loaded, i), &s.loads[i], m.variantOf(s, &s.loads[i]), lanes, m.lanes)
	}
	if s.meaning.AllLanes || s.meaning.Visible && s.meaning.Scalar {
		s.program.Run()
	} else {
		s.program.RunIn(atLeastOne(lanes))
	}
	for i := range s.stores {
		if !m.Memory.storeLanes(&s.stores[i], lanes) {
			return false, false
		}
	}
	rest := s.program.Results[len(s.writes)+len(s.stores):]
	if s.meaning.Visible {
		m.record(s, rest)
	}
	if s.meaning.Jump != nil {
		jump, first := rest[len(rest)-1], firstOf(lanes)
		if jumps = jump.At(first) != 0; jump.UndefinedAt(first) != 0 {
			return false, false
		}
	}
	if m.writeResults(s, lanes); s.lastDefined != m.runs && s.hasDefinedResult(lanes) {
		s.lastDefined = m.runs
	}
	return jumps, !s.setsExec || m.readExec()
}

// hasDefinedResult reports whether, in one of the lanes, the step has just written or stored
// a defined bit, or has nothing to write. An access that is out of range counts for nothing.
func (s *step) hasDefinedResult(lanes uint64) bool {
	isDefined := func(w *term.Wave, bits int, lanes uint64) bool {
		for lane := range term.LanesIn(lanes) {
			if w.UndefinedAt(lane) != term.Mask(bits) {
				return true
			}
		}
		return false
	}
	if s.addresses != nil && !s.isMade(lanes) {
		return false
	}
	return len(s.writes)+len(s.stores) == 0 && (lanes != 0 || s.meaning.Scalar || s.meaning.Jump != nil) ||
		slices.ContainsFunc(s.writes, func(c *cell) bool {
			return isDefined(&c.Wave, c.bits, lanes) || !c.perLane && isDefined(&c.Wave, c.bits, 1)
		}) ||
		slices.ContainsFunc(s.stores, func(a access) bool { return isDefined(a.value, a.Bits, lanes) })
}

func firstOf(lanes uint64) int { return bits.TrailingZeros64(lanes) % 64 }

// atLeastOne gives a scalar instruction a lane to run in, the one that firstOf names.
func atLeastOne(lanes uint64) uint64 { return max(lanes, 1) }

func (m *Machine) writeResults(s *step, lanes uint64) {
	values := s.program.Results
	if s.staged {
		for i := range s.writes {
			reserve(&m.staged, i).Copy(values[i])
		}
		values = m.staged
	}
	for i, c := range s.writes {
		switch value := values[i]; {
		case !c.perLane:
			first := firstOf(lanes)
			c.Set(value.At(first), value.UndefinedAt(first))
		case s.meaning.AllLanes || lanes == term.Mask(m.lanes):
			c.Copy(value)
		default:
			m.load(c)
			c.Merge(value, lanes, m.lanes)
		}
		m.registers.use(c)
		c.leftBy = nil
	}
	for _, c := range s.unread {
		m.load(c)
		c.leftBy = s.in
	}
}

// load gives a cell its first content, unless it has some.
func (m *Machine) load(c *cell) {
	if !c.loaded {
		m.loadFirst(c)
	}
}

func (m *Machine) loadFirst(c *cell) {
	if m.registers.use(c); !c.physical {
		c.Set(m.garbage.At(0)&term.Mask(c.bits), m.garbage.UndefinedAt(0)&term.Mask(c.bits))
		return
	}
	n := 1
	if c.perLane {
		n = m.lanes
	}
	m.inputs.Register(c.index, c.Reserve(n))
	for i := range c.Lanes {
		c.Lanes[i] &= term.Mask(c.bits)
	}
	for _, argument := range m.arguments {
		if m.processor.PhysOffset(argument.Reg) == c.index*wordBits {
			for i, v := range c.Lanes {
				c.Lanes[i] = argument.Fit(v)
			}
		}
	}
}
