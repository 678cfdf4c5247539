package harvest

import (
	"slices"

	"rwc/internal/discover/dag"
	"rwc/internal/discover/form"
	"rwc/internal/flow"
	"rwc/mir"
	"rwc/target"
)

// node is an instruction that has a form.
type node struct {
	in   *mir.Instr
	form *form.Form
	args []arg
	// price is that of one run, and weight the number of runs.
	price, weight int
	// readers lists, for each result, the instruction of each operand that reads it through any copies.
	readers [form.MaxResults][]*mir.Instr
	// counted is what the `uses` hook says of the first result.
	counted int
	// unused is what the `unused_bits` hook says of it.
	unused     uint64
	conditions dag.Conditions
}

// arg is what a source of a node reads.
type arg struct {
	// ref is complete for a constant and for EXEC. Otherwise it has the part and the result that are read of def.
	ref dag.Ref
	// def is the node that a pattern could match for it, if there is one.
	def *node
	// place is where it comes from, and input what is known of it. For part of a register or of
	// an aligned pair, whole is what is known of that, and wholeSub where it is.
	place        place
	input, whole *dag.Input
	wholeSub     mir.SubReg
}

// place identifies a value: a register, and for a physical one the instruction that read or wrote it.
type place struct {
	reg mir.Reg
	sub mir.SubReg
	at  *mir.Instr
}

// graph is the data flow of one function.
type graph struct {
	flow    flow.Flow
	catalog *form.Catalog
	facts   *factFinder
	nodes   map[*mir.Instr]*node
	order   []*node
	readers map[flow.Origin][]*mir.Instr
}

func (g *graph) build() {
	g.findReaders()
	for _, b := range g.flow.Func.ReversePostOrder() {
		for in := range b.Instrs() {
			if n := g.newNode(in); n != nil {
				g.nodes[in], g.order = n, append(g.order, n)
			}
		}
	}
}

// findReaders counts a REG_SEQUENCE as a reader only if something reads it whole.
func (g *graph) findReaders() {
	fl := &g.flow
	var sequences []*mir.Instr
	for in := range fl.Func.Instrs() {
		_, isMove := fl.Processor.Move(fl.Func, in)
		switch {
		case in.Op == mir.RegSequence:
			sequences = append(sequences, in)
		case !in.IsDebug() && (!isMove || !in.Operands[0].IsVirtual()):
			g.noteReads(in)
		}
	}
	for i := len(sequences) - 1; i >= 0; i-- {
		if len(g.readers[flow.Origin{Instr: sequences[i]}]) > 0 {
			g.noteReads(sequences[i])
		}
	}
}

func (g *graph) noteReads(in *mir.Instr) {
	for i, o := range in.Operands {
		var origin flow.Origin
		switch {
		case !o.IsReg() || o.IsDef():
		case o.Reg == g.flow.Processor.Condition():
			origin = flow.Origin{Instr: g.flow.LastWrite(o, in.Prev), Result: form.Implicit}
		default:
			_, origin = g.flow.Source(flow.ValueOf(in, i), nil)
		}
		if origin.Sub = 0; origin.Instr != nil {
			g.readers[origin] = append(g.readers[origin], in)
		}
	}
}

func (g *graph) newNode(in *mir.Instr) *node {
	fl := &g.flow
	desc := fl.Describe(in)
	if desc == nil || desc.Is(mir.Ordered|mir.Terminator|mir.Generic|mir.Debug) || in.IsPHI() || in.Flags&mir.Bundled != 0 || fl.HasExtraOperands(in) ||
		in.Op.IsStructural() && in.Op != mir.RegSequence && in.Op != mir.ImplicitDef || in.Op != mir.RegSequence && fl.IsCopy(in) {
		return nil
	}
	for i, o := range in.Explicit() {
		if o.IsDef() && (!o.IsVirtual() || fl.Bits(o) > 64) || !o.IsReg() && o.Kind != mir.ImmKind && o.Kind != mir.SubRegKind {
			return nil
		}
		if _, ok := fl.OperandConstant(in, i); o.Kind == mir.ImmKind && fl.OperandBits(in.Op, i) > 0 && !ok {
			return nil
		}
	}
	n := &node{in: in, form: g.catalog.Of(fl.Func, in), weight: target.BlockWeight(fl.Func, in.Block)}
	if n.form == nil {
		return nil
	}
	n.price = dag.SlotPrice * n.form.Slots
	if in.Op == mir.RegSequence {
		// This costs only the moves that fill it.
		n.price = dag.SlotPrice * max(0, g.slotsOf(in))
	}
	n.conditions = g.facts.enter(in)
	for i := range n.form.Sources {
		a, ok := g.newArg(n, i)
		if !ok {
			return nil
		}
		n.args = append(n.args, a)
	}
	if in.Op == mir.RegSequence && slices.ContainsFunc(n.args, func(a arg) bool { return a.def != nil && a.def.in.Op == mir.ImplicitDef }) {
		// llc seldom moves a value only to put it beside nothing.
		n.price = 0
	}
	for i, result := range n.form.Results {
		n.readers[i] = g.readers[flow.Origin{Instr: in, Result: result.Operand}]
	}
	if in.NumDefs() > 0 {
		n.counted = fl.CountUses(flow.ValueOf(in, 0), nil, dag.MaxMatched)
		if !n.form.Results[0].IsMask {
			n.unused, _ = fl.UnusedBits(in.Operands[0].Reg)
		}
	}
	return n
}

func (g *graph) slotsOf(in *mir.Instr) int {
	return slotsOf(g.flow.Processor, &target.Code{Func: g.flow.Func}, in)
}

func (g *graph) newArg(n *node, index int) (a arg, ok bool) {
	fl, source := &g.flow, n.form.Sources[index]
	if source.Operand == form.Implicit {
		writer := fl.LastWrite(fl.Condition(), n.in.Prev)
		a = arg{place: place{reg: fl.Processor.Condition(), at: writer}, input: &dag.Input{Type: source.Type}}
		if def := g.nodes[writer]; def != nil && def.form.SetsFlag() {
			a.def, a.ref.Result = def, len(def.form.Results)-1
		}
		a.ref.Kind = dag.FromInstr
		return a, true
	}
	v := flow.ValueOf(n.in, source.Operand)
	from, origin := fl.Source(v, n.in)
	if c, ok := fl.OperandConstant(n.in, source.Operand); ok {
		if v.IsReg() && len(g.readers[flow.Origin{Instr: origin.Instr}]) == 1 && origin.Instr != nil && g.slotsOf(origin.Instr) > 0 {
			n.price += dag.MovePrice
		}
		return arg{ref: dag.Ref{Constant: c.Cut(source.Bits).Value}}, true
	}
	if from.Reg == fl.Processor.Exec() {
		return arg{ref: dag.Ref{Kind: dag.Exec}}, true
	}
	if !v.IsVirtual() || fl.Bits(v.Operand) != source.Bits {
		return a, false
	}
	a = arg{ref: dag.Ref{Kind: dag.FromInstr}, place: place{reg: from.Reg, sub: from.Sub}}
	if from.IsPhysical() {
		a.place.at = from.At
	}
	a.input = g.facts.describe(v, from.Operand, source.IsMask)
	if from.Sub != 0 {
		low, bits := fl.Processor.SubRegSpan(from.Sub)
		whole, ok := fl.Window(from.Operand, -(low % 64), min(64, fl.Bits(mir.Use(from.Reg))))
		if sub, isPart := fl.Processor.SubRegAt(low%64, bits); ok && isPart && whole.Sub != from.Sub {
			a.ref.Part, a.wholeSub = dag.Part{Sub: sub, Low: uint8(low % 64), Bits: uint8(bits)}, whole.Sub
			a.whole = g.facts.describe(flow.Value{Operand: whole, At: from.At}, whole, false)
		}
	}
	// No proof sees through an estimate, so a fragment can only end in one.
	if def := g.nodes[origin.Instr]; def != nil && !def.form.Traits.IsEstimate() {
		a.def, a.ref.Result = def, origin.Result
	}
	return a, true
}
