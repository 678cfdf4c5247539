package typing

import (
	"iter"
	"slices"

	"rwc/dsl"
	"rwc/mir"
	"rwc/target"
)

// RowUse is one kind of instruction that a row of a bank table may fit.
type RowUse struct {
	Row    *dsl.BankRow
	Opcode mir.Opcode
	// Intrinsic is empty unless the table names the instruction by that.
	Intrinsic string
	// Results and Sources have a cell for each register operand.
	Results, Sources []dsl.Cell
}

// The most operands that a repeating cell is taken to stand for, and the most results, where the opcode does not say.
const maxRepeats, maxOpenResults = 4, 2

// RowUses yields each opcode and intrinsic of a row's table, with each way to share the cells among its registers.
func RowUses(row *dsl.BankRow, p target.Processor) iter.Seq[RowUse] {
	table := row.Rule.Table
	var heads []RowUse
	for _, op := range table.Opcodes {
		if p.Has(op) {
			heads = append(heads, RowUse{Row: row, Opcode: op})
		}
	}
	for _, name := range p.(target.Checkable).Scaffold().Intrinsics() {
		if table.CoversIntrinsic(name) {
			heads = append(heads, RowUse{Row: row, Opcode: p.(target.Checkable).Scaffold().Intrinsic, Intrinsic: name})
		}
	}
	return func(yield func(RowUse) bool) {
		for _, use := range heads {
			desc := p.Describe(use.Opcode)
			for use.Results, use.Sources = range layouts(row, max(maxRepeats, len(desc.Operands))) {
				if use.suits(desc) && !yield(use) {
					return
				}
			}
		}
	}
}

// layouts yields the cells of the results and of the sources, with the repeating ones written out up to that many times.
func layouts(row *dsl.BankRow, repeats int) iter.Seq2[[]dsl.Cell, []dsl.Cell] {
	return func(yield func(results, sources []dsl.Cell) bool) {
		if row.NumResults >= 0 {
			for _, results := range repetitions(row.Cells[:row.NumResults], maxOpenResults) {
				for _, sources := range repetitions(row.Cells[row.NumResults:], repeats) {
					if !yield(results, sources) {
						return
					}
				}
			}
			return
		}
		for _, cells := range repetitions(row.Cells, maxOpenResults+repeats) {
			// A cell that reads a lane, or asks for a waterfall loop, is that of a source.
			for n := 0; n <= min(maxOpenResults, len(cells)) && (n == 0 || cells[n-1].Repair == dsl.ByCopy); n++ {
				if !yield(cells[:n], cells[n:]) {
					return
				}
			}
		}
	}
}

func repetitions(cells []dsl.Cell, most int) (all [][]dsl.Cell) {
	i := slices.IndexFunc(cells, func(c dsl.Cell) bool { return c.Repeats })
	if i < 0 {
		return [][]dsl.Cell{cells}
	}
	for n := range most + 1 {
		all = append(all, slices.Concat(cells[:i], slices.Repeat(cells[i:i+1], n), cells[i+1:]))
	}
	return all
}

func (u RowUse) suits(desc *mir.Desc) bool {
	count := len(u.Results) + len(u.Sources)
	registers := len(slices.DeleteFunc(slices.Clone(desc.Operands), func(o mir.OperandDesc) bool { return isField(desc, o) }))
	switch {
	case u.isPHI():
		return len(u.Results) == 1 && len(u.Sources) > 0
	case desc.Is(mir.Variadic):
		return len(u.Results) >= desc.NumDefs && (!desc.Is(mir.Generic) || count >= registers)
	case desc.Is(mir.Generic), u.Opcode == mir.COPY:
		return len(u.Results) == desc.NumDefs && count == registers
	}
	// Any source may be an immediate.
	return len(u.Results) == desc.NumDefs && count <= registers
}

func (u RowUse) isPHI() bool { return (&mir.Instr{Op: u.Opcode}).IsPHI() }

func isField(desc *mir.Desc, o mir.OperandDesc) bool {
	return desc.Is(mir.Generic) && o.TypeIndex < 0 && o.TakesImm
}

// Name is that of the intrinsic, or else of the opcode.
func (u RowUse) Name(t target.Target) string {
	if u.Intrinsic != "" {
		return u.Intrinsic
	}
	return t.OpcodeName(u.Opcode)
}

// Instr returns the instruction with new registers, and without its other operands. The sources come last.
func (u RowUse) Instr(f *mir.Function) *mir.Instr {
	var operands []mir.Operand
	for range u.Results {
		operands = append(operands, mir.Result(f.NewReg(mir.RegInfo{})))
	}
	if u.Intrinsic != "" {
		operands = append(operands, mir.Spelt(mir.IntrinsicKind, u.Intrinsic))
	}
	for range u.Sources {
		operands = append(operands, mir.Use(f.NewReg(mir.RegInfo{})))
	}
	return f.NewInstr(u.Opcode, operands...)
}

// SourceBanks lists the banks that a source may be in when its cell fits. Only a value that
// comes round a loop to a PHI has no bank yet, and it may differ between lanes.
func (u RowUse) SourceBanks(cell dsl.Cell, p target.Processor) []mir.Bank {
	scaffold := p.(target.Checkable).Scaffold()
	return slices.DeleteFunc(slices.Clone(scaffold.Banks), func(bank mir.Bank) bool {
		return !cell.From.Has(bank) && !(u.isPHI() && cell.From.Has(0) && bank == scaffold.Vector.Bank)
	})
}
