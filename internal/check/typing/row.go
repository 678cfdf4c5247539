package typing

import (
	"slices"
	"strconv"

	"rwc/dsl"
	"rwc/mir"
	"rwc/target"
)

// CanBeRewritten reports whether the cells tell all the operands that AsRewrite needs.
func (u RowUse) CanBeRewritten(t target.Target) bool {
	return t.Describe(u.Opcode).Is(mir.Generic) || u.Opcode == mir.COPY || u.isPHI()
}

// AsRewrite states what the row does as an expansion. Its pattern is the instruction with results
// that have no bank yet, and so have a value in each lane. Its replacement is the repairs, and the
// instruction in the row's banks. The sources are in the given banks.
func (u RowUse) AsRewrite(banks []mir.Bank, p target.Processor) *dsl.Expansion {
	e := u.Row.Expansion
	e.Names, e.Label = slices.Clone(e.Names), u.Name(p)+", "+u.Row.Label
	e.Pattern = []dsl.Match{{Opcode: u.Opcode, NumDefs: len(u.Results), ConditionFrom: -1}}
	match, emit := &e.Pattern[0], &dsl.Emit{Opcode: u.Opcode}
	addHole := func(cell dsl.Cell, bank mir.Bank) dsl.Ref {
		if cell.Slot < 0 {
			cell.Slot = dsl.Slot(len(e.Names))
			e.Names = append(e.Names, dsl.Name{Text: "%" + strconv.Itoa(len(match.Operands))})
		}
		match.Operands = append(match.Operands, dsl.Hole{
			Kind: dsl.ValueHole, Slot: cell.Slot, From: -1, Shape: mir.RegInfo{Bank: bank, Type: cell.Type}, Text: e.Names[cell.Slot].Text,
		})
		return dsl.Ref{Slot: cell.Slot}
	}
	passOn := func() { emit.Sources = append(emit.Sources, dsl.Source{Ref: addHole(dsl.Cell{Slot: -1}, 0)}) }
	desc := p.Describe(u.Opcode)
	passOnFields := func() {
		for len(match.Operands) < len(desc.Operands) && isField(desc, desc.Operands[len(match.Operands)]) {
			passOn()
		}
	}
	for _, cell := range u.Results {
		if cell.To == 0 {
			cell.To = p.(target.Checkable).Scaffold().Vector.Bank
		}
		emit.Results = append(emit.Results, dsl.Result{Ref: addHole(cell, 0), Bank: cell.To})
	}
	if u.Intrinsic != "" {
		name := mir.Spelt(mir.IntrinsicKind, u.Intrinsic)
		match.Operands = append(match.Operands, dsl.Hole{Kind: dsl.ExactHole, Exact: name})
		emit.Sources = append(emit.Sources, dsl.Source{Kind: dsl.ExactSource, Exact: name})
	}
	for i, cell := range u.Sources {
		passOnFields()
		source := dsl.Source{Ref: addHole(cell, banks[i])}
		if cell.To != 0 && cell.To != banks[i] {
			e.Steps = append(e.Steps, &dsl.Emit{Opcode: mir.COPY, Results: []dsl.Result{{Ref: source.Ref, Bank: cell.To}}, Sources: []dsl.Source{source}})
		}
		if emit.Sources = append(emit.Sources, source); u.isPHI() {
			passOn()
		}
	}
	passOnFields()
	e.Steps = append(e.Steps, emit)
	return &e
}
