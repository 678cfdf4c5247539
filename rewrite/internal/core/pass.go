package core

import (
	"slices"

	"rwc/dsl"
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

// Rules are those of one pass, for any processor.
type Rules struct {
	Entries []*dsl.Entry
	Tree    *matcher.Tree
}

// Compile makes the program of the pass with that name.
func Compile(name dsl.Pass, pass *Pass, rules Rules, p target.Processor) *Program {
	specializer := site.SpecializerFor(p)
	program := &Program{Name: name, Policy: &pass.Policy, Tree: rules.Tree.For(specializer)}
	for _, entry := range rules.Entries {
		if !entry.IsTable {
			continue
		}
		table := *entry.Rule().Table
		table.Rows = slices.DeleteFunc(slices.Clone(table.Rows), func(row *dsl.BankRow) bool {
			settled, _ := specializer.Split(&row.Expansion)
			return !specializer.Hold(&row.Expansion, settled)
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
