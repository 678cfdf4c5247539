// Package harvest cuts a function into the fragments that a rule could match, and weighs
// them. It may import dag and what that may, dsl, internal/flow and internal/site.
package harvest

import (
	"iter"
	"slices"
	"sync"

	"rwc/internal/discover/dag"
	"rwc/internal/discover/form"
	"rwc/internal/flow"
	"rwc/mir"
	"rwc/target"
)

// Find is a fragment and how much of a function it is.
type Find struct {
	// Key is the same for equal fragments, and Shape for those that differ only in constants and facts.
	Key, Shape uint64
	// Share is the part of the function's slots that go to the fragment, at all its sites.
	Share float64
	// Size counts its instructions, and Price is what deleting them saves.
	Size, Price int
	// HasInvariant says that its loop does not change some input.
	HasInvariant bool
	// HasFloats says that it adds or multiplies floats.
	HasFloats bool

	catalog *form.Catalog
	// nodes are one site, with the root first.
	nodes []*node
}

// Root is the last instruction at the example site.
func (f *Find) Root() *mir.Instr { return f.nodes[0].in }

// Fragment describes the example site.
func (f *Find) Fragment() *dag.Fragment {
	b := builder{Fragment: dag.Fragment{Catalog: f.catalog}}
	b.build(f.nodes)
	return &b.Fragment
}

// Harvester keeps a catalog for each GPU and float mode. It is safe for concurrent use.
type Harvester struct {
	mutex    sync.Mutex
	catalogs map[uint64]*form.Catalog
}

func (h *Harvester) catalog(key uint64, p target.Processor, f *mir.Function) *form.Catalog {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.catalogs == nil {
		h.catalogs = map[uint64]*form.Catalog{}
	}
	if h.catalogs[key] == nil {
		h.catalogs[key] = form.NewCatalog(p, f)
	}
	return h.catalogs[key]
}

// Harvest lists the distinct fragments of f, which must not change while they are in use.
func (h *Harvester) Harvest(p target.Processor, f *mir.Function) (finds []*Find) {
	g := &graph{nodes: map[*mir.Instr]*node{}, readers: map[flow.Origin][]*mir.Instr{}}
	g.flow.Reset(f, p)
	if len(f.Blocks) == 0 || f.Blocks[0].First == nil || !g.flow.InSSA() {
		return nil
	}
	g.facts = newFactFinder(&g.flow)
	gpu := g.facts.identify(g.facts.enter(f.Blocks[0].First).Mode)
	g.catalog = h.catalog(gpu, p, f)
	g.build()

	total, byKey := max(1, Slots(p, f)), map[uint64]*Find{}
	b := builder{Fragment: dag.Fragment{Catalog: g.catalog}}
	for _, root := range g.order {
		for _, nodes := range cuts(root) {
			if !b.build(nodes) {
				continue
			}
			key, shape := b.hash(gpu)
			find := byKey[key]
			if find == nil {
				find = &Find{Key: key, Shape: shape, Size: len(nodes), Price: b.Price(b.All()), catalog: g.catalog, nodes: nodes}
				find.HasInvariant = slices.ContainsFunc(b.Inputs, func(input dag.Input) bool { return input.IsInvariant })
				find.HasFloats = slices.ContainsFunc(nodes, func(n *node) bool { return n.form.Traits&form.FloatArithmetic != 0 })
				byKey[key], finds = find, append(finds, find)
			}
			find.Share += float64(root.weight*find.Price) / float64(dag.SlotPrice*total)
		}
	}
	return finds
}

// Slots is the weighted price of a whole function.
func Slots(p target.Processor, f *mir.Function) (total int) {
	code := &target.Code{Func: f}
	for in := range f.Instrs() {
		total += target.BlockWeight(f, in.Block) * slotsOf(p, code, in)
	}
	return total
}

func slotsOf(p target.Processor, code *target.Code, in *mir.Instr) int {
	slots := p.(target.Pricing).Cost(code.Func, in).Cycles
	if allocation, ok := p.(target.Allocation); ok && code.Func.Props&mir.SSA != 0 {
		slots += allocation.Overhead(code, in).Cycles
	}
	return slots
}

// The limits on the fragments with one root. Up to anySize they may hold any instruction, up to
// smallSize any that would go with the root, and beyond that the nearest of those.
const (
	anySize, smallSize = 3, 5
	maxCuts            = 28
)

// cuts lists the sets of nodes that are worth a search, each with the root first.
func cuts(root *node) [][]*node {
	all := [][]*node{{root}}
	for next := 0; next < len(all) && len(all) < maxCuts; next++ {
		set := all[next]
		for _, def := range frontier(set) {
			grown := append(slices.Clip(set), def)
			isWanted := len(grown) <= anySize || len(grown) <= smallSize && goesWith(def, set)
			if isWanted && !slices.ContainsFunc(all[next:], func(other []*node) bool { return sameNodes(grown, other) }) {
				all = append(all, grown)
			}
		}
	}
	add := func(set []*node) {
		if !slices.ContainsFunc(all, func(other []*node) bool { return sameNodes(set, other) }) {
			all = append(all, set)
		}
	}
	for set := range growth(root, goesWith) {
		add(set)
	}
	// What stays may still show that the root's sources are related. They can be only if they share a value.
	var widest []*node
	for set := range growth(root, func(*node, []*node) bool { return true }) {
		if len(set) > anySize && sharesValue(set) {
			widest = set
		}
	}
	if widest != nil {
		add(widest)
	}
	return all
}

// growth yields ever larger sets, each with the nearest wanted node that the last one reads.
func growth(root *node, isWanted func(def *node, set []*node) bool) iter.Seq[[]*node] {
	return func(yield func([]*node) bool) {
		for set := []*node{root}; len(set) < dag.MaxMatched; {
			defs := frontier(set)
			i := slices.IndexFunc(defs, func(def *node) bool { return isWanted(def, set) })
			if i < 0 {
				return
			}
			if set = append(slices.Clip(set), defs[i]); !yield(set) {
				return
			}
		}
	}
}

// sharesValue reports whether the set's last node reads a register that another one does.
func sharesValue(set []*node) bool {
	last := len(set) - 1
	return slices.ContainsFunc(set[last].args, func(a arg) bool {
		return a.input != nil && slices.ContainsFunc(set[:last], func(n *node) bool {
			return slices.ContainsFunc(n.args, func(other arg) bool { return other.place == a.place })
		})
	})
}

// frontier lists the nodes that the set reads, the nearest to the root first.
func frontier(set []*node) (defs []*node) {
	for _, n := range set {
		for _, a := range n.args {
			if a.def != nil && !slices.Contains(set, a.def) && !slices.Contains(defs, a.def) {
				defs = append(defs, a.def)
			}
		}
	}
	return defs
}

func sameNodes(a, b []*node) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(n *node) bool { return !slices.Contains(b, n) })
}

// goesWith reports whether def runs as often as the root, and only the set reads it.
func goesWith(def *node, set []*node) bool {
	return def.weight >= set[0].weight && def.isReadOnlyBy(set)
}

func (n *node) isReadOnlyBy(set []*node) bool {
	for _, readers := range n.readers {
		for _, reader := range readers {
			if !slices.ContainsFunc(set, func(other *node) bool { return other.in == reader }) {
				return false
			}
		}
	}
	return true
}
