// Package search finds values that make boolean terms true, with no solver. It
// starts from boundary values, and mends one false term at a time by working the
// value it needs down to a variable, as in Niemetz and Preiner's
// propagation-based local search. It may fail where a solution exists. It may
// import term.
package search

import (
	"math/rand/v2"
	"slices"
	"sync"

	"rwc/term"
)

// Values has the value of each variable.
type Values []uint64

// Of computes t.
func (v Values) Of(t *term.Term) uint64 { return v.Evaluator()(t).Value }

// Evaluator returns a function that gives the constant that a term comes to, and remembers its parts.
func (v Values) Evaluator() func(*term.Term) *term.Term {
	return term.Transform(func(t *term.Term, args []*term.Term) *term.Term {
		if t.Op == term.OpVar {
			return t.Like(v[t.Value])
		}
		var values [3]uint64
		for i, arg := range args {
			values[i] = arg.Value
		}
		return t.Like(t.Compute(values[0], values[1], values[2]))
	})
}

// node is one part of the terms, after its arguments.
type node struct {
	*term.Term
	// args index the nodes; an absent argument is node 0, which is zero.
	args [3]int32
	// mark is the last variable in whose cone the node was found, and cone is a variable's own.
	mark  int32
	cone  []int32
	value uint64
}

type problem struct {
	nodes []node
	// goals and variables index the nodes.
	goals, variables []int32
	picker           Picker
	random           *rand.Rand
	moves            int
}

// Solve makes at most the given number of moves to satisfy every goal. The
// goals have no lane operators, and their variables are numbered below count.
func Solve(goals []*term.Term, count int, random *rand.Rand, moves int) (Values, bool) {
	p, possible := newProblem(goals, random)
	if !possible {
		return nil, false
	}
	// Short tries from many starts do better than one long try.
	for try := 8 + 4*len(p.goals); p.moves < moves; {
		p.restart()
		for end := p.moves + try; p.moves < end; {
			goal, found := p.falseGoal()
			if !found {
				return p.values(count), true
			}
			p.set(p.descend(goal, 1))
		}
	}
	return nil, false
}

// spareNumberings keeps their memory: the fuzzer makes a hundred thousand searches.
var spareNumberings = sync.Pool{New: func() any { return new(term.Numbering) }}

func newProblem(goals []*term.Term, random *rand.Rand) (p *problem, possible bool) {
	numbering := spareNumberings.Get().(*term.Numbering)
	defer spareNumberings.Put(numbering)
	numbering.Reset()
	numbering.Of(term.Bool(false))
	p = &problem{random: random, picker: Picker{Random: random}}
	for len(goals) > 0 {
		goal := goals[0]
		switch goals = goals[1:]; {
		case goal.Is(0):
			return nil, false
		case goal.Op == term.OpAnd:
			goals = append(goals[:len(goals):len(goals)], goal.Args...)
		default:
			p.goals = append(p.goals, numbering.Of(goal))
		}
	}
	p.nodes = make([]node, len(numbering.Parts))
	for i, part := range numbering.Parts {
		p.nodes[i] = node{Term: part.Term, args: part.Numbers}
		if part.Op == term.OpVar {
			p.variables = append(p.variables, int32(i))
		} else if part.Op == term.OpConst && i > 0 {
			p.nodes[i].value = part.Value
			p.picker.Favour(part.Value)
		}
	}
	return p, true
}

func (p *problem) restart() {
	p.moves++
	for n, i := range p.variables {
		v := &p.nodes[i]
		if v.value = p.picker.Pick(v.Bits); n > 0 && p.random.IntN(6) == 0 {
			v.value = p.picker.near(p.nodes[p.variables[p.random.IntN(n)]].value, v.Bits)
		}
	}
	for i := range p.nodes {
		if n := &p.nodes[i]; n.Op != term.OpVar && n.Op != term.OpConst {
			n.value = n.Compute(p.arguments(n))
		}
	}
}

func (p *problem) arguments(n *node) (a, b, c uint64) {
	return p.nodes[n.args[0]].value, p.nodes[n.args[1]].value, p.nodes[n.args[2]].value
}

func (p *problem) falseGoal() (goal int32, found bool) {
	seen := 0
	for _, i := range p.goals {
		if p.nodes[i].value == 0 {
			if seen++; p.random.IntN(seen) == 0 {
				goal = i
			}
		}
	}
	return goal, seen > 0
}

// descend follows a path from node i to a leaf, and returns a value for the
// leaf that brings the node to want, or nearer.
func (p *problem) descend(i int32, want uint64) (int32, uint64) {
	for len(p.nodes[i].Args) > 0 {
		n := &p.nodes[i]
		var arg int
		arg, want = p.invert(n, want)
		i = n.args[arg]
	}
	return i, want
}

func (p *problem) set(leaf int32, value uint64) {
	p.moves++
	if p.nodes[leaf].Op != term.OpVar || p.nodes[leaf].value == value {
		return
	}
	p.nodes[leaf].value = value
	for _, i := range p.coneOf(leaf) {
		n := &p.nodes[i]
		n.value = n.Compute(p.arguments(n))
	}
}

// coneOf lists the nodes that depend on a variable, in order.
func (p *problem) coneOf(variable int32) []int32 {
	v := &p.nodes[variable]
	if v.cone != nil {
		return v.cone
	}
	v.cone, v.mark = []int32{}, variable
	for i := variable + 1; int(i) < len(p.nodes); i++ {
		if n := &p.nodes[i]; slices.ContainsFunc(n.args[:], func(arg int32) bool { return p.nodes[arg].mark == variable }) {
			v.cone, n.mark = append(v.cone, i), variable
		}
	}
	return v.cone
}

// values gives the variables that no goal mentions a value too.
func (p *problem) values(count int) Values {
	values := make(Values, count)
	for i := range values {
		values[i] = p.picker.Pick(32 << p.random.IntN(2))
	}
	for _, i := range p.variables {
		values[p.nodes[i].Value] = p.nodes[i].value
	}
	return values
}
