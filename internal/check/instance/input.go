package instance

import (
	"slices"

	"rwc/internal/check/vcgen"
	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// input defines a register that the pattern reads, in one of the ways that hooks
// look for. With the preset arguments it holds the value that the search found.
func (b *builder) input(info mir.RegInfo, value vcgen.Value) mir.Operand {
	if b.table != nil {
		info.Bank = b.someBank(info.Type)
	}
	bank, bits := b.bankOf(info), b.bitsOf(info)
	preset := make([]uint64, words(value.Bits()))
	for i := range preset {
		preset[i] = b.valueOf(value.Slice(i*wordBits, (i+1)*wordBits))
	}
	u := b.unit(bank)
	if bank == 0 {
		u = &b.scaffold.Vector
	}
	if b.wantsUniform(value) {
		u = &b.scaffold.Scalar
	}
	zeros, ones := b.forcedBits(value)
	isMask := info.Class != 0 && !b.p.IsPerLane(bank) && bits == b.p.Lanes()
	switch {
	case isMask && b.asksAboutCode() && b.oneIn(2):
		return b.laneMask(info, preset[0]&1)
	case bits <= 64 && (b.hostile(12) || b.constantInputs && !b.oneIn(3)):
		return b.materialize(info, b.valueOf(value))
	case zeros|ones != 0 && info.Bank != b.p.LaneMaskBank():
		return b.masked(info, u, preset, zeros, ones)
	case b.hostile(16) && info.Class != 0:
		return b.define(info, mir.ImplicitDef)
	case b.partInputs && info.Class != 0 && info.Type == 0 && bits == wordBits:
		pair := b.argument(b.classed(bank, 2*wordBits), u, slices.Repeat(preset, 2))
		pair.Sub, _ = b.p.SubRegAt(b.random.IntN(2)*wordBits, wordBits)
		return b.define(info, mir.COPY, pair)
	}
	return b.argument(info, u, preset)
}

func (b *builder) someBank(t mir.Type) mir.Bank {
	banks := []mir.Bank{b.scaffold.Scalar.Bank, b.scaffold.Vector.Bank}
	if t == mir.Scalar(1) {
		banks[1] = b.p.LaneMaskBank()
	}
	if b.table.TrustsUniform() {
		return banks[0]
	}
	return banks[b.random.IntN(2)]
}

// wantsUniform picks whether a vector input is a copy of a scalar: mostly so if a premise compares its lanes.
func (b *builder) wantsUniform(value vcgen.Value) bool {
	compared := false
	term.Walk(func(t *term.Term) {
		if t.Op == term.OpAtLane {
			term.Walk(func(part *term.Term) { compared = compared || slices.Contains(value, part) }, t.Args[0])
		}
	}, b.vc.Premises...)
	if compared {
		return !b.oneIn(4)
	}
	return b.hostile(5)
}

// asksAboutCode reports whether the rule has a hook that looks at how values are made.
func (b *builder) asksAboutCode() bool {
	return slices.ContainsFunc(b.vc.Variables, func(v vcgen.Variable) bool { return v.Kind == vcgen.Answer })
}

// forcedBits finds the bits of an input that the hooks' answers say are 0 and 1.
func (b *builder) forcedBits(value vcgen.Value) (zeros, ones uint64) {
	if len(value) != 1 || len(b.vc.BitFacts) == 0 {
		return 0, 0
	}
	input := value[0]
	// A fact about a value that the pattern computes is met by fixing the inputs' bits that it turns on.
	facts := term.Substitution(func(v *term.Term) *term.Term {
		if v.Value == input.Value {
			return v
		}
		return v.Like(b.values[v.Value])
	})(b.oneLane(term.All(b.vc.BitFacts...)))
	found := b.values[input.Value] & term.Mask(input.Bits)
	for bit := range input.Bits {
		if facts.Eval(func(int) uint64 { return found ^ 1<<bit }) == 0 {
			zeros, ones = zeros|1<<bit&^found, ones|1<<bit&found
		}
	}
	return zeros, ones
}

// masked is an argument with some bits cleared and some set.
func (b *builder) masked(info mir.RegInfo, u *target.Unit, preset []uint64, zeros, ones uint64) mir.Operand {
	bits := b.bitsOf(info)
	if info.Class == 0 {
		integer := mir.RegInfo{Bank: info.Bank, Type: mir.Scalar(bits)}
		o := b.define(integer, b.generic("G_AND"), b.argument(integer, u, preset), b.materialize(integer, ^zeros))
		if ones != 0 {
			o = b.define(integer, b.generic("G_OR"), o, b.materialize(integer, ones))
		}
		return b.cast(o, info)
	}
	word := b.classed(u.Bank, wordBits)
	parts := make([]mir.Operand, words(bits))
	for i := range parts {
		parts[i] = b.define(word, u.And, mir.Imm(int64(int32(^zeros>>(i*wordBits)))), b.argument(word, u, preset[i:i+1]))
		if set := int32(ones >> (i * wordBits)); set != 0 {
			parts[i] = b.define(word, u.Or, mir.Imm(int64(set)), parts[i])
		}
	}
	if len(parts) > 1 {
		return b.sequence(info, parts...)
	}
	if bits < wordBits {
		parts[0].Sub, _ = b.p.SubRegAt(0, bits)
	}
	return b.define(info, mir.COPY, parts[0])
}

// laneMask is the result of a vector compare, perhaps of scalars, or of a select between all lanes and none.
func (b *builder) laneMask(info mir.RegInfo, bit uint64) mir.Operand {
	mask := mir.RegInfo{Class: b.p.ClassFor(b.p.LaneMaskBank(), 1)}
	if b.oneIn(3) {
		b.setCondition(bit)
		return b.define(info, mir.COPY, b.define(mask, b.scaffold.MaskSelect, mir.Imm(-1), mir.Imm(0)))
	}
	from := &b.scaffold.Vector
	if b.oneIn(3) {
		from = &b.scaffold.Scalar
	}
	return b.define(info, mir.COPY, b.define(mask, b.scaffold.Vector.Less, b.comparands(b.scaffold.Vector.Bank, from, bit)...))
}

// comparands are two arguments of which, as preset, the first is less if bit is 1.
func (b *builder) comparands(bank mir.Bank, u *target.Unit, bit uint64) []mir.Operand {
	word := b.classed(bank, wordBits)
	return []mir.Operand{b.argument(word, u, []uint64{0}), b.argument(word, u, []uint64{bit})}
}

// setCondition compares two arguments, so that as preset SCC is bit.
func (b *builder) setCondition(bit uint64) {
	b.emit(b.scaffold.Scalar.Less, b.comparands(b.scaffold.Scalar.Bank, &b.scaffold.Scalar, bit)...)
}
