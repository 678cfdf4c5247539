// Package fixpoint is the driver of the passes that run until no rule fires. It may import core and what that may.
package fixpoint

import (
	"slices"

	"rwc/mir"
	"rwc/rewrite/internal/commit"
	"rwc/rewrite/internal/core"
)

// driver sweeps one function.
type driver struct {
	*core.Core
	rewrites int
	sweep    sweep
}

// Run takes the programs in turn until each has seen the Core's function unchanged, or they are found to loop.
func Run(c *core.Core, programs []*core.Program) {
	d := driver{Core: c}
	d.Flow.Survey()
	d.Loops.Start(d.Flow.Func)
	for i, quiet := 0, 0; quiet < len(programs) && d.Loops.Found == nil; i++ {
		d.Program = programs[i%len(programs)]
		before := d.rewrites
		d.sweepUntilQuiet()
		if quiet++; d.rewrites > before {
			quiet = 1
		}
	}
}

// sweep is one visit of a list of instructions, in order.
type sweep struct {
	// revisits says to go back at once to what a rewrite may have enabled above it.
	revisits bool
	// refused are the instructions at which a pattern matched but did not fire.
	refused []*mir.Instr
	// inOrder says that no rewrite changed the definition of a value already matched.
	inOrder bool
}

// sweepUntilQuiet sweeps until nothing fires. The first sweep meets definitions before
// their uses, so it leaves no pattern newly matching behind it: only what was
// refused, for a reader that has gone since, needs a second look.
func (d *driver) sweepUntilQuiet() {
	s := &d.sweep
	*s = sweep{refused: s.refused[:0], inOrder: d.Flow.InSSA()}
	for d.queueAll(); ; {
		before := d.rewrites
		if d.drain(); d.rewrites == before || d.Loops.Found != nil {
			return
		}
		if s.inOrder {
			d.Worklist = append(d.Worklist, s.refused...)
			slices.Reverse(d.Worklist)
		} else {
			d.queueAll()
		}
		*s = sweep{revisits: true, refused: s.refused[:0]}
	}
}

// queueAll fills the worklist, which is taken from its end.
func (d *driver) queueAll() {
	f := d.Flow.Func
	// Most instructions define a register, so this is about enough.
	d.Worklist = slices.Grow(d.Worklist[:0], len(f.Regs))
	for _, b := range slices.Backward(core.BlocksInOrder(f)) {
		for in := b.Last; in != nil; in = in.Prev {
			d.queue(in)
		}
	}
}

func (d *driver) queue(in *mir.Instr) {
	if in != nil && d.TriesRulesAt(in.Op) && !in.IsPHI() && !in.IsDebug() {
		d.Worklist = append(d.Worklist, in)
	}
}

func (d *driver) drain() {
	for s := &d.sweep; len(d.Worklist) > 0; {
		in := d.Worklist[len(d.Worklist)-1]
		if d.Worklist = d.Worklist[:len(d.Worklist)-1]; in.Block == nil {
			continue
		}
		done := d.RewriteAt(in)
		if done == nil {
			if d.MayFireLater {
				s.refused = append(s.refused, in)
			}
			continue
		}
		if d.rewrites++; !d.Loops.Record(done) {
			return
		}
		s.inOrder = s.inOrder && !done.MovesResults
		if s.revisits {
			d.queueRelieved(done)
		}
		for _, added := range slices.Backward(done.Added) {
			d.queue(added)
		}
	}
}

// queueRelieved queues the instructions around each value that has lost a reader.
func (d *driver) queueRelieved(done *commit.Rewrite) {
	f := d.Flow.Func
	for _, in := range done.Removed {
		for _, o := range in.Operands {
			if o.IsVirtual() && !o.IsDef() && f.NumUses(o.Reg) <= 1 {
				for user := range f.Users(o.Reg) {
					if !slices.Contains(done.Added, user) {
						d.queue(user)
					}
				}
				d.queue(f.Def(o.Reg))
			}
		}
	}
}
