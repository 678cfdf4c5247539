package term

// maxAddends stops Addends early in a sum that reuses its parts.
const maxAddends = 16

// Addends takes a sum apart, and adds up its constants.
func Addends(t *Term) (terms []*Term, offset uint64) {
	for todo := []*Term{t}; len(todo) > 0; {
		switch t, todo = todo[0], todo[1:]; {
		case t.Op == OpConst:
			offset += t.Value
		case t.Op == OpAdd && len(terms)+len(todo) < maxAddends:
			todo = append(todo, t.Args...)
		default:
			terms = append(terms, t)
		}
	}
	return terms, offset & Mask(t.Bits)
}

// Sum adds up terms of that many bits.
func Sum(bits int, terms ...*Term) *Term {
	sum := Const(bits, 0)
	for _, t := range terms {
		sum = Add(sum, t)
	}
	return sum
}
