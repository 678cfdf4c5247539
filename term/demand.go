package term

import (
	"math/bits"
	"slices"
)

// Demand returns, by id, the bits of each variable that can sway one of the terms, in any lane. It may give too many.
func Demand(variables int, terms ...*Term) []uint64 {
	var order []*Term
	Walk(func(t *Term) { order = append(order, t) }, terms...)
	var demands Map[uint64]
	ask := func(t *Term, mask uint64) { demands.Set(t, demands.At(t)|mask&Mask(t.Bits)) }
	for _, t := range terms {
		ask(t, Mask(t.Bits))
	}
	byID := make([]uint64, variables)
	for _, t := range slices.Backward(order) {
		wanted := demands.At(t)
		if t.Op == OpVar {
			byID[t.Value] |= wanted
		}
		for i := 0; wanted != 0 && i < len(t.Args); i++ {
			ask(t.Args[i], t.demandOn(i, wanted))
		}
	}
	return byID
}

// demandOn is the bits of argument i that can sway the wanted ones of t.
func (t *Term) demandOn(i int, wanted uint64) uint64 {
	other, isConstant := t.Args[len(t.Args)-1-i].Constant()
	switch op := t.Op; {
	case op == OpAnd && isConstant:
		return wanted & other
	case op == OpOr && isConstant:
		return wanted &^ other
	case op == OpAnd, op == OpOr, op == OpXor, op == OpNot, op == OpZExt, op == OpIte && i > 0, op == OpConcat && i == 1:
		return wanted
	case op == OpAdd, op == OpSub, op == OpMul:
		// Carries only go upward.
		return Mask(bits.Len64(wanted))
	case op == OpShl && i == 0 && isConstant:
		return wanted >> other
	case op == OpLShr && i == 0 && isConstant:
		return wanted << other
	case op == OpExtract:
		return wanted << t.Value
	case op == OpConcat:
		return wanted >> t.Args[1].Bits
	}
	return Mask(64)
}
