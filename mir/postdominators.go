package mir

// PostDominators is the dominator tree of the reversed control-flow graph. A nil
// block stands for the function's end, which follows every block without successors.
type PostDominators struct {
	f *Function
	// mirrors has a block for each of f's, by ID, and last one for the end.
	mirrors []Block
	tree    *Dominators
}

// PostDominators works out the tree, which holds until a block or an edge changes.
func (f *Function) PostDominators() *PostDominators {
	pd := &PostDominators{f: f, mirrors: make([]Block, len(f.Blocks)+1)}
	end := pd.mirror(nil)
	end.ID = len(f.Blocks)
	reversed := &Function{Blocks: []*Block{end}}
	link := func(from, to *Block) {
		from.Succs, to.Preds = append(from.Succs, to), append(to.Preds, from)
	}
	for _, b := range f.Blocks {
		mirror := pd.mirror(b)
		mirror.ID = b.ID
		reversed.Blocks = append(reversed.Blocks, mirror)
		if len(b.Succs) == 0 {
			link(end, mirror)
		}
		for _, succ := range b.Succs {
			link(pd.mirror(succ), mirror)
		}
	}
	pd.tree = reversed.Dominators()
	return pd
}

func (pd *PostDominators) mirror(b *Block) *Block {
	if b == nil {
		return &pd.mirrors[len(pd.mirrors)-1]
	}
	return &pd.mirrors[b.ID]
}

func (pd *PostDominators) original(mirror *Block) *Block {
	if mirror == nil || mirror == pd.mirror(nil) {
		return nil
	}
	return pd.f.Block(mirror.ID)
}

// Dominates reports whether every path from b to the end passes through a.
func (pd *PostDominators) Dominates(a, b *Block) bool {
	return a == nil || pd.tree.Dominates(pd.mirror(a), pd.mirror(b))
}

// Immediate returns the closest other block that post-dominates b.
func (pd *PostDominators) Immediate(b *Block) *Block {
	return pd.original(pd.tree.Immediate(pd.mirror(b)))
}

// Common returns the closest block that post-dominates both a and b.
func (pd *PostDominators) Common(a, b *Block) *Block {
	return pd.original(pd.tree.Common(pd.mirror(a), pd.mirror(b)))
}
