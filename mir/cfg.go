package mir

import "slices"

// analyses are facts about the control-flow graph, each worked out when first
// asked for and dropped when a block or an edge changes.
type analyses struct {
	search     *depthFirst
	dominators *Dominators
	cycles     *Cycles
}

// depthFirst is a depth-first search from the entry.
type depthFirst struct {
	preorder, reversePostOrder []*Block
	// spans is indexed by Block.ID.
	spans []span
	// parents is indexed by, and holds, places in preorder.
	parents []int32
}

// span is the range of preorder numbers of a node of a tree and those below it.
// A node outside the tree has the zero span.
type span struct{ start, end int32 }

func (s span) inTree() bool { return s.end != 0 }

func (s span) contains(inner span) bool {
	return inner.inTree() && s.start <= inner.start && inner.end <= s.end
}

// searchDepthFirst follows each block's successors from first to last, or backwards.
func searchDepthFirst(f *Function, backwards bool) *depthFirst {
	n := len(f.Blocks)
	s := &depthFirst{
		preorder:         make([]*Block, 0, n),
		reversePostOrder: make([]*Block, 0, n),
		spans:            make([]span, n),
		parents:          make([]int32, 0, n),
	}
	type frame struct {
		block *Block
		done  int
	}
	stack := make([]frame, 0, 64)
	enter := func(b *Block, parent int32) {
		s.spans[b.ID] = span{int32(len(s.preorder)), -1}
		s.preorder, s.parents = append(s.preorder, b), append(s.parents, parent)
		stack = append(stack, frame{block: b})
	}
	if n > 0 {
		enter(f.Blocks[0], 0)
	}
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		b, i := top.block, top.done
		if i == len(b.Succs) {
			s.spans[b.ID].end = int32(len(s.preorder))
			s.reversePostOrder = append(s.reversePostOrder, b)
			stack = stack[:len(stack)-1]
			continue
		}
		top.done++
		if backwards {
			i = len(b.Succs) - 1 - i
		}
		if succ := b.Succs[i]; !s.spans[succ.ID].inTree() {
			enter(succ, s.spans[b.ID].start)
		}
	}
	slices.Reverse(s.reversePostOrder)
	return s
}

func (f *Function) search() *depthFirst {
	if f.analyses.search == nil {
		f.analyses.search = searchDepthFirst(f, false)
	}
	return f.analyses.search
}

// ReversePostOrder lists the blocks that the entry reaches, in LLVM's order:
// each before its successors, back edges aside. Do not change the slice.
func (f *Function) ReversePostOrder() []*Block { return f.search().reversePostOrder }

// Reachable reports whether a path leads from the entry to b.
func (f *Function) Reachable(b *Block) bool { return f.search().spans[b.ID].inTree() }
