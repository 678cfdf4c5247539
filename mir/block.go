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
func (b *Block) Operand() Operand { return Numbered(BlockKind, int64(b.ID)) }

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
func (f *Function) SplitBlock(b *Block, first *Instr) *Block { return f.SplitBlocks(Cut{b, first})[0] }

// Cut is the place before First in Block, or its end if First is nil.
type Cut struct {
	Block *Block
	First *Instr
}

// SplitBlocks is SplitBlock at each cut in turn, in linear time, and returns the block that
// each starts. The cuts of one block must be in order.
func (f *Function) SplitBlocks(cuts ...Cut) []*Block {
	layout, started, pieces := slices.Clone(f.Blocks), make([]*Block, len(cuts)), map[*Block][]*Block{}
	for i, cut := range cuts {
		started[i] = f.NewBlock(nil)
		pieces[cut.Block] = append(pieces[cut.Block], started[i])
	}
	// From the last, so that an instruction moves once.
	for i, cut := range slices.Backward(cuts) {
		if cut.First != nil && cut.First.Block == cut.Block {
			started[i].takeInstrsFrom(cut.First)
		}
	}
	f.Blocks = f.Blocks[:0]
	for _, b := range layout {
		f.Blocks = append(append(f.Blocks, b), pieces[b]...)
		if len(pieces[b]) > 0 {
			f.Blocks[len(f.Blocks)-1].takeSuccessorsOf(b)
		}
	}
	return started
}

// takeInstrsFrom moves first and all that follows it to b, which is empty.
func (b *Block) takeInstrsFrom(first *Instr) {
	old := first.Block
	b.First, b.Last, old.Last = first, old.Last, first.Prev
	if first.Prev == nil {
		old.First = nil
	} else {
		first.Prev.Next = nil
	}
	first.Prev = nil
	for in := first; in != nil; in = in.Next {
		in.Block = b
	}
}

func (b *Block) takeSuccessorsOf(old *Block) {
	b.Succs, old.Succs = old.Succs, nil
	b.edgesGuessed, old.edgesGuessed = old.edgesGuessed, false
	b.probabilities, old.probabilities = old.probabilities, nil
	for _, succ := range b.Succs {
		succ.Preds[slices.Index(succ.Preds, old)] = b
		succ.ReplacePHIBlock(old, b)
	}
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
