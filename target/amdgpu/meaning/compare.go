package meaning

import (
	"rwc/mir"
	"rwc/term"
)

// A relation is the set of outcomes for which a compare holds, in the bits that
// mir.Predicate uses for floats.
const (
	equal = 1 << iota
	greater
	less
	unordered
)

func (t table) compares() {
	integerRelations := map[string]mir.Predicate{
		"F": 0, "LT": less, "EQ": equal, "LE": less | equal, "GT": greater, "NE": less | greater, "LG": less | greater,
		"GE": greater | equal, "T": less | equal | greater,
	}
	for name, relation := range integerRelations {
		unsigned := binary(func(a, b value) value { return integerRelation(relation, term.ULt, a, b) })
		signed := binary(func(a, b value) value { return integerRelation(relation, term.SLt, a, b) })
		t.comparesOf(name+"_U", unsigned)
		t.comparesOf(name+"_I", signed)
		t.operation("S_CMPK_"+name+"_U32", withConstant(term.ZExt, unsigned))
		t.operation("S_CMPK_"+name+"_I32", withConstant(term.SExt, signed))
	}
	for predicate, name := range []string{
		"F", "EQ", "GT", "GE", "LT", "LE", "LG", "O", "U", "NLG", "NLE", "NLT", "NGE", "NGT", "NEQ", "TRU",
	} {
		t.comparesOf(name+"_F", func(b *builder, x []value) value {
			return b.floatRelation(term.Const(4, uint64(predicate)), x[0], x[1])
		})
	}
	t.comparesOf("CLASS_F", inClass)
	t.operation("G_IS_FPCLASS llvm.amdgcn.class", inClass)
	t.operation("G_ICMP", integerCompare)
	t.operation("G_FCMP", func(b *builder, x []value) value {
		return term.ZExt(b.floatRelation(x[0], x[1], x[2]), b.bits)
	})

	t.bitwise("G_SELECT", func(_ *builder, x []value) value { return term.Ite(term.NonZero(x[0]), x[1], x[2]) })
	t.operation("S_CSELECT_B32 S_CSELECT_B64", choose)
	t.operation("V_CNDMASK_B32 V_CNDMASK_B16", reversed(choose))
	t.define("V_CNDMASK_B64_PSEUDO", func(b *builder) { b.write(0, term.Ite(term.LaneBit(b.read(3)), b.read(2), b.read(1))) })
	t.operation("S_CMOV_B32 S_CMOV_B64", func(b *builder, x []value) value { return term.Ite(x[1], x[0], b.read(0)) })
}

func choose(_ *builder, x []value) value { return term.Ite(x[2], x[0], x[1]) }

// comparesOf defines the scalar and vector compares of every width, such as V_CMP_LT_U32 for "LT_U".
func (t table) comparesOf(kind string, op operation) {
	for _, width := range []string{"16", "32", "64"} {
		t.operation("S_CMP_"+kind+width+" V_CMP_"+kind+width+" V_CMPX_"+kind+width, op)
	}
}

func integerRelation(relation mir.Predicate, below func(a, b value) value, a, b value) value {
	switch relation {
	case 0:
		return term.Bool(false)
	case equal:
		return term.Eq(a, b)
	case less:
		return below(a, b)
	case greater:
		return below(b, a)
	}
	return term.Not(integerRelation(relation^(less|equal|greater), below, a, b))
}

func integerCompare(b *builder, x []value) value {
	result := term.Bool(false)
	// These are mir.IntEQ and those that follow it, the last four signed.
	for i, relation := range []mir.Predicate{
		equal, less | greater, greater, greater | equal, less, less | equal, greater, greater | equal, less, less | equal,
	} {
		predicate, below := mir.IntEQ+mir.Predicate(i), term.ULt
		if predicate >= mir.IntSGT {
			below = term.SLt
		}
		result = term.Ite(term.Eq(x[0], x[0].Like(uint64(predicate))), integerRelation(relation, below, x[1], x[2]), result)
	}
	if b.promises(mir.SameSign) {
		b.require(term.Eq(term.Sign(x[1]), term.Sign(x[2])))
	}
	return term.ZExt(result, b.bits)
}

func (b *builder) floatRelation(predicate, x, y value) value {
	x, y = b.floatIn(x), b.floatIn(y)
	isLess, isGreater, isUnordered := term.FLt(x, y), term.FLt(y, x), term.Or(term.IsNaN(x), term.IsNaN(y))
	isEqual := term.Not(term.Or(term.Or(isLess, isGreater), isUnordered))
	return anyOf(predicate, isEqual, isGreater, isLess, isUnordered)
}

// anyOf holds if one of the cases does whose bit is set in mask.
func anyOf(mask value, cases ...value) value {
	result := term.Bool(false)
	for i, holds := range cases {
		result = term.Or(result, term.And(term.Bit(mask, i), holds))
	}
	return result
}

func inClass(b *builder, x []value) value {
	v := x[0]
	need(term.IsFloatWidth(v.Bits))
	nan, signalling, infinite, zero, tiny := term.IsNaN(v), term.IsSignalling(v), term.IsInf(v), term.IsFZero(v), term.IsTiny(v)
	normal, denormal := term.Not(term.Or(term.Or(nan, infinite), tiny)), term.And(tiny, term.Not(zero))
	minus, plus := term.Sign(v), term.Not(term.Sign(v))
	return term.ZExt(anyOf(x[1], signalling, term.And(nan, term.Not(signalling)),
		term.And(minus, infinite), term.And(minus, normal), term.And(minus, denormal), term.And(minus, zero),
		term.And(plus, zero), term.And(plus, denormal), term.And(plus, normal), term.And(plus, infinite)), b.bits)
}
