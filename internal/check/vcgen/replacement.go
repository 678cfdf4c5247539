package vcgen

import (
	"maps"
	"slices"

	"rwc/internal/replacement"
	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// startReplacement gives each physical register the value that the pattern last read from it.
func (m *machine) startReplacement() {
	m.side = &m.replacement
	maps.Copy(m.written, m.pattern.seen)
	flag := m.Processor.Condition()
	delete(m.written, flag)
	if from := m.Expansion.ConditionIn; from != nil {
		conditions := m.conditions[from.Match]
		if m.written[flag] = conditions[0]; from.After {
			m.written[flag] = conditions[1]
		}
	}
}

// runReplacement walks the replacement as the engine does, on symbols.
func (m *machine) runReplacement() {
	walk := replacement.Walk[binding, *term.Term]{Scope: &m.scope, Domain: symbolic{m}, Flow: m.Flow, Policy: m.policy}
	for i := range m.Lines {
		walk.Matched = append(walk.Matched, m.Lines[i].Instr)
	}
	if refused := walk.Run(); refused != nil {
		m.refuse("%s", refused.Reason)
	} else if m.newPHI.now != nil {
		m.closeLoop()
	}
}

// run executes a new instruction, and returns its results.
func (m *machine) run(written *replacement.Instr[binding], sources []binding) []binding {
	op, flags, results := written.Op, written.Flags, written.Results
	if !m.carries(flags & mir.FastMath) {
		m.giveUp("the replacement writes a fast-math flag that no matched instruction has")
	}
	if m.Loosens(op) {
		m.giveUp("LLVM promises less of %s than of what it replaces", m.Processor.OpcodeName(op))
	}
	if m.stopped() {
		return nil
	}
	operands, values := slices.Clone(results), make([]Value, len(results))
	for _, source := range sources {
		values = append(values, m.supply(op, len(operands), results, source))
		operands = append(operands, source.Operand)
	}
	if op == mir.COPY && !sources[0].IsReg() && results[0].IsVirtual() {
		// The engine turns this into a move, in which one bit stands for a whole lane mask.
		number := sources[0].value.Slice(0, m.Flow.Bits(results[0])).Term()
		values[0] = Value{term.SResize(number, min(64, m.width(results[0])))}
	} else if !m.stopped() {
		in := m.Func.NewInstr(op, m.Processor.AppendImplicit(operands, op)...)
		if in.Flags, in.Mem = flags, written.Mem; m.Processor.Describe(op).HasTiedExtra(len(operands)) {
			in.TieImplicit(len(operands) - 1)
		}
		if m.MakesUncheckedPromise(in) {
			m.giveUp("the replacement writes a flag on %s whose promise rwc cannot check", m.Processor.OpcodeName(op))
		}
		m.Emitted = append(m.Emitted, EmittedAs(m.Func, in))
		values = m.execute(in, append(values, make([]Value, len(in.Operands)-len(values))...))
		m.checkLicence(in, written.Inherits)
	}
	defined := make([]binding, len(results))
	for i, result := range results {
		defined[i] = binding{Operand: mir.Use(result.Reg), value: values[i], isNew: true}
	}
	return defined
}

// copyTo runs a copy that the engine adds, to a new register.
func (m *machine) copyTo(info mir.RegInfo, source binding) []binding {
	return m.run(&replacement.Instr[binding]{Op: mir.COPY, Results: []mir.Operand{mir.Result(m.Func.NewReg(info))}}, []binding{source})
}

// carries reports whether each of the flags is on some matched instruction.
func (m *machine) carries(flags mir.InstrFlags) bool {
	for i := range m.Lines {
		flags &^= m.Lines[i].Flags
	}
	return flags == 0
}

// supply is the value that operand i gets from source, given that the engine found an encoding.
func (m *machine) supply(op mir.Opcode, i int, results []mir.Operand, source binding) Value {
	p := m.Processor
	class := p.OperandClass(op, i)
	bank := p.ClassBank(class)
	switch {
	case source.value == nil:
		m.refuse("an operand of %s has no value", p.OpcodeName(op))
		return nil
	case !source.IsVirtual():
		if class == 0 && !source.IsReg() && source.value.Bits() == 64 {
			// The engine refuses a field that is out of range.
			low, high, bounded := p.FieldRange(op, i)
			m.assume(within(source.value.Term(), low, high, bounded))
		}
		return source.value
	case class != 0 && (m.width(source.Operand)+31)/32 != (p.ClassBits(class)+31)/32:
		m.refuse("%s does not take a register of %d bits there", p.OpcodeName(op), m.width(source.Operand))
	case class == 0 && (op == mir.COPY || op == mir.RegSequence) && !m.policy.AsWritten:
		bank = target.RegBank(p, m.Func, results[0].Reg)
	}
	if bank == 0 || p.IsPerLane(bank) || m.storage(source.Operand) != target.PerLane {
		return source.value
	}
	if source.isNew {
		m.refuse("%s cannot read a new vector value as a scalar", p.OpcodeName(op))
	}
	// The engine fires only if it finds a scalar that the vector register is a copy of.
	return source.value.each(func(piece *term.Term) *term.Term {
		scalar := term.AtLane(piece, term.Const(term.LaneBits, 0))
		m.assume(term.Eq(piece, scalar))
		return scalar
	})
}
