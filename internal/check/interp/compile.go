package interp

import (
	"cmp"
	"slices"
	"strings"

	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// step is one instruction, compiled against the machine's cells.
type step struct {
	in      *mir.Instr
	meaning *target.Meaning
	// addresses computes where the accesses go. program computes a value for each of
	// writes and of the stores, what is shown, and the jump.
	addresses, program *term.Program
	loads, stores      []access
	writes             []*cell
	// reads are the cells that must have a content before the step.
	reads []*cell
	// staged says that a result is read from a cell that the step writes.
	staged, setsExec bool
	// unread are the written cells that nothing reads again.
	unread []*cell
	// lastRun is the last in which the step ran, and lastDefined the last in which it had a defined result.
	lastRun, lastDefined int
	needs                target.Lanes
	// isCall says that it reaches the stack, and readsHistory that it reads Machine.seen.
	isCall, isGeneric, readsHistory bool
	// inOtherMode is the step for when the float mode is not the function's own, once that has happened.
	inOtherMode *step
}

// compiler turns the terms of a meaning into terms over cells.
type compiler struct {
	*Machine
	step  *step
	views map[int]view
	waves []*term.Wave
}

// compile builds a step. The views, by operand, stand in for those operands' registers.
func (m *Machine) compile(in *mir.Instr, meaning *target.Meaning, views map[int]view) *step {
	desc := m.processor.Describe(in.Op)
	s := &step{in: in, meaning: meaning, isCall: desc == nil || desc.Is(mir.Call) || in.IsInlineAsm()}
	s.isGeneric = desc != nil && desc.Is(mir.Generic)
	c := &compiler{Machine: m, step: s, views: views}
	substitute := c.substitution()

	var addresses, results []*term.Term
	for _, a := range slices.Concat(meaning.Loads, meaning.Stores) {
		addresses = append(addresses, substitute(a.Address), substitute(cmp.Or(a.Made, term.Bool(true))), substitute(cmp.Or(a.Policy, term.Bool(false))))
	}
	for _, out := range meaning.Outputs {
		results = c.write(results, out.Place, c.withGarbage(c.withGarbage(substitute(out.Value), substitute(out.Undefined)), substitute(out.Poison)))
	}
	results = c.keepProducts(results, substitute)
	for _, store := range meaning.Stores {
		results = append(results, substitute(store.Value))
	}
	for _, shown := range meaning.Shown {
		results = append(results, substitute(shown.Value))
	}
	if meaning.Jump != nil {
		results = append(results, substitute(meaning.Jump))
	}

	wave := func(id int) *term.Wave { return c.waves[id] }
	if s.program = m.workspace.Compile(wave, results...); addresses != nil {
		s.addresses = m.addressSpace.Compile(wave, addresses...)
		s.bindAccesses(m.options.Coherent)
	}
	for _, w := range s.writes {
		s.staged = s.staged || slices.Contains(s.program.Results[:len(s.writes)], &w.Wave)
		s.setsExec = s.setsExec || slices.Contains(m.registers.exec, w)
	}
	return s
}

// substitution returns a function that puts the meaning's terms in terms of cells.
func (c *compiler) substitution() (substitute func(*term.Term) *term.Term) {
	meaning, isDisputed := c.step.meaning, slices.Contains(c.options.Disputed, c.step.in)
	substitute = term.Transform(func(t *term.Term, args []*term.Term) *term.Term {
		switch {
		case t.Op == term.OpVar:
			return c.read(meaning.Inputs[t.Value])
		case isDisputed && t.IsOpen():
			return c.undefined(t.Bits)
		case t.Op == term.OpAnd && c.isExec(t.Args[0]) && args[1].Op == term.OpBallot:
			// The same value, but the inactive lanes are not computed.
			return term.Ballot(term.Ite(term.LaneBit(args[0]), args[1].Args[0], term.Bool(false)), t.Bits)
		}
		for _, sum := range meaning.Sums {
			if sum.Value == t {
				return c.undefiningContracted(sum, t.With(args...), substitute)
			}
		}
		return t.With(args...)
	})
	return substitute
}

func (c *compiler) isExec(t *term.Term) bool {
	return t.Op == term.OpVar && c.step.meaning.Inputs[t.Value].Reg == c.processor.Exec()
}

func (s *step) bindAccesses(coherent bool) {
	where := s.addresses.Results
	for _, load := range s.meaning.Loads {
		if coherent {
			load.Memory = Backing(load.Memory)
		}
		s.loads, where = append(s.loads, access{Access: &load, address: where[0], made: where[1], policy: where[2]}), where[3:]
	}
	for i := range s.meaning.Stores {
		value := s.program.Results[len(s.writes)+i]
		s.stores, where = append(s.stores, access{Access: &s.meaning.Stores[i], address: where[0], made: where[1], policy: where[2], value: value}), where[3:]
	}
}

// compileInOtherMode makes each result an unknown function of the mode and of what it would have been.
func (m *Machine) compileInOtherMode(s *step) *step {
	meaning := *s.meaning
	mode, exec := term.Var(wordBits, len(meaning.Inputs)), term.Var(m.lanes, len(meaning.Inputs)+1)
	meaning.Inputs = append(slices.Clip(meaning.Inputs),
		target.Place{Kind: target.ModeChange, Bits: wordBits}, target.Place{Kind: target.InRegister, Reg: m.processor.Exec(), Bits: m.lanes})
	meaning.Outputs = slices.Clone(meaning.Outputs)
	for i, out := range meaning.Outputs {
		if out.Value.Has(term.OpBallot) && out.Bits == m.lanes {
			meaning.Outputs[i].Value = term.And(exec, term.Ballot(term.Apply("mode", 1, mode, term.LaneBit(out.Value), term.Lane()), m.lanes))
			continue
		}
		// Half by half, so that an undefined half leaves the other alone.
		var value *term.Term
		for low := 0; low < out.Bits; low += 16 {
			half := term.Extract(out.Value, low, min(16, out.Bits-low))
			if half = term.Xor(half, term.Apply("mode", half.Bits, mode, half)); value != nil {
				half = term.Concat(half, value)
			}
			value = half
		}
		meaning.Outputs[i].Value = value
	}
	other := m.compile(s.in, &meaning, nil)
	other.unread = s.unread
	return other
}

func (c *compiler) variable(w *term.Wave, bits int) *term.Term {
	id := slices.Index(c.waves, w)
	if id < 0 {
		id, c.waves = len(c.waves), append(c.waves, w)
	}
	return term.Var(bits, id)
}

func (c *compiler) cellValue(from *cell) *term.Term {
	if !slices.Contains(c.step.reads, from) {
		c.step.reads = append(c.step.reads, from)
	}
	return c.variable(&from.Wave, from.bits)
}

func (c *compiler) undefined(bits int) *term.Term {
	word := c.variable(&c.garbage, wordBits)
	return term.Trunc(term.Concat(word, word), bits)
}

func (c *compiler) withGarbage(value, mask *term.Term) *term.Term {
	if mask == nil {
		return value
	}
	if keeps := keepsAll(mask); keeps != nil {
		return term.Ite(keeps, value, c.undefined(value.Bits))
	}
	return term.Or(term.And(value, term.Not(mask)), term.And(mask, c.undefined(value.Bits)))
}

// keepsAll gives the condition for an empty mask, if it has all bits or none, as poison does. Otherwise it gives nil.
func keepsAll(mask *term.Term) *term.Term {
	switch {
	case mask.Op == term.OpSExt && mask.Args[0].Bits == 1:
		return term.Not(mask.Args[0])
	case mask.Op == term.OpOr:
		if a, b := keepsAll(mask.Args[0]), keepsAll(mask.Args[1]); a != nil && b != nil {
			return term.Ite(a, b, term.Bool(false))
		}
	}
	return nil
}

func (c *compiler) view(place target.Place) view {
	switch place.Kind {
	case target.InRegister:
		return c.registers.of(place.Reg, 0)
	case target.ModeChange:
		return view{cells: []*cell{&c.modeChange}, bits: wordBits}
	}
	if v, ok := c.views[place.Index]; ok {
		return v
	}
	if o := &c.step.in.Operands[place.Index]; o.IsReg() && (o.IsDef() || !o.Is(mir.Undef)) {
		return c.registers.of(o.Reg, o.Sub)
	}
	return view{}
}

func (c *compiler) read(place target.Place) *term.Term {
	switch place.Kind {
	case target.History:
		if c.step.meaning.Visible {
			return c.variable(&c.history, place.Bits)
		}
		c.step.readsHistory = true
		return c.variable(&c.seen, place.Bits)
	case target.Loaded:
		return c.variable(reserve(&c.loaded, place.Index), place.Bits)
	case target.InOperand:
		if o := &c.step.in.Operands[place.Index]; o.Kind != mir.RegKind {
			return term.Const(place.Bits, NumberOf(o)>>place.Low)
		}
	}
	var pieces []*term.Term
	for _, s := range c.view(place).segments(place) {
		pieces = append(pieces, term.Extract(c.cellValue(s.cell), s.low, s.bits))
	}
	return c.join(pieces, place.Bits)
}

// join concatenates pieces, lowest first, and fills up to bits with undefined ones.
func (c *compiler) join(pieces []*term.Term, bits int) *term.Term {
	if len(pieces) == 0 {
		return c.undefined(bits)
	}
	joined := pieces[0]
	for _, piece := range pieces[1:] {
		joined = term.Concat(piece, joined)
	}
	if joined.Bits < bits {
		return term.Concat(c.undefined(bits-joined.Bits), joined)
	}
	return joined
}

// write appends the new content of each cell of the place.
func (c *compiler) write(results []*term.Term, place target.Place, value *term.Term) []*term.Term {
	for _, s := range c.view(place).segments(place) {
		content := term.Extract(value, s.from, s.bits)
		if s.low > 0 {
			content = term.Concat(content, term.Trunc(c.cellValue(s.cell), s.low))
		}
		if rest := s.cell.bits - content.Bits; rest > 0 {
			content = term.Concat(term.Extract(c.cellValue(s.cell), content.Bits, rest), content)
		}
		c.step.writes, results = append(c.step.writes, s.cell), append(results, content)
	}
	return results
}

// frameSlot is the room and the alignment that a stack object gets. Objects may
// overlap, alike in every function, and all lie below 128 KiB.
const frameSlot, frameSlots = 1024, 127

// NumberOf is the value of an operand that is no register. A symbol's is a hash of its name.
func NumberOf(o *mir.Operand) uint64 {
	switch o.Kind {
	case mir.FrameKind:
		kind, rest, _ := strings.Cut(o.Text(), ".")
		id, _, _ := strings.Cut(rest, ".")
		return (term.Hash(kind+id)%frameSlots + 1) * frameSlot
	case mir.GlobalKind, mir.RegMaskKind, mir.OpaqueKind:
		return term.Hash(o.Text())
	}
	return uint64(o.Imm)
}

// reserve returns wave i of a pool, which it grows to hold it.
func reserve(pool *[]*term.Wave, i int) *term.Wave {
	for len(*pool) <= i {
		*pool = append(*pool, term.Uniform(0))
	}
	return (*pool)[i]
}
