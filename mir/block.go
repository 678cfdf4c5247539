package mir

import (
	"iter"
	"slices"
)

// Block is a basic block. Change its edges only through Function's methods.
type Block struct {
	// ID is what block operands hold. It never changes, and is below the number of blocks.
	ID           int
	First, Last  *Instr
	Succs, Preds []*Block
	LiveIns      []Reg

	names Names
	// probabilities has an entry for each of Succs.
	probabilities []Probability
	// edgesGuessed is set if Succs were not listed and an unknown instruction,
	// which may be a barrier, ends the block. They are then not printed either.
	edgesGuessed bool
	// label is the name and attributes that follow the block's number.
	label string
	// liveLanes is indexed like LiveIns; foreignLiveIns are registers the target lacks.
	liveLanes      map[int]partialLiveIn
	foreignLiveIns []string
}

// Instrs yields the block's instructions in order; the one yielded may be erased.
func (b *Block) Instrs() iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) {
		for in := b.First; in != nil; {
			next := in.Next
			if !yield(in) {
				return
			}
			in = next
		}
	}
}

// Operand returns an operand that names b.
func (b *Block) Operand() Operand { return Operand{Kind: BlockKind, Imm: int64(b.ID)} }

// FirstNonPHI returns the instruction after the block's PHIs, or nil.
func (b *Block) FirstNonPHI() *Instr {
	in := b.First
	for in != nil && in.IsPHI() {
		in = in.Next
	}
	return in
}

// FirstTerminator returns the first of the terminators that end the block, or
// the head of its bundle; nil if there is none.
func (b *Block) FirstTerminator() *Instr {
	var first *Instr
	for in := b.Last; in != nil; in = in.Prev {
		ends := b.isTerminator(in)
		for in.Flags&BundledWithPrev != 0 && in.Prev != nil {
			in = in.Prev
			ends = ends || b.isTerminator(in)
		}
		if ends {
			first = in
		} else if !in.IsDebug() {
			break
		}
	}
	return first
}

func (b *Block) isTerminator(in *Instr) bool {
	if desc := b.names.Describe(in.Op); desc != nil {
		return desc.Is(Terminator)
	}
	return slices.ContainsFunc(in.Operands, func(o Operand) bool { return o.Kind == BlockKind })
}

// Block returns the block with the given ID.
func (f *Function) Block(id int) *Block { return f.blocksByID[id] }

// NewBlock adds an empty block without edges to the layout, behind after, or
// last if after is nil.
func (f *Function) NewBlock(after *Block) *Block {
	b := &f.blocks.take(1)[0]
	*b = Block{ID: len(f.blocksByID), names: f.Names}
	f.blocksByID = append(f.blocksByID, b)
	place := len(f.Blocks)
	if after != nil {
		place = slices.Index(f.Blocks, after) + 1
	}
	f.Blocks = slices.Insert(f.Blocks, place, b)
	f.analyses = analyses{}
	return b
}

// SplitBlock moves first and all that follows it in b (nothing, if first is nil)
// to a new block behind b. That block takes over b's successors and its place in
// their PHIs. b is left without successors: the caller adds its edges.
func (f *Function) SplitBlock(b *Block, first *Instr) *Block {
	rest := f.NewBlock(b)
	if first != nil {
		rest.First, rest.Last, b.Last = first, b.Last, first.Prev
		if first.Prev == nil {
			b.First = nil
		} else {
			first.Prev.Next = nil
		}
		first.Prev = nil
		for in := first; in != nil; in = in.Next {
			in.Block = rest
		}
	}
	rest.Succs, b.Succs = b.Succs, nil
	rest.edgesGuessed, b.edgesGuessed = b.edgesGuessed, false
	rest.probabilities, b.probabilities = b.probabilities, nil
	for _, succ := range rest.Succs {
		succ.Preds[slices.Index(succ.Preds, b)] = rest
		succ.ReplacePHIBlock(b, rest)
	}
	return rest
}

// ReplacePHIBlock makes the PHIs of b take from with what they took from old.
func (b *Block) ReplacePHIBlock(old, with *Block) {
	for in := b.First; in != nil && in.IsPHI(); in = in.Next {
		for i, o := range in.Operands {
			if o == old.Operand() {
				in.Operands[i] = with.Operand()
			}
		}
	}
}
