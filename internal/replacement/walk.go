package replacement

import (
	"slices"
	"strconv"

	"rwc/dsl"
	"rwc/internal/flow"
	"rwc/internal/policy"
	"rwc/internal/refusal"
	"rwc/mir"
)

// MaxLength bounds the lists of a replacement, and the turns of all its loops.
const MaxLength = 4096

// Domain gives a walk its values: operands are of type O, and numbers of type N. Where
// the walk needs a definite answer, a symbolic domain picks one and assumes it.
type Domain[O, N any] interface {
	Number(e *dsl.Expr) N
	Holds(condition *dsl.Expr) bool
	// Turn is the counter of a loop after that many turns, and says whether it is still below to.
	Turn(from, to N, turns int) (counter N, more bool)
	Type(e *dsl.Expr) mir.Type
	// Alignment and Offset serve memory operands. The offset is from an address that is so aligned.
	Alignment(e *dsl.Expr) uint64
	Offset(e *dsl.Expr, alignment uint64) int64
	// Emit carries out an instruction, and appends its results to values. in is valid only during the call.
	Emit(in *Instr[O], values []O) ([]O, *refusal.Refusal)
}

// Instr is an instruction of a replacement, before it is made legal.
type Instr[O any] struct {
	Op    mir.Opcode
	Flags mir.InstrFlags
	// Results are new virtual registers, or physical ones that the rule names.
	Results []mir.Operand
	Sources []Source[O]
	// Implicit are the implicit operands that the rule writes out.
	Implicit []mir.Operand
	Mem      []mir.MemOperand
	// NarrowedFrom, if set, is a matched access of which Mem is the start. That is true only at the same address.
	NarrowedFrom []mir.MemOperand
	// IsRootCall says that this is a call with the root's arguments and results, which are its implicit operands.
	IsRootCall bool
	// IsPHI and Inherits are as in dsl.Emit.
	IsPHI, Inherits bool
}

// Source is an operand that a new instruction reads.
type Source[O any] struct {
	Value O
	// IsNumber says that Value is an immediate. Holder is then the operand in which it was matched, if any.
	IsNumber bool
	Holder   O
	// Class and Killed are as the rule writes them.
	Class  mir.Class
	Killed bool
}

// Walk runs replacements. It can be used again and again.
type Walk[O, N any] struct {
	*Scope[O, N]
	Domain Domain[O, N]
	Flow   *flow.Flow
	Policy *policy.Policy
	// Matched parallels the pattern.
	Matched []*mir.Instr

	turns int
	// Scratch space.
	instr    Instr[O]
	operands []mir.Operand
	values   []O
	targets  []resultSpan
}

// Run emits the replacement. Afterwards each name stands for its last value.
func (w *Walk[O, N]) Run() *refusal.Refusal {
	w.turns = 0
	return w.steps(w.Expansion.Steps)
}

func (w *Walk[O, N]) root() *mir.Instr { return w.Matched[len(w.Matched)-1] }

func (w *Walk[O, N]) steps(steps []dsl.Step) (refused *refusal.Refusal) {
	for _, step := range steps {
		switch step := step.(type) {
		case *dsl.Emit:
			refused = w.emit(step)
		case *dsl.Repeat:
			refused = w.repeat(step)
		case *dsl.Choose:
			if w.Domain.Holds(&step.Cond) {
				refused = w.steps(step.Then)
			} else {
				refused = w.steps(step.Else)
			}
		case *dsl.Alias:
			refused = w.alias(step)
		}
		if refused != nil {
			return refused
		}
	}
	return nil
}

func (w *Walk[O, N]) repeat(step *dsl.Repeat) *refusal.Refusal {
	from, to := w.Domain.Number(&step.From), w.Domain.Number(&step.To)
	for turns := 0; ; turns++ {
		counter, more := w.Domain.Turn(from, to, turns)
		if !more {
			return nil
		}
		if w.turns++; w.turns > MaxLength {
			return refusal.New(refusal.Malformed, "the replacement repeats something more than %s times", strconv.Itoa(MaxLength))
		}
		w.Names[step.Counter] = dsl.Bound[O, N]{IsSet: true, Number: counter}
		if refused := w.steps(step.Body); refused != nil {
			return refused
		}
	}
}

func (w *Walk[O, N]) alias(step *dsl.Alias) *refusal.Refusal {
	if w.Expansion.Names[step.To.Slot].Kind == dsl.NumberName {
		w.Names[step.To.Slot] = dsl.Bound[O, N]{IsSet: true, Number: w.Domain.Number(&step.Value.Number)}
		return nil
	}
	sources, refused := w.appendSources(w.instr.Sources[:0], &step.Value)
	if refused != nil {
		return refused
	}
	w.instr.Sources, w.values = sources, w.values[:0]
	for _, s := range sources {
		w.values = append(w.values, s.Value)
	}
	from, to, ok := w.spanToDefine(step.To)
	if !ok || step.To.Index != nil && to-from != len(w.values) {
		return OutOfRange(w.Expansion, step.To.Slot)
	}
	w.assign(step.To, from, w.values)
	return nil
}

// spanToDefine is span for a name that is to get new values. A name that is no list has one.
func (w *Walk[O, N]) spanToDefine(ref dsl.Ref) (from, to int, ok bool) {
	if ref.Index == nil && !w.isSeveral(ref) {
		return 0, 1, true
	}
	return w.span(ref, MaxLength)
}

// assign makes ref, which starts at that element, stand for the values.
func (w *Walk[O, N]) assign(ref dsl.Ref, from int, values []O) {
	switch name := &w.Names[ref.Slot]; {
	case ref.Index != nil:
		name.List = append(name.List, make([]O, max(0, from+len(values)-len(name.List)))...)
		copy(name.List[from:], values)
	case w.isSeveral(ref):
		name.List = slices.Clone(values)
	default:
		name.Value = values[0]
	}
}

// OutOfRange refuses a use of a name that goes past its list or its register.
func OutOfRange(e *dsl.Expansion, slot dsl.Slot) *refusal.Refusal {
	return refusal.New(refusal.Malformed, "%s has no such element or part here", e.Names[slot].Text)
}

func (w *Walk[O, N]) appendSources(sources []Source[O], written *dsl.Source) ([]Source[O], *refusal.Refusal) {
	switch {
	case written.Kind == dsl.NumberSource:
		sources = append(sources, Source[O]{IsNumber: true})
		s := &sources[len(sources)-1]
		s.Value, s.Holder = w.Values.Immediate(&written.Number), w.holder(&written.Number)
		return sources, nil
	case written.Kind == dsl.NamedSource && w.isSeveral(written.Ref):
		elements, ok := w.list(written.Ref)
		if !ok {
			return nil, OutOfRange(w.Expansion, written.Ref.Slot)
		}
		for _, element := range elements {
			sources = append(sources, Source[O]{Value: element})
		}
		return sources, nil
	}
	sources = append(sources, Source[O]{Class: written.Class, Killed: written.Killed})
	switch {
	case w.Read(written, &sources[len(sources)-1].Value):
		return sources, nil
	case written.Kind == dsl.CallSource:
		return nil, refusal.New(refusal.Illegal, "%s has no value here", written.Call.Hook.Name)
	}
	return nil, OutOfRange(w.Expansion, written.Ref.Slot)
}

func (w *Walk[O, N]) emit(step *dsl.Emit) (refused *refusal.Refusal) {
	p := w.Flow.Processor
	desc := p.Describe(step.Opcode)
	if !p.Has(step.Opcode) {
		return refusal.New(refusal.Illegal, "%s does not exist on %s", desc.Name, p.Spec().CPU)
	}
	in := &w.instr
	*in = Instr[O]{
		Op: step.Opcode, Flags: w.flags(step, desc), Results: in.Results[:0], Sources: in.Sources[:0], Implicit: step.Implicit,
		Mem: w.accesses(step, desc), IsRootCall: step.Inherit && w.Policy.TakesOverRoot && desc.Is(mir.Call), IsPHI: step.IsPHI, Inherits: step.Inherit,
	}
	for i := range step.Sources {
		if in.Sources, refused = w.appendSources(in.Sources, &step.Sources[i]); refused != nil {
			return refused
		}
	}
	if refused = w.declareResults(step, in); refused != nil {
		return refused
	}
	if n := len(in.Results) + len(in.Sources); desc.HasTiedExtra(n) {
		if refused = w.copyTied(in); refused != nil {
			return refused
		}
	} else if n < len(desc.Operands) || n > len(desc.Operands) && !desc.Is(mir.Variadic) {
		return refusal.New(refusal.Malformed, "%s cannot take %s operands", desc.Name, strconv.Itoa(n))
	}
	if desc.Is(mir.Generic) {
		if refused = w.completeGeneric(in, desc); refused != nil {
			return refused
		}
	}
	if w.values, refused = w.Domain.Emit(in, w.values[:0]); refused != nil {
		return refused
	}
	for _, target := range w.targets {
		w.assign(target.ref, target.from, w.values[target.first:][:target.count])
	}
	return nil
}

// copyTied puts the last source in a register like the result's, which it is to share.
func (w *Walk[O, N]) copyTied(in *Instr[O]) (refused *refusal.Refusal) {
	last := len(in.Sources) - 1
	temp := w.Flow.Func.NewReg(w.Flow.DeclarationOf(in.Results[0]))
	copied := Instr[O]{Op: mir.COPY, Results: []mir.Operand{mir.Result(temp)}, Sources: in.Sources[last:]}
	if w.values, refused = w.Domain.Emit(&copied, w.values[:0]); refused == nil {
		in.Sources[last] = Source[O]{Value: w.values[0]}
	}
	return refused
}

// flags are those of a new instruction.
func (w *Walk[O, N]) flags(step *dsl.Emit, desc *mir.Desc) mir.InstrFlags {
	flags := step.Flags
	if step.Inherit {
		shared := w.root().Flags
		for _, i := range w.Expansion.OtherRoots {
			shared &= w.Matched[i].Flags
		}
		flags |= shared & w.Policy.InheritedFlags
	}
	if !desc.Is(mir.MayRaiseFPException) && flags&mir.NoFPExcept == 0 {
		return flags
	}
	matchedMayRaise := slices.ContainsFunc(w.Matched, func(in *mir.Instr) bool {
		return w.Flow.Describe(in).Is(mir.MayRaiseFPException) && in.Flags&mir.NoFPExcept == 0
	})
	switch {
	case !matchedMayRaise && !desc.Is(mir.Generic):
		return flags | mir.NoFPExcept
	case matchedMayRaise && !w.Policy.TakesOverRoot:
		return flags &^ mir.NoFPExcept
	}
	return flags
}
