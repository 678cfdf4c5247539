package mir

import "slices"

// Probability is the chance that an edge is taken, as a fraction of Certain.
type Probability uint32

const (
	// Certain is the probability 1.
	Certain Probability = 1 << 31
	// UnknownProbability takes an equal share of what the other edges leave.
	UnknownProbability Probability = 1<<32 - 1
)

// Probability is that of the edge to Succs[i].
func (b *Block) Probability(i int) Probability {
	if p := b.probabilities[i]; p != UnknownProbability {
		return p
	}
	return unknownShare(b.probabilities)
}

// unknownShare is what each unknown one among the probabilities stands for.
func unknownShare(probabilities []Probability) Probability {
	var known, unknown uint64
	for _, p := range probabilities {
		if p == UnknownProbability {
			unknown++
		} else {
			known += uint64(p)
		}
	}
	return Probability((uint64(Certain) - min(known, uint64(Certain))) / max(unknown, 1))
}

// normalize scales the probabilities of b's edges to add up to Certain, rounding as llc does.
func (b *Block) normalize() {
	if slices.Contains(b.probabilities, UnknownProbability) {
		return
	}
	var sum uint64
	for _, p := range b.probabilities {
		sum += uint64(p)
	}
	for i, p := range b.probabilities {
		part, whole := uint64(p), sum
		if sum == 0 {
			part, whole = 1, uint64(len(b.probabilities))
		}
		b.probabilities[i] = Probability((part*uint64(Certain) + whole/2) / whole)
	}
}

// AddEdge makes to the last successor of from. The PHIs of to are the caller's to extend.
func (f *Function) AddEdge(from, to *Block, p Probability) {
	from.Succs = append(from.Succs, to)
	from.probabilities = append(from.probabilities, p)
	to.Preds = append(to.Preds, from)
	f.analyses = analyses{}
}

// RemoveEdge removes an edge, and what the PHIs of to take along it.
func (f *Function) RemoveEdge(from, to *Block) {
	i := slices.Index(from.Succs, to)
	from.Succs = slices.Delete(from.Succs, i, i+1)
	from.probabilities = slices.Delete(from.probabilities, i, i+1)
	from.normalize()
	i = slices.Index(to.Preds, from)
	to.Preds = slices.Delete(to.Preds, i, i+1)
	for in := to.First; in != nil && in.IsPHI(); in = in.Next {
		if i := slices.Index(in.Operands, from.Operand()); i > 0 {
			f.SetOperands(in, slices.Concat(in.Operands[:i-1], in.Operands[i+1:])...)
		}
	}
	f.analyses = analyses{}
}
