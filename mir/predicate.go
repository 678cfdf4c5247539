package mir

import "slices"

// Predicate is the relation that a generic compare tests, in LLVM's numbering.
type Predicate uint8

// The floating-point predicates. Bit 0 is "equal", 1 "greater", 2 "less" and 3 "unordered".
const (
	FloatFalse Predicate = iota
	FloatOEQ
	FloatOGT
	FloatOGE
	FloatOLT
	FloatOLE
	FloatONE
	FloatORD
	FloatUNO
	FloatUEQ
	FloatUGT
	FloatUGE
	FloatULT
	FloatULE
	FloatUNE
	FloatTrue
)

// The integer predicates.
const (
	IntEQ Predicate = iota + 32
	IntNE
	IntUGT
	IntUGE
	IntULT
	IntULE
	IntSGT
	IntSGE
	IntSLT
	IntSLE
)

var (
	floatPredicates = [...]string{
		"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
		"uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true",
	}
	intPredicates = [...]string{"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"}
)

// ParsePredicate reads the two words of "intpred(eq)" or "floatpred(oeq)".
func ParsePredicate(kind, name string) (Predicate, bool) {
	switch kind {
	case "intpred":
		i := slices.Index(intPredicates[:], name)
		return IntEQ + Predicate(i), i >= 0
	case "floatpred":
		i := slices.Index(floatPredicates[:], name)
		return Predicate(i), i >= 0
	}
	return 0, false
}

// IsFloat reports whether p compares floating-point numbers.
func (p Predicate) IsFloat() bool { return p <= FloatTrue }

// Name is the bare word, such as "eq".
func (p Predicate) Name() string {
	switch {
	case p.IsFloat():
		return floatPredicates[p]
	case p >= IntEQ && p <= IntSLE:
		return intPredicates[p-IntEQ]
	}
	return "unknown"
}

// String spells p as MIR does, such as "intpred(eq)".
func (p Predicate) String() string {
	if p.IsFloat() {
		return "floatpred(" + p.Name() + ")"
	}
	return "intpred(" + p.Name() + ")"
}
