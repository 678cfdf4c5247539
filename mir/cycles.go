package mir

import "slices"

// Cycle is a loop, reducible or not, as LLVM's cycle analysis defines it.
type Cycle struct {
	// Entries are the blocks that control can reach from outside; the first is
	// the header. A reducible cycle has no other.
	Entries []*Block
	// Blocks includes those of the cycles inside; the first is the header.
	Blocks   []*Block
	Parent   *Cycle
	Children []*Cycle
	// Depth is 1 for a cycle that no other contains.
	Depth int

	all *Cycles
	// span is where Blocks lies in the list that all cycles share.
	span span
	// own are the blocks in no inner cycle, and size counts all.
	own  []*Block
	size int32
	// outer leads to the outermost cycle found so far.
	outer *Cycle
}

// Header is the entry that a depth-first search reaches first.
func (c *Cycle) Header() *Block { return c.Entries[0] }

// IsReducible reports whether the cycle has one entry.
func (c *Cycle) IsReducible() bool { return len(c.Entries) == 1 }

// Contains reports, in constant time, whether b is in c or in a cycle inside it.
func (c *Cycle) Contains(b *Block) bool { return c.Encloses(c.all.Innermost(b)) }

// Encloses reports whether inner is c or lies inside it.
func (c *Cycle) Encloses(inner *Cycle) bool { return inner != nil && c.span.contains(inner.span) }

// Cycles are the cycles among the blocks that the entry reaches.
type Cycles struct {
	// All lists each cycle before those inside it.
	All       []*Cycle
	innermost []*Cycle
}

// Innermost returns the smallest cycle that contains b, or nil.
func (cs *Cycles) Innermost(b *Block) *Cycle { return cs.innermost[b.ID] }

// Cycles returns the cycles, which hold until a block or an edge changes.
func (f *Function) Cycles() *Cycles {
	if f.analyses.cycles == nil {
		// The search order picks the header of an irreducible cycle; this is LLVM's.
		search := searchDepthFirst(f, true)
		cs := &Cycles{innermost: make([]*Cycle, len(f.Blocks))}
		for _, header := range slices.Backward(search.preorder) {
			cs.discover(header, search.spans)
		}
		slices.Reverse(cs.All)
		cs.layOut()
		f.analyses.cycles = cs
	}
	return f.analyses.cycles
}

// discover adds the cycle headed by header, if an edge leads back to it from
// below. Its blocks are those below header that reach such an edge.
func (cs *Cycles) discover(header *Block, spans []span) {
	below := spans[header.ID]
	var work []*Block
	// follow queues the predecessors below the header, and reports whether b has others.
	follow := func(b *Block) (entered bool) {
		for _, pred := range b.Preds {
			if below.contains(spans[pred.ID]) {
				work = append(work, pred)
			} else if spans[pred.ID].inTree() {
				entered = true
			}
		}
		return entered
	}
	if follow(header); len(work) == 0 {
		return
	}
	c := &Cycle{Entries: []*Block{header}, all: cs, own: []*Block{header}, size: 1}
	cs.All, cs.innermost[header.ID] = append(cs.All, c), c
	for len(work) > 0 {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		var reached []*Block
		if inner := cs.innermost[b.ID]; inner == nil {
			cs.innermost[b.ID], c.own, c.size = c, append(c.own, b), c.size+1
			reached = c.own[len(c.own)-1:]
		} else if inner = inner.outermost(); inner != c {
			inner.Parent, inner.outer = c, c
			c.Children, c.size = append(c.Children, inner), c.size+inner.size
			reached = inner.Entries
		}
		for _, b := range reached {
			if follow(b) {
				c.Entries = append(c.Entries, b)
			}
		}
	}
}

func (c *Cycle) outermost() *Cycle {
	for c.outer != nil {
		if c.outer.outer != nil {
			c.outer = c.outer.outer
		}
		c = c.outer
	}
	return c
}

// layOut lists the blocks so that those of each cycle are adjacent.
func (cs *Cycles) layOut() {
	blocks := make([]*Block, len(cs.innermost))
	var used int32
	for _, c := range cs.All {
		if c.Parent == nil {
			c.Depth, c.span = 1, span{used, used + c.size}
			used += c.size
		}
		c.Blocks = blocks[c.span.start:c.span.end:c.span.end]
		next := c.span.start + int32(copy(c.Blocks, c.own))
		for _, child := range c.Children {
			child.Depth, child.span = c.Depth+1, span{next, next + child.size}
			next += child.size
		}
	}
}
