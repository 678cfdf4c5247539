package isa

import (
	"strings"

	"rwc/target/amdgpu/isa/internal/packed"
)

// Intrinsic describes a target-independent or AMDGPU intrinsic.
type Intrinsic struct {
	// Name has no suffixes for types.
	Name string
	// ImmArgs has bit i set if argument i must be an immediate.
	ImmArgs    uint64
	Convergent bool
	// Reads and Writes speak of any memory, the inaccessible kind included.
	Reads, Writes bool
	// Divergent results differ between lanes, and Uniform ones do not, whatever
	// the arguments. LLVM decides a few more from the arguments or the function.
	Divergent, Uniform bool
}

// FindIntrinsic finds an intrinsic by a name such as "llvm.amdgcn.ballot", with
// or without the suffixes that give its types.
func FindIntrinsic(name string) (Intrinsic, bool) {
	for {
		if i, ok := intrinsicNames.Find(name); ok {
			r := record(packed.Intrinsics, i)
			return Intrinsic{name, r.Uint64(), r.Bool(), r.Bool(), r.Bool(), r.Bool(), r.Bool()}, true
		}
		dot := strings.LastIndexByte(name, '.')
		if dot < 0 {
			return Intrinsic{}, false
		}
		name = name[:dot]
	}
}

// IntrinsicNames lists all intrinsics.
func IntrinsicNames() []string { return allNames(&intrinsicNames) }
