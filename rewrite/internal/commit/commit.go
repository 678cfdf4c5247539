// Package commit carries out an edit: it inserts and erases instructions, and keeps the flags
// of registers and the debug instructions true. It may import edit and what that may, and target.
package commit

import (
	"slices"

	"rwc/mir"
	"rwc/rewrite/internal/edit"
	"rwc/target"
)

// Committer carries out one edit after another.
type Committer struct {
	*edit.Edit
	Legality target.Legality
	done     Rewrite
}

// Commit changes the function. The result is valid until the next edit starts.
func (c *Committer) Commit() *Rewrite {
	c.done = Rewrite{Expansion: c.Expansion, Function: c.Func, Root: c.Root, Matched: c.Matched, Removed: c.Dead, Inverted: c.Inverted}
	c.done.MovesResults = len(c.Replaced) > 1 && c.Position != c.Root
	c.flagDeadResults()
	for _, r := range c.Reads {
		c.extend(r)
	}
	for _, r := range c.Reads {
		c.keepKill(r)
	}
	c.clearKillsOfHoisted()
	c.Added = slices.DeleteFunc(c.Added, (*mir.Instr).IsIdentityCopy)
	for _, in := range c.Inverted {
		c.invert(in)
	}
	c.renewRaised()
	c.insertAdded()
	for _, in := range c.Dead {
		c.dropLocalDebugUses(in)
	}
	for _, in := range c.Dead {
		c.Erase(in)
	}
	for _, in := range c.Dead {
		DropDebugUses(c.Func, in, in == c.Position)
	}
	if !c.Policy.AsWritten {
		c.tidy()
	}
	c.done.Added = c.Added
	return &c.done
}

// tidy removes the copies, or the parts of registers, that the edit has made needless.
func (c *Committer) tidy() {
	if c.InSSA() {
		c.Added = slices.DeleteFunc(c.Added, c.forward)
		for _, in := range c.Added {
			c.forwardPieces(in)
		}
	} else if !c.Allocated() {
		for _, in := range dropDeadParts(c.Flow, slices.Concat(c.Dead, c.Added)) {
			if i := slices.Index(c.Added, in); i >= 0 {
				c.Added = slices.Delete(c.Added, i, i+1)
			} else {
				c.done.Removed = append(c.done.Removed, in)
			}
			DropDebugUses(c.Func, in, false)
		}
	}
}

// renewRaised puts a copy in the place of each instruction that has moved, so
// that those which were in the function from the start keep their order.
func (c *Committer) renewRaised() {
	for _, h := range c.Raised {
		old := h.Instr
		if c.IsDead(old) {
			continue
		}
		in := c.Func.NewInstr(old.Op, old.Operands...)
		in.Flags, in.Line, in.DebugLoc = old.Flags, old.Line, old.DebugLoc
		c.Erase(old)
		c.Insert(c.Position.Block, c.Position, in)
		for _, o := range in.Operands {
			if o.IsVirtual() {
				c.Func.ClearKills(o.Reg)
			}
		}
	}
}

func (c *Committer) insertAdded() {
	b := c.Position.Block
	var afterPHIs *mir.Instr
	var incoming map[mir.Reg]*mir.Block
	if c.Root.IsPHI() {
		afterPHIs, incoming = b.FirstNonPHI(), c.incomingValues()
	}
	for _, in := range c.Added {
		in.Line, in.DebugLoc = c.Root.Line, c.Root.DebugLoc
		if !c.Root.IsPHI() || in.IsPHI() {
			place := c.PlaceOf(in)
			c.Insert(place.Block, place.Before, in)
		} else if from := feedsFrom(in, incoming); from != nil {
			c.Insert(from, from.FirstTerminator(), in)
		} else {
			c.Insert(b, afterPHIs, in)
		}
	}
}

// incomingValues maps what a new PHI reads, and what the new instructions compute that from,
// to the block that it comes from.
func (c *Committer) incomingValues() map[mir.Reg]*mir.Block {
	incoming := map[mir.Reg]*mir.Block{}
	for _, in := range slices.Backward(c.Added) {
		from := feedsFrom(in, incoming)
		for _, o := range slices.Backward(in.Operands) {
			if o.Kind == mir.BlockKind {
				from = c.Func.Block(int(o.Imm))
			} else if o.IsVirtual() && !o.IsDef() && from != nil {
				incoming[o.Reg] = from
			}
		}
	}
	return incoming
}

func feedsFrom(in *mir.Instr, incoming map[mir.Reg]*mir.Block) *mir.Block {
	for _, o := range in.Operands {
		if from := incoming[o.Reg]; o.IsDef() && from != nil {
			return from
		}
	}
	return nil
}

// invert makes a reader of the condition flag expect its opposite.
func (c *Committer) invert(in *mir.Instr) {
	opposite, _ := c.Legality.InvertReader(in)
	operands := slices.Clone(in.Operands)
	for i, from := range opposite.From {
		operands[i] = in.Operands[from]
	}
	in.Op = opposite.Opcode
	c.Func.SetOperands(in, operands...)
}

// forward deletes a new copy whose readers can read its source instead.
func (c *Committer) forward(in *mir.Instr) bool {
	if in.Op != mir.COPY || len(in.Operands) != 2 {
		return false
	}
	to, from := in.Operands[0], in.Operands[1]
	if def, _ := c.OnlyDef(from.Reg); def == nil || !to.IsVirtual() || from.Sub != 0 || from.Is(mir.Undef) || c.BankOf(to) != c.BankOf(from) {
		return false
	}
	if !c.Constrain(from, *c.Func.Reg(to.Reg)) {
		return false
	}
	c.Erase(in)
	c.Func.ReplaceUses(to.Reg, from.Reg)
	return true
}

// forwardPieces lets the readers of a part of a new tuple read the wider register that it was cut from.
// Otherwise llc copies the whole tuple where it cannot lie in its place in that register.
func (c *Committer) forwardPieces(in *mir.Instr) {
	if in.Op != mir.RegSequence {
		return
	}
	tuple := in.Operands[0]
	for i := 1; i+1 < len(in.Operands); i += 2 {
		piece := in.Operands[i]
		if !piece.IsVirtual() || c.BankOf(piece) != c.BankOf(tuple) || c.Bits(mir.Use(piece.Reg)) <= c.Bits(tuple) || c.DependsOnLanes(in) {
			continue
		}
		place := mir.UsePart(tuple.Reg, mir.SubReg(in.Operands[i+1].Imm))
		for _, reader := range slices.Collect(c.Func.Users(tuple.Reg)) {
			for j, o := range reader.Operands {
				sub, isInside := c.PartOf(place, o)
				if source, ok := c.Part(piece, sub); isInside && ok && !o.IsDef() {
					o.Reg, o.Sub = source.Reg, source.Sub
					c.Func.SetOperand(reader, j, o)
				}
			}
		}
		c.Func.ClearKills(piece.Reg)
	}
}
