package instance

import (
	"math/rand/v2"
	"strconv"
	"strings"

	"rwc/dsl"
	"rwc/internal/check/typing"
	"rwc/internal/check/vcgen"
	"rwc/mir"
	"rwc/target"
)

// OfTable builds an instruction that a bank table is for, whose sources have
// banks and whose results have none. It returns nil if it finds none this time.
func OfTable(rule *dsl.Rule, p target.Processor, random *rand.Rand) *Instance {
	// A rule of the pass before has no banks in its type assignments.
	e := &dsl.Expansion{Rule: &dsl.Rule{Pass: dsl.Divergence}}
	table := rule.Table
	if i := random.IntN(len(table.Opcodes) + len(table.Intrinsics)); i < len(table.Opcodes) {
		matchOpcode(e, p, table.Opcodes[i])
	} else {
		matchIntrinsic(e, p, table.Intrinsics[i-len(table.Opcodes)], table.Rows[random.IntN(len(table.Rows))])
	}
	if e.Pattern == nil {
		return nil
	}
	for s := range typing.Shuffled(e, p, random) {
		for _, c := range vcgen.All(s) {
			if values, ok := c.Search(random, guardMoves, c.Active()); ok {
				b := newBuilder(s, c, values, Plain, random)
				b.table = table
				return b.build()
			}
		}
		break
	}
	return nil
}

func addHole(e *dsl.Expansion, isList bool, t mir.Type) {
	hole := dsl.Hole{Kind: dsl.ValueHole, Slot: dsl.Slot(len(e.Names)), From: -1, Shape: mir.RegInfo{Type: t}}
	name := dsl.Name{Text: "%" + strconv.Itoa(len(e.Names))}
	if isList {
		hole.Kind, name.Kind = dsl.ListHole, dsl.ListName
	}
	e.Names, e.Root().Operands = append(e.Names, name), append(e.Root().Operands, hole)
}

func matchOpcode(e *dsl.Expansion, p target.Processor, op mir.Opcode) {
	desc := p.Describe(op)
	splits := desc.Name == "G_UNMERGE_VALUES"
	if desc.Is(mir.Variadic) && (!desc.Is(mir.Generic) || desc.NumDefs != 1 || len(desc.Operands) != 2) {
		return
	}
	e.Pattern = []dsl.Match{{Opcode: op, NumDefs: desc.NumDefs, ConditionFrom: -1}}
	for i := range desc.Operands {
		addHole(e, desc.Is(mir.Variadic) && (i == 0) == splits, 0)
	}
}

// matchIntrinsic learns the operands from a row, since nothing else lists them.
func matchIntrinsic(e *dsl.Expansion, p target.Processor, name string, row *dsl.BankRow) {
	op, _ := p.Opcode("G_INTRINSIC")
	if row.NumResults < 1 || strings.HasSuffix(name, "*") {
		return
	}
	e.Pattern = []dsl.Match{{Opcode: op, NumDefs: row.NumResults, ConditionFrom: -1}}
	for i, cell := range row.Cells {
		if addHole(e, false, cell.Type); i == row.NumResults-1 {
			e.Root().Operands = append(e.Root().Operands, dsl.Hole{Kind: dsl.ExactHole, Exact: mir.Spelt(mir.IntrinsicKind, name)})
		}
	}
}
