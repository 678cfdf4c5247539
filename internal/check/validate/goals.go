package validate

import (
	"slices"

	"rwc/dsl"
	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// aimAtUses compares what the kept instructions read of the removed ones' results, where
// those have one definition. The engine may have given such a reader another register.
func (f *fragment) aimAtUses() {
	type comparison struct {
		was, now    mir.Operand
		isAvailable bool
	}
	seen := map[comparison]bool{}
	for _, u := range f.uses {
		if u.user.Block == nil || !f.isSingle(u.was.Reg) || u.was.Is(mir.Undef) {
			continue
		}
		at := pointOf(u.user)
		if u.user.IsPHI() {
			at = point{block: f.Func.Block(int(u.user.Operands[u.index+1].Imm))}
		}
		was, now := reading{Operand: u.was, at: at}, reading{Operand: u.user.Operands[u.index], at: at}
		was.Flags, now.Flags = 0, now.Flags&mir.Undef
		def, _ := f.after.definition(now.Reg)
		if key := (comparison{was.Operand, now.Operand, f.after.isAvailable(def, now)}); !seen[key] {
			seen[key] = true
			f.aimAtUse(was, now)
		}
	}
}

func (f *fragment) aimAtUse(was, now reading) {
	old, result := definer(f.removed, was.Reg)
	was.shape, now.shape = old.shapes[result], f.shapeOf(now.Operand)
	if was.Sub != 0 {
		was.shape.bits = f.Bits(was.Operand)
	}
	when, name := term.Bool(true), f.Func.FormatOperand(was.Operand)
	// A generic instruction promises nothing of a lane mask's inactive lanes, unless it spells them out.
	isMask := (was.shape.storage == target.LaneMask || now.shape.storage == target.LaneMask) && f.pass != dsl.Divergence
	if isMask {
		was.shape, now.shape = shape{target.PerLane, 1}, shape{target.PerLane, 1}
	}
	if was.shape.storage == target.PerLane || now.shape.storage == target.PerLane {
		if now.anyLane = old.meaning.AllLanes; !now.anyLane {
			when = f.before.run(old, 0).active()
		}
	}
	for low := 0; low < was.shape.bits; low += 64 {
		was.low, was.bits = low, min(64, was.shape.bits-low)
		now.low, now.bits = was.low, was.bits
		expected, actual := f.before.read(was), f.after.read(now)
		if excused := f.excused(was.Operand); excused != 0 && !isMask {
			expected, actual = term.Or(expected, expected.Like(excused)), term.Or(actual, actual.Like(excused))
		}
		f.aimAtPart(name, low, was.shape.bits, when, expected, actual)
	}
}

// excused is the bits of an old result, or of a part of one, that a hook has found unused.
func (f *fragment) excused(o mir.Operand) (bits uint64) {
	for _, answer := range f.answers {
		if answer.Hook.Excuses && answer.Args[0].Operand.Reg == o.Reg {
			bits = answer.Value
		}
	}
	if o.Sub != 0 {
		low, _ := f.Processor.SubRegSpan(o.Sub)
		bits >>= low
	}
	return bits
}

// aimAtRegisters compares the other registers that either side writes, wherever they may be read.
func (f *fragment) aimAtRegisters() {
	type comparison struct {
		word
		point
	}
	seen := map[comparison]bool{}
	aim := func(w word, at point) {
		if !seen[comparison{w, at}] {
			seen[comparison{w, at}] = true
			f.aim(f.Func.FormatOperand(w.place), term.Bool(true), f.before.word(w, at, 0), f.after.word(w, at, 0))
		}
	}
	changed := slices.Concat(f.removed, f.added)
	for _, s := range changed {
		// From end on, the block is as it was.
		end := point{block: s.block, next: s.next, instr: s.next}
		for _, other := range changed {
			if other.block == s.block && end.precedes(other.point) {
				end.next, end.instr = other.next, other.next
			}
		}
		for _, o := range f.overwritten(s) {
			for low := 0; low < f.offsetInWord(o.Reg)+f.shapeOf(mir.Use(o.Reg)).bits; low += wordBits {
				w := f.wordOf(o.Reg, low)
				if !f.writes(s, w.place) {
					continue
				}
				isLive := o.IsPhysical() && (f.Processor.IsInherited(o.Reg) || s == f.root && !o.Is(mir.Implicit|mir.Dead))
				f.FindReader(w.place, s.block, s.next, func(reader *mir.Instr) bool {
					if reader == nil || !pointOf(reader).precedes(end) {
						isLive = true
						return true
					} else if find(f.added, reader) == nil {
						aim(w, pointOf(reader))
					}
					return false
				})
				if isLive {
					aim(w, end)
				}
			}
		}
	}
}

// overwritten lists the results of s that are physical, or that other instructions define too.
func (f *fragment) overwritten(s *step) (results []mir.Operand) {
	for _, o := range s.instr.Operands {
		if o.IsReg() && o.IsDef() && !f.isSingle(o.Reg) && !f.isScratch(o.Reg) {
			results = append(results, o)
		}
	}
	for _, out := range s.meaning.Outputs {
		if out.Kind == target.InRegister {
			results = append(results, mir.Use(out.Reg).With(mir.Implicit))
		}
	}
	return results
}

// isScratch reports whether r is a virtual register that only new instructions name, or that nothing reads.
func (f *fragment) isScratch(r mir.Reg) bool {
	if !r.IsVirtual() {
		return false
	}
	old, _ := definer(f.removed, r)
	isNew := old == nil
	for def := range f.Func.Defs(r) {
		isNew = isNew && find(f.added, def) != nil
	}
	for user := range f.Func.Users(r) {
		if !user.IsDebug() && (!isNew || find(f.added, user) == nil) {
			return false
		}
	}
	return true
}

// aimAtBranch compares where the changed branches send the active lanes. A branch on EXEC
// is there to keep a wave with none from going on, so it is compared even then.
func (f *fragment) aimAtBranch() {
	onExecAlone := true
	destination := func(s *side) *term.Term {
		to := term.Const(wordBits, term.Mask(wordBits))
		for _, st := range slices.Backward(s.changed) {
			if jump := st.meaning.Jump; jump != nil {
				to = term.Ite(s.run(st, 0).substitute(jump), to.Like(uint64(st.instr.Operands[st.meaning.Target].Imm)), to)
				onExecAlone = onExecAlone && !slices.ContainsFunc(st.meaning.Inputs, func(p target.Place) bool { return p.Reg != f.Processor.Exec() })
			}
		}
		return to
	}
	expected, actual := destination(&f.before), destination(&f.after)
	f.aim("the block that control goes to", term.Or(term.Bool(onExecAlone), f.active), expected, actual)
}

// checkModes makes sure that the float mode, and the lanes that llc will switch on, are the same for both sides.
func (f *fragment) checkModes() {
	var needs [2]target.Lanes
	for i, steps := range [...][]*step{f.removed, f.added} {
		for _, s := range steps {
			// Scalars and lane masks are whole, whichever lanes run.
			if slices.ContainsFunc(s.shapes, func(s shape) bool { return s.storage == target.PerLane }) {
				needs[i] = max(needs[i], s.meaning.Needs)
			}
		}
	}
	if needs[0] != needs[1] {
		f.giveUp("the two sides switch on different lanes for their sources")
	}
	for _, now := range f.added {
		for _, old := range f.oldSteps() {
			if now.meaning.ReadsMode && old.meaning.ReadsMode && !f.haveSameControls(old, now) {
				f.giveUp("%s may run in another float mode than %s did", f.name(now), f.name(old))
			}
		}
	}
}

// haveSameControls reports whether the registers such as MODE, which now reads implicitly, are as they were at old.
func (f *fragment) haveSameControls(old, now *step) bool {
	a, b := old.live(), now.live()
	return a == nil || b == nil || !slices.ContainsFunc(now.instr.Operands, func(o mir.Operand) bool {
		return o.IsPhysical() && o.Is(mir.Implicit) && !o.IsDef() && f.Processor.IsInherited(o.Reg) &&
			!f.Processor.Overlaps(o.Reg, f.Processor.Exec()) && !f.Unchanged(o, a, b)
	})
}
