package amdgpu

import (
	"strings"

	"rwc/mir"
	"rwc/target/amdgpu/isa"
)

var _ mir.Dialect = arch{}

func (arch) PseudoSpace(value string) int {
	const flat, constant, private = 0, 4, 5
	switch {
	case hasPrefix(value, "%stack.", "%fixed-stack.", "stack"):
		return private
	case strings.HasPrefix(value, "custom"):
		return flat
	}
	return constant
}

func (arch) BaseIntrinsic(name string) string {
	if intrinsic, known := isa.FindIntrinsic(name); known && namesTypes(name[len(intrinsic.Name):]) {
		return intrinsic.Name
	}
	return name
}

// namesTypes tells suffixes such as ".v2f16.p1" from the rest of the name of
// another release's intrinsic, which merely starts like a known one.
func namesTypes(suffixes string) bool {
	for suffix := range strings.FieldsFuncSeq(suffixes, func(r rune) bool { return r == '.' }) {
		if !hasPrefix(strings.TrimLeft(suffix, "ifpvb"), "0", "1", "2", "3", "4", "5", "6", "7", "8", "9") || suffix[0] <= '9' {
			return false
		}
	}
	return true
}

func (arch) IsIntrinsic(name string) bool {
	intrinsic, known := isa.FindIntrinsic(name)
	return known && intrinsic.Name == name
}
