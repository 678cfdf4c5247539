package main

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// predicates is a set of the assembler's predicates, laid out as LLVM's FeatureBitset.
type predicates [6]uint64

func predicatesOf(members []int) (set predicates) {
	for _, m := range members {
		set[m/64] |= 1 << (m % 64)
	}
	return set
}

func (p predicates) and(q predicates) predicates {
	for i := range p {
		p[i] &= q[i]
	}
	return p
}

// matchEntry is a row of the assembler's match tables.
type matchEntry struct {
	_, Opcode, _, Needs uint16
	_                   [26]uint16
}

// assemblerNeeds returns, for each opcode that the assembler knows, the sets of
// predicates under which it accepts it. Nothing else in the libraries says which
// features an opcode needs, and the tables are private, so they are read from the object file.
func assemblerNeeds() (map[int][]predicates, error) {
	dirs, err := llvmConfig("--bindir", "--libdir")
	if err != nil {
		return nil, err
	}
	data, err := output(filepath.Join(dirs[0], "llvm-ar"), "p", filepath.Join(dirs[1], "libLLVMAMDGPUAsmParser.a"))
	if err != nil {
		return nil, err
	}
	object, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	sets, err := readArrays[predicates](object, ".rodata._ZL14FeatureBitsets")
	if err != nil {
		return nil, err
	}
	entries, err := readArrays[matchEntry](object, ".rodata._ZL11MatchTable")
	if err != nil {
		return nil, err
	}
	needs := map[int][]predicates{}
	for _, e := range entries {
		needs[int(e.Opcode)] = append(needs[int(e.Opcode)], sets[e.Needs])
	}
	return needs, nil
}

// readArrays joins the arrays in the sections whose names start with prefix.
func readArrays[T predicates | matchEntry](object *elf.File, prefix string) ([]T, error) {
	var all []T
	size := uint64(binary.Size(*new(T)))
	for _, section := range object.Sections {
		if !strings.HasPrefix(section.Name, prefix) {
			continue
		}
		if section.Size%size != 0 {
			return nil, fmt.Errorf("%s does not hold rows of %d bytes", section.Name, size)
		}
		rows := make([]T, section.Size/size)
		if err := binary.Read(section.Open(), object.ByteOrder, rows); err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	if all == nil {
		return nil, fmt.Errorf("the assembler has no section %s", prefix)
	}
	return all, nil
}

// availability says where an opcode exists, and without which features it would not.
type availability struct {
	variants []int
	features map[int]bool
	// emitted is set if some processor encodes the opcode as another.
	emitted bool
}

func (a *availability) neededFeatures() []int { return slices.Sorted(maps.Keys(a.features)) }

// availabilities works out where each opcode exists. Variants are numbered across all processors.
func availabilities(known *facts, needs map[int][]predicates) []availability {
	all := make([]availability, len(known.Opcodes))
	for op := range all {
		all[op].features = map[int]bool{}
	}
	number := 0
	for _, cpu := range known.Processors {
		for _, v := range cpu.Variants {
			v.record(number, needs, all)
			number++
		}
	}
	return all
}

func (v *variant) record(number int, needs map[int][]predicates, all []availability) {
	holding := predicatesOf(v.Predicates)
	holds := func(set predicates) bool { return set.and(holding) == set }
	featuresBehind := map[predicates][]int{}
	for op, encoding := range v.Encodings {
		all[op].emitted = all[op].emitted || encoding != op
		choices := needs[encoding]
		met := slices.IndexFunc(choices, holds)
		if encoding < 0 || met < 0 && len(choices) > 0 {
			continue
		}
		all[op].variants = append(all[op].variants, number)
		if met < 0 {
			continue
		}
		if _, done := featuresBehind[choices[met]]; !done {
			featuresBehind[choices[met]] = v.featuresBehind(choices[met])
		}
		for _, feature := range featuresBehind[choices[met]] {
			all[op].features[feature] = true
		}
	}
}

func (v *variant) featuresBehind(set predicates) (features []int) {
	for feature, lost := range v.LostWithout {
		if set.and(predicatesOf(lost)) != (predicates{}) {
			features = append(features, feature)
		}
	}
	return features
}
