package matcher

import (
	"slices"
	"sync"

	"rwc/dsl"
	"rwc/internal/flow"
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
	byOpcode   []uint16
	roots      []*root
	specialize Specializer
}

// Specializer gives the guards that are left to ask of an expansion, or reports that it cannot match at all.
type Specializer func(*dsl.Expansion) (guards []dsl.Expr, ok bool)

// root holds the rules that may be rooted at one opcode. They are
// compiled when that opcode first comes up.
type root struct {
	opcode  mir.Opcode
	entries []*dsl.Entry
	once    sync.Once
	node    node
}

type node struct {
	accepts  []*Variant
	branches []branch
}

type branch struct {
	question
	edges []edge // sorted by answer
}

type edge struct {
	answer uint64
	label  string
	// The subtree lies in the edge, which spares a walk most of its cache misses.
	node
}

// Compile returns the tree for rules, which are tried in the order given. specialize may be nil.
func Compile(t target.Target, rules []*dsl.Entry, specialize Specializer) *Tree {
	tree := &Tree{target: t, specialize: specialize}
	for _, entry := range rules {
		for _, written := range entry.Roots {
			for _, op := range withCommuted(t, written) {
				if r := tree.rootFor(op); len(r.entries) == 0 || r.entries[len(r.entries)-1] != entry {
					r.entries = append(r.entries, entry)
				}
			}
		}
	}
	return tree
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

// Roots reports whether any pattern has op at its root.
func (t *Tree) Roots(op mir.Opcode) bool {
	n := t.nodeAt(op)
	return n != nil && len(n.accepts)+len(n.branches) > 0
}

func (t *Tree) nodeAt(op mir.Opcode) *node {
	if int(op) >= len(t.byOpcode) || t.byOpcode[op] == 0 {
		return nil
	}
	return t.compiled(t.roots[t.byOpcode[op]-1])
}

func (t *Tree) variantsAt(r *root) []*Variant {
	var expansions []*dsl.Expansion
	guards := map[*dsl.Expansion][]dsl.Expr{}
	for _, entry := range r.entries {
		for _, e := range entry.Rule().Expansions {
			if !slices.Contains(RootOpcodes(t.target, e), r.opcode) {
				continue
			}
			left, ok := e.Guards, true
			if t.specialize != nil {
				left, ok = t.specialize(e)
			}
			if ok {
				expansions, guards[e] = append(expansions, e), left
			}
		}
	}
	variants := Naive(t.target, expansions, r.opcode)
	for _, v := range variants {
		v.Guards, v.needs = guards[v.Expansion], needsOf(t.target, v)
	}
	return variants
}

func (t *Tree) compiled(r *root) *node {
	r.once.Do(func() {
		for rank, v := range t.variantsAt(r) {
			v.Rank = rank
			n := &r.node
			for _, test := range testsOf(t.target, v) {
				n = n.child(test)
			}
			n.accepts = append(n.accepts, v)
		}
	})
	return &r.node
}

// Naive lists every variant rooted at op, in the order in which they are tried.
func Naive(t target.Target, expansions []*dsl.Expansion, op mir.Opcode) []*Variant {
	var all, deferred []*Variant
	for i, e := range expansions {
		for _, v := range Variants(t, e) {
			switch root := v.Root(); {
			case root.Opcode != op:
			case e.Rule.Matching.LikeTableGen && !slices.Equal(root.Operands, e.Root().Operands):
				// Like llc, a select rule tries all its rows before it commutes the root.
				deferred = append(deferred, v)
			default:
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
		b.edges = slices.Insert(b.edges, at, edge{answer: t.answer, label: t.label})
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

// Search is the scratch space of walks through a tree.
type Search struct {
	flow       *flow.Flow
	found      []*mir.Instr
	candidates []*Variant
}

// Candidates returns the variants that pass the tree's tests at in:
// all that match there, and few that do not. The slice is valid until the next call.
func (s *Search) Candidates(t *Tree, fl *flow.Flow, in *mir.Instr) []*Variant {
	n := t.nodeAt(in.Op)
	if n == nil {
		return nil
	}
	s.flow, s.found, s.candidates = fl, append(s.found[:0], in), s.candidates[:0]
	s.walk(n)
	return s.candidates
}

// InOrder sorts candidates as they are to be tried.
func InOrder(candidates []*Variant) []*Variant {
	if len(candidates) > 1 {
		slices.SortFunc(candidates, func(a, b *Variant) int { return a.Rank - b.Rank })
	}
	return candidates
}

func (s *Search) walk(n *node) {
	if len(n.accepts) > 0 {
		s.candidates = append(s.candidates, n.accepts...)
	}
	for j := range n.branches {
		b := &n.branches[j]
		in := s.found[b.instr]
		if b.topic == writerOpcode {
			s.enter(b, writerOf(s.flow, b.reg, in))
		} else if i, ok := b.operand.in(in); ok {
			s.ask(b, in, i)
		}
	}
}

func (s *Search) ask(b *branch, in *mir.Instr, i int) {
	fl, o := s.flow, &in.Operands[i]
	switch b.topic {
	case definerOpcode:
		var seen [4]mir.Opcode
		opcodes := seen[:0]
		for _, origin := range fl.Chain(flow.ValueOf(in, i), nil) {
			if def := origin.Instr; def != nil && !slices.Contains(opcodes, def.Op) {
				opcodes = append(opcodes, def.Op)
				s.enter(b, def)
			}
		}
	case constantValue:
		if c, ok := constantAt(fl, in, i); ok {
			literals, n := fl.Literals(c, in, i)
			for _, literal := range literals[:n] {
				s.follow(b, literal)
			}
		}
	case isConstant:
		_, ok := constantAt(fl, in, i)
		s.follow(b, target.Answer(ok))
	case symbol:
		s.follow(b, symbolKey(o))
	case typeOf:
		s.follow(b, uint64(target.TypeOf(fl.Func, *o)))
	case bankOf:
		if o.IsReg() {
			s.follow(b, uint64(target.RegBank(fl.Processor, fl.Func, o.Reg)))
		}
	}
}

func (s *Search) follow(b *branch, answer uint64) {
	if i, ok := b.search(answer); ok {
		s.walk(&b.edges[i].node)
	}
}

// enter follows the opcode of def, which later questions may then ask about.
func (s *Search) enter(b *branch, def *mir.Instr) {
	if def != nil {
		s.found = append(s.found, def)
		s.follow(b, uint64(def.Op))
		s.found = s.found[:len(s.found)-1]
	}
}
