package term

// Batch is the memory in which a Func computes many cases at once. It works on columns, each
// of which has a value for every case, or just one if that is the same in all.
type Batch struct {
	columns, memory [][]uint64
}

// CallEach is Call for the cases in the variables' columns. The result holds until the batch is used again.
func (f *Func) CallEach(b *Batch, variables [][]uint64) []uint64 {
	columns := append(b.columns[:0], variables[:f.variables]...)
	for i := range f.constants {
		columns = append(columns, f.constants[i:i+1])
	}
	for len(b.memory) < len(f.steps) {
		b.memory = append(b.memory, nil)
	}
	for i := range f.steps {
		s := &f.steps[i]
		x, y, z := columns[s.a], columns[s.b], columns[s.c]
		cases := max(len(x), len(y), len(z))
		if len(b.memory[i]) < cases {
			b.memory[i] = make([]uint64, 2*cases)
		}
		result := b.memory[i][:cases]
		if columns = append(columns, result); cases == 1 {
			result[0] = s.eval(s.term, x[0], y[0], z[0]) & s.mask
		} else {
			s.term.evalEach(result, x, y, z)
		}
	}
	b.columns = columns
	return columns[f.result]
}

// evalEach applies t's operator to columns.
func (t *Term) evalEach(result, a, b, c []uint64) {
	// These turn the index of a case into that of its value.
	inA, inB, inC := -min(len(a)-1, 1), -min(len(b)-1, 1), -min(len(c)-1, 1)
	mask := Mask(t.Bits)
	// Most operators take less time than a call does.
	switch t.Op {
	case OpAdd:
		for i := range result {
			result[i] = (a[i&inA] + b[i&inB]) & mask
		}
	case OpAnd:
		for i := range result {
			result[i] = a[i&inA] & b[i&inB]
		}
	case OpOr:
		for i := range result {
			result[i] = a[i&inA] | b[i&inB]
		}
	case OpXor:
		for i := range result {
			result[i] = a[i&inA] ^ b[i&inB]
		}
	case OpShl:
		for i := range result {
			result[i] = a[i&inA] << b[i&inB] & mask
		}
	case OpLShr:
		for i := range result {
			result[i] = a[i&inA] >> b[i&inB]
		}
	case OpEq:
		for i := range result {
			result[i] = bit(a[i&inA] == b[i&inB])
		}
	case OpULt:
		for i := range result {
			result[i] = bit(a[i&inA] < b[i&inB])
		}
	case OpExtract, OpZExt:
		low := t.Value & 63
		for i := range result {
			result[i] = a[i&inA] >> low & mask
		}
	case OpConcat:
		low := uint(t.Args[1].Bits) & 63
		for i := range result {
			result[i] = a[i&inA]<<low | b[i&inB]
		}
	case OpIte:
		for i := range result {
			taken := -a[i&inA]
			result[i] = b[i&inB]&taken | c[i&inC]&^taken
		}
	default:
		eval := operators[t.Op].eval
		for i := range result {
			result[i] = eval(t, a[i&inA], b[i&inB], c[i&inC]) & mask
		}
	}
}
