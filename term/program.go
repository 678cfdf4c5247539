package term

// Workspace holds the intermediate values of the programs compiled in it, so
// that only one of them can run at a time.
type Workspace struct {
	lanes int
	slots []*slot
	zero  *Wave
	// runs counts those of all its programs.
	runs int
	// nodes are those of the program that is being compiled.
	nodes map[nodeKey]*node
}

// NewWorkspace returns a workspace for waves of that many lanes, a power of two up to 64.
func NewWorkspace(lanes int) *Workspace {
	return &Workspace{lanes: lanes, zero: Uniform(0), nodes: map[nodeKey]*node{}}
}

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

// nodeKey is the same for parts that are written alike.
type nodeKey struct {
	opAndBits, value uint64
	args             [3]*node
}

// Compile prepares terms to be computed from the waves that variable names,
// which are read at each Run and must fit their variables' widths.
func (w *Workspace) Compile(variable func(id int) *Wave, terms ...*Term) *Program {
	clear(w.nodes)
	c := compiler{Workspace: w, variable: variable}
	p := &Program{space: w, Results: make([]*Wave, len(terms))}
	for i, t := range terms {
		n := c.compile(t)
		if p.Results[i] = n.leaf; n.leaf == nil {
			p.Results[i], p.roots = &n.slot.own, append(p.roots, n)
		}
	}
	return p
}

type compiler struct {
	*Workspace
	variable  func(id int) *Wave
	done      Map[*node]
	usedSlots int
}

func (c *compiler) compile(t *Term) *node {
	if n, ok := c.done.Get(t); ok {
		return n
	}
	key := nodeKey{opAndBits: uint64(t.Op)<<8 | uint64(t.Bits), value: t.Value}
	for i, arg := range t.Args {
		key.args[i] = c.compile(arg)
	}
	n := c.nodes[key]
	if n == nil {
		n = c.newNode(t, key.args)
		c.nodes[key] = n
	}
	if len(t.Args) > 0 {
		c.done.Set(t, n)
	}
	return n
}

func (c *compiler) newNode(t *Term, args [3]*node) *node {
	if t.Op == OpConst {
		return &node{term: t, leaf: Uniform(t.Value)}
	}
	if c.usedSlots == len(c.slots) {
		c.slots = append(c.slots, new(slot))
	}
	n := &node{term: t, args: args, slot: c.slots[c.usedSlots]}
	if c.usedSlots++; t.Op == OpVar {
		n.leaf = c.variable(int(t.Value))
	}
	return n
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
