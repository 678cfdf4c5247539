package core

import (
	"slices"
	"sync"

	"rwc/dsl"
	"rwc/internal/flow"
	"rwc/internal/policy"
	"rwc/internal/site"
	"rwc/matcher"
	"rwc/mir"
	"rwc/target"
)

// Pass is a policy and, for a lowering pass, a driver.
type Pass struct {
	Policy policy.Policy
	// NewDriver is called once for each processor. It is nil for a pass that runs to a fixed point.
	NewDriver func(*Program) Driver
}

// Driver lowers the Core's function. It returns the instruction that no rule covers, or nil.
// It is called from several goroutines.
type Driver func(*Core) (stuck *mir.Instr)

// Program is one pass's rules, compiled for one processor. It leaves out the
// expansions and the rows that the processor alone rules out.
type Program struct {
	Name   dsl.Pass
	Policy *policy.Policy
	Driver Driver
	Tree   *matcher.Tree
	Tables []dsl.Table
}

// Compile makes the program of the pass with that name.
func Compile(name dsl.Pass, pass *Pass, rules []*dsl.Entry, p target.Processor) *Program {
	var mutex sync.Mutex
	nowhere := site.New(&flow.Flow{Processor: p})
	specialize := func(e *dsl.Expansion) ([]dsl.Expr, bool) {
		mutex.Lock()
		defer mutex.Unlock()
		return nowhere.Specialize(e)
	}
	program := &Program{Name: name, Policy: &pass.Policy, Tree: matcher.Compile(p, rules, specialize)}
	for _, entry := range rules {
		if !entry.IsTable {
			continue
		}
		table := *entry.Rule().Table
		table.Rows = slices.DeleteFunc(slices.Clone(table.Rows), func(row *dsl.BankRow) bool {
			_, suits := specialize(&row.Expansion)
			return !suits
		})
		program.Tables = append(program.Tables, table)
	}
	if pass.NewDriver != nil {
		program.Driver = pass.NewDriver(program)
	}
	return program
}

// BlocksInOrder puts each block after those that dominate it, and the unreachable ones last.
func BlocksInOrder(f *mir.Function) []*mir.Block {
	if len(f.Blocks) == 1 {
		return f.Blocks
	}
	if reached := f.ReversePostOrder(); len(reached) == len(f.Blocks) {
		return reached
	}
	return slices.Concat(f.ReversePostOrder(), slices.DeleteFunc(slices.Clone(f.Blocks), f.Reachable))
}
