package meaning

import (
	"strings"

	"rwc/mir"
	"rwc/target"
	"rwc/target/amdgpu/isa"
	"rwc/term"
)

const dualPrefix = "V_DUAL_"

// dual is two vector instructions issued as one, such as V_DUAL_MOV_B32_e32_X_FMAMK_F32_gfx11.
// Its operands are the two results, then the sources of each in their own order.
func dual(b *builder) {
	pair, _, _ := strings.Cut(strings.TrimPrefix(b.desc.Name, dualPrefix), "_gfx1")
	first, second, _ := strings.Cut(pair, "_X_")
	next := 2
	for result, name := range [...]string{first, second} {
		op, ok := isa.Opcode("V_" + name)
		need(ok)
		indexes := []int{result}
		for range len(isa.Describe(op).Operands) - 1 {
			indexes, next = append(indexes, next), next+1
		}
		b.include(op, indexes)
	}
	need(next == len(b.desc.Operands))
}

// include adds the outputs that op would have on the given operands.
func (b *builder) include(op mir.Opcode, indexes []int) {
	in := &mir.Instr{Op: op}
	for _, i := range indexes {
		in.Operands = append(in.Operands, *b.operand(i))
	}
	part := b.build(b.f, in)
	need(part.meaning.Opaque == "")
	b.readMode = b.readMode || part.readMode
	own := func(p target.Place) target.Place {
		if p.Kind == target.InOperand {
			p.Index = indexes[p.Index]
		}
		return p
	}
	rename := term.Substitution(func(v value) value { return b.input(own(part.meaning.Inputs[v.Value])) })
	for _, out := range part.meaning.Outputs {
		b.meaning.Outputs = append(b.meaning.Outputs, target.Output{Place: own(out.Place), Value: rename(out.Value)})
	}
}
