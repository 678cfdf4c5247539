package term

import "math/bits"

// slot is what a run has computed of a node.
type slot struct {
	// wave holds in the lanes, during the run. It is own, view, or the wave of an argument.
	wave  *Wave
	lanes uint64
	run   int
	// view shares its values with a variable, and leaves out the undefined bits.
	own, view Wave
}

// value returns a wave that holds in the lanes, of which there is at least one, until the run ends.
func (w *Workspace) value(n *node, lanes uint64) *Wave {
	switch {
	case n == nil:
		return w.zero
	case n.slot == nil:
		return n.leaf
	}
	return w.update(n, lanes)
}

func (w *Workspace) update(n *node, lanes uint64) *Wave {
	s := n.slot
	if s.run == w.runs {
		if lanes&^s.lanes == 0 {
			return s.wave
		}
		// Earlier readers may still point to the slot.
		lanes |= s.lanes
	}
	var wave *Wave
	switch op := n.term.Op; {
	case op == OpVar:
		wave = s.read(n.leaf, lanes)
	case op == OpIte:
		wave = w.choose(n, lanes)
	case op == OpAnd:
		wave = w.combine(n, lanes, Mask(n.term.Bits))
	case op == OpOr:
		wave = w.combine(n, lanes, 0)
	case op >= OpLane:
		wave = w.acrossLanes(n, lanes)
	default:
		wave = w.operate(n, lanes, w.value(n.args[0], lanes), w.value(n.args[1], lanes), w.value(n.args[2], lanes))
	}
	s.wave, s.lanes, s.run = wave, lanes, w.runs
	return wave
}

// read keeps what the other lanes of a variable hold, often garbage, from slowing its readers down.
func (s *slot) read(variable *Wave, lanes uint64) *Wave {
	switch first := bits.TrailingZeros64(lanes); {
	case len(variable.Lanes) == 1:
		return variable
	case variable.isAlikeIn(lanes):
		s.own.Set(variable.At(first), variable.UndefinedAt(first))
		return &s.own
	case len(variable.Undefined) != 0 && variable.Undefined[first] == 0 && areAlike(variable.Undefined, lanes):
		s.view.Lanes = variable.Lanes
		return &s.view
	}
	return variable
}

// choose computes each arm of an Ite only in the lanes that need it.
func (w *Workspace) choose(n *node, lanes uint64) *Wave {
	cond := w.value(n.args[0], lanes)
	holds, unsure := cond.ballot(lanes)
	yes, no := w.arm(n.args[1], holds), w.arm(n.args[2], lanes&^holds)
	// Where the condition is undefined the other arm counts too, unless nothing can be known anyway.
	if unsure != 0 && !n.term.isMinimum() {
		unsure = yes.partlyDefined(unsure&holds, n.term.Bits) | no.partlyDefined(unsure&^holds, n.term.Bits)
	}
	switch {
	case unsure != 0:
		yes, no = w.arm(n.args[1], holds|unsure), w.arm(n.args[2], lanes&^holds|unsure)
	case holds == lanes:
		return yes
	case holds == 0:
		return no
	}
	return w.operate(n, lanes, cond, yes, no)
}

// arm is value for lanes of which there may be none.
func (w *Workspace) arm(n *node, lanes uint64) *Wave {
	if lanes == 0 {
		return w.zero
	}
	return w.value(n, lanes)
}

// combine computes an And or an Or, given its identity. It leaves out the right side if the left decides.
func (w *Workspace) combine(n *node, lanes, identity uint64) *Wave {
	deciding := ^identity & Mask(n.term.Bits)
	a := w.value(n.args[0], lanes)
	if a.is(deciding) {
		return a
	}
	b := w.value(n.args[1], lanes)
	switch {
	case a.is(identity), b.is(deciding):
		return b
	case b.is(identity):
		return a
	}
	return w.operate(n, lanes, a, b, w.zero)
}

// operate applies an operation that works in each lane alone.
func (w *Workspace) operate(n *node, lanes uint64, a, b, c *Wave) *Wave {
	t, result := n.term, &n.slot.own
	if len(a.Lanes)|len(b.Lanes)|len(c.Lanes) == 1 {
		result.Reserve(1)[0], lanes = t.Compute(a.Lanes[0], b.Lanes[0], c.Lanes[0]), 1
	} else {
		t.inEachLane(result.Reserve(w.lanes), a.Lanes, b.Lanes, c.Lanes, lanes)
	}
	if len(a.Undefined)|len(b.Undefined)|len(c.Undefined) != 0 {
		t.followUndefined(result, a, b, c, lanes)
	}
	return result.shrunk(lanes)
}

func (t *Term) inEachLane(result, a, b, c []uint64, lanes uint64) {
	_, _, _ = a[0], b[0], c[0] // which spares the loops their bounds checks
	// The commonest operations take less time than a call does.
	switch mask := Mask(t.Bits); t.Op {
	case OpAnd:
		for i := range LanesIn(lanes) {
			result[i] = at(a, i) & at(b, i)
		}
	case OpOr:
		for i := range LanesIn(lanes) {
			result[i] = at(a, i) | at(b, i)
		}
	case OpAdd:
		for i := range LanesIn(lanes) {
			result[i] = (at(a, i) + at(b, i)) & mask
		}
	case OpEq:
		for i := range LanesIn(lanes) {
			result[i] = bit(at(a, i) == at(b, i))
		}
	case OpULt:
		for i := range LanesIn(lanes) {
			result[i] = bit(at(a, i) < at(b, i))
		}
	case OpExtract, OpZExt:
		for i := range LanesIn(lanes) {
			result[i] = at(a, i) >> (t.Value & 63) & mask
		}
	case OpIte:
		for i := range LanesIn(lanes) {
			taken := -at(a, i)
			result[i] = at(b, i)&taken | at(c, i)&^taken
		}
	default:
		eval := operators[t.Op].eval
		for i := range LanesIn(lanes) {
			result[i] = eval(t, at(a, i), at(b, i), at(c, i)) & mask
		}
	}
}

func (w *Workspace) acrossLanes(n *node, lanes uint64) *Wave {
	result, all := &n.slot.own, Mask(w.lanes)
	switch n.term.Op {
	case OpLane:
		for lane := range result.Reserve(w.lanes) {
			result.Lanes[lane] = uint64(lane)
		}
	case OpLaneBit:
		result.setLaneBits(w.value(n.args[0], lanes), lanes, w.lanes)
	case OpBallot:
		result.Set(w.value(n.args[0], all).ballot(all))
	case OpAtLane:
		a, index := w.value(n.args[0], all), w.value(n.args[1], lanes)
		if result.Reserve(len(index.Lanes)); len(index.Lanes) == 1 {
			lanes = 1
		}
		for lane := range LanesIn(lanes) {
			from := int(index.At(lane))
			result.Lanes[lane] = a.At(from)
			result.MarkUndefined(lane, a.UndefinedAt(from)|-bit(index.UndefinedAt(lane) != 0)&Mask(n.term.Bits))
		}
	}
	return result.shrunk(lanes)
}
