package matcher

import (
	"slices"
	"sync"

	"rwc/dsl"
	"rwc/mir"
	"rwc/target"
)

// Tree is a decision tree over patterns. A node may ask several questions, one
// for each thing that its patterns test next, so that patterns which do not
// care about a question are not copied below each answer. It is safe for
// concurrent use.
type Tree struct {
	target target.Target
	// byOpcode holds 1 + the index in roots, or 0 where no pattern is rooted.
	byOpcode []uint16
	roots    []*root
	// subtrees parallels roots. Each is compiled when its opcode first comes up.
	subtrees    []subtree
	specializer Specializer
}

// Specializer fits a tree to one processor.
type Specializer interface {
	// Split parts the guards of e that the processor settles from those that are left to ask. It does the same for every processor.
	Split(e *dsl.Expansion) (settled, left []dsl.Expr)
	// Hold reports whether settled guards of e are all true.
	Hold(e *dsl.Expansion, settled []dsl.Expr) bool
}

// root holds the rules that may be rooted at one opcode, for all the trees that share it.
type root struct {
	opcode  mir.Opcode
	entries []*dsl.Entry

	mutex sync.Mutex
	// expansions is nil until the first tree asks.
	expansions []rooted
	// compiled has a node for each choice of expansions so far. Processors that differ in a feature make the same choice at most opcodes.
	compiled []choice
}

// rooted is an expansion with its guards split.
type rooted struct {
	*dsl.Expansion
	settled, left []dsl.Expr
}

type choice struct {
	expansions []*dsl.Expansion
	node       *node
}

type subtree struct {
	once sync.Once
	node *node
}

type node struct {
	accepts  []*Variant
	branches []branch
}

type branch struct {
	question
	// answers has a bit for the low bits of each edge's, which turns most others away at once.
	answers uint64
	edges   []edge // sorted by answer
}

type edge struct {
	answer uint64
	label  string
	// The subtree lies in the edge, which spares a walk most of its cache misses.
	node
}

// Compile returns the tree for rules, which are tried in the order given.
func Compile(t target.Target, rules []*dsl.Entry) *Tree {
	tree := &Tree{target: t}
	for _, entry := range rules {
		for _, written := range entry.Roots {
			for _, op := range withCommuted(t, written) {
				if r := tree.rootFor(op); len(r.entries) == 0 || r.entries[len(r.entries)-1] != entry {
					r.entries = append(r.entries, entry)
				}
			}
		}
	}
	tree.subtrees = make([]subtree, len(tree.roots))
	return tree
}

// For returns a tree of the same rules for one processor. Use it instead of t.
func (t *Tree) For(s Specializer) *Tree {
	return &Tree{t.target, t.byOpcode, t.roots, make([]subtree, len(t.roots)), s}
}

// RootOpcodes lists the opcodes at which e can match.
func RootOpcodes(t target.Target, e *dsl.Expansion) []mir.Opcode {
	opcodes := withCommuted(t, e.Root().Opcode)
	for _, i := range e.OtherRoots {
		for _, op := range withCommuted(t, e.Pattern[i].Opcode) {
			if !slices.Contains(opcodes, op) {
				opcodes = append(opcodes, op)
			}
		}
	}
	return opcodes
}

func isRootedAt(t target.Target, e *dsl.Expansion, op mir.Opcode) bool {
	for i := range e.Pattern {
		if !e.IsRoot(i) {
			continue
		}
		if e.Pattern[i].Opcode == op {
			return true
		}
		if c, ok := t.Commute(e.Pattern[i].Opcode); ok && c.Opcode == op {
			return true
		}
	}
	return false
}

func withCommuted(t target.Target, op mir.Opcode) []mir.Opcode {
	if c, ok := t.Commute(op); ok && c.Opcode != op {
		return []mir.Opcode{op, c.Opcode}
	}
	return []mir.Opcode{op}
}

func (t *Tree) rootFor(op mir.Opcode) *root {
	if missing := int(op) + 1 - len(t.byOpcode); missing > 0 {
		t.byOpcode = append(t.byOpcode, make([]uint16, missing)...)
	}
	if t.byOpcode[op] == 0 {
		t.roots = append(t.roots, &root{opcode: op})
		t.byOpcode[op] = uint16(len(t.roots))
	}
	return t.roots[t.byOpcode[op]-1]
}

// Prepare compiles the rules now, instead of as their opcodes come up. It leaves out the opcodes that do not exist.
// Those with the most rules come first: they are the common ones, and code may arrive before all are done.
func (t *Tree) Prepare(exists func(mir.Opcode) bool) {
	byRules := func(a, b *root) int { return len(b.entries) - len(a.entries) }
	for _, r := range slices.SortedStableFunc(slices.Values(t.roots), byRules) {
		if exists(r.opcode) {
			t.nodeAt(r.opcode)
		}
	}
}

// Roots reports whether any pattern has op at its root.
func (t *Tree) Roots(op mir.Opcode) bool {
	n := t.nodeAt(op)
	return n != nil && len(n.accepts)+len(n.branches) > 0
}

func (t *Tree) nodeAt(op mir.Opcode) *node {
	if int(op) >= len(t.byOpcode) || t.byOpcode[op] == 0 {
		return nil
	}
	i := t.byOpcode[op] - 1
	s := &t.subtrees[i]
	s.once.Do(func() { s.node = t.compile(t.roots[i]) })
	return s.node
}

func (t *Tree) expansionsAt(r *root) []rooted {
	expansions := []rooted{}
	for _, entry := range r.entries {
		for _, e := range entry.Rule().Expansions {
			if !isRootedAt(t.target, e, r.opcode) {
				continue
			}
			own := rooted{Expansion: e, left: e.Guards}
			if t.specializer != nil {
				own.settled, own.left = t.specializer.Split(e)
			}
			expansions = append(expansions, own)
		}
	}
	return expansions
}

func (t *Tree) compile(r *root) *node {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.expansions == nil {
		r.expansions = t.expansionsAt(r)
	}
	chosen := make([]*dsl.Expansion, 0, len(r.expansions))
	for i := range r.expansions {
		if e := &r.expansions[i]; len(e.settled) == 0 || t.specializer.Hold(e.Expansion, e.settled) {
			chosen = append(chosen, e.Expansion)
		}
	}
	if i := slices.IndexFunc(r.compiled, func(c choice) bool { return slices.Equal(c.expansions, chosen) }); i >= 0 {
		return r.compiled[i].node
	}
	top := t.grow(r, Naive(t.target, chosen, r.opcode))
	r.compiled = append(r.compiled, choice{chosen, top})
	return top
}

// grow gives each variant its path from a new node.
func (t *Tree) grow(r *root, variants []*Variant) *node {
	guards := make(map[*dsl.Expansion][]dsl.Expr, len(r.expansions))
	for _, e := range r.expansions {
		guards[e.Expansion] = e.left
	}
	top := new(node)
	var lister testLister
	for rank, v := range variants {
		v.Rank, v.Guards, v.needs = rank, guards[v.Expansion], needsOf(t.target, v)
		n := top
		for _, test := range lister.testsOf(t.target, v) {
			n = n.child(test)
		}
		n.accepts = append(n.accepts, v)
	}
	return top
}

// Naive lists every variant rooted at op, in the order in which they are tried.
func Naive(t target.Target, expansions []*dsl.Expansion, op mir.Opcode) []*Variant {
	var all, deferred []*Variant
	for i, e := range expansions {
		for _, v := range variantsAt(t, e, func(root mir.Opcode) bool { return root == op }) {
			if e.Rule.Matching.LikeTableGen && !slices.Equal(v.Root().Operands, e.Root().Operands) {
				// Like llc, a select rule tries all its rows before it commutes the root.
				deferred = append(deferred, v)
			} else {
				all = append(all, v)
			}
		}
		if i+1 == len(expansions) || expansions[i+1].Rule != e.Rule {
			all, deferred = append(all, deferred...), deferred[:0]
		}
	}
	return all
}

func (n *node) child(t test) *node {
	i := slices.IndexFunc(n.branches, func(b branch) bool { return b.question == t.question })
	if i < 0 {
		i = len(n.branches)
		n.branches = append(n.branches, branch{question: t.question})
	}
	b := &n.branches[i]
	at, found := b.search(t.answer)
	if !found {
		b.edges, b.answers = slices.Insert(b.edges, at, edge{answer: t.answer, label: t.label}), b.answers|1<<(t.answer%64)
	}
	return &b.edges[at].node
}

func (b *branch) search(answer uint64) (int, bool) {
	low, high := 0, len(b.edges)
	for low < high {
		if middle := (low + high) / 2; b.edges[middle].answer < answer {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, low < len(b.edges) && b.edges[low].answer == answer
}
