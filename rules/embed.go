// Package rules holds the shipped .rules files, a folder for each pass
// and one for the names that several passes share.
package rules

import "embed"

// Shipped is the folders of this package.
//
//go:embed */*.rules
var Shipped embed.FS

//go:generate go run ./gen zrules.bin

// Precompiled is Shipped, parsed and checked for AMDGPU. A file that has changed since it was made is read as text.
//
//go:embed zrules.bin
var Precompiled string
