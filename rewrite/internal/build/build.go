// Package build turns a match into an edit. It walks the replacement with the matched
// operands, has each instruction legalized, and connects the results to the
// code around them. It may import edit, legalize and what they may, matcher and internal/site.
package build

import (
	"slices"

	"rwc/dsl"
	"rwc/internal/flow"
	"rwc/internal/refusal"
	"rwc/internal/replacement"
	"rwc/internal/site"
	"rwc/matcher"
	"rwc/mir"
	"rwc/rewrite/internal/edit"
	"rwc/rewrite/internal/legalize"
)

// Builder builds one edit after another.
type Builder struct {
	*edit.Edit
	site      *site.Site
	legalizer *legalize.Legalizer
	walk      replacement.Walk[flow.Value, uint64]
	shape     shape
	drafts    drafts

	// Scratch space.
	names   []matcher.Bound
	sources []legalize.Source
	homes   []mir.Operand
}

// New returns a Builder that fills the legalizer's edit, for rules that have been entered at s.
func New(s *site.Site, legalizer *legalize.Legalizer) *Builder {
	b := &Builder{Edit: legalizer.Edit, site: s, legalizer: legalizer}
	b.walk = replacement.Walk[flow.Value, uint64]{Scope: &s.Scope, Domain: concrete{b}, Flow: b.Flow}
	return b
}

// Build adds the replacement's instructions to an edit that has just been started.
// bound is what the pattern's names stand for.
func (b *Builder) Build(bound []matcher.Bound) *refusal.Refusal {
	if b.mayDraft() && b.takeShape(bound) {
		return b.buildByDraft(bound)
	}
	return b.buildAfresh(bound)
}

func (b *Builder) buildAfresh(bound []matcher.Bound) *refusal.Refusal {
	// The walk gives names new values, and the next position needs the old.
	b.names = append(b.names[:0], bound...)
	for i := range b.names {
		if list := b.names[i].List; list != nil {
			b.names[i].List = slices.Clone(list)
		}
	}
	b.site.Scope.Names, b.walk.Policy, b.walk.Matched = b.names, b.Policy, b.Matched
	b.legalizer.Start()
	if refused := b.walk.Run(); refused != nil {
		return refused
	}
	if refused := b.closeLoop(); refused != nil {
		return refused
	}
	if refused := b.collectOutputs(); refused != nil {
		return refused
	}
	if refused := b.assignRegisters(); refused != nil || !b.Allocated() {
		return refused
	}
	return b.legalizer.Encode()
}

// concrete is the replacement.Domain of real code.
type concrete struct{ *Builder }

func (c concrete) Number(e *dsl.Expr) uint64          { return c.site.Eval(e) }
func (c concrete) Holds(condition *dsl.Expr) bool     { return c.site.Eval(condition) != 0 }
func (c concrete) Type(e *dsl.Expr) mir.Type          { return mir.Type(c.site.Eval(e)) }
func (c concrete) Alignment(e *dsl.Expr) uint64       { return c.site.Eval(e) }
func (c concrete) Offset(e *dsl.Expr, _ uint64) int64 { return int64(c.site.Eval(e)) }

func (concrete) Turn(from, to uint64, turns int) (uint64, bool) {
	counter := from + uint64(turns)
	return counter, int64(counter) < int64(to)
}

func (c concrete) Emit(written *replacement.Instr[flow.Value], values []flow.Value) ([]flow.Value, *refusal.Refusal) {
	c.sources = c.sources[:0]
	for i := range written.Sources {
		c.sources = append(c.sources, legalize.Source{})
		from, to := &written.Sources[i], &c.sources[i]
		to.Value, to.Holder, to.Class, to.Killed = from.Value, from.Holder, from.Class, from.Killed
	}
	in, refused := c.legalizer.Add(written.Op, written.Results, c.sources)
	if refused != nil {
		return values, refused
	}
	in.Flags, in.Mem = written.Flags, written.Mem
	if written.NarrowedFrom != nil && !c.hasAddressOf(in, written.NarrowedFrom) {
		return values, replacement.TooWide(c.Describe(in))
	}
	if written.IsRootCall {
		c.Func.SetOperands(in, slices.Concat(in.Explicit(), c.Root.Operands[len(c.Root.Explicit()):])...)
		c.KeepFlags = append(c.KeepFlags, in)
	}
	if written.IsPHI {
		return append(values, c.startPHI(written.Results[0].Reg)), nil
	}
	for _, result := range written.Results {
		values = append(values, flow.Value{Operand: mir.Use(result.Reg)})
	}
	return values, c.legalizer.AddImplicit(in, written.Implicit)
}

// hasAddressOf reports whether the generic access in is at the address of the matched one with those memory operands.
func (b *Builder) hasAddressOf(in *mir.Instr, mem []mir.MemOperand) bool {
	const pointer = 1
	return !b.IsTemp(in.Operands[pointer]) && slices.ContainsFunc(b.Matched, func(old *mir.Instr) bool {
		return slices.Equal(old.Mem, mem) && b.Same(flow.ValueOf(old, pointer), flow.Value{Operand: in.Operands[pointer], At: b.Position}, b.Root)
	})
}
