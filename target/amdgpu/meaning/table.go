package meaning

import (
	"slices"
	"strings"
	"sync"

	"rwc/mir"
	"rwc/target/amdgpu/isa"
)

// definition builds the whole meaning of an instruction.
type definition func(b *builder)

// operation computes one result, of b.bits bits, from the sources. A carry or a
// condition is one more source, and a second result goes to b.flag.
type operation func(b *builder, x []value) value

// table maps intrinsics, and opcodes without the words for their encoding, to definitions.
type table map[string]definition

var definitions = sync.OnceValue(newTable)

// Prepare fills the table of meanings now, instead of when one is first asked for.
func Prepare() { definitions() }

func newTable() table {
	t := make(table, 2048)
	t.integers()
	t.bitOperations()
	t.compares()
	t.floats()
	t.floatExtremes()
	t.conversions()
	t.smallFloats()
	t.mixedPrecision()
	t.dotProducts()
	t.estimates()
	t.moves()
	t.aggregates()
	t.crossLane()
	t.permutations()
	t.controlFlow()
	t.memory()
	t.atomics()
	t.buffers()
	t.transposedLoads()
	t.effects()
	t.waveModes()
	t.stack()
	return t
}

// define gives a definition to each of the space-separated names.
func (t table) define(names string, d definition) {
	for name := range strings.FieldsSeq(names) {
		t[name] = d
	}
}

// operation defines the names as op in the frame that suits each.
func (t table) operation(names string, op operation) {
	t.define(names, func(b *builder) {
		switch {
		case b.desc.Is(mir.Generic):
			b.generic(op)
		case b.desc.In(isa.VOP3P):
			b.packed(op)
		case b.desc.In(isa.SALU):
			b.scalar(op)
		default:
			b.vector(op)
		}
	})
}

func unary(f func(a value) value) operation {
	return func(_ *builder, x []value) value { return f(x[0]) }
}

func binary(f func(a, b value) value) operation {
	return func(_ *builder, x []value) value { return f(x[0], x[1]) }
}

// reversed swaps the first two sources.
func reversed(op operation) operation {
	return func(b *builder, x []value) value {
		x[0], x[1] = x[1], x[0]
		return op(b, x)
	}
}

// chain is outer(inner(x0, x1), x2).
func chain(inner, outer operation) operation {
	return func(b *builder, x []value) value { return outer(b, []value{inner(b, x[:2:2]), x[2]}) }
}

var (
	encodingWords = []string{
		"e32", "e64", "sdwa", "dpp", "t16", "fake16", "opsel", "gfx9", "gfx11", "nosdst",
		"pseudo", "term", "soft", "ec", "ci", "agpr", "mac", "vgprcd", "twoaddr", "threeaddr",
	}
	addressingWords = []string{"SADDR", "SVS", "ST", "OFFEN", "OFFSET", "IDXEN", "BOTHEN", "exact", "ADDR64", "VBUFFER", "IMM", "SGPR", "RTN"}
)

// stem is the opcode's name without the words that its operands make plain.
func stem(d *isa.Instr) string {
	name, _, _ := strings.Cut(d.Name, "_dpp8") // LLVM has these only by generation
	return strings.Join(slices.DeleteFunc(strings.Split(name, "_"), func(word string) bool {
		return slices.Contains(encodingWords, word) || d.In(isa.Memory) && slices.Contains(addressingWords, word)
	}), "_")
}

// lookUp names the instruction and returns its definition, if it has one.
func (b *builder) lookUp() definition {
	if b.desc == nil || len(b.in.Explicit()) < len(b.desc.Operands) && !b.desc.Is(mir.Variadic) {
		return nil
	}
	if strings.HasPrefix(b.desc.Name, dualPrefix) {
		return dual
	}
	b.name = stem(b.desc)
	if b.desc.In(isa.MAI|isa.WMMA|isa.SWMMAC) && b.desc.Src[1] >= 0 {
		return matrixProduct
	}
	if intrinsic := b.intrinsic(); intrinsic != "" {
		b.name = intrinsic
	}
	if d := definitions()[b.name]; d != nil || !b.desc.Is(mir.Meta|mir.Debug) || b.desc.Is(mir.Terminator) || b.desc.NumDefs > 0 {
		return d
	}
	return func(*builder) {}
}

func (b *builder) intrinsic() string {
	if i := b.in.NumDefs(); i < len(b.in.Operands) && b.in.Operands[i].Kind == mir.IntrinsicKind {
		return b.in.Operands[i].Text()
	}
	return ""
}
