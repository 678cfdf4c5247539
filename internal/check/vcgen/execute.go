package vcgen

import (
	"cmp"
	"slices"

	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// execute applies the meaning of in to the values of its operands, and returns
// those of its virtual results, by operand.
func (m *machine) execute(in *mir.Instr, operands []Value) []Value {
	meaning := m.meaningOf(in)
	m.checkModelled(in, meaning)
	crossesLanes := slices.ContainsFunc(meaning.Outputs, func(out target.Output) bool { return out.Value.Has(term.OpAtLane) })
	var loaded []*term.Term
	substitute := term.Substitution(func(v *term.Term) *term.Term {
		place := meaning.Inputs[v.Value]
		if place.Kind == target.Loaded {
			return term.Extract(loaded[place.Index], place.Low, place.Bits)
		}
		value := m.read(place, in, operands)
		if crossesLanes && place.Kind == target.InOperand && m.storage(in.Operands[place.Index]) == target.PerLane {
			return m.inActiveLanes(value)
		}
		return value
	})
	e := effect{in: in, loads: m.accessesWith(meaning.Loads, meaning.Atomic, substitute), isAtomic: meaning.Atomic}
	loaded = m.load(in, e.loads)
	e.stores, e.event = m.accessesWith(meaning.Stores, meaning.Atomic, substitute), m.eventOf(in, operands, meaning, substitute)
	if e.loads == nil && e.stores != nil && m.side == &m.pattern {
		m.assumeValidAccess(in, e.stores[0])
	}
	if e.loads != nil || e.stores != nil || e.event != nil {
		m.effects = append(m.effects, e)
	}
	if meaning.Jump != nil {
		m.jumps = append(m.jumps, jump{substitute(meaning.Jump), in.Operands[meaning.Target]})
	}
	m.fusibles = append(m.fusibles, fusibleIn(in, meaning, substitute))
	substitute = m.contracting(in, meaning, substitute)
	outputs := slices.SortedStableFunc(slices.Values(meaning.Outputs), func(a, b target.Output) int { return a.Low - b.Low })
	for i, out := range outputs {
		to := mir.Use(out.Reg)
		if out.Kind == target.InOperand {
			to = in.Operands[out.Index]
		}
		perLane := out.Kind != target.ModeChange && m.storage(to) == target.PerLane
		value := m.undefineBits(substitute(out.Value), substitute(out.Undefined), Undefined, perLane)
		value = m.undefineBits(value, substitute(out.Poison), Poison, perLane)
		switch {
		case !perLane && m.Varies(value):
			value = term.AtLane(m.inActiveLanes(value), term.FirstLane(m.exec()))
		case perLane && !meaning.AllLanes && (m.pattern.writesAllLanes || m.exec() != m.firstExec):
			// Lanes that count may be switched off here.
			value = term.Ite(m.active(), value, m.undefined(value, Undefined, true))
		}
		outputs[i].Value = value
	}
	if in == m.root {
		m.writesAllLanes = meaning.AllLanes
	}
	return m.write(in, outputs)
}

// checkModelled notes what the meaning leaves out, and gives up on what the VC would.
func (m *machine) checkModelled(in *mir.Instr, meaning *target.Meaning) {
	desc := m.Processor.Describe(in.Op)
	if name := cmp.Or(meaning.Opaque, meaning.Inexact); name != "" && !slices.Contains(m.Opaque, name) {
		m.Opaque = append(m.Opaque, name)
	}
	needs := meaning.Needs
	if !slices.ContainsFunc(in.Operands, func(o mir.Operand) bool { return m.storage(o) == target.PerLane }) {
		// Scalars and lane masks are whole, whichever lanes run.
		needs = target.ActiveLanes
	}
	switch {
	case meaning.Returns || meaning.OnEntry != nil || meaning.OnExit != nil || meaning.Opaque != "" && desc.Is(mir.Terminator):
		m.giveUp("%s has effects that the prover does not model", desc.Name)
	case meaning.ReadsMode && m.modeChange != nil:
		m.giveUp("%s runs after a write to the float mode", desc.Name)
	case meaning.AllLanes && m.side == &m.pattern && len(m.Expansion.OtherRoots) > 0:
		m.giveUp("%s writes inactive lanes, which the prover does not model for several roots", desc.Name)
	case needs != target.ActiveLanes && m.side == &m.pattern && in != m.root:
		m.giveUp("%s switches on more lanes for its sources, which the prover does not model", desc.Name)
	}
	m.needs = max(m.needs, needs)
	if len(meaning.Inputs) == 0 && m.side == &m.pattern && slices.ContainsFunc(meaning.Outputs, isUndefined) {
		m.matchesUndef = true
	}
}

func isUndefined(out target.Output) bool { return out.Undefined != nil }

func (m *machine) read(place target.Place, in *mir.Instr, operands []Value) *term.Term {
	switch {
	case place.Kind == target.History:
		if m.history == nil {
			m.history = m.newValue(Input, "what happened before", 64, false).Term()
		}
		return term.Trunc(m.history, place.Bits)
	case place.Kind == target.ModeChange:
		return m.take(m.floatMode(m.side), place.Low, place.Bits)
	case place.Kind == target.InRegister:
		return m.take(m.physical(place.Reg), place.Low, place.Bits)
	case in.Operands[place.Index].IsPhysical():
		return m.take(m.physical(in.Operands[place.Index].Reg), place.Low, place.Bits)
	}
	return m.take(operands[place.Index], place.Low, place.Bits)
}

// floatMode has the bits in which the MODE register now differs from the function's own mode, on one side.
func (m *machine) floatMode(s *side) Value {
	if s.modeChange != nil {
		return s.modeChange
	}
	if m.firstModeChange == nil {
		m.firstModeChange = m.newValue(Input, "the changes to the float mode", 32, false)
	}
	return m.firstModeChange
}

// inActiveLanes is what a vector register holds after value was written to it.
// Only an input is known to be defined in the other lanes.
func (m *machine) inActiveLanes(value *term.Term) *term.Term {
	whole := value
	if whole.Op == term.OpExtract {
		whole = whole.Args[0]
	}
	if whole.Op == term.OpVar && m.Variables[whole.Value].PerLane {
		return value
	}
	return term.Ite(m.active(), value, m.undefined(value, Undefined, true))
}

// undefineBits makes the bits of value in mask undefined.
func (m *machine) undefineBits(value, mask *term.Term, kind VariableKind, perLane bool) *term.Term {
	if mask == nil || mask.Is(0) {
		return value
	}
	return term.Or(term.And(value, term.Not(mask)), term.And(m.undefined(value, kind, perLane), mask))
}

func (m *machine) write(in *mir.Instr, outputs []target.Output) []Value {
	results := make([]Value, len(in.Operands))
	for _, out := range outputs {
		switch {
		case out.Kind == target.ModeChange:
			m.modeChange = m.floatMode(m.side).with(out.Low, out.Value)
		case out.Kind == target.InRegister:
			m.setPhysical(out.Reg, out.Low, out.Value)
		case in.Operands[out.Index].IsPhysical():
			m.setPhysical(in.Operands[out.Index].Reg, out.Low, out.Value)
		default:
			result := results[out.Index]
			for result.Bits() < out.Low {
				result = append(result, m.take(result, result.Bits(), min(64, out.Low-result.Bits())))
			}
			results[out.Index] = result.with(out.Low, out.Value)
		}
	}
	return results
}
