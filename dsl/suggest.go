package dsl

import (
	"cmp"
	"iter"
	"strings"

	"github.com/hbollon/go-edlib"
)

// longestName is above the length of any name worth suggesting.
const longestName = 100

// nearest returns the candidate that word is most likely a slip for, or else the
// shortest that starts with it.
func nearest(word string, candidates []iter.Seq[string]) string {
	if word == "" || len(word) > longestName {
		return ""
	}
	lower := strings.ToLower(word)
	// A candidate must be nearer than least.
	best, least, longer := "", min(max(len(word)/3, 1), 4)+1, ""
	for _, names := range candidates {
		for name := range names {
			if len(name) > len(word) && strings.EqualFold(name[:len(word)], word) {
				// An opcode is often written without its encoding.
				if name[len(word):] == "_e64" && least > 0 {
					best, least = name, 1
				}
				if len(word) > 3 && (longer == "" || len(name) < len(longer)) {
					longer = name
				}
			}
			if gap := len(name) - len(word); gap >= least || -gap >= least || name == word {
				continue
			}
			if distance := edlib.OSADamerauLevenshteinDistance(lower, strings.ToLower(name)); distance < least {
				best, least = name, distance
			}
		}
	}
	return cmp.Or(best, longer)
}
