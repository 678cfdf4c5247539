package rwc

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"rwc/dsl"
	"rwc/internal/plugin"
	"rwc/target"
	"rwc/target/amdgpu"
	"rwc/target/amdgpu/meaning"
)

// ServeOptions adjust Serve.
type ServeOptions struct {
	// Passes, Trace and Validate count. The compiler names the GPU.
	StreamOptions
	// Skip, if set, names the functions to leave alone.
	Skip func(function string) bool
	// Done, if set, hears what the rules did to each function.
	Done func(function string, summary *Summary)
	// coresBusy says that preparing rules that may never be tried would hold up a compiler.
	coresBusy bool
}

// errNoPlugin says that a compiler ended without a word from the plugin.
var errNoPlugin = errors.New("the compiler did not run rwc's plugin")

// Serve rewrites the functions that the LLVM plugin sends through socket, until
// the compiler ends. The compiler is not told of an error: see FailCompiler.
func (r *Rules) Serve(socket io.ReadWriter, options ServeOptions) (*Summary, error) {
	if err := checkCompilable(options.Passes); err != nil {
		return nil, err
	}
	if options.Passes == nil {
		options.Passes = slices.DeleteFunc(dsl.FixedPointPasses(), func(pass dsl.Pass) bool { return !r.library.Has(pass) })
	}
	// This reports a user's mistakes even if no function comes.
	for _, pass := range options.Passes {
		if _, err := r.entries(pass); err != nil {
			return nil, err
		}
	}
	conn, gpu, err := plugin.Accept(socket)
	if err == io.EOF {
		return nil, errNoPlugin
	} else if err != nil {
		return nil, err
	}
	if p, err := amdgpu.Target.Processor(gpu); err == nil && !options.coresBusy {
		// The first function is still on its way through LLVM.
		go r.prepare(p, options.Passes)
	}
	s := server{worker: newWorker(r, &options.StreamOptions), skip: options.Skip, done: options.Done, total: newSummary()}
	for {
		request, err := conn.Next()
		if err == io.EOF {
			return s.total, nil
		} else if err != nil {
			return nil, err
		}
		edits, err := s.answer(request)
		if err == nil {
			err = conn.Reply(edits)
		}
		if err != nil {
			return nil, err
		}
	}
}

// prepare does ahead of time what the first function would otherwise wait for.
func (r *Rules) prepare(p target.Processor, passes []dsl.Pass) {
	if len(passes) > 0 {
		meaning.Prepare()
		r.engine.Prepare(p, passes)
	}
}

// FailCompiler makes the compiler at the other end of socket fail with the error's text.
func FailCompiler(socket io.Writer, failure error) error { return plugin.Fail(socket, failure) }

func checkCompilable(passes []dsl.Pass) error {
	if i := slices.IndexFunc(passes, dsl.Pass.Lowers); i >= 0 {
		return fmt.Errorf("the %s pass cannot run in a compilation, where llc selects the instructions", passes[i])
	}
	return nil
}

// server answers one compiler.
type server struct {
	*worker
	skip  func(string) bool
	done  func(string, *Summary)
	total *Summary
	sent  plugin.Snapshot
}

func (s *server) answer(request plugin.Request) (edits plugin.Edits, err error) {
	if s.skip != nil && s.skip(request.Name) {
		s.total.Functions++
		return nil, nil
	}
	t := &task{doc: request.Document}
	defer recoverAt(t.doc, &err)
	// Where no GPU is named, LLVM compiles for this one.
	s.options.GPU = request.GPU
	s.options.GPU.CPU = cmp.Or(request.GPU.CPU, "generic")
	if err := s.parse(t); err != nil {
		return nil, err
	}
	s.sent.Take(&s.function)
	if err := s.rewrite(t); err != nil {
		return nil, err
	}
	if err := t.report(s.total, s.options); err != nil {
		return nil, err
	}
	if s.done != nil {
		own := newSummary()
		own.add(t)
		s.done(request.Name, own)
	}
	if !t.changed {
		return nil, nil
	}
	return s.sent.EditsTo(&s.function)
}
