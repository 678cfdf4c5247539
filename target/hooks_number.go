package target

import "rwc/term"

func numberHooks() []*Hook {
	return []*Hook{
		unary("is_pow2", Bool, "Whether exactly one bit of k is set.", func(k *term.Term) *term.Term {
			return term.And(term.NonZero(k), term.Eq(term.And(k, term.Sub(k, k.Like(1))), k.Like(0)))
		}),
		unary("is_mask", Bool, "Whether k is one or more low bits set, and no others.", func(k *term.Term) *term.Term {
			return term.And(term.NonZero(k), term.Eq(term.And(k, term.Add(k, k.Like(1))), k.Like(0)))
		}),
		unary("log2", Int, "The index of the highest set bit of k; -1 for zero.", func(k *term.Term) *term.Term {
			return term.Sub(term.Const(64, uint64(k.Bits)-1), toInt(term.Clz(k)))
		}),
		unary("ctz", Int, "The number of trailing zeros of k.", func(k *term.Term) *term.Term { return toInt(term.Ctz(k)) }),
		unary("clz", Int, "The number of leading zeros of k.", func(k *term.Term) *term.Term { return toInt(term.Clz(k)) }),
		unary("popcount", Int, "The number of set bits of k.", func(k *term.Term) *term.Term { return toInt(term.PopCount(k)) }),
		unary("bitreverse", Bits, "k with its bits in reverse order.", term.BitReverse),
		unary("sext", Int, "k read as a signed number.", func(k *term.Term) *term.Term { return term.SResize(k, 64) }),
		unary("zext", Int, "k read as an unsigned number.", toInt),
		unary("u16", U16, "The low 16 bits of k.", func(k *term.Term) *term.Term { return term.Resize(k, 16) }),
		unary("u32", U32, "k cut or zero-extended to 32 bits.", func(k *term.Term) *term.Term { return term.Resize(k, 32) }),
		unary("u64", U64, "k zero-extended to 64 bits.", toInt),
		binary("min", Int, "The smaller of two ints.", term.SMin),
		binary("max", Int, "The larger of two ints.", term.SMax),
		binary("fits_unsigned", Bool, "Whether a is a b-bit unsigned number.", func(a, bits *term.Term) *term.Term {
			return term.Eq(term.LShr(a, bits), a.Like(0))
		}),
		binary("fits_signed", Bool, "Whether a is a b-bit signed number.", func(a, bits *term.Term) *term.Term {
			return term.Eq(term.AShr(a, term.Sub(bits, bits.Like(1))), term.AShr(a, a.Like(63)))
		}),
	}
}

func toInt(k *term.Term) *term.Term { return term.Resize(k, 64) }

func unary(name string, result Kind, doc string, define func(*term.Term) *term.Term) *Hook {
	return &Hook{
		Name: name, Doc: doc, Params: []Param{{Name: "k", Kind: Bits}}, Result: result,
		Define: func(args []*term.Term) *term.Term { return define(args[0]) },
	}
}

func binary(name string, result Kind, doc string, define func(a, b *term.Term) *term.Term) *Hook {
	return &Hook{
		Name: name, Doc: doc, Params: []Param{{Name: "a", Kind: Int}, {Name: "b", Kind: Int}}, Result: result,
		Define: func(args []*term.Term) *term.Term { return define(args[0], args[1]) },
	}
}
