package interp

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"

	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// Event is a return, an effect, or a volatile or atomic access, as the active lanes ran it.
type Event struct {
	Instr *mir.Instr
	// Name says what happened, and is empty for a return.
	Name string
	// Exec has all lanes if the event is the wave's, and happens whichever are active.
	Exec  uint64
	Shown []Shown
}

// Shown is part of an operand of an Event, or what Name says.
type Shown struct {
	target.Place
	Name string
	term.Wave
}

func (m *Machine) show(place target.Place, name string, value *term.Wave) {
	// Growing in place keeps the waves' buffers from the last run.
	m.shown = slices.Grow(m.shown, 1)[:len(m.shown)+1]
	last := &m.shown[len(m.shown)-1]
	last.Place, last.Name = place, name
	last.Copy(value)
}

func (m *Machine) record(s *step, values []*term.Wave) {
	first := len(m.shown)
	for i, shown := range s.meaning.Shown {
		if shown.Kind == target.ModeChange {
			m.show(shown.Place, "the change to MODE", values[i])
		} else {
			m.show(shown.Place, "", values[i])
		}
	}
	lanes := m.Exec
	if s.meaning.Scalar {
		lanes = term.Mask(m.lanes)
	}
	m.Events = append(m.Events, Event{s.in, cmp.Or(s.meaning.Opaque, s.meaning.Effect), lanes, m.shown[first:]})
	if s.meaning.Orders {
		m.countEvent(lanes)
	}
	m.orderIf(s.meaning.Orders, s)
}

func (m *Machine) countEvent(lanes uint64) {
	m.history.Merge(&m.history, 0, m.lanes)
	for lane := range term.LanesIn(lanes) {
		m.history.Lanes[lane]++
	}
}

func (m *Machine) orderIf(orders bool, s *step) {
	if lanes := bits.OnesCount64(m.Exec); orders && m.options.Shared {
		if s.meaning.Scalar {
			lanes = 1
		}
		m.Memory.order(lanes, s.isCall)
	}
}

// RanDefined reports whether the run reached an instruction and got a result from it that is not wholly undefined.
func (m *Machine) RanDefined(in *mir.Instr) bool {
	s := m.steps[in]
	return s != nil && (s.lastDefined == m.runs || s.inOtherMode != nil && s.inOtherMode.lastDefined == m.runs)
}

func (m *Machine) noteOpaque(s *step) {
	if s.lastRun == m.runs {
		return
	}
	if s.lastRun = m.runs; m.opaque == nil {
		m.opaque = map[string]*step{}
	}
	m.opaque[s.meaning.Opaque] = s
}

// Opaque yields the names of the operations without a meaning that the run met, each with an instruction.
func (m *Machine) Opaque() iter.Seq2[string, *mir.Instr] {
	return func(yield func(string, *mir.Instr) bool) {
		for name, s := range m.opaque {
			if s.lastRun == m.runs && !yield(name, s.in) {
				return
			}
		}
	}
}

// Left yields the physical registers in which the run left a result for whoever
// comes next, each with the instruction that wrote it.
func (m *Machine) Left() iter.Seq2[mir.Reg, *mir.Instr] {
	return func(yield func(mir.Reg, *mir.Instr) bool) {
		for _, c := range m.registers.physical {
			if c.leftBy == nil {
				continue
			}
			if r, ok := WordRegister(m.processor, c.index); ok && !yield(r, c.leftBy) {
				return
			}
		}
	}
}

// Register returns the present content of a physical register of one word.
func (m *Machine) Register(r mir.Reg) *term.Wave {
	c := m.registers.of(r, 0).cells[0]
	m.load(c)
	return &c.Wave
}

// WordIndex is the index by which Inputs knows the first word of r.
func WordIndex(t target.Target, r mir.Reg) int { return t.PhysOffset(r) / wordBits }

// WordRegister undoes WordIndex, for a register of one word or less.
func WordRegister(t target.Target, index int) (mir.Reg, bool) {
	if index == WordIndex(t, t.Condition()) {
		return t.Condition(), true
	}
	return t.PhysAt(index*wordBits, wordBits)
}

// unreadResults returns the cells of the physical results that in gives explicitly
// and not as dead, and that the function does not read: they are meant for its caller.
func (m *Machine) unreadResults(in *mir.Instr) (cells []*cell) {
	for _, o := range in.Operands[:in.NumDefs()] {
		if o.IsPhysical() && !o.Is(mir.Dead) && !m.isMentionedAfter(in, o.Reg) {
			cells = append(cells, m.registers.of(o.Reg, 0).cells...)
		}
	}
	return cells
}

func (m *Machine) isMentionedAfter(in *mir.Instr, r mir.Reg) bool {
	overlaps := func(other mir.Reg) bool { return other.IsPhysical() && m.processor.Overlaps(r, other) }
	for later := in.Next; later != nil; later = later.Next {
		if !later.IsDebug() && slices.ContainsFunc(later.Operands, func(o mir.Operand) bool { return o.IsReg() && overlaps(o.Reg) }) {
			return true
		}
	}
	return slices.ContainsFunc(in.Block.Succs, func(b *mir.Block) bool { return slices.ContainsFunc(b.LiveIns, overlaps) })
}

// ReadsArguments reports whether r lies within the function's block of arguments, where the last run had that.
func (m *Machine) ReadsArguments(r Read) bool {
	pointer, bytes := m.argumentBlock()
	if bytes < int(r.Bytes) || Backing(r.Memory) != target.Global {
		return false
	}
	var start [2]uint64
	for i := range start {
		m.inputs.Register(WordIndex(m.processor, pointer)+i, start[i:i+1])
	}
	return r.Address-(start[1]<<wordBits|start[0]&term.Mask(wordBits)) <= uint64(bytes-int(r.Bytes))
}
