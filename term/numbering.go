package term

// Numbering gives the parts of terms numbers, the same to those that are written alike, as
// value numbering does. The zero Numbering is ready for use.
type Numbering struct {
	// Parts has one part for each number, after its arguments.
	Parts []Part

	known Map[int32]
	// table finds a part by its hash, with linear probing. It holds numbers plus one.
	table []int32
}

// Part is a term, and the numbers of its arguments. Those that it lacks are zero.
type Part struct {
	*Term
	Numbers [3]int32
	// Hash is that of the term's structure, and the same in every Numbering.
	Hash uint64
}

// Of numbers t and its parts.
func (n *Numbering) Of(t *Term) int32 {
	// A leaf is as quickly found by its hash.
	if len(t.Args) == 0 {
		return n.number(&Part{Term: t, Hash: t.ownHash()})
	}
	number, ok := n.known.Get(t)
	if !ok {
		part := Part{Term: t, Hash: t.ownHash()}
		for i, arg := range t.Args {
			part.Numbers[i] = n.Of(arg)
			part.Hash = Mix(part.Hash, n.Parts[part.Numbers[i]].Hash)
		}
		number = n.number(&part)
		n.known.Set(t, number)
	}
	return number
}

// Reset forgets all parts, and keeps the memory.
func (n *Numbering) Reset() {
	clear(n.table)
	clear(n.known.entries)
	n.Parts, n.known.count = n.Parts[:0], 0
}

func (t *Term) ownHash() uint64 { return Mix(uint64(t.Op)<<8|uint64(t.Bits), t.Value) }

func (n *Numbering) number(part *Part) int32 {
	if 2*len(n.Parts) >= len(n.table) {
		n.table = make([]int32, max(128, 4*len(n.table)))
		for i := range n.Parts {
			*n.find(&n.Parts[i]) = int32(i + 1)
		}
	}
	entry := n.find(part)
	if *entry == 0 {
		n.Parts = append(n.Parts, *part)
		*entry = int32(len(n.Parts))
	}
	return *entry - 1
}

// find returns the part's entry in the table, or the free one where it belongs.
func (n *Numbering) find(part *Part) *int32 {
	for i := part.Hash; ; i++ {
		entry := &n.table[i&uint64(len(n.table)-1)]
		if *entry == 0 || n.Parts[*entry-1].isLike(part) {
			return entry
		}
	}
}

func (p *Part) isLike(other *Part) bool {
	return p.Hash == other.Hash && p.Numbers == other.Numbers &&
		p.Op == other.Op && p.Bits == other.Bits && p.Value == other.Value && len(p.Args) == len(other.Args)
}
