package rwc

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/aymanbagabas/go-udiff"

	"rwc/dsl"
	"rwc/internal/check/validate"
	"rwc/internal/diag"
	"rwc/mir"
	"rwc/rewrite"
	"rwc/target/amdgpu"
)

// worker rewrites one function after another in the same memory.
type worker struct {
	rules    *Rules
	options  *StreamOptions
	parser   *mir.Parser
	rewriter *rewrite.Rewriter
	function mir.Function
	task     *task
	// places finds a rule in task.fired.
	places map[*dsl.Rule]int
	// judge is nil unless rewrites are validated. It rests once it has a finding in the function.
	judge   *validate.Judge
	finding *validate.Finding
}

func newWorker(rules *Rules, options *StreamOptions) *worker {
	w := &worker{rules: rules, options: options, places: map[*dsl.Rule]int{}}
	w.rewriter = rules.engine.NewRewriter(rewrite.Options{OnRewrite: w.record})
	if options.Validate != nil {
		w.judge = validate.NewJudge()
		w.rewriter.BeforeRewrite = w.judge.Before
	}
	return w
}

func (w *worker) serve(ctx context.Context, queued <-chan *task) {
	for t := range queued {
		if ctx.Err() != nil {
			return
		}
		t.err = w.handle(t)
		t.done <- struct{}{}
	}
}

func (w *worker) handle(t *task) (err error) {
	defer recoverAt(t.doc, &err)
	if err := w.parse(t); err != nil {
		return err
	}
	f, before := &w.function, ""
	if w.options.Diff {
		amdgpu.Mend(f)
		before = f.Body()
	}
	if err := w.rewrite(t); err != nil {
		return err
	}
	amdgpu.Mend(f)
	// A guess spares most copying. The input may lack the list of registers.
	const bytesPerReg = 80
	t.output = newOutput(len(t.doc.Text)*5/4 + bytesPerReg*len(f.Regs))
	if w.options.Diff {
		name := f.Module.File + ":" + f.Name
		*t.output = append(*t.output, udiff.Unified(name, name, before, f.Body())...)
	} else {
		*t.output = f.AppendTo(*t.output)
	}
	return nil
}

// recoverAt turns a panic into an error, so that the caller can remove its partial output.
func recoverAt(doc mir.Document, err *error) {
	if problem := recover(); problem != nil {
		*err = errorAt(doc.Module, doc.Line, fmt.Errorf("internal error: %v\n%s", problem, debug.Stack()))
	}
}

func (w *worker) parse(t *task) error {
	if w.task = t; w.parser == nil {
		w.parser = mir.NewParser(amdgpu.Target)
	}
	f := &w.function
	if err := w.parser.Parse(f, t.doc); err != nil {
		return err
	}
	if t.unknown = f.NumUnknown; t.unknown > 0 {
		t.firstUnknown = warnOfUnknown(f)
	}
	return nil
}

// rewrite applies the rules to the function that parse has read, and validates the result.
func (w *worker) rewrite(t *task) error {
	f := &w.function
	var before *mir.Function
	if w.options.Validate != nil {
		before, w.finding = f.Clone(), nil
	}
	clear(w.places)
	stage := f.Props
	err := w.rules.runPasses(w.rewriter, f, w.options.Options)
	if unfinished, ok := errors.AsType[*rewrite.Unfinished](err); ok {
		t.unfinished, t.fired = errorAt(f.Module, unfinished.Line, err), t.fired[:0]
	} else if loop, ok := errors.AsType[*rewrite.Loop](err); ok {
		return errorAt(f.Module, loop.Line, err)
	} else if err != nil {
		return err
	}
	t.changed = len(t.fired) > 0 || f.Props != stage
	if w.options.Validate == nil || before.Body() == f.Body() {
		return nil
	}
	p, err := ProcessorFor(f, w.options.GPU)
	if err != nil {
		return err
	}
	passes := w.options.Passes
	if passes == nil {
		passes = rewrite.DefaultPasses(before)
	}
	judgements.Store(f, judgement{w.finding, passes})
	defer judgements.Delete(f)
	return w.options.Validate(before, f, p)
}

// warnOfUnknown points out f's first unknown instruction, which may be only a slip of the pen.
func warnOfUnknown(f *mir.Function) error {
	for in := range f.Instrs() {
		if in.Op == mir.UnknownOpcode {
			return &diag.Error{
				File: f.Module.File, Line: int(in.Line), Severity: diag.Warning, Source: "    " + f.Format(in),
				Message: "LLVM 22 has no such instruction, or gives it other operands; no rule touches or crosses it",
			}
		}
	}
	return nil
}

func errorAt(m *mir.Module, line int, err error) error {
	return &diag.Error{File: m.File, Line: line, Message: err.Error()}
}

func (w *worker) record(done *rewrite.Rewrite) {
	t := w.task
	place, ok := w.places[done.Expansion.Rule]
	if !ok {
		place, t.fired = len(t.fired), append(t.fired, firing{rule: done.Expansion.Rule})
		w.places[done.Expansion.Rule] = place
	}
	sum := &t.fired[place]
	sum.Count, sum.Saved = sum.Count+1, sum.Saved.Plus(done.Saved)
	if w.judge != nil && w.finding == nil {
		w.finding = w.judge.After(done)
	}
	if w.options.Trace != nil {
		t.trace = fmt.Appendf(t.trace, "%s:%d: %s in %s\n%s", done.Function.Module.File, done.Root.Line,
			done.Expansion.Rule.Name, done.Function.Name, done.Diff())
	}
}
