package build

import (
	"encoding/binary"
	"slices"

	"rwc/dsl"
	"rwc/matcher"
	"rwc/mir"
)

// shape is a match with its virtual registers and blocks numbered in order of first mention.
// Two matches of one rule that have the same key differ in nothing else that a build can see without looking around.
type shape struct {
	key    []byte
	regs   []mir.Reg
	blocks []int64
}

// maxShapeOperands keeps the numbering cheap, and the keys small.
const maxShapeOperands = 48

// takeShape fills b.shape, or reports that the match has none.
func (b *Builder) takeShape(bound []matcher.Bound) bool {
	s := &b.shape
	s.key, s.regs, s.blocks = binary.LittleEndian.AppendUint16(s.key[:0], uint16(b.Func.Props)), s.regs[:0], s.blocks[:0]
	for _, in := range b.Matched {
		if len(in.Operands) > maxShapeOperands || len(in.Mem) > 0 {
			return false
		}
		s.addWord(uint64(in.Op)<<48 | uint64(len(in.Operands))<<40 | uint64(slices.Index(b.Matched, in))<<32 | uint64(in.Flags))
		for i := range in.Operands {
			s.add(b.Func, &in.Operands[i])
		}
	}
	// A list is a run of those operands, and so is a value unless it was found through copies.
	for i := range bound {
		if name := &bound[i]; name.IsSet && b.Expansion.Names[i].Kind != dsl.ListName {
			s.addWord(name.Number)
			s.addWord(uint64(slices.Index(b.Matched, name.Value.At)))
			s.add(b.Func, &name.Value.Operand)
		}
	}
	return true
}

func (s *shape) addWord(word uint64) { s.key = binary.LittleEndian.AppendUint64(s.key, word) }

func (s *shape) add(f *mir.Function, o *mir.Operand) {
	tag := uint64(o.Kind)<<56 | uint64(o.Flags)<<48 | uint64(o.Sub)<<32
	switch {
	case o.IsVirtual():
		n := slices.Index(s.regs, o.Reg)
		if s.addWord(tag | uint64(mir.Virtual(n+1))); n < 0 {
			info := f.Reg(o.Reg)
			s.addWord(uint64(info.Class)<<8 | uint64(info.Bank))
			s.addWord(uint64(info.Type))
			s.regs = append(s.regs, o.Reg)
		}
	case o.Kind == mir.RegKind:
		s.addWord(tag | uint64(o.Reg))
	case o.Kind == mir.BlockKind:
		n := slices.Index(s.blocks, o.Imm)
		if s.addWord(tag | uint64(n+1)); n < 0 {
			s.blocks = append(s.blocks, o.Imm)
		}
	default:
		text := o.Text()
		s.addWord(tag | uint64(len(text)))
		s.addWord(uint64(o.Imm))
		s.key = append(s.key, text...)
	}
}

// abstract gives o the number that it has in the shape. The edit's temporaries come after the shape's registers.
func (b *Builder) abstract(o mir.Operand) (_ mir.Operand, ok bool) {
	n := 0
	switch {
	case b.IsTemp(o):
		o.Reg = mir.Virtual(len(b.shape.regs) + o.Reg.Index() - b.FirstTemp)
	case o.IsVirtual():
		n = slices.Index(b.shape.regs, o.Reg)
		o.Reg = mir.Virtual(max(n, 0))
	case o.Kind == mir.BlockKind:
		n = slices.Index(b.shape.blocks, o.Imm)
		o.Imm = int64(n)
	}
	return o, n >= 0
}

// actual undoes abstract for a register, in the match at hand.
func (b *Builder) actual(r mir.Reg) mir.Reg {
	if !r.IsVirtual() {
		return r
	} else if temp := r.Index() - len(b.shape.regs); temp >= 0 {
		return mir.Virtual(b.FirstTemp + temp)
	}
	return b.shape.regs[r.Index()]
}
