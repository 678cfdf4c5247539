package vcgen

import (
	"fmt"
	"slices"

	"rwc/dsl"
	"rwc/internal/check/search"
	"rwc/internal/check/typing"
	"rwc/internal/policy"
	"rwc/internal/replacement"
	"rwc/mir"
	"rwc/rewrite"
	"rwc/target"
	"rwc/term"
)

// machine runs the pattern and then the replacement, filling in a VC.
type machine struct {
	*VC
	*typing.Assignment
	// decisions are taken at the forks in order; a new fork adds one.
	decisions []bool
	forks     int
	// lowBits has those that this run has decided, by variable.
	lowBits map[uint64]uint64
	// pinned are the numbers that are constants in this run, and cases those for further runs.
	pinned pins
	cases  []pins

	// root is the pattern's last instruction as it was run.
	root     *mir.Instr
	scope    replacement.Scope[binding, *term.Term]
	policy   *policy.Policy
	answered []answered
	history  *term.Term
	memory   []loadedByte
	extents  []extent
	// samples satisfy the premises. They tell which matched load a new one stands for.
	samples         []search.Values
	firstModeChange Value
	// matchesUndef says that some matched instruction is there to give an undefined value.
	matchesUndef bool
	// The two sides, and the one that is running.
	pattern, replacement side
	*side
	// results are what the matched instructions define.
	results map[mir.Reg]Value
	// conditions has SCC before and after each line; nil where nothing is known.
	conditions [][2]Value
	// products are those of the pattern that may be fused, and contractions the choices to do so.
	products     []product
	contractions []contraction
	// final are the registers of the replacement that may have the roots' contract flag, and so must hold their results.
	final []mir.Reg
	// The PHIs of an induction, and the goals that it carries round the loop.
	oldPHI, newPHI carried
	newPHIInfo     mir.RegInfo
	invariant      []Goal
}

// side is the effects of the pattern or of the replacement.
type side struct {
	written map[mir.Reg]Value
	// seen is what the last reader of each physical register found.
	seen map[mir.Reg]Value
	// effects has an entry for each instruction that has some.
	effects []effect
	jumps   []jump
	// fusibles has an entry for each instruction.
	fusibles []fusible
	// modeChange is nil until an instruction writes the float mode.
	modeChange Value
	needs      target.Lanes
	// writesAllLanes says that the root defines its results in inactive lanes too.
	writesAllLanes bool
}

type jump struct {
	taken *term.Term
	to    mir.Operand
}

// binding is an operand and what it holds.
type binding struct {
	mir.Operand
	value Value
	// isNew says that the replacement defined it.
	isNew bool
}

// name is what a name of the rule stands for.
type name = dsl.Bound[binding, *term.Term]

func newMachine(s *typing.Assignment, decisions []bool) *machine {
	m := &machine{
		VC:         &VC{Lanes: s.Processor.Lanes(), Inputs: map[mir.Operand]Value{}, Physical: map[mir.Reg]Value{}},
		Assignment: s, decisions: decisions,
		policy: rewrite.PolicyOf(s.Expansion.Rule.Pass), results: map[mir.Reg]Value{},
	}
	m.scope = replacement.Scope[binding, *term.Term]{Expansion: s.Expansion, Names: make([]name, len(s.Expansion.Names)), Values: symbolic{m}}
	for _, side := range [...]*side{&m.pattern, &m.replacement} {
		side.written, side.seen = map[mir.Reg]Value{}, map[mir.Reg]Value{}
	}
	m.side = &m.pattern
	m.Physical[s.Processor.Exec()] = m.newValue(Exec, "$exec", m.Lanes, false)
	m.firstExec = m.Physical[s.Processor.Exec()].Term()
	return m
}

func (m *machine) state() {
	defer m.Func.DropRegs(len(m.Func.Regs))
	m.runPattern()
	// The guards too see physical registers as they are before the root.
	m.startReplacement()
	for i := range m.Expansion.Guards {
		m.assume(m.eval(&m.Expansion.Guards[i]))
	}
	if !m.stopped() {
		m.runReplacement()
	}
	if !m.stopped() {
		m.stateGoals()
		if m.Expansion.Induction != nil && !m.stopped() {
			m.induct()
		}
		m.pickContractions()
	}
	if m.stopped() {
		m.Goals, m.Replaced, m.Defined = nil, nil, nil
	}
	// The defaults have only now been settled.
	m.derived = derived{}
}

func (m *machine) stopped() bool {
	return m.Refusal != "" || m.Gap != "" || len(m.Premises) > 0 && m.Premises[len(m.Premises)-1].Is(0)
}

func (m *machine) refuse(format string, args ...any) {
	if !m.stopped() {
		m.Refusal = fmt.Sprintf(format, args...)
	}
}

func (m *machine) giveUp(format string, args ...any) {
	if !m.stopped() {
		m.Gap = fmt.Sprintf(format, args...)
	}
}

func (m *machine) assume(t *term.Term) {
	if n := len(m.Premises); t.Is(1) || n > 0 && m.Premises[n-1].Is(0) {
		return
	}
	// A guard on the float mode is often the very opposite of its hook's fact.
	if slices.ContainsFunc(m.Premises, func(premise *term.Term) bool { return contradicts(t, premise) }) {
		t = term.Bool(false)
	}
	m.Premises = append(m.Premises, t)
}

// contradicts reports whether a conjunct of a is plainly the negation of b.
func contradicts(a, b *term.Term) bool {
	if a.Op == term.OpAnd {
		return contradicts(a.Args[0], b) || contradicts(a.Args[1], b)
	}
	return a.Op == term.OpNot && a.Args[0] == b || b.Op == term.OpNot && b.Args[0] == a
}

func (m *machine) newVariable(v Variable) *term.Term {
	m.Variables = append(m.Variables, v)
	return term.Var(v.Bits, len(m.Variables)-1)
}

func (m *machine) newValue(kind VariableKind, text string, bits int, perLane bool) (v Value) {
	for low := 0; low < bits; low += 64 {
		piece := Variable{Kind: kind, Text: text, Bits: min(64, bits-low), PerLane: perLane}
		if bits > 64 {
			piece.Text = fmt.Sprintf("%s[%d:%d]", text, low+piece.Bits-1, low)
		}
		v = append(v, m.newVariable(piece))
	}
	return v
}

// undefined stands for bits that could be anything, such as like. They count
// against the replacement, and the pattern's are the rule's to pick.
func (m *machine) undefined(like *term.Term, kind VariableKind, perLane bool) *term.Term {
	v := Variable{Kind: kind, Text: "undefined", Bits: like.Bits, PerLane: perLane, Default: like}
	if m.side == &m.replacement {
		v.Kind, v.Default = Garbage, nil
	}
	return m.newVariable(v)
}

// take reads at most 64 bits of v. Those past its end are undefined.
func (m *machine) take(v Value, low, bits int) *term.Term {
	part := v.Slice(low, low+bits)
	if missing := bits - part.Bits(); missing > 0 {
		part = append(part, m.undefined(term.Const(missing, 0), Undefined, slices.ContainsFunc(v, m.Varies)))
	}
	return part.Term()
}

func (m *machine) exec() *term.Term { return m.physical(m.Processor.Exec()).Term() }

func (m *machine) active() *term.Term { return term.LaneBit(m.exec()) }

// home finds the register already met that holds r, and where. A new one gets its first value.
func (m *machine) home(r mir.Reg) (whole mir.Reg, offset int) {
	p := m.Processor
	r = p.AtWaveWidth(r)
	if m.Physical[r] != nil {
		return r, 0
	}
	for known := range m.Physical {
		if sub, ok := m.Flow.PartOf(mir.Use(known), mir.Use(r)); ok {
			offset, _ = p.SubRegSpan(sub)
			return known, offset
		}
	}
	for known := range m.Physical {
		if p.Overlaps(known, r) {
			m.giveUp("the rule names $%s and a register that overlaps it", p.PhysRegName(r))
		}
	}
	m.Physical[r] = m.newValue(Input, "$"+p.PhysRegName(r), p.PhysBits(r), p.IsPerLane(p.PhysBank(r)))
	return r, 0
}

func (m *machine) current(whole mir.Reg) Value {
	if v := m.written[whole]; v != nil {
		return v
	}
	return m.Physical[whole]
}

func (m *machine) physical(r mir.Reg) Value {
	whole, offset := m.home(r)
	m.seen[whole] = m.current(whole)
	return m.current(whole).Slice(offset, offset+m.Processor.PhysBits(r))
}

func (m *machine) setPhysical(r mir.Reg, low int, piece *term.Term) {
	whole, offset := m.home(r)
	if room := min(m.Processor.PhysBits(r), m.Physical[whole].Bits()-offset) - low; room > 0 {
		m.written[whole] = m.current(whole).with(offset+low, term.Trunc(piece, min(room, piece.Bits)))
	}
}

func (m *machine) storage(o mir.Operand) target.Storage {
	if !o.IsReg() {
		return target.Uniform
	}
	return m.Processor.Storage(m.Func, o.Reg)
}

// width is how many bits a register operand holds.
func (m *machine) width(o mir.Operand) int {
	if m.storage(o) == target.LaneMask {
		return m.Lanes
	}
	return m.Flow.Bits(o)
}
