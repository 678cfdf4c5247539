package harvest

import (
	"slices"

	"rwc/internal/discover/dag"
	"rwc/internal/discover/form"
	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// builder turns sets of nodes into fragments, one after another in the same memory.
type builder struct {
	dag.Fragment
	set, ordered, dying []*node
	places              []place
}

// build reports whether the set makes a fragment that is worth a search.
func (b *builder) build(set []*node) bool {
	root := set[0]
	b.set, b.ordered, b.places, b.Inputs, b.Instrs = set, b.ordered[:0], b.places[:0], b.Inputs[:0], b.Instrs[:0]
	b.Conditions, b.Result = root.conditions, -1
	for i, readers := range root.readers {
		if len(readers) > 0 && b.Result >= 0 {
			return false
		} else if len(readers) > 0 {
			b.Result = i
		}
	}
	if b.Result < 0 {
		return false
	}
	if b.Unused = 0; b.Result == 0 {
		b.Unused = root.unused
	}
	b.add(root)
	b.price()
	if slices.ContainsFunc(b.Instrs, func(in dag.Instr) bool { return in.Saves == 0 && in.Form.Traits&form.FloatArithmetic != 0 }) {
		// A line that stays is there for what it says of its result, and the prover makes little of floats.
		return false
	}
	hasFloats := slices.ContainsFunc(set, func(n *node) bool { return n.form.Traits.IsFloat() })
	inputBytes := 0
	for i := range b.Inputs {
		input := &b.Inputs[i]
		if inputBytes += (input.Bits + 7) / 8; !hasFloats && input.Kind == form.Vector {
			input.Facts = nil // they would only tell equal fragments apart
		}
	}
	return len(b.Inputs) <= dag.MaxInputs && inputBytes <= 64 && b.Price(b.All()) >= dag.SlotPrice
}

// add puts n after what it reads, so that the writer of its SCC is the nearest. It returns n's index.
func (b *builder) add(n *node) int {
	if i := slices.Index(b.ordered, n); i >= 0 {
		return i
	}
	in := dag.Instr{Form: n.form}
	for i, a := range n.args {
		switch in.Args[i] = a.ref; {
		case a.input == nil:
		case slices.Contains(b.set, a.def):
			in.Args[i].Index = b.add(a.def)
			if known := &b.Instrs[in.Args[i].Index].AsInput[a.ref.Result]; a.ref.Part.Sub == 0 {
				*known = a.input
			} else if *known == nil {
				*known = a.whole
			}
		default:
			if in.Args[i] = b.input(a); n.weight < b.set[0].weight {
				// It was described as n sees it, outside the root's loop.
				b.Inputs[in.Args[i].Index].IsInvariant = true
			}
		}
	}
	b.ordered, b.Instrs = append(b.ordered, n), append(b.Instrs, in)
	return len(b.Instrs) - 1
}

// input takes a pair whole if the fragment reads more than one part of it, or builds a pair of vector registers.
func (b *builder) input(a arg) dag.Ref {
	ref, input := dag.Ref{Kind: dag.FromInput}, a.input
	readsOtherPart := func(n *node) bool {
		return slices.ContainsFunc(n.args, func(other arg) bool {
			return other.place.reg == a.place.reg && other.place.sub != a.place.sub && (other.place.sub == a.wholeSub || other.whole != nil && other.wholeSub == a.wholeSub)
		})
	}
	root := b.set[0]
	if a.whole != nil && (slices.ContainsFunc(b.set, readsOtherPart) || root.in.Op == mir.RegSequence && root.form.Results[0].Kind == form.Vector) {
		ref.Part, input, a.place.sub = a.ref.Part, a.whole, a.wholeSub
	}
	if ref.Index = slices.Index(b.places, a.place); ref.Index < 0 {
		ref.Index, b.places, b.Inputs = len(b.places), append(b.places, a.place), append(b.Inputs, *input)
	}
	return ref
}

// price finds the instructions that go with the root. One that has other readers counts
// only if those are all like the root, for then one rule may free it of them all.
func (b *builder) price() {
	root := b.set[0]
	b.dying = b.dying[:0]
	for i, n := range slices.Backward(b.ordered) {
		in := &b.Instrs[i]
		switch {
		case n.weight < root.weight:
		case n == root || n.isReadOnlyBy(b.dying):
			b.dying, in.Saves = append(b.dying, n), n.price
			if n.counted == len(n.readers[0]) && n != root && n.form.Results[0].Kind != form.Flag {
				in.Readers = n.counted
			}
		case len(b.set) == 2 && n.isReadOnlyByPeersOf(root):
			in.Saves = min(n.price, dag.MovePrice)
		}
	}
}

func (n *node) isReadOnlyByPeersOf(root *node) bool {
	for _, readers := range n.readers {
		for _, reader := range readers {
			if reader.Op != root.in.Op || reader.Block != root.in.Block {
				return false
			}
		}
	}
	return true
}

func (b *builder) hash(gpu uint64) (key, shape uint64) {
	shape = term.Mix(gpu, uint64(b.Result))
	key = term.Mix(uint64(len(b.Other)), b.Unused)
	for i := range b.Instrs {
		in := &b.Instrs[i]
		shape, key = term.Mix(term.Mix(shape, in.Form.Hash), uint64(in.Saves/dag.SlotPrice)), term.Mix(key, uint64(in.Saves))
		for _, ref := range in.Sources() {
			shape = term.Mix(shape, uint64(ref.Kind)|uint64(ref.Index)<<8|uint64(ref.Result)<<16|uint64(ref.Part.Sub)<<24)
			key = term.Mix(key, ref.Constant)
		}
	}
	for _, input := range b.Inputs {
		key = term.Mix(term.Mix(term.Mix(key, uint64(input.Kind)<<1|target.Answer(input.IsInvariant)), input.Known.Zero), input.Known.One)
		for _, fact := range input.Facts {
			key = term.Mix(key, term.Hash(fact.Guard))
		}
	}
	return term.Mix(key, shape), shape
}
