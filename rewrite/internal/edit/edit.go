// Package edit holds what the steps of a rewrite hand to one another: the Match, and
// the Edit that is built for it, checked, priced and committed. It may import mir, dsl,
// internal/flow, internal/policy and internal/refusal.
package edit

import (
	"iter"
	"slices"

	"rwc/dsl"
	"rwc/internal/flow"
	"rwc/mir"
)

// Edit is a rewrite that has been worked out but not carried out. Until it is committed,
// it changes nothing in the function but register declarations and the place of the Raised, which Discard puts back.
type Edit struct {
	Match
	// Serial differs from one edit to the next.
	Serial int
	// Position is the instruction before which the new ones go.
	Position *mir.Instr
	// Added are the new instructions. While they are being built their results
	// are temporaries: the registers from FirstTemp on.
	Added     []*mir.Instr
	FirstTemp int
	// Elsewhere are those of Added that do not go at the position.
	Elsewhere []Placed
	Reads     []Read
	Outputs   []Output
	// Raised are old instructions that now stand just before the position.
	Raised []Raised
	// Dead are the instructions that the rewrite deletes.
	Dead []*mir.Instr
	// Inverted are the readers of a condition flag that the rule inverts; nil stands for a later block.
	Inverted []*mir.Instr
	// NeededRepair says that a copy or a move was added to make an instruction legal.
	NeededRepair bool
	// KeepFlags are new instructions whose implicit results are not to be marked dead.
	KeepFlags []*mir.Instr

	undo []declaration
}

// Place is before an instruction of a block, or at its end if Before is nil.
type Place struct {
	Block  *mir.Block
	Before *mir.Instr
}

// Placed is a new instruction with its place.
type Placed struct {
	Instr *mir.Instr
	Place
}

// PlaceOf is where a new instruction goes.
func (e *Edit) PlaceOf(in *mir.Instr) Place {
	for _, placed := range e.Elsewhere {
		if placed.Instr == in {
			return placed.Place
		}
	}
	return Place{e.Position.Block, e.Position}
}

// Read is an existing value that Added[Reader] reads. A Reader past the
// last stands for the code after the root, to which the value is handed on.
type Read struct {
	flow.Value
	Reader int
	// IsNew says that the matched code did not read it at that place.
	IsNew bool
}

// Output is a result of the replaced instruction Def that the new instructions provide.
type Output struct {
	Def    *mir.Instr
	Result mir.Operand
	// Temp holds it while they are being built; it is NoReg if one of them names the register itself.
	Temp mir.Reg
	// LentUntil is the last of them that reads a temporary which has borrowed the register.
	LentUntil int
}

type declaration struct {
	reg  mir.Reg
	info mir.RegInfo
}

// Start begins an empty edit of the match at position.
func (e *Edit) Start(position *mir.Instr) {
	e.Position, e.FirstTemp, e.NeededRepair = position, len(e.Func.Regs), false
	e.Added, e.Reads, e.Outputs, e.Dead = e.Added[:0], e.Reads[:0], e.Outputs[:0], e.Dead[:0]
	e.Elsewhere, e.Inverted, e.KeepFlags, e.undo = e.Elsewhere[:0], e.Inverted[:0], e.KeepFlags[:0], e.undo[:0]
	e.Raised, e.Serial = e.Raised[:0], e.Serial+1
}

// Discard leaves the function as Start found it.
func (e *Edit) Discard() {
	f := e.Func
	for _, old := range slices.Backward(e.undo) {
		*f.Reg(old.reg) = old.info
	}
	f.DropRegs(e.FirstTemp)
	e.undoRaising()
}

// Declare changes the declaration of a register.
func (e *Edit) Declare(r mir.Reg, info mir.RegInfo) {
	current := e.Func.Reg(r)
	if e.Policy.AssignsClasses && current.Bank != 0 {
		// Patterns still ask for the bank, and no class tells a lane mask from a scalar.
		info.Bank = current.Bank
	}
	if r.Index() < e.FirstTemp && *current != info {
		e.undo = append(e.undo, declaration{r, *current})
	}
	*current = info
}

// Redeclared yields the old registers whose declarations the edit has changed, some perhaps twice.
func (e *Edit) Redeclared() iter.Seq[mir.Reg] {
	return func(yield func(mir.Reg) bool) {
		for _, old := range e.undo {
			if !yield(old.reg) {
				return
			}
		}
	}
}

// Constrain narrows the declaration of result so that it can stand in for a temporary.
func (e *Edit) Constrain(result mir.Operand, temp mir.RegInfo) bool {
	proc := e.Processor
	if result.IsPhysical() {
		return temp.Class == 0 || proc.InClass(result.Reg, temp.Class)
	}
	info := *e.Func.Reg(result.Reg)
	switch {
	case info == temp && result.Sub == 0:
	case temp.Class != 0:
		class, ok := e.Narrowed(result, temp.Class)
		if !ok {
			return false
		}
		if info.Class == 0 {
			class = temp.Class
		}
		info.Class, info.Bank = class, 0
	case info.Type != 0 && info.Type != temp.Type:
		return false
	case info.Class == 0 && info.Bank == 0:
		info.Bank = temp.Bank
	case temp.Bank != 0 && temp.Bank != e.BankOf(result):
		return false
	}
	e.Declare(result.Reg, info)
	return true
}

// IsTemp reports whether o is a register that this edit has made.
func (e *Edit) IsTemp(o mir.Operand) bool { return o.IsVirtual() && o.Reg.Index() >= e.FirstTemp }

// LastWriting returns the index of the last new instruction that writes place, or -1.
func (e *Edit) LastWriting(place mir.Operand) int {
	for d, in := range slices.Backward(e.Added) {
		if e.MayWrite(in, place) {
			return d
		}
	}
	return -1
}

// IsOutput reports whether the edit provides that result of def.
func (e *Edit) IsOutput(def *mir.Instr, result mir.Operand) bool {
	if def == e.Root && result.Reg == e.Processor.Condition() && e.Expansion.ConditionOut != dsl.ConditionFree {
		return true
	}
	return slices.ContainsFunc(e.Outputs, func(out Output) bool { return out.Def == def && out.Result == result })
}

// OutputHolding finds the output whose register covers the physical one of place.
func (e *Edit) OutputHolding(place mir.Operand) *Output {
	for i := range e.Outputs {
		if out := &e.Outputs[i]; out.Result.IsPhysical() && e.Processor.Covers(out.Result.Reg, place.Reg) {
			return out
		}
	}
	return nil
}

// IsNeeded reports whether anything reads what Added[d] writes to place.
func (e *Edit) IsNeeded(place mir.Operand, d int) bool {
	for _, later := range e.Added[d+1:] {
		if access := e.AccessOf(later, place); access&(flow.Reads|flow.Kills) != 0 {
			return access&flow.Reads != 0
		}
	}
	if out := e.OutputHolding(place); out != nil {
		return !out.Result.Is(mir.Dead)
	}
	if place.Reg != e.Processor.Condition() || e.Expansion.ConditionOut == dsl.ConditionFree {
		return e.Processor.IsReserved(place.Reg)
	}
	return !slices.ContainsFunc(e.Root.Operands, func(o mir.Operand) bool { return o.Reg == place.Reg && o.Is(mir.Dead) })
}

// GivesOneValue reports whether Added[d] is a computation, or a load of unchanging memory,
// of which only the first result and the flag matter.
func (e *Edit) GivesOneValue(d int) bool {
	in := e.Added[d]
	barred := mir.Ordered | mir.Terminator | mir.Generic
	if in.IsPlainAccess() && in.IsInvariantAccess() {
		barred &^= mir.MayLoad
	}
	if in.Op.IsStructural() && in.Op != mir.RegSequence || e.Describe(in).Is(barred) ||
		in.NumDefs() == 0 || !in.Operands[0].IsVirtual() {
		return false
	}
	return !slices.ContainsFunc(in.Operands[1:], func(o mir.Operand) bool {
		if o.IsDef() {
			return !o.Is(mir.Dead) && o.Reg != e.Processor.Condition()
		}
		return o.IsPhysical() && (o.Reg == e.Processor.Condition() || !e.Processor.IsReserved(o.Reg) || e.LastWriting(o) >= 0)
	})
}
