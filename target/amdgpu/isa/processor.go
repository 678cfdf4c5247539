package isa

import (
	"fmt"
	"slices"
	"strings"

	"rwc/mir"
	"rwc/target/amdgpu/isa/internal/packed"
)

// Feature is a subtarget feature, such as "vop3-literal".
type Feature uint16

// FindFeature finds a feature by its name in -mattr.
func FindFeature(name string) (Feature, bool) {
	i, ok := featureNames.Find(name)
	if !ok {
		return 0, false
	}
	r := record(packed.Features, i)
	return Feature(r.Int()), true
}

// MustFeature is FindFeature for a name in Go source; it is cheap enough for a package variable.
func MustFeature(name string) Feature { return must(name, FindFeature) }

// FeatureNames lists all features.
func FeatureNames() []string { return allNames(&featureNames) }

// CPUNames lists all processors.
func CPUNames() []string { return allNames(&cpuNames) }

type featureSet [5]uint64

func (s *featureSet) has(f Feature) bool { return s[f/64]>>(f%64)&1 != 0 }

// put changes one feature alone.
func (s *featureSet) put(f Feature, on bool) {
	if s.has(f) != on {
		s[f/64] ^= 1 << (f % 64)
	}
}

// set turns a feature on with all that it implies, or off with all that imply it.
func (s *featureSet) set(f Feature, on bool) {
	if s.has(f) == on {
		return
	}
	s.put(f, on)
	for i := range featureNames.Len() {
		r := record(packed.Features, i)
		owner := Feature(r.Int())
		for range r.Int() {
			switch implied := Feature(r.Int()); {
			case on && owner == f:
				s.set(implied, true)
			case !on && implied == f:
				s.set(owner, false)
			}
		}
	}
}

// apply follows a list such as "+wavefrontsize64,-xnack". Like llc it skips unknown names.
func (s *featureSet) apply(list string) {
	for item := range strings.SplitSeq(list, ",") {
		if f, ok := FindFeature(strings.TrimLeft(item, "+-")); ok {
			s.set(f, item[0] != '-')
		}
	}
}

// variant is a processor with a choice of wave size and 16-bit register model.
type variant struct {
	number, mode int
	features     featureSet
}

// Subtarget is a processor with its features.
type Subtarget struct {
	// Generation is 6 for GFX6, and so on.
	Generation int
	// Lanes is the wave size.
	Lanes int

	base      variant
	features  featureSet
	latencies []int
}

var (
	wave32     = MustFeature("wavefrontsize32")
	wave64     = MustFeature("wavefrontsize64")
	realTrue16 = MustFeature("real-true16")
)

// NewSubtarget returns what llc makes of -mcpu and -mattr.
func NewSubtarget(cpu, features string) (*Subtarget, error) {
	index, ok := cpuNames.Find(cpu)
	if !ok {
		return nil, fmt.Errorf("unknown GPU %q; `llc -mtriple=amdgcn -mcpu=help` lists them", cpu)
	}
	r := record(packed.CPUs, index)
	s := &Subtarget{latencies: packed.Ints[int](&r), Lanes: 64}
	variants := make([]variant, r.Int())
	for i := range variants {
		v := &variants[i]
		v.number, v.mode = r.Int(), r.Int()
		for _, f := range packed.Ints[Feature](&r) {
			v.features.put(f, true)
		}
	}

	s.features = variants[0].features
	s.features.put(wave32, false)
	s.features.put(wave64, false)
	s.features.apply(features)
	if s.Has(wave32) && s.Has(wave64) {
		return nil, fmt.Errorf("%q asks for both wave sizes", features)
	}
	if s.Has(wave32) || !s.Has(wave64) && variants[0].features.has(wave32) {
		s.Lanes = 32
	}
	s.features.put(wave32, s.Lanes == 32)
	s.features.put(wave64, s.Lanes == 64)

	otherWaveSize := func(v variant) bool { return v.features.has(wave32) != s.Has(wave32) }
	if variants = slices.DeleteFunc(variants, otherWaveSize); len(variants) == 0 {
		return nil, fmt.Errorf("%s has no wave%d mode", cpu, s.Lanes)
	}
	sameTrue16 := func(v variant) bool { return v.features.has(realTrue16) == s.Has(realTrue16) }
	s.base = variants[max(0, slices.IndexFunc(variants, sameTrue16))]
	s.features.put(realTrue16, s.base.features.has(realTrue16))
	s.Generation = s.generation()
	return s, nil
}

func (s *Subtarget) generation() int {
	for i, name := range []string{"gfx12-insts", "gfx11-insts", "gfx10-insts", "gfx9-insts", "gfx8-insts", "ci-insts"} {
		if s.Has(MustFeature(name)) {
			return 12 - i
		}
	}
	return 6
}

// Has reports whether a feature is on.
func (s *Subtarget) Has(f Feature) bool { return s.features.has(f) }

// Encodes reports whether LLVM can emit the opcode here and its assembler accepts
// the result. That holds everywhere for an Unencoded pseudo.
// A feature turned off takes its opcodes away; one turned on adds none.
func (s *Subtarget) Encodes(d *Instr) bool {
	turnedOff := func(f Feature) bool { return s.base.features.has(f) && !s.Has(f) }
	return d.variants.Has(s.base.number) && !slices.ContainsFunc(d.needs, turnedOff)
}

// Class returns the register class that an operand takes here, or zero.
func (s *Subtarget) Class(slot *Slot) mir.Class { return slot.classes[s.base.mode] }

// Latency is the cycles until an opcode's results are ready, by LLVM's scheduling
// model. It is zero where the model has no fixed figure.
func (s *Subtarget) Latency(d *Instr) int {
	if d.schedClass >= len(s.latencies) {
		return 0
	}
	return s.latencies[d.schedClass]
}
