package term

// A term has a value in each lane of a wave. Four operators relate lanes to
// one another; the rest work in each lane alone. None knows of active lanes.

// LaneBits is the width of a lane's number.
const LaneBits = 6

// Lane is the number of the lane.
func Lane() *Term { return &Term{Op: OpLane, Bits: LaneBits} }

// LaneBit is the lane's own bit of a mask as wide as the wave.
func LaneBit(mask *Term) *Term {
	switch {
	case mask.Is(0), mask.Is(Mask(64)):
		return Bit(mask, 0)
	case mask.Op == OpBallot:
		return mask.Args[0]
	case mask.Op == OpAnd, mask.Op == OpOr, mask.Op == OpXor:
		return mask.With(LaneBit(mask.Args[0]), LaneBit(mask.Args[1]))
	case mask.Op == OpNot:
		return Not(LaneBit(mask.Args[0]))
	}
	return &Term{Op: OpLaneBit, Bits: 1, Args: []*Term{mask}}
}

// Ballot is the mask of the lanes in which cond holds, in a wave of that many lanes.
func Ballot(cond *Term, lanes int) *Term {
	commonWidth(cond, Bool(true))
	return build(OpBallot, lanes, 0, cond)
}

// AtLane is the value that a has in the given lane, modulo the wave's size.
func AtLane(a, lane *Term) *Term {
	if a.Op == OpConst {
		return a
	}
	return build(OpAtLane, a.Bits, 0, a, Resize(lane, LaneBits))
}

// FirstLane is the number of the lowest lane in mask, or 0 if it is empty.
func FirstLane(mask *Term) *Term {
	return Resize(And(Ctz(mask), mask.Like(uint64(mask.Bits-1))), LaneBits)
}
