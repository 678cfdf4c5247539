package dsl

import (
	"cmp"

	"rwc/dsl/syntax"
	"rwc/mir"
	"rwc/term"
)

// emit checks a new instruction. Its sources are read before its results are defined.
func (b *builder) emit(l line) {
	b.refuseMarks(l)
	op, desc := b.opcode(l, false)
	if op == mir.PHI && b.mayHaveInduction() {
		b.emitPHI(l)
		return
	}
	step := &Emit{
		Opcode: op, Flags: l.Flags, Inherit: l.Inherit,
		Mem: b.memSlice(l), Pos: l.span.place(), Text: l.span.text(),
	}
	known := desc
	if desc != nil && !b.countsMayAgree(l, desc) {
		known = nil
	}
	sources, copied := b.emitSources(step, l, known)
	if op != mir.COPY {
		copied = width{}
	}
	results := b.emitResults(step, l, known, copied)
	if desc != nil && b.checkCounts(l, desc, results, sources) {
		b.traceCondition(step, l, desc)
		b.writtenRegs = append(b.writtenRegs, desc.ImplicitDefs...)
	}
	b.steps = append(b.steps, step)
}

// countsMayAgree keeps a missing operand from showing as a width mismatch in those after it.
func (b *builder) countsMayAgree(l line, desc *mir.Desc) bool {
	explicit := 0
	for _, s := range l.Sources {
		if s.Spread {
			return true
		}
		if s.Flags&mir.Implicit == 0 {
			explicit++
		}
	}
	return desc.Is(mir.Variadic) || explicit == len(desc.Operands)-desc.NumDefs
}

// emitSources also returns the width of the last source.
func (b *builder) emitSources(step *Emit, l line, desc *mir.Desc) (t tally, last width) {
	step.Sources = make([]Source, 0, len(l.Sources))
	for _, s := range l.Sources {
		e := bound{s.Expr, l.scope}
		if s.Flags&mir.Implicit != 0 {
			if !b.isTied(s, l, b.target.Describe(step.Opcode)) {
				step.Implicit = append(step.Implicit, b.implicit(e, s.Flags))
			}
			continue
		}
		var in place
		if desc != nil && !t.open {
			in = place{desc: desc, index: desc.NumDefs + t.n}
			if n := len(step.Sources); n > 0 && step.Sources[n-1].Kind == NumberSource {
				in.before, in.afterConstant = step.Sources[n-1].Number.Term.Constant()
			}
		}
		r := b.read(e, in, true)
		b.checkWidth(e, r.width, in)
		if s.Spread && !r.isMany() && !r.failed {
			b.fail(e.span(), "`%s` is not a list", e.Text)
		}
		first := len(step.Sources)
		step.Sources = r.appendTo(step.Sources)
		for i := first; i < len(step.Sources); i++ {
			step.Sources[i].Killed = s.Flags&mir.Killed != 0
			step.Sources[i].Class, _ = b.classOrBank(e)
		}
		if last = r.width; r.open || r.failed && s.Spread {
			t.open = true
		} else {
			t.n += len(step.Sources) - first
		}
	}
	if old, ok := b.tiedOperand(l, desc); ok {
		r := b.readOne(old, place{desc: desc})
		b.checkWidth(old, r.width, place{desc: desc})
		step.Sources = append(step.Sources, r.source)
	}
	return t, last
}

func (b *builder) implicit(e bound, flags mir.RegFlags) mir.Operand {
	if e = b.resolveChoice(e); e.Kind != syntax.Register {
		b.fail(e.span(), "an implicit operand must be a physical register").
			note("only an instruction that can keep part of its result, as an SDWA one can, takes a value here")
		return mir.Operand{}
	}
	return mir.Use(b.physReg(e)).With(flags)
}

func (b *builder) emitResults(step *Emit, l line, desc *mir.Desc, copied width) (t tally) {
	for _, r := range l.Results {
		e := bound{r.Expr, l.scope}
		result, shape := b.resultShape(e)
		result.Dead, result.EarlyClobber = r.Flags&mir.Dead != 0, r.Flags&mir.EarlyClobber != 0
		in, rest, variadic := place{}, 1, true
		if desc != nil && !t.open {
			rest, variadic = max(0, desc.NumDefs-len(l.Results)+1), desc.Is(mir.Variadic)
			if t.n < desc.NumDefs {
				in = place{desc: desc, index: t.n}
			}
		}
		b.checkWidth(e, width{bits: b.shapeBits(shape)}, in)
		refs, open := make([]Ref, 1), false
		switch name := b.resolve(e); name.Kind {
		case syntax.Wildcard:
			if result.Kind = UnusedResult; e.Spread {
				refs = make([]Ref, rest)
			}
		case syntax.Register:
			result.Kind, result.Reg = FixedResult, b.physReg(name)
			b.writtenRegs = append(b.writtenRegs, result.Reg)
		default:
			if e.Spread && variadic && name.Kind == syntax.Value && !b.variable(name).isBound() && desc != nil {
				b.fail(e.span(), "say how many results there are, as in `%s[0..#n]`", name.Text)
			}
			refs, open = b.define(e, width{bits: cmp.Or(in.bits(), b.shapeBits(shape), copied.bits)}, rest, variadic)
		}
		for _, result.Ref = range refs {
			step.Results = append(step.Results, result)
		}
		if open || len(refs) == 0 && b.failed {
			t.open = true
		} else {
			t.n += len(refs)
		}
	}
	return t
}

// resultShape reads the annotation of a result, and returns as much of it as is known already.
func (b *builder) resultShape(e bound) (Result, mir.RegInfo) {
	var result Result
	result.Class, result.Bank = b.classOrBank(e)
	shape := mir.RegInfo{Class: result.Class, Bank: result.Bank}
	if written := (bound{e.Type, e.scope}); e.Type != nil && b.resolve(written).Kind != syntax.Wildcard {
		result.Type = new(b.finish(written, b.typed(written, typeKind)))
		if result.Type.Term.Op == term.OpConst {
			shape.Type = mir.Type(result.Type.Term.Value)
		}
	}
	return result, shape
}

// memSlice reads `:: slice(offset, type)` or `:: invariant(offset, type, align)`. A pasted memory operand changes nothing.
func (b *builder) memSlice(l line) *MemSlice {
	if l.Slice == nil {
		return nil
	}
	e := b.resolveChoice(bound{l.Slice, l.scope})
	isSlice, isNew := e.Text == "slice" && len(e.Args) == 2, e.Text == "invariant" && len(e.Args) == 3
	if e.Kind != syntax.Call || !isSlice && !isNew {
		b.fail(e.span(), "expected `slice(offset, type)` or `invariant(offset, type, align)`")
		return nil
	}
	slice := &MemSlice{Offset: b.finish(e.arg(0), b.integer(e.arg(0))), Type: b.finish(e.arg(1), b.typed(e.arg(1), typeKind))}
	if isNew {
		slice.Align = new(b.finish(e.arg(2), b.integer(e.arg(2))))
	}
	return slice
}
