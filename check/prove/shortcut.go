package prove

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"time"

	"rwc/check/claim"
	"rwc/target"
	"rwc/term"
)

// Expansions, types and GPUs make thousands of claims, but few goals that differ
// once each is cut down to what bears on it. Such a goal is proved only once.

// shortcut tries to prove one goal from the premises that share variables with
// it. Any doubt that it leaves is for refute to settle.
func (w *worker) shortcut(c *claim.Claim, tb *table, fails *term.Term, premises []*term.Term) (proved bool, err error) {
	if fails.Is(0) {
		return true, nil
	}
	terms := bearingOn(c, fails, premises)
	crossesLanes := false
	term.Walk(func(t *term.Term) {
		crossesLanes = crossesLanes || t.Op == term.OpBallot || t.Op == term.OpAtLane || t.Op == term.OpLane ||
			t.Op == term.OpLaneBit && t.Args[0].Op != term.OpVar
	}, terms...)
	if !crossesLanes {
		// One lane is like any other, and its bit of a mask is just a truth value.
		oneLane := term.Transform(func(t *term.Term, args []*term.Term) *term.Term {
			if t.Op == term.OpLaneBit {
				return tb.fresh(1)
			}
			return t.With(args...)
		})
		for i, t := range terms {
			terms[i] = oneLane(t)
		}
	}
	key := shapeOf(c, terms, crossesLanes)
	if known, ok := w.settled.Load(key); ok && (known.(settled).err == nil || known.(settled).limit >= w.limit) {
		return known.(settled).proved, known.(settled).err
	}
	if crossesLanes {
		terms = newWave(c, tb).encode(terms[0], terms[1:], false)
	}
	values, err := w.solve(c, tb, terms)
	w.settled.Store(key, settled{values == nil && err == nil, err, w.limit})
	return values == nil && err == nil, err
}

type settled struct {
	proved bool
	err    error
	limit  time.Duration
}

// bearingOn lists the goal, and the premises that are linked to it by variables other than EXEC.
func bearingOn(c *claim.Claim, goal *term.Term, premises []*term.Term) []*term.Term {
	linked := map[uint64]bool{}
	link := func(variables []*term.Term) {
		for _, v := range variables {
			linked[v.Value] = c.Variables[v.Value].Kind != claim.Exec
		}
	}
	link(variablesOf(goal))
	terms, rest := []*term.Term{goal}, slices.Clone(premises)
	for before := 0; before != len(terms); {
		before = len(terms)
		rest = slices.DeleteFunc(rest, func(premise *term.Term) bool {
			variables := variablesOf(premise)
			bears := slices.ContainsFunc(variables, func(v *term.Term) bool { return linked[v.Value] })
			if bears {
				link(variables)
				terms = append(terms, premise)
			}
			return bears
		})
	}
	return terms
}

// shapeOf is the same for terms that differ only in how their variables are numbered.
func shapeOf(c *claim.Claim, terms []*term.Term, crossesLanes bool) [sha256.Size]byte {
	var text []byte
	if crossesLanes {
		text = append(text, byte(c.Lanes))
	}
	index := map[*term.Term]uint64{}
	term.Walk(func(t *term.Term) {
		index[t] = uint64(len(index))
		value := t.Value
		if t.Op == term.OpVar {
			value = target.Answer(crossesLanes && c.Variables[t.Value].PerLane)
		}
		text = binary.AppendUvarint(append(text, byte(t.Op), byte(t.Bits), byte(len(t.Args))), value)
		for _, arg := range t.Args {
			text = binary.AppendUvarint(text, index[arg])
		}
	}, terms...)
	for _, t := range terms {
		text = binary.AppendUvarint(append(text, 0xff), index[t])
	}
	return sha256.Sum256(text)
}
