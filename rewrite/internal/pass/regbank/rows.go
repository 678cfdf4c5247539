package regbank

import (
	"slices"
	"sync"

	"rwc/dsl"
	"rwc/internal/flow"
	"rwc/internal/refusal"
	"rwc/matcher"
	"rwc/mir"
	"rwc/target"
)

// bankIndex finds the rows that may fit an instruction on one processor.
type bankIndex struct {
	tables   []dsl.Table
	byOpcode [][]*dsl.BankRow
	// byIntrinsic maps the names seen so far to their rows.
	byIntrinsic sync.Map
}

func newBankIndex(tables []dsl.Table) *bankIndex {
	x := &bankIndex{tables: tables}
	for _, table := range tables {
		for _, op := range table.Opcodes {
			x.byOpcode = append(x.byOpcode, make([][]*dsl.BankRow, max(0, int(op)+1-len(x.byOpcode)))...)
			x.byOpcode[op] = append(x.byOpcode[op], table.Rows...)
		}
	}
	return x
}

// rowsFor goes by the name of the intrinsic, if the operand after the results is one that has rows.
func (x *bankIndex) rowsFor(in *mir.Instr, results int) []*dsl.BankRow {
	if results < len(in.Operands) && in.Operands[results].Kind == mir.IntrinsicKind {
		if rows := x.rowsForIntrinsic(in.Operands[results].Text()); len(rows) > 0 {
			return rows
		}
	}
	if int(in.Op) < len(x.byOpcode) {
		return x.byOpcode[in.Op]
	}
	return nil
}

func (x *bankIndex) rowsForIntrinsic(name string) (rows []*dsl.BankRow) {
	if known, ok := x.byIntrinsic.Load(name); ok {
		return known.([]*dsl.BankRow)
	}
	for i := range x.tables {
		if x.tables[i].CoversIntrinsic(name) {
			rows = append(rows, x.tables[i].Rows...)
		}
	}
	x.byIntrinsic.Store(name, rows)
	return rows
}

// bankedOperand is an explicit register operand, and the cell that it was last matched with.
type bankedOperand struct {
	index int
	bank  mir.Bank
	typ   mir.Type
	cell  *dsl.Cell
}

func (b *banker) collectOperands(in *mir.Instr) {
	f := b.Flow.Func
	b.regs, b.results = b.regs[:0], 0
	for i := range in.Operands {
		o := &in.Operands[i]
		if !o.IsReg() || o.Is(mir.Implicit) {
			continue
		}
		found := bankedOperand{index: i}
		if o.IsVirtual() && f.Reg(o.Reg).Class == 0 {
			found.bank, found.typ = f.Reg(o.Reg).Bank, f.Reg(o.Reg).Type
		} else {
			found.bank, found.typ = target.RegBank(b.Flow.Processor, f, o.Reg), target.TypeOf(f, *o)
		}
		if b.regs = append(b.regs, found); o.IsDef() {
			b.results++
		}
	}
}

// chooseRow returns the first row that fits. If none does, it tries again with
// the scalar results that have another bank already, which a copy can reach.
func (b *banker) chooseRow(rows []*dsl.BankRow, in *mir.Instr) *dsl.BankRow {
	for _, yielding := range [...]int{0, b.results} {
		for _, row := range rows {
			if b.cellsFit(row, yielding) && (len(row.Guards) == 0 || b.guardsHold(row, in)) {
				return row
			}
		}
	}
	return nil
}

func (b *banker) cellsFit(row *dsl.BankRow, yielding int) bool {
	if row.NumResults < 0 {
		return fit(row.Cells, b.regs, yielding)
	}
	return fit(row.Cells[row.NumResults:], b.regs[b.results:], 0) && fit(row.Cells[:row.NumResults], b.regs[:b.results], yielding)
}

// fit gives each operand its cell. The first few may ignore the banks of a cell that yields.
func fit(cells []dsl.Cell, operands []bankedOperand, yielding int) bool {
	next := 0
	for c := range cells {
		cell, end := &cells[c], next+1
		if cell.Repeats {
			end = len(operands) - (len(cells) - 1 - c)
		}
		if end < next || end > len(operands) {
			return false
		}
		for ; next < end; next++ {
			o := &operands[next]
			if cell.Type != 0 && cell.Type != o.typ || !cell.From.Has(o.bank) && !(cell.Yields && next < yielding && o.typ != 0) {
				return false
			}
			o.cell = cell
		}
	}
	return next == len(operands)
}

func (b *banker) guardsHold(row *dsl.BankRow, in *mir.Instr) bool {
	names := slices.Grow(b.names[:0], len(row.Names))[:len(row.Names)]
	for _, o := range b.regs {
		if o.cell.Slot >= 0 {
			names[o.cell.Slot] = matcher.Bound{IsSet: true, Value: flow.ValueOf(in, o.index)}
		}
	}
	b.names = names
	b.Site.Enter(&row.Expansion, in, names)
	return b.Site.FalseGuard(row.Guards) == nil
}

// probeTable reports an instruction for which the probed table has rows, but not the chosen one.
func (b *banker) probeTable(rows []*dsl.BankRow, chosen *dsl.BankRow, in *mir.Instr) {
	first := slices.IndexFunc(rows, func(row *dsl.BankRow) bool { return row.Rule == b.Probe.Rule })
	if first < 0 || chosen != nil && chosen.Rule == b.Probe.Rule {
		return
	}
	miss := refusal.Refusal{
		Variant: &matcher.Variant{Expansion: &dsl.Expansion{Rule: b.Probe.Rule}}, Root: in, Binding: &matcher.Binding{Instrs: []*mir.Instr{in}},
		Cause: refusal.Malformed, Reason: "no row fits these banks and types with its guard true",
	}
	if chosen != nil && slices.Index(rows, chosen) < first {
		miss.Cause, miss.Reason = refusal.Preempted, chosen.Rule.Name+" comes first and fires here"
	}
	b.Probe.OnMiss(&miss)
}
