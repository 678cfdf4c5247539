package term

// followUndefined marks the undefined bits of t's result in the lanes, from those of its arguments.
func (t *Term) followUndefined(result, a, b, c *Wave, lanes uint64) {
	for lane := range LanesIn(lanes) {
		ua, ub, uc := a.UndefinedAt(lane), b.UndefinedAt(lane), c.UndefinedAt(lane)
		if ua|ub|uc != 0 {
			result.MarkUndefined(lane, t.undefinedResult(&[3]uint64{a.At(lane), b.At(lane), c.At(lane)}, &[3]uint64{ua, ub, uc}))
		}
	}
}

// undefinedResult takes as defined the bits that are known from the defined ones.
func (t *Term) undefinedResult(v, undefined *[3]uint64) uint64 {
	switch t.Op {
	case OpAnd:
		return undefined[0]&(v[1]|undefined[1]) | undefined[1]&v[0]
	case OpOr:
		return undefined[0]&(^v[1]|undefined[1]) | undefined[1]&^v[0]
	case OpXor, OpNot:
		return undefined[0] | undefined[1]
	case OpExtract, OpZExt, OpSExt, OpConcat:
		return t.Compute(undefined[0], undefined[1], 0)
	case OpIte:
		if undefined[0] == 0 {
			return undefined[2-v[0]]
		}
	}
	known := operators[t.Op].known
	if known == nil {
		return t.swayed(v, undefined)
	}
	var args [3]Known
	for i, arg := range t.Args {
		defined := Mask(arg.Bits) &^ undefined[i]
		args[i] = Known{^v[i] & defined, v[i] & defined}
	}
	k := known(t, args[0], args[1], args[2])
	return ^(k.Zero | k.One) & Mask(t.Bits)
}

// swayed returns the bits of the result that the undefined ones can change. It tries
// every case if no argument has more than one, such as the sign of a zero.
func (t *Term) swayed(v, undefined *[3]uint64) (changed uint64) {
	for _, u := range undefined {
		if u&(u-1) != 0 {
			return Mask(t.Bits)
		}
	}
	result := t.Compute(v[0], v[1], v[2])
	for flips := uint64(1); flips < 8; flips++ {
		changed |= result ^ t.Compute(v[0]^undefined[0]&-(flips&1), v[1]^undefined[1]&-(flips>>1&1), v[2]^undefined[2]&-(flips>>2))
	}
	return changed
}
