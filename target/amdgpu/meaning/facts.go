package meaning

import (
	encoding "encoding/binary"
	"slices"
	"sync"

	"rwc/mir"
	"rwc/target"
	"rwc/target/amdgpu/isa"
	"rwc/term"
)

// shapeCache keeps what has been worked out for each shape of instruction.
type shapeCache[T any] struct {
	sync.RWMutex
	entries map[string]*T
}

func (c *shapeCache[T]) get(key []byte, build func() *T) *T {
	c.RLock()
	entry := c.entries[string(key)]
	c.RUnlock()
	if entry != nil {
		return entry
	}
	entry = build()
	c.Lock()
	defer c.Unlock()
	if c.entries == nil {
		c.entries = map[string]*T{}
	}
	c.entries[string(key)] = entry
	return entry
}

// formula gives some bits of a result; nothing is known if its value is nil.
type formula struct {
	part
	inputs    []target.Place
	readsMode bool
}

func (m *Model) formula(f *mir.Function, in *mir.Instr, result target.Place) formula {
	b := m.build(f, in)
	var all parts
	for _, out := range b.meaning.Outputs {
		if out.Kind == target.InOperand && out.Index == result.Index {
			all = append(all.span(0, out.Low), part{value: out.Value, undefined: out.Undefined})
		}
	}
	return formula{all.slice(result.Low, result.Bits), b.meaning.Inputs, b.readMode}
}

// hasFormula reports whether the result is a number or a float in each lane.
func (m *Model) hasFormula(f *mir.Function, in *mir.Instr, result target.Place) bool {
	if in.Op == mir.UnknownOpcode {
		return false
	}
	tooWide := func(o mir.Operand) bool { return o.IsVirtual() && f.Reg(o.Reg).Type.Bits() > target.WidestValue }
	// Nothing is known of whole words from memory, and each offset would be a shape of its own.
	loadsWords := len(in.Mem) > 0 && in.Mem[0].Type.Bits() >= 32 && !m.processor.Describe(in.Op).Is(mir.Generic)
	return !loadsWords && !m.isLaneMaskOperand(f, in.Operands[result.Index]) && !slices.ContainsFunc(in.Operands, tooWide)
}

func (m *Model) isLaneMaskOperand(f *mir.Function, o mir.Operand) bool {
	return o.IsVirtual() && f.Reg(o.Reg).Type == mir.Scalar(1) && m.Storage(f, o.Reg) == target.LaneMask
}

// Bounds implements target.Facts.
func (m *Model) Bounds(f *mir.Function, in *mir.Instr, result target.Place, source func(target.Place) term.Bounds) term.Bounds {
	if !m.hasFormula(f, in, result) {
		return term.Unbounded(result.Bits)
	}
	var buffer [128]byte
	r := m.formulas.get(m.appendShape(appendPlace(buffer[:0], result), f, in), func() *formula {
		if r := m.formula(f, in, result); !r.readsMode { // which is no part of the key
			return &r
		}
		return &formula{}
	})
	if r.value == nil {
		return term.Unbounded(result.Bits)
	}
	var answers [8]term.Bounds
	variable := func(v *term.Term) term.Bounds {
		if v.Value >= uint64(len(answers)) {
			return m.boundsOfInput(f, in, r.inputs[v.Value], source)
		}
		if answers[v.Value].Bits == 0 {
			answers[v.Value] = m.boundsOfInput(f, in, r.inputs[v.Value], source)
		}
		return answers[v.Value]
	}
	bounds := r.value.Bounds(variable)
	if r.undefined != nil {
		if defined := r.undefined.Bounds(variable).Zero; defined != term.Mask(result.Bits) {
			return term.Known{Zero: bounds.Zero & defined, One: bounds.One & defined}.Bounds(result.Bits)
		}
	}
	return bounds
}

func (m *Model) boundsOfInput(f *mir.Function, in *mir.Instr, input target.Place, source func(target.Place) term.Bounds) term.Bounds {
	if v, ok := m.immediateAt(in, input); ok {
		return term.Only(input.Bits, v)
	}
	if m.isRegisterSource(f, in, input) {
		return source(input)
	}
	return term.Unbounded(input.Bits)
}

func (m *Model) immediateAt(in *mir.Instr, input target.Place) (uint64, bool) {
	if input.Kind != target.InOperand || !in.Operands[input.Index].IsImm() || input.Low+input.Bits > 64 {
		return 0, false
	}
	v, ok := m.processor.ImmediateValue(in, input.Index)
	return v >> input.Low, ok
}

func (m *Model) isRegisterSource(f *mir.Function, in *mir.Instr, input target.Place) bool {
	if input.Kind != target.InOperand {
		return false
	}
	o := in.Operands[input.Index]
	return o.IsReg() && !o.Is(mir.Def|mir.Undef) && !m.isLaneMaskOperand(f, o)
}

// avoidance says that a float result is outside a class if the sources are.
type avoidance struct {
	holds, readsMode bool
	sources          []target.Place
}

// Avoids implements target.Facts.
func (m *Model) Avoids(f *mir.Function, in *mir.Instr, result target.Place, class term.FloatClass, site target.FloatSite) bool {
	if !m.hasFormula(f, in, result) {
		return false
	}
	var buffer [128]byte
	key := encoding.AppendUvarint(append(buffer[:0], byte(class), site.ModeKey()), uint64(in.Flags&mir.FastMath))
	a := m.avoidances.get(m.appendShape(appendPlace(key, result), f, in), func() *avoidance {
		return m.formula(f, in, result).avoidance(class)
	})
	return a.holds && (!a.readsMode || site.IsAsOnEntry(isa.Mode, in)) && !slices.ContainsFunc(a.sources, func(input target.Place) bool {
		if v, ok := m.immediateAt(in, input); ok {
			return class.Has(term.Const(input.Bits, v)).Is(1)
		}
		return !m.isRegisterSource(f, in, input) || !site.Avoids(in, input, class)
	})
}

func (r formula) avoidance(class term.FloatClass) *avoidance {
	anything := func(v *term.Term) term.Bounds { return term.Unbounded(v.Bits) }
	if r.undefined != nil && term.FAbs(r.undefined).Bounds(anything).Max != 0 {
		return &avoidance{}
	}
	sources, holds := r.value.Avoids(class)
	a := &avoidance{holds: holds, readsMode: r.readsMode}
	for _, source := range sources {
		variable, low := source, 0
		if source.Op == term.OpExtract {
			variable, low = source.Args[0], int(source.Value)
		}
		input := r.inputs[variable.Value]
		input.Low, input.Bits = input.Low+low, source.Bits
		a.sources = append(a.sources, input)
	}
	return a
}

// ModeKey implements target.Facts.
func (m *Model) ModeKey(f *mir.Function) (key byte) {
	switches := modeOf(f)
	for i, name := range ModeSwitches {
		if switches.Get(name).Bool(true) {
			key |= 1 << i
		}
	}
	return key
}

func appendPlace(key []byte, p target.Place) []byte {
	return encoding.AppendUvarint(key, uint64(p.Index)<<32|uint64(p.Low)<<8|uint64(p.Bits))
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
			key = append(append(key, o.Text()...), 0)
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
