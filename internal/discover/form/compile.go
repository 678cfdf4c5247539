package form

import (
	"slices"
	"strconv"

	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// compiler makes the form of one instruction.
type compiler struct {
	p    target.Processor
	f    *mir.Function
	form *Form
	// picksLane says that a source names the lane to read, which no test can follow.
	picksLane bool
}

// compile returns nil unless in is arithmetic on registers of at most 64 bits.
// It also lists the points that the meaning leaves open, by their identities.
func compile(p target.Processor, f *mir.Function, in *mir.Instr) (form *Form, open []uint64) {
	m := p.Meaning(f, in)
	if m.Opaque != "" || m.Visible || m.Paces || m.AllLanes || m.Jump != nil || m.Needs != target.ActiveLanes ||
		len(m.Loads)+len(m.Stores) > 0 || len(m.Outputs) == 0 || len(m.Outputs) > MaxResults {
		return nil, nil
	}
	c := compiler{p: p, f: f, form: &Form{Instr: in, Name: p.OpcodeName(in.Op), Hash: hash(p, f, in)}}
	inputs, ok := c.addSources(m)
	if !ok {
		return nil, nil
	}
	substitute := term.Transform(func(t *term.Term, args []*term.Term) *term.Term {
		if t.Op == term.OpVar {
			return inputs[t.Value]
		}
		return inOneLane(t, args)
	})
	var values []*term.Term
	for _, out := range m.Outputs {
		value := withGarbage(substitute(out.Value), substitute(out.Undefined), substitute(out.Poison))
		if !c.addResult(out.Place, value) {
			return nil, nil
		}
		values = append(values, value)
	}
	slices.SortStableFunc(c.form.Results, func(a, b Result) int { return int(a.Kind/Flag) - int(b.Kind/Flag) })
	if len(c.form.Results) < in.NumDefs() {
		return nil, nil
	}
	if open = c.analyse(values); c.picksLane {
		return nil, nil
	}
	c.findFloats()
	c.form.ReadsMode = m.ReadsMode
	cost := p.(target.Pricing).Cost(f, in)
	c.form.Slots, c.form.Bytes = cost.Cycles, cost.Bytes
	return c.form, open
}

// inOneLane rebuilds a part of a meaning for a test.
func inOneLane(t *term.Term, args []*term.Term) *term.Term {
	lane := term.Var(term.LaneBits, Lane)
	switch {
	case t.Op == term.OpApply && !t.IsOpen():
		// No proof can rest on the value that an estimate gives here.
		return term.Apply(strconv.FormatUint(t.Value, 16), t.Bits, slices.Clone(args)...)
	case t.Op == term.OpLane:
		return lane
	case t.Op != term.OpAtLane || !t.Args[1].Has(term.OpLane):
		return t.With(args...)
	case args[0].Op == term.OpLaneBit:
		mask := args[0].Args[0]
		return term.Bit(term.LShr(mask, term.And(term.ZExt(term.Sub(args[1], lane), mask.Bits), mask.Like(uint64(mask.Bits-1)))), 0)
	case t.Bits < 16:
		return args[0]
	}
	// Another lane's value differs in a few low bits, and so is of the same class if it is a float.
	return term.Xor(args[0], term.And(term.LShr(args[0], t.Like(4)), t.Like(0x1e)))
}

// withGarbage lets Garbage decide the bits of value that the masks leave undefined.
func withGarbage(value *term.Term, masks ...*term.Term) *term.Term {
	undefined := value.Like(0)
	for _, mask := range masks {
		if mask != nil {
			undefined = term.Or(undefined, mask)
		}
	}
	return term.Xor(value, term.And(undefined, term.Trunc(term.Var(64, Garbage), value.Bits)))
}

// addSources returns what to put for each input of the meaning.
func (c *compiler) addSources(m *target.Meaning) (inputs []*term.Term, ok bool) {
	form, in := c.form, c.form.Instr
	for i := in.NumDefs(); i < len(in.Explicit()); i++ {
		if !isField(c.p, in, i) {
			desc := c.p.Describe(in.Op)
			onlyConstant := i < len(desc.Operands) && !desc.Operands[i].TakesReg
			form.Sources = append(form.Sources, Source{Type: c.typeOf(i), Operand: i, OnlyConstant: onlyConstant})
		}
	}
	inputs = make([]*term.Term, len(m.Inputs))
	for id, place := range m.Inputs {
		source := -1
		switch {
		case place.Kind == target.InOperand:
			source = form.SourceAt(place.Index)
		case place.Kind == target.InRegister && place.Reg == c.p.Exec():
			inputs[id] = term.Var(place.Bits, Exec)
			continue
		case place.Kind == target.InRegister && place.Reg == c.p.Condition():
			source = len(form.Sources)
			form.Sources = append(form.Sources, Source{Type: Type{Kind: Flag, Bits: 1}, Operand: Implicit})
		}
		if source < 0 || form.Sources[source].Bits > 64 || place.Low+place.Bits > form.Sources[source].Bits {
			return nil, false
		}
		inputs[id] = term.Extract(term.Var(form.Sources[source].Bits, source), place.Low, place.Bits)
	}
	return inputs, len(form.Sources) <= MaxSources && !slices.ContainsFunc(form.Sources, func(s Source) bool { return s.Bits == 0 || s.Bits > 64 })
}

// typeOf is the type that explicit operand i takes.
func (c *compiler) typeOf(i int) Type {
	in := c.form.Instr
	t := Type{Bits: target.RegBits(c.p, c.f, in.Operands[i])}
	bank := target.RegBank(c.p, c.f, in.Operands[0].Reg)
	if !in.Op.IsStructural() {
		t.Bits, bank = c.p.Describe(in.Op).Operands[i].Bits, c.p.ClassBank(c.p.OperandClass(in.Op, i))
	}
	if t.Bits == mir.LaneMaskBits {
		return Type{Kind: Scalar, Bits: c.p.Lanes(), IsMask: true}
	}
	if bank != 0 && !c.p.IsPerLane(bank) {
		t.Kind = Scalar
	}
	return t
}

func (c *compiler) addResult(place target.Place, value *term.Term) bool {
	result := Result{Type: Type{Kind: Flag, Bits: 1}, Operand: Implicit}
	switch {
	case place.Kind == target.InOperand && place.Index < c.form.Instr.NumDefs():
		result.Type, result.Operand = c.typeOf(place.Index), place.Index
	case place.Kind != target.InRegister || place.Reg != c.p.Condition():
		return false
	}
	if result.Bits != value.Bits {
		return false
	}
	result.Func = term.NewFunc(value, Variables)
	c.form.Results = append(c.form.Results, result)
	return result.Func.FrameSize() <= len(Frame{})
}

// analyse finds the form's traits, the bits of each source that it reads, and its open points.
func (c *compiler) analyse(values []*term.Term) (open []uint64) {
	reads := func(v *term.Term, mask uint64) {
		if v.Op == term.OpVar && v.Value < MaxSources {
			c.form.Sources[v.Value].Reads |= mask & term.Mask(v.Bits)
		}
	}
	for _, value := range values {
		reads(value, term.Mask(64))
	}
	term.Walk(func(t *term.Term) {
		if c.form.Traits |= traitsOf(t); t.IsOpen() {
			open = append(open, t.Value)
		}
		c.picksLane = c.picksLane || t.Op == term.OpAtLane && len(c.form.Sources) > 1
		for i, arg := range t.Args {
			switch {
			case t.Op == term.OpExtract:
				reads(arg, term.Mask(t.Bits)<<t.Value)
			case t.Op == term.OpAnd && t.Args[1-i].Op == term.OpConst:
				reads(arg, t.Args[1-i].Value)
			default:
				reads(arg, term.Mask(64))
			}
		}
	}, values...)
	return open
}

func (c *compiler) findFloats() {
	f := c.form
	for i := 0; i < len(f.Sources) && f.Traits&FloatArithmetic != 0 && f.Sources[i].Operand != Implicit; i++ {
		s := &f.Sources[i]
		// An operand of mixed precision is listed as a half, whatever its modifiers make of it.
		if s.FloatBits = c.p.Describe(f.Instr.Op).Operands[s.Operand].FloatBits; s.FloatBits == 16 && s.Reads == term.Mask(32) && f.Traits&widthTrait(32) != 0 {
			s.FloatBits = 32
		}
	}
}

// meaningfulFlags are those that change what an instruction means.
const meaningfulFlags = mir.NoNaNs | mir.NoInfs | mir.NoSignedZeros

// Flags are those of the form's instruction that a pattern must ask for.
func (f *Form) Flags() mir.InstrFlags { return f.Instr.Flags & meaningfulFlags }

func hash(p target.Processor, f *mir.Function, in *mir.Instr) uint64 {
	h := term.Mix(uint64(in.Op), uint64(in.Flags&meaningfulFlags))
	for i, o := range in.Explicit() {
		switch {
		case isField(p, in, i):
			h = term.Mix(h, uint64(o.Imm))
		case in.Op.IsStructural():
			h = term.Mix(term.Mix(h, uint64(target.RegBits(p, f, o))), uint64(target.RegBank(p, f, in.Operands[0].Reg)))
		}
	}
	return h
}
