package meaning

import (
	encoding "encoding/binary"
	"slices"
	"sync"

	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// knownCache keeps the result of each shape of instruction that Known has met.
type knownCache struct {
	sync.RWMutex
	results map[string]*knownResult
}

// knownResult is the low bits of a result; nothing is known if its value is nil.
type knownResult struct {
	part
	inputs []target.Place
}

// Known implements target.Semantics.
func (m *Model) Known(f *mir.Function, in *mir.Instr, result int, operand func(i int) term.Known) term.Known {
	tooWide := func(o mir.Operand) bool { return o.IsVirtual() && f.Reg(o.Reg).Type.Bits() > target.WidestValue }
	if in.Op == mir.UnknownOpcode || m.isLaneMaskOperand(f, in.Operands[result]) || slices.ContainsFunc(in.Operands, tooWide) {
		return term.Known{}
	}
	if in.IsPHI() {
		return knownOfPHI(in, operand)
	}
	r := m.knownResult(f, in, result)
	if r.value == nil {
		return term.Known{}
	}
	var answers [16]term.Known
	var asked uint16
	variable := func(id int) term.Known {
		place := r.inputs[id]
		if place.Kind != target.InOperand || place.Low >= 64 || place.Index >= len(answers) {
			return term.Known{}
		}
		if asked>>place.Index&1 == 0 {
			asked |= 1 << place.Index
			answers[place.Index] = m.knownOperand(f, in, place.Index, operand)
		}
		return answers[place.Index].Extract(place.Low, place.Bits)
	}
	k := r.value.Known(variable)
	if r.undefined != nil {
		defined := r.undefined.Known(variable).Zero
		k = term.Known{Zero: k.Zero & defined, One: k.One & defined}
	}
	return k
}

func (m *Model) isLaneMaskOperand(f *mir.Function, o mir.Operand) bool {
	return o.IsVirtual() && f.Reg(o.Reg).Type == mir.Scalar(1) && m.Storage(f, o.Reg) == target.LaneMask
}

func (m *Model) knownOperand(f *mir.Function, in *mir.Instr, i int, operand func(i int) term.Known) term.Known {
	switch o := in.Operands[i]; {
	case o.IsImm():
		if v, ok := m.processor.ImmediateValue(in, i); ok {
			return term.Exactly(64, v)
		}
	case o.IsReg() && !o.Is(mir.Def|mir.Undef) && !m.isLaneMaskOperand(f, o):
		return operand(i)
	}
	return term.Known{}
}

func knownOfPHI(in *mir.Instr, operand func(i int) term.Known) (k term.Known) {
	for i := 1; i < len(in.Operands) && (i == 1 || k != term.Known{}); i += 2 {
		switch {
		case in.Operands[i].Is(mir.Undef):
			return term.Known{}
		case i == 1:
			k = operand(i)
		default:
			k = k.Either(operand(i))
		}
	}
	return k
}

func (m *Model) knownResult(f *mir.Function, in *mir.Instr, result int) *knownResult {
	var buffer [128]byte
	key := m.appendShape(append(buffer[:0], byte(result)), f, in)
	m.known.RLock()
	r := m.known.results[string(key)]
	m.known.RUnlock()
	if r != nil {
		return r
	}

	b := m.build(f, in)
	r = &knownResult{inputs: b.meaning.Inputs}
	for _, out := range b.meaning.Outputs {
		// The float mode is no part of the key.
		if out.Kind == target.InOperand && out.Index == result && out.Low < 64 && !b.readMode {
			r.part = r.under(part{value: out.Value, undefined: out.Undefined})
		}
	}
	m.known.Lock()
	defer m.known.Unlock()
	if m.known.results == nil {
		m.known.results = map[string]*knownResult{}
	}
	m.known.results[string(key)] = r
	return r
}

// appendShape appends all that the term of a result depends on.
func (m *Model) appendShape(key []byte, f *mir.Function, in *mir.Instr) []byte {
	key = encoding.AppendUvarint(key, uint64(in.Op))
	declared := m.processor.Describe(in.Op).Operands
	for i := range in.Operands {
		o := &in.Operands[i]
		key = append(key, byte(o.Kind), byte(o.Flags&(mir.Def|mir.Implicit)))
		switch {
		case o.IsVirtual():
			info := f.Reg(o.Reg)
			key = encoding.AppendUvarint(append(key, 0, byte(info.Bank), byte(m.Storage(f, o.Reg))), uint64(info.Type))
			key = encoding.AppendUvarint(key, uint64(info.Class)<<16|uint64(o.Sub))
		case o.Kind == mir.RegKind:
			key = encoding.AppendUvarint(key, uint64(o.Reg)+1)
		case o.Kind == mir.IntrinsicKind:
			key = append(append(key, o.Text...), 0)
		case isField(o) && (i >= len(declared) || declared[i].Bits == 0):
			key = encoding.AppendVarint(key, o.Imm)
		case o.Kind == mir.ImmKind && !m.suppliesWhole(in, i):
			key = append(key, 0xff)
		}
	}
	for i := range in.Mem {
		key = encoding.AppendUvarint(append(key, byte(in.Mem[i].AddrSpace)), uint64(in.Mem[i].Type))
	}
	return key
}
