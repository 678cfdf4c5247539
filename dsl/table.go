package dsl

import (
	"slices"
	"strings"

	"rwc/mir"
)

// Table is a checked `banks` declaration.
type Table struct {
	Opcodes []mir.Opcode
	// Intrinsics are names; one that ends in "*" stands for all that begin so.
	Intrinsics []string
	// Rows are in the order in which they are tried.
	Rows []*BankRow
}

// CoversIntrinsic reports whether the table is for the intrinsic of that name.
func (t *Table) CoversIntrinsic(name string) bool {
	for _, head := range t.Intrinsics {
		if prefix, open := strings.CutSuffix(head, "*"); head == name || open && strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}

// TrustsUniform reports whether some row trusts the program to give all lanes one value.
func (t *Table) TrustsUniform() bool {
	return slices.ContainsFunc(t.Rows, func(row *BankRow) bool {
		return slices.ContainsFunc(row.Cells, func(cell Cell) bool { return cell.Repair == ByFirstLane })
	})
}

// BankRow gives a bank to each register operand of an instruction.
type BankRow struct {
	// Expansion holds the row's text as its Label, and its names and guards. It
	// has no pattern and no steps.
	Expansion
	Pos Pos
	// Cells are for the results and then the sources.
	Cells []Cell
	// NumResults counts the cells before the "=", and is -1 if there is none.
	// At most one cell on each side repeats.
	NumResults int
}

// Cell is what a row says of one register operand.
type Cell struct {
	// From lists the banks in which the operand fits the row, and Type, if set, is its type.
	From BankSet
	Type mir.Type
	// To is the bank that the instruction needs; zero leaves the operand as it is.
	To     mir.Bank
	Repair Repair
	// Yields marks a result that may be in another bank if no other row fits.
	Yields  bool
	Repeats bool
	// Slot names the operand for the guards, or is negative.
	Slot Slot
}

// BankSet has a bit for each bank, and bit zero for a register that has none yet.
type BankSet uint64

// AllBanks holds every bank.
const AllBanks = ^BankSet(0)

// Has reports whether the bank is in the set.
func (s BankSet) Has(bank mir.Bank) bool { return s>>bank&1 != 0 }

// Repair is how an operand gets to the bank that it needs.
type Repair uint8

// The repairs.
const (
	ByCopy      Repair = iota
	ByFirstLane        // a copy that the rules turn into a read of the first active lane
	ByWaterfall        // a loop that runs the instruction once for each value
)
