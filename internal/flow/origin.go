package flow

import (
	"iter"
	"slices"

	"rwc/mir"
)

// Value is an operand as it is just before the instruction At.
type Value struct {
	mir.Operand
	At *mir.Instr
}

// ValueOf returns operand i of in: what it reads, or for a result what it leaves.
func ValueOf(in *mir.Instr, i int) Value {
	o := &in.Operands[i]
	if o.IsDef() {
		return Value{mir.UsePart(o.Reg, o.Sub), in.Next}
	}
	return Value{*o, in}
}

// Origin is the part Sub of an instruction's result. Instr is nil if it is not known.
type Origin struct {
	Instr  *mir.Instr
	Result int
	Sub    mir.SubReg
}

// maxCopies bounds a chain of copies, which in unreachable code may be a circle.
const maxCopies = 16

// Chain yields v and then, in turn, what it was copied from, each with its
// origin. It stops where the instruction user cannot rely on the origin, or
// never for that reason if user is nil.
func (fl *Flow) Chain(v Value, user *mir.Instr) iter.Seq2[Value, Origin] {
	return func(yield func(Value, Origin) bool) {
		for copies, more := 0, true; more && copies < maxCopies; copies++ {
			origin := fl.originFor(v, user)
			if !yield(v, origin) {
				return
			}
			v, more = fl.copiedFrom(origin)
		}
	}
}

// StepBack gives the value after v in its Chain, if there is one. v has come through that many copies.
func (fl *Flow) StepBack(v Value, copies int, user *mir.Instr) (Value, bool) {
	if copies+1 == maxCopies {
		return v, false
	}
	return fl.copiedFrom(fl.originFor(v, user))
}

func (fl *Flow) originFor(v Value, user *mir.Instr) Origin {
	origin := fl.OriginOf(v)
	if origin.Instr != nil && user != nil && !fl.Reaches(origin.Instr, user) {
		return Origin{}
	}
	return origin
}

// Source is the end of Chain.
func (fl *Flow) Source(v Value, user *mir.Instr) (source Value, origin Origin) {
	for source, origin = range fl.Chain(v, user) {
	}
	return source, origin
}

// OriginOf finds the one definition that reaches v. A physical register is
// followed only in allocated code; earlier it belongs to the calling convention.
func (fl *Flow) OriginOf(v Value) Origin {
	if !v.IsReg() || v.Is(mir.Undef) {
		return Origin{}
	}
	if def, result := fl.OnlyDef(v.Reg); def != nil {
		if v.At != nil && !v.At.IsPHI() && !fl.defined(def, v.At) {
			return Origin{}
		}
		return Origin{def, result, v.Sub}
	}
	if v.At == nil || v.Reg.IsPhysical() && !fl.Allocated() {
		return Origin{}
	}
	def := fl.LastWrite(v.Operand, v.At.Prev)
	if def == nil || fl.IsPerLane(v.Reg) && (!fl.SameExec(def, v.At) || fl.ignoresExec(v.At)) {
		return Origin{}
	}
	for i := range def.NumDefs() {
		if sub, ok := fl.PartOf(def.Operands[i], v.Operand); ok {
			return Origin{def, i, sub}
		}
	}
	return Origin{}
}

// ignoresExec reports whether in may read lanes that are off, which still hold what earlier definitions left.
func (fl *Flow) ignoresExec(in *mir.Instr) bool {
	desc := fl.Processor.Describe(in.Op)
	isExec := func(r mir.Reg) bool { return fl.Processor.Overlaps(r, fl.Processor.Exec()) }
	return desc != nil && desc.Is(mir.Convergent) && !slices.ContainsFunc(desc.ImplicitUses, isExec)
}

// Reaches reports whether what def computed can be computed again at user, for
// every lane that is active there.
func (fl *Flow) Reaches(def, user *mir.Instr) bool {
	desc := fl.Processor.Describe(def.Op)
	switch {
	case desc == nil || def.Flags&mir.Bundled != 0:
		return false
	case desc.Is(mir.Convergent) && def.Flags&mir.NoConvergent == 0:
		return def.Block == user.Block && fl.SameExec(def, user)
	case len(def.Operands) > 0 && def.Operands[0].IsVirtual() && fl.Func.Reg(def.Operands[0].Reg).Type != 0:
		// Generic code has no EXEC yet: only leaving a loop separates lanes in time.
		return def.Block == user.Block || fl.cycleHolds(def.Block, user.Block)
	}
	return def.Block == user.Block && fl.SameExec(def, user) || !fl.DependsOnLanes(def) || fl.SameExec(def, user)
}

func (fl *Flow) cycleHolds(inner, b *mir.Block) bool {
	cycle := fl.Func.Cycles().Innermost(inner)
	return cycle == nil || cycle.Contains(b)
}

// DependsOnLanes reports whether EXEC decides what in does. A copy to a vector
// register counts, though it does not list EXEC.
func (fl *Flow) DependsOnLanes(in *mir.Instr) bool {
	exec := fl.Processor.Exec()
	for i := len(in.Operands) - 1; i >= 0; i-- {
		o := &in.Operands[i]
		if o.IsPhysical() && fl.Processor.Overlaps(o.Reg, exec) || o.IsDef() && o.IsReg() && fl.IsPerLane(o.Reg) {
			return true
		}
	}
	return false
}

// copiedFrom is the register that a move or a REG_SEQUENCE hands on, if origin is one.
func (fl *Flow) copiedFrom(origin Origin) (Value, bool) {
	in := origin.Instr
	if in == nil {
		return Value{}, false
	}
	if in.Op == mir.RegSequence {
		for i := 1; i+1 < len(in.Operands); i += 2 {
			if sub, ok := fl.within(mir.SubReg(in.Operands[i+1].Imm), origin.Sub); ok {
				piece := in.Operands[i]
				part, ok := fl.Part(piece, sub)
				return Value{part, in}, ok && piece.IsReg() && (!fl.IsPerLane(piece.Reg) || fl.IsPerLane(in.Operands[0].Reg))
			}
		}
		return Value{}, false
	}
	source, ok := fl.Processor.Move(fl.Func, in)
	if !ok || !in.Operands[source].IsReg() {
		return Value{}, false
	}
	part, ok := fl.Part(in.Operands[source], origin.Sub)
	return Value{part, in}, ok
}

// IsCopy reports whether in only hands on registers or a constant.
func (fl *Flow) IsCopy(in *mir.Instr) bool {
	if in.Op == mir.RegSequence {
		return true
	}
	_, ok := fl.Processor.Move(fl.Func, in)
	return ok
}

// Same reports whether two operands surely hold the same value, as user sees them.
func (fl *Flow) Same(a, b Value, user *mir.Instr) bool {
	identity := fl.Identify(b, user)
	return fl.Holds(a, &identity)
}

// Identity is what Same needs of a value, for comparing many others with it.
type Identity struct {
	user       *mir.Instr
	source     Value
	constant   Constant
	isConstant bool
}

// Identify gives the Identity of v, as user sees it.
func (fl *Flow) Identify(v Value, user *mir.Instr) Identity {
	id := Identity{user: user, source: v}
	if id.constant, id.isConstant = fl.Constant(v); !id.isConstant && v.IsReg() {
		id.source, _ = fl.Source(v, user)
	}
	return id
}

// Holds reports whether v surely holds the identified value.
func (fl *Flow) Holds(v Value, id *Identity) bool {
	if id.isConstant {
		c, ok := fl.Constant(v)
		return ok && c.Equal(id.constant)
	}
	other := id.source
	if !v.IsReg() || !other.IsReg() {
		return v.Operand == other.Operand
	}
	v, _ = fl.Source(v, id.user)
	return v.Reg == other.Reg && v.Sub == other.Sub && !v.Is(mir.Undef) && !other.Is(mir.Undef) &&
		v.At != nil && other.At != nil && fl.Unchanged(v.Operand, v.At, other.At)
}

// CountUses counts, up to limit, the operands that read v's value through any copies.
func (fl *Flow) CountUses(v Value, user *mir.Instr, limit int) int {
	var first Value
	var def *mir.Instr
	for step, origin := range fl.Chain(v, user) {
		if origin.Instr != nil {
			first, def = step, origin.Instr
		}
	}
	if def == nil {
		if def, _ = fl.OnlyDef(v.Reg); def == nil {
			return limit
		}
		first = v
	}
	return min(limit, fl.countReads(def, first.Operand, limit, maxCopies))
}

func (fl *Flow) countReads(def *mir.Instr, value mir.Operand, limit, depth int) (n int) {
	fl.FindResultReader(def, value, func(reader *mir.Instr) bool {
		if reader == nil || depth == 0 {
			n = limit
			return true
		}
		for _, o := range reader.Operands {
			if !o.IsReg() || o.IsDef() || !fl.Overlaps(o, value) {
				continue
			}
			if _, isMove := fl.Processor.Move(fl.Func, reader); isMove && reader.Operands[0].IsVirtual() {
				n += fl.countReads(reader, reader.Operands[0], limit-n, depth-1)
			} else {
				n++
			}
		}
		return n >= limit
	})
	return n
}
