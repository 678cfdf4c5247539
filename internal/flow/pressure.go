package flow

import "rwc/mir"

// Registers counts 32-bit registers.
type Registers struct{ Scalar, Vector int }

// Plus adds n times the counts of s.
func (r Registers) Plus(n int, s Registers) Registers {
	return Registers{r.Scalar + n*s.Scalar, r.Vector + n*s.Vector}
}

// Max takes the larger of each count.
func (r Registers) Max(s Registers) Registers {
	return Registers{max(r.Scalar, s.Scalar), max(r.Vector, s.Vector)}
}

// RegistersOf counts what the register operand o takes up.
func (fl *Flow) RegistersOf(o mir.Operand) Registers {
	dwords := (fl.Bits(o) + 31) / 32
	if fl.IsPerLane(o.Reg) {
		return Registers{Vector: dwords}
	}
	return Registers{Scalar: dwords}
}

// pressureSteps bounds the work of Pressure, for each register of the function.
const pressureSteps = 64

// life is what Pressure knows of a virtual register.
type life struct {
	scalars, vectors int16
	// home and liveIn are one more than the ID of a block: that which defines it, and that in which the walk finds it live.
	home, liveIn int32
	leavesHome   bool
}

func (l *life) size() Registers { return Registers{int(l.scalars), int(l.vectors)} }

// Pressure gives, by block ID, the most registers that SSA code has live at once in its present
// order. It is an estimate, which leaves out long lives if following them would take too long.
func (fl *Flow) Pressure() []Registers {
	f, lives := fl.Func, fl.findLives()
	pressure := make([]Registers, len(f.Blocks))
	// Of what is live out of a block, only the registers that it names are listed: the others just pass through.
	fl.scratch.liveOut = emptyLists(fl.scratch.liveOut, len(f.Blocks))
	liveOut, namedBy := fl.scratch.liveOut, make([]mir.Reg, len(f.Blocks))
	markedOut, budget := make([]mir.Reg, len(f.Blocks)), pressureSteps*len(f.Regs)
	var work []*mir.Block
	for i := range lives {
		if !lives[i].leavesHome || lives[i].home == 0 {
			continue
		}
		r, home := mir.Virtual(i), f.Block(int(lives[i].home-1))
		namedBy[home.ID] = r
		for user, operand := range f.Uses(r) {
			if namedBy[user.Block.ID] = r; user.IsPHI() {
				work = append(work, f.Block(int(user.Operands[operand+1].Imm)))
			} else if user.Block != home && !user.IsDebug() {
				work = append(work, user.Block.Preds...)
			}
		}
		for ; len(work) > 0; budget-- {
			b := work[len(work)-1]
			if work = work[:len(work)-1]; markedOut[b.ID] == r || budget < 0 {
				continue
			}
			if markedOut[b.ID] = r; namedBy[b.ID] == r {
				liveOut[b.ID] = append(liveOut[b.ID], r)
			} else {
				pressure[b.ID] = pressure[b.ID].Plus(1, lives[i].size())
			}
			if b != home {
				work = append(work, b.Preds...)
			}
		}
	}
	for _, b := range f.Blocks {
		pressure[b.ID] = pressure[b.ID].Plus(1, blockPressure(b, liveOut[b.ID], lives))
	}
	return pressure
}

// findLives sizes the registers that are read, and finds those that another block may need.
func (fl *Flow) findLives() []life {
	f := fl.Func
	lives := append(fl.scratch.lives[:0], make([]life, len(f.Regs))...)
	fl.scratch.lives = lives
	// Few classes come up, and each many times.
	var sized [16]struct {
		mir.RegInfo
		Registers
	}
	for _, b := range f.Blocks {
		for in := b.First; in != nil; in = in.Next {
			for i := range in.Operands {
				o := &in.Operands[i]
				if !o.IsVirtual() {
					continue
				}
				l := &lives[o.Reg.Index()]
				if o.IsDef() {
					if in.Op != mir.ImplicitDef {
						l.home = int32(b.ID + 1)
					}
					continue
				}
				if l.leavesHome = l.leavesHome || int(l.home) != b.ID+1 || in.IsPHI(); l.scalars|l.vectors == 0 && !in.IsDebug() {
					info := f.Reg(o.Reg)
					known := &sized[int(info.Class)%len(sized)]
					if known.RegInfo != *info {
						known.RegInfo, known.Registers = *info, fl.RegistersOf(mir.Use(o.Reg))
					}
					l.scalars, l.vectors = int16(known.Scalar), int16(known.Vector)
				}
			}
		}
	}
	return lives
}

// blockPressure walks b backwards.
func blockPressure(b *mir.Block, liveOut []mir.Reg, lives []life) (most Registers) {
	var live Registers
	here := int32(b.ID + 1)
	for _, r := range liveOut {
		lives[r.Index()].liveIn, live = here, live.Plus(1, lives[r.Index()].size())
	}
	for in := b.Last; in != nil && !in.IsPHI(); in = in.Prev {
		if in.IsDebug() {
			continue
		}
		// Between the copies that take a tuple apart, the whole and its parts would both count.
		if in.Op != mir.COPY && in.Op != mir.RegSequence {
			most = most.Max(live)
		}
		// In SSA form, no instruction here reads what it writes.
		for i := range in.Operands {
			if o := &in.Operands[i]; o.IsVirtual() {
				switch l := &lives[o.Reg.Index()]; {
				case o.IsDef() && l.liveIn == here:
					l.liveIn, live = 0, live.Plus(-1, l.size())
				case !o.Is(mir.Def|mir.Undef) && l.liveIn != here:
					l.liveIn, live = here, live.Plus(1, l.size())
				}
			}
		}
	}
	return most.Max(live)
}
