// Package site evaluates a rule's expressions at one place in a function, and answers
// the hooks' questions about that place. It may import mir, term, target, dsl, matcher,
// internal/flow and internal/replacement.
package site

import (
	"slices"

	"rwc/dsl"
	"rwc/internal/flow"
	"rwc/internal/replacement"
	"rwc/matcher"
	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// Site is the place where a rule is being tried. It is the target.Site that hooks see.
type Site struct {
	Scope replacement.Scope[flow.Value, uint64]
	// EarlierPasses are those that this run has finished.
	EarlierPasses []dsl.Pass
	// KeepsAnswers asks for Answers, which are those given since Enter.
	KeepsAnswers bool
	Answers      []Answer
	// Asked gathers what the hooks have been asked about since Enter.
	Asked Topics

	flow     *flow.Flow
	root     *mir.Instr
	analyses map[*target.AnalysisKey]target.Analysis
	// matched are the names as the pattern bound them. Those of Scope change as a replacement is built.
	matched []matcher.Bound
	// mayChangeValue says that a rule has been told of unused bits since the last rewrite.
	mayChangeValue bool
	// args are those of the calls under way, and lists holds their lists.
	args  []target.Arg
	lists []mir.Operand
	// No name changes while the guards are evaluated, so a call is made only once. answered has a bit for each of answers.
	isGuarding bool
	answered   uint64
	answers    [64]uint64
	// variable is the method value of input, made once.
	variable func(id int) uint64
}

// New returns a Site in the function that fl analyses.
func New(fl *flow.Flow) *Site {
	s := &Site{flow: fl, analyses: map[*target.AnalysisKey]target.Analysis{}}
	s.variable, s.Scope.Values = s.input, values{s}
	return s
}

// Enter moves to where e has matched, with these names.
func (s *Site) Enter(e *dsl.Expansion, root *mir.Instr, names []matcher.Bound) {
	s.Scope.Expansion, s.root, s.Scope.Names, s.matched = e, root, names, names
	s.Answers, s.Asked = s.Answers[:0], 0
}

// Topics are what an answer may depend on, beyond the processor and the types of the arguments.
type Topics uint8

// The topics.
const (
	AboutShapes      Topics = 1 << iota // as for target.ReadsShapes
	AboutDefinitions                    // the code that leads to the root
	AboutReaders                        // any code, such as what reads a value
)

func topicsOf(hook *target.Hook) Topics {
	switch {
	case hook.Reads == target.ReadsProcessor || hook.Reads == target.ReadsTypes:
		return 0
	case hook.Reads != target.ReadsCode:
		return AboutShapes
	case hook.Fact != nil || hook.IsExtent:
		// What is true of a value follows from how it was computed.
		return AboutDefinitions
	}
	return AboutDefinitions | AboutReaders
}

// ForgetAnalyses is for a new function or pass, or a change of the control flow.
func (s *Site) ForgetAnalyses() { clear(s.analyses) }

func (s *Site) Processor() target.Processor { return s.flow.Processor }
func (s *Site) Function() *mir.Function     { return s.flow.Func }
func (s *Site) Root() *mir.Instr            { return s.root }

func (s *Site) Source(o mir.Operand, at *mir.Instr) (mir.Operand, *mir.Instr) {
	source, origin := s.flow.Source(flow.Value{Operand: o, At: at}, s.root)
	return source.Operand, origin.Instr
}

func (s *Site) Constant(o mir.Operand, at *mir.Instr) (uint64, bool) {
	c, ok := s.flow.Constant(flow.Value{Operand: o, At: at})
	return c.Value, ok
}

func (s *Site) Bounds(o mir.Operand, at *mir.Instr) term.Bounds {
	return s.flow.Bounds(flow.Value{Operand: o, At: at})
}

func (s *Site) Avoids(o mir.Operand, at *mir.Instr, low, bits int, class term.FloatClass) bool {
	return s.flow.Avoids(flow.Value{Operand: o, At: at}, low, bits, class)
}

func (s *Site) Uses(o mir.Operand, at *mir.Instr, limit int) int {
	return s.flow.CountUses(flow.Value{Operand: o, At: at}, s.root, limit)
}

func (s *Site) LiveAfter(r mir.Reg, in *mir.Instr) bool { return s.flow.LiveAfter(r, in) }

func (s *Site) Unchanged(r mir.Reg, a, b *mir.Instr) bool {
	return s.flow.Unchanged(mir.Use(r), a, b)
}

func (s *Site) HasRun(pass string) bool { return slices.Contains(s.EarlierPasses, dsl.Pass(pass)) }

func (s *Site) Analysis(key *target.AnalysisKey, build func() target.Analysis) target.Analysis {
	analysis, ok := s.analyses[key]
	if !ok {
		analysis = build()
		s.analyses[key] = analysis
	}
	return analysis
}
