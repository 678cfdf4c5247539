package term

// Workspace holds the intermediate values of the programs compiled in it, so
// that only one of them can run at a time.
type Workspace struct {
	lanes int
	slots []*slot
	zero  *Wave
	// runs counts those of all its programs.
	runs int
	// numbering is kept for its memory.
	numbering Numbering
}

// NewWorkspace returns a workspace for waves of that many lanes, a power of two up to 64.
func NewWorkspace(lanes int) *Workspace { return &Workspace{lanes: lanes, zero: Uniform(0)} }

// Program computes terms over a wave, and follows undefined bits from variables to results.
// It computes equal parts once, each only in the lanes that need it, and once only where those are alike.
type Program struct {
	// Results has a wave for each term. They hold until another program of the
	// workspace runs. A term that is a lone variable gives the variable's own wave.
	Results []*Wave

	space *Workspace
	// roots are the terms that are neither constants nor variables.
	roots []*node
}

// node is a part of a program's terms.
type node struct {
	term *Term
	args [3]*node
	// leaf is the wave of a constant or a variable.
	leaf *Wave
	// slot is nil for a constant.
	slot *slot
}

// Compile prepares terms to be computed from the waves that variable names,
// which are read at each Run and must fit their variables' widths.
func (w *Workspace) Compile(variable func(id int) *Wave, terms ...*Term) *Program {
	w.numbering.Reset()
	numbers := make([]int32, len(terms))
	for i, t := range terms {
		numbers[i] = w.numbering.Of(t)
	}
	nodes := w.nodesOf(w.numbering.Parts, variable)
	p := &Program{space: w, Results: make([]*Wave, len(terms))}
	for i, number := range numbers {
		n := &nodes[number]
		if p.Results[i] = n.leaf; n.leaf == nil {
			p.Results[i], p.roots = &n.slot.own, append(p.roots, n)
		}
	}
	return p
}

func (w *Workspace) nodesOf(parts []Part, variable func(id int) *Wave) []node {
	nodes, usedSlots := make([]node, len(parts)), 0
	for i, part := range parts {
		n := &nodes[i]
		if n.term = part.Term; part.Op == OpConst {
			n.leaf = Uniform(part.Value)
			continue
		}
		if part.Op == OpVar {
			n.leaf = variable(int(part.Value))
		}
		for j := range part.Args {
			n.args[j] = &nodes[part.Numbers[j]]
		}
		if usedSlots == len(w.slots) {
			w.slots = append(w.slots, new(slot))
		}
		n.slot, usedSlots = w.slots[usedSlots], usedSlots+1
	}
	return nodes
}

// Run computes the results from the variables' present values.
func (p *Program) Run() { p.RunIn(Mask(p.space.lanes)) }

// RunIn is Run for some of the lanes, at least one. What the results have in the others means nothing.
func (p *Program) RunIn(lanes uint64) {
	p.space.runs++
	for _, root := range p.roots {
		if value := p.space.value(root, lanes); value != &root.slot.own {
			root.slot.own.Copy(value)
		}
	}
}
