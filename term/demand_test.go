package term

import "testing"

func TestOnlyDemandedBitsSway(t *testing.T) {
	g := seeded()
	for range 5000 {
		term, values, others := g.any(), g.values(), g.values()
		for id, demanded := range Demand(numVariables, term) {
			others[id] = values[id]&demanded | others[id]&^demanded
		}
		if term.Eval(from(values)) != term.Eval(from(others)) {
			t.Fatalf("%s depends on more than %#x", term, Demand(numVariables, term))
		}
	}
}

func TestDemandFollowsFields(t *testing.T) {
	x := Var(32, 0)
	if got := Demand(1, Extract(Add(And(LShr(x, x.Like(8)), x.Like(0xf0f)), x.Like(1)), 0, 10))[0]; got != 0x30f00 {
		t.Errorf("got %#x", got)
	}
}
