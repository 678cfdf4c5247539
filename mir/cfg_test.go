package mir_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"rwc/mir"
	"rwc/target/amdgpu"
)

func randomGraph(random *rand.Rand) *mir.Function {
	f := mir.NewFunction("f", amdgpu.Target)
	n := 1 + random.IntN(12)
	for range n {
		f.NewBlock(nil)
	}
	for range random.IntN(3 * n) {
		f.AddEdge(f.Block(random.IntN(n)), f.Block(random.IntN(n)), mir.UnknownProbability)
	}
	return f
}

// reaches reports whether a path through allowed blocks leads from any of starts to goal.
func reaches(starts []*mir.Block, goal *mir.Block, allowed func(*mir.Block) bool) bool {
	seen := map[*mir.Block]bool{}
	for work := slices.Clone(starts); len(work) > 0; work = work[1:] {
		if b := work[0]; allowed(b) && !seen[b] {
			seen[b], work = true, append(work, b.Succs...)
		}
	}
	return seen[goal]
}

func TestDominatorsMatchTheirDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		f := randomGraph(random)
		for _, a := range f.Blocks {
			for _, b := range f.ReversePostOrder() {
				avoidable := reaches(f.Blocks[:1], b, func(c *mir.Block) bool { return c != a })
				if f.Dominators().Dominates(a, b) == avoidable {
					t.Fatalf("wrong about bb.%d and bb.%d:\n%s", a.ID, b.ID, f.Body())
				}
			}
		}
	}
}

// A cycle is a strongly connected part of its parent without the parent's header.
func TestCyclesMatchTheirDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 500 {
		f := randomGraph(random)
		within := func(c *mir.Cycle) func(*mir.Block) bool {
			return func(b *mir.Block) bool { return f.Reachable(b) && (c == nil || c.Contains(b) && b != c.Header()) }
		}
		for _, b := range f.Blocks {
			if reaches(b.Succs, b, within(f.Cycles().Innermost(b))) {
				t.Fatalf("a cycle through bb.%d is missed:\n%s", b.ID, f.Body())
			}
			for _, c := range f.Cycles().All {
				inside := reaches(c.Header().Succs, b, within(c.Parent)) && reaches(b.Succs, c.Header(), within(c.Parent))
				entered := slices.ContainsFunc(b.Preds, func(p *mir.Block) bool { return f.Reachable(p) && !c.Contains(p) })
				if c.Contains(b) != inside || slices.Contains(c.Blocks, b) != inside ||
					slices.Contains(c.Entries, b) != (inside && (entered || b == f.Blocks[0])) {
					t.Fatalf("wrong about bb.%d in the cycle of bb.%d:\n%s", b.ID, c.Header().ID, f.Body())
				}
			}
		}
	}
}

func TestDeepNesting(t *testing.T) {
	const depth = 50000
	f := mir.NewFunction("f", amdgpu.Target)
	f.NewBlock(nil)
	for i := 1; i < 2*depth; i++ {
		f.AddEdge(f.Block(i-1), f.NewBlock(nil), mir.UnknownProbability)
	}
	for i := range depth {
		f.AddEdge(f.Block(2*depth-1-i), f.Block(i), mir.UnknownProbability)
	}
	same(t, depth, f.Cycles().Innermost(f.Block(depth)).Depth)
	same(t, true, f.Dominators().Dominates(f.Block(1), f.Block(2*depth-1)))
}
