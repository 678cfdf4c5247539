// Package isa holds the facts about AMDGPU opcodes, registers, processors and
// intrinsics, generated from LLVM 22's libraries. Opcodes and registers keep
// LLVM's numbers. It may import mir.
package isa

import (
	_ "embed"
	"sync/atomic"

	"rwc/target/amdgpu/isa/internal/packed"
)

//go:generate go run ./gen ztable.bin

//go:embed ztable.bin
var table string

// These only slice the table: nothing is decoded until it is asked for.
var (
	opcodeNames    = names(packed.OpcodeNames)
	regNames       = names(packed.RegNames)
	regSpans       = names(packed.RegSpans)
	subRegNames    = names(packed.SubRegNames)
	subRegSpans    = names(packed.SubRegSpans)
	classNames     = names(packed.ClassNames)
	featureNames   = names(packed.FeatureNames)
	cpuNames       = names(packed.CPUNames)
	intrinsicNames = names(packed.IntrinsicNames)

	regPlaces, subRegPlaces = packed.SpansOf(regSpans.List), packed.SpansOf(subRegSpans.List)
)

func section(i int) string { return packed.List(table).At(i) }

func names(i int) packed.Names { return packed.OpenNames(section(i)) }

func record(list, i int) packed.Reader { return packed.Reader(packed.List(section(list)).At(i)) }

func allNames(n *packed.Names) []string {
	all := make([]string, n.Len())
	for i := range all {
		all[i] = n.At(i)
	}
	return all
}

// publish stores a decoded record, and returns the one that every goroutine sees.
func publish[T any](slot *atomic.Pointer[T], decoded *T) *T {
	slot.CompareAndSwap(nil, decoded)
	return slot.Load()
}

// must unwraps the look-up of a name that is written in rwc's own source.
func must[T any](name string, find func(string) (T, bool)) T {
	found, ok := find(name)
	if !ok {
		panic("isa: the table has no " + name)
	}
	return found
}
