// Package profit decides whether an edit is worth making, and makes it cheaper where it
// can. It never asks whether an edit is safe. It may import edit and what that may, and target.
package profit

import (
	"slices"
	"strconv"

	"rwc/dsl"
	"rwc/internal/flow"
	"rwc/internal/policy"
	"rwc/internal/refusal"
	"rwc/mir"
	"rwc/rewrite/internal/edit"
	"rwc/target"
)

// Model prices one edit after another, in issue slots weighted by the depth of loops.
type Model struct {
	*edit.Edit
	pricing target.Pricing
	// allocation is nil if the target has none.
	allocation target.Allocation
	// paid holds the rewrites that PayTogether has found to pay as a group.
	paid     map[*mir.Instr]*dsl.Expansion
	pressure *pressure
	// hoisted is what the edit's hoisted results take up.
	hoisted flow.Registers

	// These are of the edit last priced, whose serial is priced.
	priced                int
	costBefore, costAfter target.Cost
	setUp                 setUp

	// Scratch space.
	before, after target.Code
	neighbours    []*mir.Instr
	// wanted are the operands that a twin must have.
	wanted     []mir.Operand
	identities []flow.Identity
}

// Start is for a new function.
func (m *Model) Start() {
	clear(m.paid)
	m.pricing, m.pressure = m.Processor.(target.Pricing), nil
	m.allocation, _ = m.Processor.(target.Allocation)
}

// Saved is what the code costs now less what it would after the edit. It is zero in a pass that need not gain.
func (m *Model) Saved() target.Cost {
	if m.Policy.MustGain == policy.Never {
		return target.Cost{}
	}
	before, after := m.price()
	return before.Minus(after)
}

// Check keeps a rewrite from making the code slower, and from spending its gain on the copies that make it legal.
func (m *Model) Check() *refusal.Refusal {
	if gain := m.Policy.MustGain; gain == policy.Never || gain == policy.WhenLegalized && !m.NeededRepair ||
		m.Expansion.Rule.Force || m.paid[m.Root] == m.Expansion {
		return nil
	}
	before, after := m.price()
	if refused := compare(before, after, m.NeededRepair); refused != nil {
		return refused
	}
	if len(m.Expansion.OtherRoots) > 0 && before.Cycles == after.Cycles && before.Instrs <= after.Instrs {
		// It would only take its roots away from better partners.
		return refusal.New(refusal.Costlier, "doing the roots together saves nothing")
	}
	return m.checkPressure()
}

// compare accepts a replacement that costs the same, since it may let another rule fire, unless it must gain.
func compare(before, after target.Cost, mustGain bool) *refusal.Refusal {
	const quarters = 4
	switch saved := before.Minus(after); {
	case saved.Cycles < 0:
		return refusal.New(refusal.Costlier, "the cost would rise from %s to %s slots", strconv.Itoa(before.Cycles), strconv.Itoa(after.Cycles))
	case saved.Cycles+max(0, saved.Delay) < -2*saved.VectorCycles:
		// The vector unit is the one that limits most kernels.
		return refusal.New(refusal.Costlier, "the cost on the vector unit would rise from %s to %s slots", strconv.Itoa(before.VectorCycles), strconv.Itoa(after.VectorCycles))
	case quarters*(saved.Cycles+max(0, saved.VectorCycles))+saved.Delay < 0:
		return refusal.New(refusal.Costlier, "the replacement saves nothing, and would wait more or issue in pairs less often")
	case mustGain && saved.Cycles == 0 && saved.VectorCycles <= 0 && saved.Instrs <= 0:
		return refusal.New(refusal.Costlier, "with the copy or move that makes it legal, the replacement is no cheaper")
	}
	return nil
}

// price gives the cost of what the edit touches, before and after it.
func (m *Model) price() (before, after target.Cost) {
	if m.priced != m.Serial {
		m.priced = m.Serial
		m.addUpCosts()
	}
	return m.costBefore, m.costAfter
}

func (m *Model) addUpCosts() {
	m.before = target.Code{Func: m.Func}
	m.after = target.Code{Func: m.Func, Edit: target.Edit{Position: m.Position, Added: m.Added, Removed: m.Dead}}
	for _, placed := range m.Elsewhere {
		if m.weight(placed.Block) < m.weight(m.Position.Block) {
			m.after.Hoisted = append(m.after.Hoisted, placed.Instr)
		}
	}
	m.costBefore, m.costAfter, m.setUp = target.Cost{}, target.Cost{}, setUp{}
	for _, in := range m.Dead {
		m.costBefore = m.costBefore.Plus(m.pricing.Cost(m.Func, in).Plus(m.overhead(&m.before, in)).Repeated(m.weight(in.Block)))
	}
	for _, in := range m.Added {
		m.charge(in, m.pricing.Cost(m.Func, in).Plus(m.overhead(&m.after, in)), m.PlaceOf(in).Block)
	}
	for _, in := range m.findNeighbours() {
		m.charge(in, m.overhead(&m.after, in).Minus(m.overhead(&m.before, in)), in.Block)
	}
}

// charge adds to the cost after the edit what in costs each time that b runs.
func (m *Model) charge(in *mir.Instr, cost target.Cost, b *mir.Block) {
	if cost != (target.Cost{}) {
		cost = cost.Repeated(m.weight(b))
		m.costAfter = m.costAfter.Plus(cost)
		m.noteSetUp(in, cost)
	}
}

func (m *Model) weight(b *mir.Block) int { return target.BlockWeight(m.Func, b) }

func (m *Model) overhead(code *target.Code, in *mir.Instr) target.Cost {
	if m.allocation == nil || !m.InSSA() {
		return target.Cost{}
	}
	return m.allocation.Overhead(code, in)
}

// maxNeighbours bounds the instructions whose overhead is priced again.
const maxNeighbours = 16

// findNeighbours lists the instructions that stay but whose overhead may change: the moves
// of constants that gain or lose a reader, and the tuples into which the results go.
func (m *Model) findNeighbours() []*mir.Instr {
	if m.neighbours = m.neighbours[:0]; m.allocation == nil || !m.InSSA() {
		return nil
	}
	for _, list := range [...][]*mir.Instr{m.Dead, m.Added} {
		for _, in := range list {
			for _, o := range in.Operands {
				if def := m.Func.Def(o.Reg); def != nil && !o.IsDef() && len(def.Operands) > 1 && def.Operands[1].IsImm() && m.IsCopy(def) {
					m.addNeighbour(def)
				}
			}
		}
	}
	for _, out := range m.Outputs {
		m.addTuplesOf(out.Result, 2)
	}
	return m.neighbours
}

func (m *Model) addTuplesOf(result mir.Operand, copies int) {
	if !result.IsVirtual() || m.Func.NumUses(result.Reg) > maxNeighbours {
		return
	}
	for user := range m.Func.Users(result.Reg) {
		if user.Op == mir.RegSequence {
			m.addNeighbour(user)
		} else if user.Op == mir.COPY && copies > 0 {
			m.addTuplesOf(user.Operands[0], copies-1)
		}
	}
}

func (m *Model) addNeighbour(in *mir.Instr) {
	if len(m.neighbours) < maxNeighbours && !m.IsDead(in) && !slices.Contains(m.neighbours, in) {
		m.neighbours = append(m.neighbours, in)
	}
}
