package term

// Known says which bits of a value are surely 0 and which surely 1. The zero
// Known knows nothing. No bit above the value's width is set in either.
type Known struct{ Zero, One uint64 }

// Exactly knows every bit of v.
func Exactly(bits int, v uint64) Known { return Known{^v & Mask(bits), v & Mask(bits)} }

// Constant returns the value if all of its bits are known.
func (k Known) Constant(bits int) (uint64, bool) {
	return k.One & Mask(bits), (k.Zero|k.One)&Mask(bits) == Mask(bits)
}

// Either is what is known of a value that is k's or other's.
func (k Known) Either(other Known) Known { return Known{k.Zero & other.Zero, k.One & other.One} }

// Extract is what is known of the given number of bits, from bit low upward.
func (k Known) Extract(low, bits int) Known {
	return Known{k.Zero >> uint(low) & Mask(bits), k.One >> uint(low) & Mask(bits)}
}

// Known returns the bits of t that hold in a lane whatever the unknown bits of
// its variables are in that lane. It may ask for a variable often, or not at all.
func (t *Term) Known(variable func(id int) Known) Known {
	switch t.Op {
	case OpConst:
		return Exactly(t.Bits, t.Value)
	case OpVar:
		return variable(int(t.Value)).Extract(0, t.Bits)
	case OpApply, OpBallot, OpAtLane:
		return Known{}
	}
	var args [3]Known
	op, exact := &operators[t.Op], t.Op < OpLane
	for i, arg := range t.Args {
		args[i] = arg.Known(variable)
		v, ok := args[i].Constant(arg.Bits)
		switch {
		case ok && t.Op == OpIte && i == 0:
			return t.Args[2-v].Known(variable)
		case !ok && op.known == nil:
			return Known{}
		}
		exact = exact && ok
	}
	if exact {
		return Exactly(t.Bits, op.eval(t, args[0].One, args[1].One, args[2].One))
	}
	return op.known(t, args[0], args[1], args[2]).Extract(0, t.Bits)
}
