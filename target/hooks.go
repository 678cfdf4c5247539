package target

import (
	"slices"
	"sync"
)

// CoreHooks lists the hooks that mean the same on every target.
func CoreHooks() []*Hook { return coreHooks() }

var coreHooks = sync.OnceValue(func() []*Hook {
	return slices.Concat(numberHooks(), valueHooks(), factHooks(), shapeHooks(), memoryHooks(), partHooks(), originHooks(), contextHooks())
})

// Answer is how a Bool hook says yes or no.
func Answer(yes bool) uint64 {
	if yes {
		return 1
	}
	return 0
}
