package interp

import (
	"fmt"
	"slices"

	"rwc/target"
	"rwc/term"
)

// isValid reports whether the loads are ones that a program may make. A volatile or atomic one
// needs a defined address. As in LLVM IR, no object ends with its address space or its aperture.
func (s *step) isValid(lanes uint64) bool {
	for i := range s.loads {
		a := &s.loads[i]
		if a.Memory == target.Hidden || !s.isGeneric && a.Ordering == "" {
			break
		}
		for lane := range term.LanesIn(lanes) {
			isPastEnd := s.isGeneric && a.made.At(lane) != 0 && uint32(a.address.At(lane)) >= -uint32(a.Bits/8+a.Spare)
			if isPastEnd || a.Ordering != "" && a.address.UndefinedAt(lane)|a.made.UndefinedAt(lane) != 0 {
				return false
			}
		}
	}
	return true
}

// isAligned reports whether the address has the alignment that a lone memory operand promises.
func (s *step) isAligned(lanes uint64) bool {
	if len(s.in.Mem) != 1 {
		return true
	}
	address, low := s.firstAccess().address, s.in.Mem[0].Align()-1
	for lane := range term.LanesIn(lanes) {
		if address.At(lane)&low != 0 {
			return false
		}
	}
	return true
}

// runOrdered makes events of volatile and atomic accesses.
func (m *Machine) runOrdered(s *step) (jumps, defined bool) {
	for i := range s.loads {
		m.recordAccess(s, &s.loads[i], "load")
	}
	// Stores before a release are seen with it, and loads after an acquire follow it.
	m.orderIf(s.firstAccess().Orders, s)
	if jumps, defined = m.runInTurns(s); !s.meaning.Atomic {
		for i := range s.stores {
			m.recordAccess(s, &s.stores[i], "store")
		}
	}
	m.orderIf(s.firstAccess().Orders, s)
	return jumps, defined
}

func (s *step) firstAccess() *access {
	if len(s.loads) > 0 {
		return &s.loads[0]
	}
	return &s.stores[0]
}

// variantOf gives the Word.Variant that a load reads.
func (m *Machine) variantOf(s *step, a *access) uint16 {
	if !m.options.Shared || s.meaning.Atomic || a.Policy == nil && a.Ordering == "" {
		return 0
	}
	return uint16(term.Mix(a.policy.At(firstOf(m.Exec)), a.events)) | 1
}

// showStores makes what an opaque load finds depend on the stores before it.
func (m *Machine) showStores() {
	m.seen.Copy(&m.history)
	for i := range m.seen.Lanes {
		m.seen.Lanes[i] += m.Memory.digest
		m.seen.MarkUndefined(i, m.Memory.digestUndefined)
	}
}

// isMade reports whether a lane makes one of the step's accesses.
func (s *step) isMade(lanes uint64) bool {
	made := func(a access) bool { return a.lanes(lanes) != 0 }
	return slices.ContainsFunc(s.loads, made) || slices.ContainsFunc(s.stores, made)
}

// lanes returns those of the active ones that make the access.
func (a *access) lanes(active uint64) (made uint64) {
	for lane := range term.LanesIn(active) {
		made |= a.made.At(lane) << lane
	}
	return made
}

func (m *Machine) recordAccess(s *step, a *access, verb string) {
	first, lanes := len(m.shown), a.lanes(m.Exec)
	if lanes == 0 {
		return
	}
	m.show(target.Place{Bits: 64}, "the address", a.address)
	if m.show(target.Place{Bits: wordBits}, "the cache policy", a.policy); a.value != nil {
		m.show(target.Place{Bits: a.Bits}, "the value", a.value)
	}
	if s.meaning.Atomic {
		verb = "update"
	}
	if a.name == "" {
		// A scalar load cannot help reading all of an aligned word.
		a.name = fmt.Sprintf("%s %s of %d bits of %s memory", a.Ordering, verb, min(a.Bits+8*a.Spare, wordBits), Backing(a.Memory))
	}
	m.Events = append(m.Events, Event{Instr: s.in, Name: a.name, Exec: lanes, Shown: m.shown[first:]})
	m.countEvent(lanes)
	a.events = 0
	for lane := range term.LanesIn(lanes) {
		a.events = max(a.events, m.history.At(lane))
	}
}

// Backing is the memory whose bytes a load from memory touches.
func Backing(memory target.Memory) target.Memory {
	if memory == target.ScalarCache {
		return target.Global
	}
	return memory
}
