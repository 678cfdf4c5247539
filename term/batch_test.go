package term

import "testing"

func TestBatchAgreesWithEval(t *testing.T) {
	g := seeded()
	var batch Batch
	for range 2000 {
		term, cases := g.any(), [][]uint64{g.values(), g.values(), g.values()}
		columns := make([][]uint64, numVariables)
		for id := range columns {
			if columns[id] = []uint64{cases[0][id], cases[1][id], cases[2][id]}; g.IntN(3) == 0 {
				columns[id], cases[1][id], cases[2][id] = columns[id][:1], cases[0][id], cases[0][id]
			}
		}
		column := NewFunc(term, numVariables).CallEach(&batch, columns)
		for i, values := range cases {
			if got, want := column[min(i, len(column)-1)], term.Eval(from(values)); got != want {
				t.Fatalf("%s in case %d: got %#x, want %#x", term, i, got, want)
			}
		}
	}
}
