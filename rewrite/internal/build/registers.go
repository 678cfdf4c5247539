package build

import (
	"slices"

	"rwc/internal/flow"
	"rwc/internal/refusal"
	"rwc/mir"
)

// assignRegisters gives each temporary that stands for a matched result that result's register.
func (b *Builder) assignRegisters() *refusal.Refusal {
	b.homes = append(b.homes[:0], make([]mir.Operand, len(b.Func.Regs)-b.FirstTemp)...)
	for _, out := range b.Outputs {
		if out.Temp != mir.NoReg {
			b.homes[out.Temp.Index()-b.FirstTemp] = out.Result
		}
	}
	return b.rename(b.homes)
}

// usualTemps is room for an edit's temporaries on the stack.
const usualTemps = 16

// rename moves each temporary to its home. One without a home becomes the next
// free virtual register.
func (b *Builder) rename(homes []mir.Operand) *refusal.Refusal {
	f := b.Func
	declared := append(make([]mir.RegInfo, 0, usualTemps), f.Regs[b.FirstTemp:]...)
	f.DropRegs(b.FirstTemp)
	for d, in := range b.Added {
		for i, o := range in.Operands {
			if !b.IsTemp(o) {
				continue
			}
			temp := o.Reg.Index() - b.FirstTemp
			if homes[temp].Reg == mir.NoReg {
				if !b.Allocated() {
					homes[temp] = mir.Result(f.NewReg(declared[temp]))
				} else if homes[temp] = b.borrow(o.Reg, declared[temp], d); homes[temp].Reg == mir.NoReg {
					return refusal.New(refusal.Illegal, "the code is register-allocated, and no register is free for a new value")
				}
			}
			var ok bool
			if in.Operands[i], ok = b.atHome(o, homes[temp]); !ok {
				return refusal.New(refusal.Illegal, "%s has no such part", b.RegName(homes[temp]))
			}
		}
	}
	return nil
}

// atHome is the operand o of a temporary, once that is the result operand home.
func (b *Builder) atHome(o, home mir.Operand) (mir.Operand, bool) {
	moved, ok := b.Part(mir.UsePart(home.Reg, home.Sub), o.Sub)
	moved.Flags = o.Flags&^mir.Undef | home.Flags&mir.Renamable
	if !b.IsTemp(home) {
		moved.Flags &^= mir.Killed | mir.Dead
	}
	// `undef` on a part's definition discards the rest of the register.
	if o.IsDef() && moved.Sub != 0 && (o.Sub == 0 || o.Is(mir.Undef)) && (home.Sub == 0 || home.Is(mir.Undef)) {
		moved.Flags |= mir.Undef
	}
	return moved, ok
}

// borrow finds a physical register for a temporary that Added[from] defines:
// that of an output, if the temporary is last read before anything else lives there.
func (b *Builder) borrow(temp mir.Reg, info mir.RegInfo, from int) mir.Operand {
	lastRead := from
	for d := from; d < len(b.Added); d++ {
		if b.AccessOf(b.Added[d], mir.Use(temp))&flow.Reads != 0 {
			lastRead = d
		}
	}
	for i := range b.Outputs {
		out := &b.Outputs[i]
		free := out.Temp != mir.NoReg && !b.Processor.IsReserved(out.Result.Reg) && out.LentUntil <= from && b.Processor.InClass(out.Result.Reg, info.Class) &&
			!b.MayWrite(b.Added[from], mir.Use(out.Temp))
		written := slices.IndexFunc(b.Added[from:], func(in *mir.Instr) bool {
			return b.MayWrite(in, mir.Use(out.Temp))
		})
		if free && written > 0 && lastRead <= from+written && !b.renamedEarlier(out.Result, from) {
			out.LentUntil = max(lastRead, from+1)
			return out.Result
		}
	}
	return mir.Operand{}
}

// renamedEarlier reports whether Added[from] already has a result in the register.
func (b *Builder) renamedEarlier(result mir.Operand, from int) bool {
	return b.MayWrite(b.Added[from], result)
}
