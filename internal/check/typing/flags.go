package typing

import (
	"slices"

	"rwc/dsl"
	"rwc/mir"
	"rwc/rewrite"
	"rwc/term"
)

// promises are the flags that make a result poison where they do not hold, in two families.
// Most opcodes heed at most one family.
var promises = [...][]mir.InstrFlags{
	eachFlag(mir.IntegerPromises),
	eachFlag(mir.NoNaNs | mir.NoInfs | mir.NoSignedZeros),
}

func eachFlag(set mir.InstrFlags) (flags []mir.InstrFlags) {
	for ; set != 0; set &= set - 1 {
		flags = append(flags, set&-set)
	}
	return flags
}

// chooseRootFlags allows for a root with more flags than its pattern asks for, which `inherit`
// passes on. Each adds poison of its own, so what is right for each alone is right for several.
func (s *Assignment) chooseRootFlags() {
	inherits, floatInherits := false, false
	for step := range dsl.AllSteps(s.Expansion.Steps) {
		if emit, ok := step.(*dsl.Emit); ok && emit.Inherit {
			inherits, floatInherits = true, floatInherits || len(s.Processor.Modes(emit.Opcode)) > 1
		}
	}
	if !inherits {
		return
	}
	inherited := rewrite.PolicyOf(s.Expansion.Rule.Pass).InheritedFlags
	var types []mir.Type
	var meaningful, leftOver mir.InstrFlags
	if floatInherits {
		// LLVM leaves these on selects and moves too, where they say less than they do on arithmetic.
		leftOver = inherited & mir.FastMath
	}
	s.require(func() bool {
		// What a flag says depends on the types alone, and they change less often than the banks.
		if now := s.allTypes(); types == nil || !slices.Equal(now, types) {
			types, meaningful = now, s.meaningfulFlags(inherited&^leftOver)|leftOver
		}
		return true
	})
	answers := slices.Concat([]mir.InstrFlags{0}, promises[0], promises[1])
	s.choose(len(answers), func(answer int) bool {
		flag := answers[answer] & meaningful
		for _, i := range s.Expansion.Roots() {
			s.Lines[i].Flags = s.Expansion.Pattern[i].Flags | flag
		}
		return answer == 0 || flag != 0
	})
}

func (s *Assignment) allTypes() []mir.Type {
	types := make([]mir.Type, len(s.cells))
	for i, c := range s.cells {
		types[i] = c.group.shape
	}
	return types
}

// meaningfulFlags picks the promises that add to the poison of some root. LLVM puts no other there.
func (s *Assignment) meaningfulFlags(among mir.InstrFlags) (meaningful mir.InstrFlags) {
	if among == 0 {
		return 0
	}
	for _, i := range s.Expansion.Roots() {
		root, written := s.Lines[i].Instr, s.Expansion.Pattern[i].Flags
		sizeWith := func(flags mir.InstrFlags) int {
			root.Flags = written | flags
			return s.poisonSize(root)
		}
		plain := sizeWith(0)
		for _, family := range promises {
			var all mir.InstrFlags
			for _, flag := range family {
				all |= flag & among &^ written
			}
			if all == 0 || sizeWith(all) == plain {
				continue
			}
			for _, flag := range family {
				if flag&all != 0 && sizeWith(flag) != plain {
					meaningful |= flag
				}
			}
		}
	}
	return meaningful
}

// MakesUncheckedPromise reports whether the new instruction in has a flag that its meaning takes no notice
// of, though LLVM may, and that comes neither from the root nor from a matched instruction like it.
func (s *Assignment) MakesUncheckedPromise(in *mir.Instr) bool {
	flags := in.Flags &^ s.Root().Flags &^ mir.AllowContract
	if flags == 0 {
		return false
	}
	for i := range s.Lines {
		if s.Lines[i].Op == in.Op {
			flags &^= s.Lines[i].Flags
		}
	}
	for _, flag := range slices.Concat(promises[:]...) {
		if flags&flag == 0 {
			continue
		}
		without := *in
		without.Flags &^= flag
		if flags &^= flag; s.poisonSize(&without) == s.poisonSize(in) {
			return true
		}
	}
	return flags&mir.FastMath != 0
}

// Loosens reports whether a new instruction of this opcode leaves later passes a freedom that the pattern did not.
func (s *Assignment) Loosens(op mir.Opcode) bool {
	if slices.ContainsFunc(s.Lines, func(l Line) bool { return l.Op == op }) {
		return false
	}
	signature := s.Processor.Signature(op)
	isPlainFloat := s.Processor.Describe(op).Is(mir.Generic) && len(s.Processor.Modes(op)) > 1 && !signature.Strict
	return signature.Lax || isPlainFloat && slices.ContainsFunc(s.Lines, func(l Line) bool { return s.Processor.Signature(l.Op).Strict })
}

// poisonSize counts the operations that say where in's results are not defined.
func (s *Assignment) poisonSize(in *mir.Instr) (size int) {
	for _, out := range s.Processor.Meaning(s.Func, in).Outputs {
		for _, mask := range [...]*term.Term{out.Poison, out.Undefined} {
			if mask != nil {
				term.Walk(func(*term.Term) { size++ }, mask)
			}
		}
	}
	return size
}
