package safety

import (
	"slices"

	"rwc/internal/flow"
	"rwc/internal/refusal"
	"rwc/mir"
	"rwc/target"
)

// checkLostValues: what a replaced instruction writes is provided anew, or unused.
func (c *Checker) checkLostValues() *refusal.Refusal {
	for _, in := range c.Replaced {
		for _, o := range in.Operands {
			if !o.IsDef() || !o.IsReg() || c.IsOutput(in, o) || c.isHandedOn(o) {
				continue
			}
			if reader, read := c.SurvivingUse(in, o); read {
				return c.StillRead(o, reader)
			}
		}
	}
	return nil
}

func (c *Checker) isHandedOn(result mir.Operand) bool {
	return slices.ContainsFunc(c.Added, func(in *mir.Instr) bool {
		return slices.Contains(in.Operands, result) && c.isEffectOfRoot(in, result)
	})
}

// checkReads: each value that a new instruction reads is the one that was matched.
func (c *Checker) checkReads() *refusal.Refusal {
	for i := range c.Reads {
		r := &c.Reads[i]
		if r.Is(mir.Undef) || c.Root.IsPHI() {
			continue
		}
		to := c.Position
		if r.Reader == len(c.Added) {
			to = c.Root
		}
		if refused := c.checkIntact(r.Value, to); refused != nil {
			return refused
		}
		if def, _ := c.OnlyDef(r.Reg); def != nil {
			// A new instruction writes such a register only in place of its definition, which stays.
			continue
		}
		for d, in := range c.Added[:min(r.Reader+1, len(c.Added))] {
			for j := range in.Operands {
				o := &in.Operands[j]
				early := d < r.Reader || o.Is(mir.EarlyClobber)
				if early && o.IsDef() && c.sharesRegister(o, &r.Operand) && !in.IsIdentityCopy() && c.MayWrite(in, r.Operand) {
					return refusal.New(refusal.Changed, "the replacement would overwrite %s before it has read it", c.RegName(r.Operand))
				}
			}
		}
	}
	return nil
}

// sharesRegister allows for `undef` on a definition, which discards a whole register.
func (c *Checker) sharesRegister(def, place *mir.Operand) bool {
	return c.Overlaps(*def, *place) || def.Reg == place.Reg && def.Is(mir.Undef)
}

func (c *Checker) checkIntact(v flow.Value, to *mir.Instr) *refusal.Refusal {
	if v.At != nil && !c.ComesFromReplaced(v) {
		if v.At == to || c.Unchanged(v.Operand, v.At, to) {
			return nil
		}
		if v.At.Block == to.Block && v.At.Before(to) {
			writer := c.SurvivorBetween(v.Operand, flow.Writes, v.At, to)
			if writer == nil {
				return nil
			}
			return c.Blame(refusal.New(refusal.Changed, "%s is overwritten by", c.RegName(v.Operand)), writer)
		}
	}
	return refusal.New(refusal.Changed, "%s does not hold the matched value where the replacement would go", c.RegName(v.Operand))
}

// checkOutputs: nothing sees that a result is now written at the position.
func (c *Checker) checkOutputs() *refusal.Refusal {
	for _, out := range c.Outputs {
		from, to := c.Position, out.Def
		if to.Before(from) {
			from, to = out.Def.Next, c.Position
		}
		place := mir.UsePart(out.Result.Reg, out.Result.Sub)
		if out.Result.Is(mir.Undef) {
			place.Sub = 0
		}
		if in := c.SurvivorBetween(place, flow.Reads|flow.Writes, from, to); in != nil {
			return c.Blame(refusal.New(refusal.Live, "%s cannot be defined on the other side of", c.RegName(place)), in)
		}
		for j := range c.Outputs {
			if c.Outputs[j].Def != out.Def && c.sharesRegister(&out.Result, &c.Outputs[j].Result) {
				return refusal.New(refusal.Live, "two results share %s", c.RegName(place))
			}
		}
	}
	return nil
}

// checkKeptParts: an instruction that writes part of a physical register passes the rest on. Rules are
// proved on virtual registers, where that rest is undefined, so they promise nothing of it.
func (c *Checker) checkKeptParts() *refusal.Refusal {
	for _, out := range c.Outputs {
		if !out.Result.IsPhysical() || out.Def.NumDefs() == 0 {
			continue
		}
		isOwnResult := func(p target.Place) bool { return p.Kind == target.InOperand && p.Index < out.Def.NumDefs() }
		if meaning := c.Processor.Meaning(c.Func, out.Def); meaning.Opaque == "" && slices.ContainsFunc(meaning.Inputs, isOwnResult) {
			return c.Blame(refusal.New(refusal.Live, "part of %s would not be kept as it is by", c.RegName(out.Result)), out.Def)
		}
	}
	return nil
}

// checkClobbers: a physical register that the new instructions write on the side is dead.
func (c *Checker) checkClobbers() *refusal.Refusal {
	for _, in := range c.Added {
		for _, o := range in.Operands {
			if !o.IsDef() || !o.IsPhysical() || c.isEffectOfRoot(in, o) {
				continue
			}
			place := c.PlaceOf(in)
			if out := c.OutputHolding(o); out != nil && place.Before == c.Position {
				if o.Is(mir.Implicit) && out.Temp != mir.NoReg {
					return refusal.New(refusal.Live, "%s is both a result and written on the side", c.RegName(o))
				}
				continue
			}
			if reader, read := c.FindReader(o, place.Block, place.Before, c.Survives); read {
				return c.StillRead(o, reader)
			}
		}
	}
	return nil
}

// isEffectOfRoot reports whether writing o is what a lowered root is for: an
// instruction with side effects sets EXEC, or a reserved register such as the stack
// pointer that the rule names, and a call the registers that it lists.
func (c *Checker) isEffectOfRoot(added *mir.Instr, o mir.Operand) bool {
	if !c.Policy.TakesOverRoot {
		return false
	}
	if !o.Is(mir.Implicit) {
		return added.Op == mir.COPY && c.Processor.IsReserved(o.Reg) && c.Describe(c.Root).Is(mir.SideEffects)
	}
	return c.Overlaps(o, c.Exec()) && c.Describe(c.Root).Is(mir.SideEffects) ||
		c.Describe(added).Is(mir.Call) && slices.Contains(c.Root.Operands, o)
}
