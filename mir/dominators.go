package mir

// Dominators is the dominator tree of the blocks that the entry reaches.
type Dominators struct {
	// Both are indexed by Block.ID.
	parents []*Block
	spans   []span
}

// Dominators returns the tree, which holds until a block or an edge changes.
func (f *Function) Dominators() *Dominators {
	if f.analyses.dominators == nil {
		f.analyses.dominators = newDominators(f.search())
	}
	return f.analyses.dominators
}

// Dominates reports, in constant time, whether every path from the entry to b
// passes through a. A block dominates itself; an unreachable one has no other relation.
func (d *Dominators) Dominates(a, b *Block) bool {
	return a == b || d.spans[a.ID].contains(d.spans[b.ID])
}

// Immediate returns the closest other block that dominates b, or nil.
func (d *Dominators) Immediate(b *Block) *Block { return d.parents[b.ID] }

// Common returns the closest block that dominates both a and b, or nil.
func (d *Dominators) Common(a, b *Block) *Block {
	for a != nil && !d.Dominates(a, b) {
		a = d.Immediate(a)
	}
	return a
}

// Dominates reports whether a runs before b on every path to b.
func (f *Function) Dominates(a, b *Instr) bool {
	if a.Block == b.Block {
		return a.Before(b)
	}
	return f.Dominators().Dominates(a.Block, b.Block)
}

func newDominators(s *depthFirst) *Dominators {
	d := &Dominators{parents: make([]*Block, len(s.spans)), spans: make([]span, len(s.spans))}
	idom := immediateDominators(s)
	for v, span := range treeSpans(idom) {
		id := s.preorder[v].ID
		d.spans[id] = span
		if v > 0 {
			d.parents[id] = s.preorder[idom[v]]
		}
	}
	return d
}

// treeSpans numbers a tree whose root is node 0 and whose parents precede their children.
func treeSpans(parents []int32) []span {
	sizes := make([]int32, len(parents))
	for v := len(parents) - 1; v > 0; v-- {
		sizes[parents[v]] += sizes[v] + 1
	}
	spans := make([]span, len(parents))
	given := make([]int32, len(parents)) // how many numbers each node has handed to its children
	for v, parent := range parents {
		var start int32
		if v > 0 {
			start = spans[parent].start + 1 + given[parent]
			given[parent] += sizes[v] + 1
		}
		spans[v] = span{start, start + sizes[v] + 1}
	}
	return spans
}

// immediateDominators is Lengauer and Tarjan's algorithm, on preorder numbers.
func immediateDominators(s *depthFirst) []int32 {
	n := int32(len(s.preorder))
	idom := make([]int32, n)
	forest := semiForest{nodes: make([]semiNode, n)}
	nodes := forest.nodes
	for v := range n {
		nodes[v] = semiNode{semi: v, best: v, ancestor: -1}
	}
	for w := n - 1; w > 0; w-- {
		for _, pred := range s.preorder[w].Preds {
			if at := s.spans[pred.ID]; at.inTree() {
				nodes[w].semi = min(nodes[w].semi, nodes[forest.eval(at.start)].semi)
			}
		}
		semi, parent := &nodes[nodes[w].semi], s.parents[w]
		nodes[w].nextInBucket, semi.bucket = semi.bucket, w
		nodes[w].ancestor = parent
		for v := nodes[parent].bucket; v != 0; v = nodes[v].nextInBucket {
			idom[v] = parent
			if u := forest.eval(v); nodes[u].semi < nodes[v].semi {
				idom[v] = u
			}
		}
		nodes[parent].bucket = 0
	}
	for w := int32(1); w < n; w++ {
		if idom[w] != nodes[w].semi {
			idom[w] = idom[idom[w]]
		}
	}
	return idom
}

type semiNode struct{ semi, best, ancestor, bucket, nextInBucket int32 }

type semiForest struct {
	nodes []semiNode
	path  []int32
}

// eval returns the node of least semidominator on the path from v up to, but
// not including, its root, and shortens that path.
func (f *semiForest) eval(v int32) int32 {
	nodes := f.nodes
	f.path = f.path[:0]
	for u := v; nodes[u].ancestor >= 0 && nodes[nodes[u].ancestor].ancestor >= 0; u = nodes[u].ancestor {
		f.path = append(f.path, u)
	}
	for i := len(f.path) - 1; i >= 0; i-- {
		node := &nodes[f.path[i]]
		above := nodes[node.ancestor]
		if nodes[above.best].semi < nodes[node.best].semi {
			node.best = above.best
		}
		node.ancestor = above.ancestor
	}
	return nodes[v].best
}

// Preorder is b's place in a walk of the tree that visits each block before those it dominates.
func (d *Dominators) Preorder(b *Block) int { return int(d.spans[b.ID].start) }
