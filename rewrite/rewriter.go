package rewrite

import (
	"fmt"
	"slices"

	"rwc/dsl"
	"rwc/mir"
	"rwc/rewrite/internal/core"
	"rwc/rewrite/internal/pass/fixpoint"
	"rwc/target"
)

// Rewriter runs an engine's passes on one function after another. Each
// goroutine needs its own.
type Rewriter struct {
	Options
	engine *Engine
	core   *core.Core
}

// NewRewriter returns a Rewriter for e's rules.
func (e *Engine) NewRewriter(options Options) *Rewriter {
	r := &Rewriter{Options: options, engine: e}
	r.core = core.New(&r.Options)
	return r
}

// Run applies the passes to f in order. Neighbouring fixed-point passes run
// until none of them fires. After an *Unfinished error f is back at its last
// checkpoint; after any other error it must not be used.
func (r *Rewriter) Run(f *mir.Function, p target.Processor, passes []dsl.Pass) error {
	for done := 0; done < len(passes) && len(f.Blocks) > 0; {
		// A stage is one lowering pass, or all the fixed-point passes up to the next.
		stage := passes[done:]
		if next := slices.IndexFunc(stage, dsl.Pass.Lowers); next >= 0 {
			stage = stage[:max(next, 1)]
		}
		r.core.Start(f, p)
		r.core.Site.EarlierPasses = passes[:done]
		if err := r.runStage(stage); err != nil {
			return err
		}
		done += len(stage)
	}
	return nil
}

func (r *Rewriter) runStage(stage []dsl.Pass) (err error) {
	c := r.core
	programs := make([]*core.Program, len(stage))
	for i, pass := range stage {
		if programs[i], err = r.engine.program(programKey{pass, c.Flow.Processor}); err != nil {
			return err
		}
	}
	var stuck *mir.Instr
	if c.Program, c.Loops.Found = programs[0], nil; c.Program.Driver != nil {
		stuck = c.Program.Driver(c)
	} else {
		fixpoint.Run(c, programs)
	}
	switch {
	case c.Loops.Found != nil:
		return c.Loops.Found
	case stuck != nil && !r.Partial:
		return revert(c.Flow.Func, stage[0], stuck)
	}
	return nil
}

// revert undoes a lowering pass, which finishes a function or leaves it as it was.
func revert(f *mir.Function, pass dsl.Pass, stuck *mir.Instr) *Unfinished {
	unfinished := &Unfinished{Pass: pass, Function: f.Name, Line: int(stuck.Line), Instr: f.Format(stuck)}
	op := stuck.Op
	f.Revert()
	// Show it as the user wrote it, without what the pass had given its registers.
	for in := range f.Instrs() {
		if int(in.Line) == unfinished.Line && in.Op == op {
			unfinished.Instr = f.Format(in)
			break
		}
	}
	return unfinished
}

// Unfinished reports an instruction that a lowering pass could not lower.
type Unfinished struct {
	Pass     dsl.Pass
	Function string
	Line     int
	Instr    string
}

func (u *Unfinished) Error() string {
	return fmt.Sprintf("%s is left as it was: no %s rule covers %s", u.Function, u.Pass, u.Instr)
}
