// Package rules holds the shipped .rules files, a folder for each pass.
package rules

import "embed"

// Shipped is the folders of this package.
//
//go:embed */*.rules
var Shipped embed.FS
