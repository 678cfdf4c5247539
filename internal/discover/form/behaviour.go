package form

import (
	"math/rand/v2"
	"slices"
	"sync"

	"rwc/internal/check/search"
	"rwc/term"
)

// trials are the values on which forms are told apart. They are the same in every run.
var trials = sync.OnceValue(func() (all [40][Variables]uint64) {
	picker := search.Picker{Random: rand.New(rand.NewPCG(1, 1))}
	for i := range all {
		for j := range all[i] {
			switch v := &all[i][j]; i % 5 {
			case 0, 1:
				*v = picker.Random.Uint64()
			case 2:
				*v = picker.PickFloat(16) | picker.PickFloat(16)<<16 | picker.PickFloat(32)<<32
			case 3:
				*v = picker.PickFloat(32) | picker.PickFloat(32)<<32
			default:
				*v = picker.Pick(64)
			}
			if j > 0 && j < MaxSources && i%4 == 3 {
				all[i][j] = all[i][picker.Random.IntN(j)]
			}
		}
	}
	return all
})

func (f *Form) load(frame *Frame, trial *[Variables]uint64) {
	copy(frame[:], trial[:])
	frame[Lane] &= term.Mask(term.LaneBits)
	for i, s := range f.Sources {
		frame[i] &= term.Mask(s.Bits)
	}
}

// Signature is a hash of the types of the form, and of the bytes that it reads.
func (f *Form) Signature() uint64 {
	h := uint64(len(f.Sources))
	mix := func(t Type, more ...bool) {
		h = term.Mix(term.Mix(h, uint64(t.Kind)), uint64(t.Bits))
		for _, yes := range append(more, t.IsMask) {
			if h *= 3; yes {
				h++
			}
		}
	}
	for _, s := range f.Sources {
		mix(s.Type, s.OnlyConstant, s.Reads&1 != 0, s.Commutes)
		for low := 0; low < s.Bits; low += 8 {
			mix(s.Type, s.Reads>>low&0xff != 0)
		}
	}
	for _, r := range f.Results {
		mix(r.Type, f.IsBitwise())
	}
	return h
}

// observe notes the bytes of the results that stay zero, and returns a hash of what the form does.
// Tests cannot tell compares apart, so the sizes of their terms count too.
func (f *Form) observe() (behaviour uint64) {
	var frame Frame
	behaviour, all := term.Mix(f.Signature(), uint64(f.Slots)), trials()
	for i := range f.Results {
		r := &f.Results[i]
		var set uint64
		for j := range all {
			f.load(&frame, &all[j])
			v := r.Func.Call(frame[:])
			behaviour, set = term.Mix(behaviour, v), set|v
		}
		if r.IsMask || r.Kind == Flag {
			behaviour = term.Mix(behaviour, uint64(r.Func.Steps()))
			continue
		}
		for low := 0; low < r.Bits && len(f.Sources) > 0; low += 8 {
			if set>>low&0xff == 0 {
				r.Zero |= 0xff << low
			}
		}
	}
	return behaviour
}

// study finds the sources that commute, and those whose constants can be solved for: the ones that
// work bit by bit, as masks do, byte by byte, as selectors do, or as addends.
func (f *Form) study() {
	for i := range f.Sources {
		s := &f.Sources[i]
		s.Commutes = i > 0 && f.commutes(i-1, i)
		switch {
		case s.Bits != f.Results[0].Bits || s.Reads != term.Mask(s.Bits) || s.Bits < 16 || f.Traits != 0:
		case f.worksInPieces(i, 0x5555555555555555) && f.worksInPieces(i, 0x00ff00ff00ff00ff):
			s.PieceBits, s.Probes = 1, []uint64{0, term.Mask(s.Bits)}
		case f.worksInPieces(i, 0x00ff00ff00ff00ff) && f.worksInPieces(i, 0x0000ffff0000ffff):
			s.PieceBits, s.Probes = 8, f.byteProbes(i)
		default:
			s.IsAddend = f.adds(i)
		}
	}
}

// always reports whether something holds with each trial in the frame.
func (f *Form) always(holds func(frame *Frame, trial *[Variables]uint64) bool) bool {
	var frame Frame
	all := trials()
	for i := range all {
		if f.load(&frame, &all[i]); !holds(&frame, &all[i]) {
			return false
		}
	}
	return true
}

// with is the first result, given another value for one source.
func (f *Form) with(frame *Frame, source int, v uint64) uint64 {
	frame[source] = v & term.Mask(f.Sources[source].Bits)
	return f.Results[0].Func.Call(frame[:])
}

func (f *Form) commutes(i, j int) bool {
	a, b := &f.Sources[i], &f.Sources[j]
	return a.Type == b.Type && a.Reads == b.Reads && a.OnlyConstant == b.OnlyConstant && f.always(func(frame *Frame, _ *[Variables]uint64) bool {
		return !slices.ContainsFunc(f.Results, func(r Result) bool {
			before := r.Func.Call(frame[:])
			frame[i], frame[j] = frame[j], frame[i]
			return r.Func.Call(frame[:]) != before
		})
	})
}

func (f *Form) adds(source int) bool {
	mask := term.Mask(f.Sources[source].Bits)
	return f.always(func(frame *Frame, trial *[Variables]uint64) bool {
		k := trial[source]
		change := f.with(frame, source, k) - f.with(frame, source, 0)
		return (change-k)&mask == 0 || (change+k)&mask == 0
	})
}

// worksInPieces reports whether the source's bits in the mask decide just those of the result, and likewise the rest.
func (f *Form) worksInPieces(source int, mask uint64) bool {
	return f.always(func(frame *Frame, trial *[Variables]uint64) bool {
		a, b := trial[source], trial[Garbage]&0x0707070707070707
		return f.with(frame, source, a&mask|b&^mask) == f.with(frame, source, a)&mask|f.with(frame, source, b)&^mask
	})
}

// byteProbes is nil if the bytes are data, each with its own effect.
func (f *Form) byteProbes(source int) (probes []uint64) {
	var frame Frame
	var seen []uint64
	all := trials()
	for b := range uint64(256) {
		probe, h := b*0x0101010101010101&term.Mask(f.Sources[source].Bits), uint64(0)
		for i := range 8 {
			f.load(&frame, &all[i])
			h = term.Mix(h, f.with(&frame, source, probe))
		}
		if !slices.Contains(seen, h) {
			if seen, probes = append(seen, h), append(probes, probe); len(probes) > MaxProbes {
				return nil
			}
		}
	}
	return probes
}
