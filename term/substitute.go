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
	case OpFMul:
		return FMul(args[0], args[1])
	case OpFMA:
		return FMA(args[0], args[1], args[2])
	case OpLaneBit:
		return LaneBit(args[0])
	case OpAtLane:
		return AtLane(args[0], args[1])
	case OpApply:
		return &Term{Op: OpApply, Bits: t.Bits, Args: slices.Clone(args), Value: t.Value, function: t.function}
	}
	return build(t.Op, t.Bits, t.Value, args...)
}

// Substitution returns a function that puts value(v) for each variable v of a
// term. What the terms given to it share stays shared, and nil stays nil.
func Substitution(value func(v *Term) *Term) func(*Term) *Term {
	return Transform(func(t *Term, args []*Term) *Term {
		if t.Op == OpVar {
			return value(t)
		}
		return t.With(args...)
	})
}

// Transform returns a function that rebuilds a term from its leaves upward. It calls
// rebuild once for each part but constants, with the new arguments in a slice that it then reuses.
func Transform(rebuild func(t *Term, args []*Term) *Term) func(*Term) *Term {
	return (&transformer{rebuild: rebuild}).transform
}

type transformer struct {
	rebuild func(t *Term, args []*Term) *Term
	done    Map[*Term]
	// pending has the new arguments of the parts that are being rebuilt.
	pending []*Term
}

func (tr *transformer) transform(t *Term) *Term {
	if t == nil || t.Op == OpConst {
		return t
	}
	if result, ok := tr.done.Get(t); ok {
		return result
	}
	start := len(tr.pending)
	for _, arg := range t.Args {
		rebuilt := tr.transform(arg)
		tr.pending = append(tr.pending, rebuilt)
	}
	result := tr.rebuild(t, slices.Clip(tr.pending[start:]))
	commonWidth(t, result)
	tr.pending = tr.pending[:start]
	tr.done.Set(t, result)
	return result
}

// Walk calls visit once for each distinct part of the terms, arguments first.
func Walk(visit func(*Term), terms ...*Term) {
	seen := Map[struct{}]{entries: make([]mapEntry[struct{}], stackEntries)}
	for _, t := range terms {
		walk(t, visit, &seen)
	}
}

func walk(t *Term, visit func(*Term), seen *Map[struct{}]) {
	if seen.Set(t, struct{}{}) {
		for _, arg := range t.Args {
			walk(arg, visit, seen)
		}
		visit(t)
	}
}

// Variables lists the distinct variables of the terms.
func Variables(terms ...*Term) (variables []*Term) {
	Walk(func(t *Term) {
		if t.Op == OpVar {
			variables = append(variables, t)
		}
	}, terms...)
	return variables
}

// Has reports whether some part of t is an op.
func (t *Term) Has(op Op) (found bool) {
	Walk(func(part *Term) { found = found || part.Op == op }, t)
	return found
}

// Fingerprint is a hash of the terms' structure.
func Fingerprint(terms ...*Term) uint64 {
	hashes := Map[uint64]{entries: make([]mapEntry[uint64], stackEntries)}
	return mixIn(0, terms, &hashes)
}

func mixIn(h uint64, terms []*Term, hashes *Map[uint64]) uint64 {
	for _, t := range terms {
		own, known := hashes.Get(t)
		if !known {
			if own = t.ownHash(); len(t.Args) > 0 {
				own = mixIn(own, t.Args, hashes)
				hashes.Set(t, own)
			}
		}
		h = Mix(h, own)
	}
	return h
}
