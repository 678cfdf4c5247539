package validate

import (
	"cmp"
	"fmt"
	"slices"

	"rwc/internal/check/interp"
	"rwc/internal/check/vcgen"
	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// memory says how a fragment's accesses are compared.
type memory struct {
	// kept are the matched accesses that stay.
	kept []*step
	// paired says that one access stands for another of the same shape. What they load is then
	// an input, which can be searched. Otherwise each byte is a hash of its address.
	paired bool
	// readsBytes says that a load has needed those bytes.
	readsBytes bool
	// coherent says that the new code does not rely on the scalar cache, which may as well agree with memory.
	coherent bool
	// extents are what the hooks have promised can be loaded from global memory.
	extents []extent
}

type extent struct{ start, bytes *term.Term }

func touchesMemory(s *step) bool { return len(s.meaning.Loads)+len(s.meaning.Stores) > 0 }

// ordering is empty unless the access is volatile or atomic.
func ordering(s *step) string {
	for _, a := range slices.Concat(s.meaning.Loads, s.meaning.Stores) {
		if a.Ordering != "" && !a.Invariant {
			return a.Ordering
		}
	}
	return ""
}

func isPlainLoad(s *step) bool {
	return s.meaning.Stores == nil && !s.meaning.Visible && ordering(s) == ""
}

func isInvariant(s *step) bool {
	return isPlainLoad(s) && s.meaning.Loads != nil && !slices.ContainsFunc(s.meaning.Loads, func(a target.Access) bool { return !a.Invariant })
}

func (f *fragment) planMemory() {
	m := &f.memory
	old, now := filter(f.oldSteps(), touchesMemory), filter(f.added, touchesMemory)
	m.kept = filter(old, func(s *step) bool { return !s.changed })
	m.coherent = !slices.ContainsFunc(now, func(s *step) bool {
		return slices.ContainsFunc(s.meaning.Loads, func(a target.Access) bool { return a.Memory == target.ScalarCache })
	})
	alike := func(a, b target.Access) bool { return m.of(a) == m.of(b) && a.Bits == b.Bits }
	m.paired = len(old) == 1 && (len(now) == 0 && !f.reusesLoad() || len(now) == 1 &&
		slices.EqualFunc(old[0].meaning.Loads, now[0].meaning.Loads, alike) && slices.EqualFunc(old[0].meaning.Stores, now[0].meaning.Stores, alike))
}

// reusesLoad reports whether the new code reads what an invariant load outside the match has found.
func (f *fragment) reusesLoad() bool {
	return slices.ContainsFunc(f.added, func(s *step) bool {
		return slices.ContainsFunc(s.instr.Operands, func(o mir.Operand) bool {
			def := f.Func.Def(o.Reg)
			return def != nil && !o.IsDef() && !slices.Contains(f.matched, def) && f.isInvariantLoad(def)
		})
	})
}

func (f *fragment) isInvariantLoad(in *mir.Instr) bool {
	return len(in.Mem) > 0 && f.keptStep(in).meaning != nil && isInvariant(f.keptStep(in))
}

func (m *memory) of(a target.Access) target.Memory {
	if m.coherent {
		return interp.Backing(a.Memory)
	}
	return a.Memory
}

// access is a target.Access in the fragment's terms, but for the value.
type access struct {
	target.Access
	run *run
	// happens holds in the lanes that are switched on for it and make it.
	happens *term.Term
}

func (r *run) access(a target.Access) access {
	a.Memory, a.Address = r.side.memory.of(a), r.substitute(a.Address)
	a.Made, a.Policy = cmp.Or(r.substitute(a.Made), term.Bool(true)), cmp.Or(r.substitute(a.Policy), term.Const(wordBits, 0))
	return access{a, r, term.And(r.switchedOn(a.Scalar), a.Made)}
}

func (a access) stored() *term.Term { return a.run.substitute(a.Value) }

// accesses lists those of the steps, in order.
func (s *side) accesses(steps []*step) (loads, stores []access) {
	for _, st := range steps {
		for _, a := range st.meaning.Loads {
			loads = append(loads, s.run(st, 0).access(a))
		}
		for _, a := range st.meaning.Stores {
			stores = append(stores, s.run(st, 0).access(a))
		}
	}
	return loads, stores
}

// storesBefore lists the fragment's stores up to a point.
func (s *side) storesBefore(at point) []access {
	steps := filter(slices.Concat(s.changed, s.memory.kept), func(st *step) bool {
		return st.meaning.Stores != nil && st.block == at.block && st.precedes(at)
	})
	slices.SortStableFunc(steps, inOrder)
	_, stores := s.accesses(steps)
	return stores
}

// loaded is what load i finds.
func (r *run) loaded(i int) *term.Term {
	s, a := r.side, r.access(r.meaning.Loads[i])
	var value vcgen.Value
	if s.memory.paired {
		form := shape{target.Uniform, a.Bits}
		if a.Memory == target.Private || s.Varies(a.Address) {
			form.storage = target.PerLane
		}
		value = append(value, s.input(input{name: fmt.Sprintf("%s memory, piece %d", a.Memory, i), earlier: r.earlier}, form))
	} else {
		s.memory.readsBytes = true
		stores := s.storesBefore(r.point)
		for offset := range a.Bits / 8 {
			value = append(value, s.content(a.Memory, offsetBy(a.Address, uint64(offset)), stores))
		}
	}
	return term.Ite(a.Made, value.Term(), term.Const(a.Bits, 0))
}

// content is the byte at an address after the stores.
func (f *fragment) content(memory target.Memory, address *term.Term, stores []access) *term.Term {
	value := term.Apply(memory.String(), 8, address)
	if f.isPatterned {
		// A hash cannot be searched for a rare value.
		value = byteOf(f.input(input{name: "each 8 bytes of memory"}, shape{target.Uniform, 64}), term.And(address, address.Like(7)))
	}
	for _, store := range stores {
		if store.Memory == memory {
			offset := f.distance(address, store.Address)
			hit := term.And(store.happens, term.ULt(offset, offset.Like(uint64(store.Bits/8))))
			value = term.Ite(hit, byteOf(store.stored(), offset), value)
		}
	}
	return value
}

func byteOf(value, index *term.Term) *term.Term {
	return term.Trunc(term.LShr(value, term.Resize(term.Shl(index, index.Like(3)), value.Bits)), 8)
}

func (f *fragment) aimAtMemory() {
	old, now := filter(f.oldSteps(), touchesMemory), filter(f.added, touchesMemory)
	if len(old)+len(now) == 0 {
		return
	}
	for _, s := range old {
		f.assumeValid(s, f.before.run(s, 0).access(slices.Concat(s.meaning.Loads, s.meaning.Stores)[0]).Address)
	}
	f.checkOrdering(old, now)
	oldLoads, oldStores := f.before.accesses(old)
	newLoads, newStores := f.after.accesses(now)
	for _, load := range newLoads {
		if load.Invariant && load.Memory != target.Hidden && !slices.ContainsFunc(oldLoads, func(a access) bool { return a.Invariant }) {
			f.giveUp("the new load says that memory never changes, which the old one does not")
		}
	}
	if f.memory.paired && len(now) == 1 {
		f.aimAtPairs("load", oldLoads, newLoads)
		f.aimAtPairs("store", oldStores, newStores)
		return
	}
	for _, load := range newLoads {
		f.aimWithin("loaded", load, slices.Concat(oldLoads, oldStores), f.memory.extents)
	}
	for _, store := range newStores {
		f.aimWithin("stored", store, oldStores, nil)
	}
	end := point{block: f.root.block}
	expected, actual := f.before.storesBefore(end), f.after.storesBefore(end)
	for _, store := range slices.Concat(oldStores, newStores) {
		at := f.someByteOf(store)
		f.aim("a byte of "+store.Memory.String()+" memory", f.active, f.content(store.Memory, at, expected), f.content(store.Memory, at, actual))
	}
}

func (f *fragment) aimAtPairs(kind string, old, now []access) {
	for i, want := range old {
		got, on := now[i], want.run.switchedOn(want.Scalar && now[i].Scalar)
		when := term.And(on, want.Made)
		f.aim(fmt.Sprintf("whether the %s reaches %s memory", kind, want.Memory), term.Bool(true), when, term.And(got.run.switchedOn(want.Scalar && got.Scalar), got.Made))
		f.aim("the address of the "+kind, when, want.Address, got.Address)
		f.aim("the cache policy of the "+kind, when, want.Policy, got.Policy)
		if want.Value != nil {
			f.aim("the value stored", when, want.stored(), got.stored())
		}
	}
}

// aimWithin requires that the old code reaches each byte of a new access, with the same cache policy, or that it lies in an extent.
func (f *fragment) aimWithin(verb string, now access, old []access, extents []extent) {
	at, reached := f.someByteOf(now), term.Bool(false)
	for _, e := range extents {
		reached = term.Or(reached, term.All(term.Bool(now.Memory == target.Global), term.Not(term.NonZero(now.Policy)), f.covers(e, now, at)))
	}
	for _, a := range old {
		if interp.Backing(a.Memory) == interp.Backing(now.Memory) {
			within := f.covers(extent{a.Address, at.Like(uint64(a.Bits/8 + a.Spare))}, now, at)
			reached = term.Or(reached, term.All(a.happens, within, term.Eq(a.Policy, now.Policy)))
		}
	}
	f.aim(fmt.Sprintf("whether a byte of %s memory is %s with that cache policy", now.Memory, verb), f.active, term.And(now.happens, reached), now.happens)
}

func (f *fragment) someByteOf(a access) *term.Term {
	offset := term.ZExt(f.input(input{name: "the byte looked at"}, shape{target.PerLane, 3}), 64)
	return term.Add(a.Address, term.URem(offset, offset.Like(uint64(a.Bits/8))))
}

// checkOrdering makes sure that a volatile or atomic access stays one access of its kind. As in LLVM, lowering may split one.
func (f *fragment) checkOrdering(old, now []*step) {
	old = filter(old, func(s *step) bool { return s.changed })
	all := slices.Concat(old, now)
	i := slices.IndexFunc(all, func(s *step) bool { return ordering(s) != "" || s.meaning.Atomic })
	if i < 0 {
		return
	}
	differs := func(s *step) bool {
		return ordering(s) != ordering(all[i]) || s.meaning.Atomic != all[i].meaning.Atomic
	}
	if len(old) != 1 || len(now) == 0 || slices.ContainsFunc(all, differs) || !f.memory.paired && (!f.pass.Lowers() || all[i].meaning.Atomic) {
		f.giveUp("%s is volatile or atomic, and no access of the same kind and size stands for it", f.name(all[i]))
	}
}
