package build

import (
	"slices"

	"rwc/dsl"
	"rwc/internal/refusal"
	"rwc/internal/site"
	"rwc/matcher"
	"rwc/mir"
	"rwc/rewrite/internal/edit"
	"rwc/target"
)

// A lowering pass builds the same few replacements over and over, with other registers. So a build
// that did not look beyond the shape of its match is kept as a draft, and copied for the next match
// of that shape. Every edit still goes through all the safety checks.

// draft is the outcome of a build, with abstract operands. Instructions of the match go by their lines.
type draft struct {
	instrs       []draftInstr
	temps        []mir.RegInfo
	redeclared   []redeclaration
	reads        []edit.Read
	readAt       []int
	outputs      []edit.Output
	neededRepair bool
	// function, unless zero, is the only one in which the draft holds, since a hook may have read the header.
	function int
}

type draftInstr struct {
	op        mir.Opcode
	flags     mir.InstrFlags
	operands  []mir.Operand
	keepFlags bool
}

type redeclaration struct {
	reg  int
	info mir.RegInfo
}

type draftKey struct {
	expansion *dsl.Expansion
	shape     string
}

// drafts holds those of one processor. A nil draft says that the shape does not decide the build.
type drafts struct {
	processor target.Processor
	byShape   map[draftKey]*draft
	// function counts the functions so far.
	function int
}

// maxDrafts bounds the memory that code with ever new constants can take.
const maxDrafts = 1 << 14

// Start is for a new function.
func (b *Builder) Start() {
	if d := &b.drafts; d.processor != b.Processor || len(d.byShape) > maxDrafts {
		d.processor, d.byShape = b.Processor, nil
	}
	b.drafts.function++
}

// mayDraft reports whether the replacement stands for the root alone, and is to be taken as written.
func (b *Builder) mayDraft() bool {
	return b.Policy.AsWritten && b.Policy.TakesOverRoot && len(b.Replaced) == 1 && b.Expansion.Induction == nil && b.InSSA()
}

// buildByDraft is Build for a match whose shape has been taken.
func (b *Builder) buildByDraft(bound []matcher.Bound) *refusal.Refusal {
	d, known := b.drafts.byShape[draftKey{b.Expansion, string(b.shape.key)}]
	if d != nil && (d.function == 0 || d.function == b.drafts.function) {
		b.copyDraft(d)
		return nil
	}
	answers := len(b.site.Answers)
	b.site.Asked = 0
	refused := b.buildAfresh(bound)
	if refused != nil || known && d == nil || len(b.drafts.byShape) > maxDrafts {
		return refused
	}
	// Whoever keeps the hooks' answers would not get them from a draft.
	if d = nil; !b.legalizer.LookedAround && b.site.Asked&^site.AboutShapes == 0 && len(b.site.Answers) == answers {
		d = b.makeDraft()
	}
	if b.drafts.byShape == nil {
		b.drafts.byShape = map[draftKey]*draft{}
	}
	b.drafts.byShape[draftKey{b.Expansion, string(b.shape.key)}] = d
	return nil
}

// makeDraft is nil if the edit has anything that the shape lacks.
func (b *Builder) makeDraft() *draft {
	d := &draft{temps: slices.Clone(b.Func.Regs[b.FirstTemp:]), neededRepair: b.NeededRepair}
	if b.site.Asked&site.AboutShapes != 0 {
		d.function = b.drafts.function
	}
	fits := true
	abstract := func(o mir.Operand) mir.Operand {
		o, ok := b.abstract(o)
		fits = fits && ok
		return o
	}
	for _, in := range b.Added {
		// The legality of an access may depend on where its address comes from.
		fits = fits && len(in.Mem) == 0 && !in.HasOwnTies() && !b.Describe(in).Is(mir.TouchesMemory)
		operands := make([]mir.Operand, len(in.Operands))
		for i, o := range in.Operands {
			operands[i] = abstract(o)
		}
		d.instrs = append(d.instrs, draftInstr{in.Op, in.Flags, operands, slices.Contains(b.KeepFlags, in)})
	}
	for r := range b.Redeclared() {
		d.redeclared = append(d.redeclared, redeclaration{abstract(mir.Use(r)).Reg.Index(), *b.Func.Reg(r)})
	}
	for _, r := range b.Reads {
		line := slices.Index(b.Matched, r.At)
		r.Operand, r.At = abstract(r.Operand), nil
		d.reads, d.readAt, fits = append(d.reads, r), append(d.readAt, line), fits && line >= 0
	}
	for _, out := range b.Outputs {
		out.Def, out.Result, out.Temp = nil, abstract(out.Result), abstract(mir.Use(out.Temp)).Reg
		d.outputs = append(d.outputs, out)
	}
	if !fits {
		return nil
	}
	return d
}

func (b *Builder) copyDraft(d *draft) {
	for _, info := range d.temps {
		b.Func.NewReg(info)
	}
	for _, r := range d.redeclared {
		b.Declare(b.shape.regs[r.reg], r.info)
	}
	for i := range d.instrs {
		drafted := &d.instrs[i]
		in := b.Func.NewInstr(drafted.op, drafted.operands...)
		for j := range in.Operands {
			o := &in.Operands[j]
			if o.Reg = b.actual(o.Reg); o.Kind == mir.BlockKind {
				o.Imm = b.shape.blocks[o.Imm]
			}
		}
		if in.Flags, b.Added = drafted.flags, append(b.Added, in); drafted.keepFlags {
			b.KeepFlags = append(b.KeepFlags, in)
		}
	}
	b.Reads, b.Outputs = append(b.Reads, d.reads...), append(b.Outputs, d.outputs...)
	for i := range b.Reads {
		r := &b.Reads[i]
		r.Reg, r.At = b.actual(r.Reg), b.Matched[d.readAt[i]]
	}
	for i := range b.Outputs {
		out := &b.Outputs[i]
		out.Def, out.Result.Reg, out.Temp = b.Root, b.actual(out.Result.Reg), b.actual(out.Temp)
	}
	b.NeededRepair = d.neededRepair
}
