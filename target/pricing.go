package target

import (
	"iter"
	"slices"

	"rwc/mir"
)

// Pricing says what instructions cost. The engine needs it of a Processor.
type Pricing interface {
	// Cost is that of in alone, if register allocation goes as well as it can.
	Cost(f *mir.Function, in *mir.Instr) Cost
}

// Allocation is for a Processor to implement as well, to price what happens to SSA code in register allocation.
type Allocation interface {
	// Overhead is what in costs beyond its Cost because of the instructions around it, such
	// as the moves that fill a tuple. It is negative for a move that will be folded away.
	Overhead(code *Code, in *mir.Instr) Cost
	// RegisterBudget is how many 32-bit vector or scalar registers f may use without
	// spilling, or running fewer waves than it does with those that it uses now.
	RegisterBudget(f *mir.Function, isVector bool, used int) int
}

// Cost is what an instruction adds to the final code.
type Cost struct {
	// Cycles are issue slots: how long it keeps its unit busy, where a full-rate
	// instruction takes one. VectorCycles are those of them on the vector unit.
	Cycles, VectorCycles int
	// Delay is the wait states to expect, less the slots that dual issue may save, in quarters of a slot.
	Delay  int
	Instrs int
	Bytes  int
}

// Plus adds two costs.
func (c Cost) Plus(d Cost) Cost {
	return Cost{c.Cycles + d.Cycles, c.VectorCycles + d.VectorCycles, c.Delay + d.Delay, c.Instrs + d.Instrs, c.Bytes + d.Bytes}
}

// Minus subtracts d from c.
func (c Cost) Minus(d Cost) Cost {
	return Cost{c.Cycles - d.Cycles, c.VectorCycles - d.VectorCycles, c.Delay - d.Delay, c.Instrs - d.Instrs, c.Bytes - d.Bytes}
}

// Repeated is the cost of running the same code n times.
func (c Cost) Repeated(n int) Cost {
	return Cost{n * c.Cycles, n * c.VectorCycles, n * c.Delay, c.Instrs, c.Bytes}
}

// LoopWeight is how often code at that depth of loops is taken to run: eight times for each of up to three levels.
func LoopWeight(depth int) int { return 1 << (3 * min(depth, 3)) }

// BlockWeight is LoopWeight for a block of f.
func BlockWeight(f *mir.Function, b *mir.Block) int {
	if loop := f.Cycles().Innermost(b); loop != nil {
		return LoopWeight(loop.Depth)
	}
	return 1
}

// Code is an SSA function as it would be after an edit.
type Code struct {
	Func *mir.Function
	Edit
	// Hoisted are those of Added that run before the position's loop.
	Hoisted []*mir.Instr
}

// Def returns the instruction that defines r, or nil.
func (c *Code) Def(r mir.Reg) *mir.Instr {
	for _, in := range c.Added {
		if slices.ContainsFunc(in.Operands, func(o mir.Operand) bool { return o.Reg == r && o.IsDef() }) {
			return in
		}
	}
	return c.Func.Def(r)
}

// Uses yields each operand that reads the virtual register r, debug instructions aside.
func (c *Code) Uses(r mir.Reg) iter.Seq2[*mir.Instr, int] {
	return func(yield func(*mir.Instr, int) bool) {
		for _, in := range c.Added {
			for i := range in.Operands {
				if o := &in.Operands[i]; o.Reg == r && !o.IsDef() && !yield(in, i) {
					return
				}
			}
		}
		for in, i := range c.Func.Uses(r) {
			if !in.IsDebug() && !slices.Contains(c.Removed, in) && !yield(in, i) {
				return
			}
		}
	}
}

// Precedes reports whether a comes before b in one block.
func (c *Code) Precedes(a, b *mir.Instr) bool {
	i, j := slices.Index(c.Added, a), slices.Index(c.Added, b)
	switch {
	case i >= 0 && j >= 0:
		return i < j
	case i >= 0:
		return b == c.Position || b.Block == c.Position.Block && c.Position.Before(b)
	case j >= 0:
		b = c.Position
	}
	return a.Block == b.Block && a.Before(b)
}
