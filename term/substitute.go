package term

import "slices"

// With returns t's operation on other arguments, simplified as its constructor would.
func (t *Term) With(args ...*Term) *Term {
	if slices.Equal(args, t.Args) {
		return t
	}
	switch t.Op {
	case OpAdd:
		return Add(args[0], args[1])
	case OpMul:
		return Mul(args[0], args[1])
	case OpAnd:
		return And(args[0], args[1])
	case OpOr:
		return Or(args[0], args[1])
	case OpXor:
		return Xor(args[0], args[1])
	case OpNot:
		return Not(args[0])
	case OpShl, OpLShr, OpAShr:
		return shift(t.Op, args[0], args[1])
	case OpEq:
		return Eq(args[0], args[1])
	case OpIte:
		return Ite(args[0], args[1], args[2])
	case OpZExt, OpSExt:
		return extend(t.Op, args[0], t.Bits)
	case OpExtract:
		return Extract(args[0], int(t.Value), t.Bits)
	case OpConcat:
		return Concat(args[0], args[1])
	case OpLaneBit:
		return LaneBit(args[0])
	case OpAtLane:
		return AtLane(args[0], args[1])
	case OpApply:
		return &Term{Op: OpApply, Bits: t.Bits, Args: args, Value: t.Value, estimate: t.estimate}
	}
	return build(t.Op, t.Bits, t.Value, args...)
}

// Substitution returns a function that puts value(v) for each variable v of a
// term. What the terms given to it share stays shared, and nil stays nil.
func Substitution(value func(v *Term) *Term) func(*Term) *Term {
	done := map[*Term]*Term{}
	var substitute func(*Term) *Term
	substitute = func(t *Term) *Term {
		if t == nil || t.Op == OpConst {
			return t
		}
		result, ok := done[t]
		switch {
		case ok:
			return result
		case t.Op == OpVar:
			result = value(t)
			commonWidth(t, result)
		default:
			args := make([]*Term, len(t.Args))
			for i, arg := range t.Args {
				args[i] = substitute(arg)
			}
			result = t.With(args...)
		}
		done[t] = result
		return result
	}
	return substitute
}
