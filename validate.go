package rwc

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"rwc/check/equiv"
	"rwc/mir"
	"rwc/target"
)

// Validator runs each changed function before and after its rewrites. Its Check
// serves as StreamOptions.Validate. It is safe for concurrent use.
type Validator struct {
	mutex   sync.Mutex
	results []Comparison
}

// Miscompile reports a function that the rules have made behave differently.
type Miscompile struct {
	Function   string
	Difference *equiv.Difference
}

func (m *Miscompile) Error() string {
	return fmt.Sprintf("the rules change what %s does: %s", m.Function, m.Difference)
}

// Check returns a *Miscompile if after may not take the place of before.
func (v *Validator) Check(before, after *mir.Function, p target.Processor) error {
	result := equiv.Compare(p, before, after, equiv.Options{})
	v.mutex.Lock()
	defer v.mutex.Unlock()
	v.results = append(v.results, Comparison{before.Name, result})
	if result.Verdict == equiv.Different {
		return &Miscompile{before.Name, result.Difference}
	}
	return nil
}

// Results lists the functions checked so far, by name.
func (v *Validator) Results() []Comparison {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	return slices.SortedFunc(slices.Values(v.results), func(a, b Comparison) int { return cmp.Compare(a.Function, b.Function) })
}
