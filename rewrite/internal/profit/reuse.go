package profit

import (
	"cmp"
	"slices"

	"rwc/dsl"
	"rwc/internal/flow"
	"rwc/mir"
	"rwc/rewrite/internal/edit"
)

// How far above the position an instruction is looked for. One further away would keep
// its register busy for longer than it is worth, and vector registers are the scarcer.
const (
	vectorReuseDistance = 48
	scalarReuseDistance = 512
)

// ReuseValues turns each new instruction that repeats an instruction nearby into a copy of that
// one's result, since llc looks for common subexpressions no more after the combines.
func (m *Model) ReuseValues() {
	if !m.Policy.ReusesValues || !m.InSSA() || m.IsWidened(m.Root) {
		return
	}
	for d, in := range m.Added {
		if !m.GivesOneValue(d) {
			continue
		}
		twin := m.findTwin(in)
		needsFlag := m.MayWrite(in, m.Condition()) && m.IsNeeded(m.Condition(), d)
		if twin == nil || needsFlag && !m.flagLasts(twin, d) {
			continue
		}
		m.Reads = slices.DeleteFunc(m.Reads, func(r edit.Read) bool { return r.Reader == d })
		borrow := func(o mir.Operand, at *mir.Instr) {
			m.Reads = append(m.Reads, edit.Read{Value: flow.Value{Operand: o, At: at}, Reader: d, IsNew: true})
		}
		existing := mir.Use(twin.Operands[0].Reg)
		m.Added[d] = m.Func.NewInstr(mir.COPY, mir.Result(in.Operands[0].Reg), existing)
		if i := slices.IndexFunc(m.Elsewhere, func(placed edit.Placed) bool { return placed.Instr == in }); i >= 0 {
			m.Elsewhere[i].Instr = m.Added[d]
		}
		if borrow(existing, m.Position); needsFlag {
			borrow(m.Condition(), twin.Next)
		}
	}
}

// flagLasts reports whether the new instructions after Added[d] would see the flag that twin sets.
func (m *Model) flagLasts(twin *mir.Instr, d int) bool {
	writesFlag := func(in *mir.Instr) bool { return m.MayWrite(in, m.Condition()) }
	return m.Expansion.ConditionOut == dsl.ConditionFree && !slices.ContainsFunc(m.Added[:d], writesFlag) &&
		m.LastWrite(m.Condition(), m.Position.Prev) == twin
}

// findTwin looks in the block where added goes and, for a scalar, in those that dominate it.
func (m *Model) findTwin(added *mir.Instr) *mir.Instr {
	m.wanted, m.identities = m.wanted[:0], m.identities[:0]
	for _, o := range added.Operands {
		if !o.IsDef() {
			if o = m.reused(o); m.IsTemp(o) {
				return nil // no old instruction reads a new value
			}
		}
		m.wanted = append(m.wanted, o)
	}
	isVector, distance := m.DependsOnLanes(added), scalarReuseDistance
	if isVector && !m.isConstant(added) {
		distance = vectorReuseDistance
	}
	place := m.PlaceOf(added)
	next, in := place.Before, place.Block.Last
	if next != nil {
		in = next.Prev
	}
	if next != m.Position {
		// A hoisted value lives through the loop wherever it starts. The last instruction stands for the block's end.
		next, distance = cmp.Or(next, in), scalarReuseDistance
	}
	for b := place.Block; distance > 0; {
		switch {
		case in == nil:
			if b = m.Func.Dominators().Immediate(b); b == nil || isVector {
				return nil
			}
			in = b.Last
			continue
		case in.Op == added.Op && m.isTwin(in, added) && (!isVector || m.SameExec(in, next) && (next == place.Before || !m.MayWrite(next, m.Exec()))):
			return in
		case !in.IsDebug():
			distance--
		}
		in = in.Prev
	}
	return nil
}

func (m *Model) isTwin(in, added *mir.Instr) bool {
	if len(added.Mem) > 0 && !(in.IsPlainAccess() && in.IsInvariantAccess()) {
		return false
	}
	if in.Flags != added.Flags || !slices.EqualFunc(in.Operands, m.wanted, mayAgree) {
		return false
	}
	for i, o := range in.Operands {
		switch wanted := m.wanted[i]; {
		case o.IsDef():
		case o.IsReg() && wanted.IsReg():
			if !m.Holds(flow.ValueOf(in, i), m.identity(i)) {
				return false
			}
		case o != wanted:
			return false
		}
	}
	result, own := in.Operands[0], added.Operands[0]
	return !slices.Contains(m.Replaced, in) && result.IsVirtual() && m.BankOf(result) == m.BankOf(own) && m.Bits(result) == m.Bits(own)
}

// identity is that of wanted[i]. Most searches need none.
func (m *Model) identity(i int) *flow.Identity {
	for _, o := range m.wanted[min(len(m.identities), i+1) : i+1] {
		var id flow.Identity
		if o.IsReg() && !o.IsDef() {
			id = m.Identify(flow.Value{Operand: o, At: m.Position}, m.Position)
		}
		m.identities = append(m.identities, id)
	}
	return &m.identities[i]
}

// mayAgree is the quick part of isTwin.
func mayAgree(o, wanted mir.Operand) bool { return o == wanted || wanted.IsReg() }

// reused is what the operand o copies, if that is a temporary which a new instruction copies whole.
func (m *Model) reused(o mir.Operand) mir.Operand {
	if m.IsTemp(o) && o.Sub == 0 {
		if d := m.LastWriting(o); d >= 0 && m.Added[d].Op == mir.COPY {
			return m.Added[d].Operands[1]
		}
	}
	return o
}

// isConstant reports whether in gives a value that llc can compute again, should its register be needed.
func (m *Model) isConstant(in *mir.Instr) bool {
	source, isMove := m.Processor.Move(m.Func, in)
	return isMove && in.Operands[source].IsImm()
}
