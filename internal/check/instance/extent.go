package instance

import (
	"math"
	"slices"

	"rwc/dsl"
	"rwc/internal/check/vcgen"
	"rwc/mir"
)

// A rule that asks how much can be loaded from an address fires only in a kernel whose
// arguments lie there, and is likely to want other accesses nearby.

// extentCall is the rule's question of that kind, or nil.
func (b *builder) extentCall() *dsl.Call {
	for _, input := range b.assignment.Expansion.Inputs {
		if input.Call != nil && input.Call.Hook.IsExtent {
			return input.Call
		}
	}
	return nil
}

// declareArguments makes the address of call point to as many bytes of arguments as the search has found.
func (b *builder) declareArguments(call *dsl.Call) {
	answer := slices.IndexFunc(b.vc.Variables, func(v vcgen.Variable) bool { return v.Kind == vcgen.Answer && v.Text == call.Hook.Name })
	address := b.assignment.Names[call.Args[0].Operand.Ref.Slot]
	if answer < 0 || len(address) != 1 {
		return
	}
	if def := b.f.Def(b.regs[address[0].Reg]); def != nil && def.Op == mir.COPY && def.Operands[1].IsPhysical() {
		b.scaffold.DeclareArguments(b.f, def.Operands[1].Reg, int(min(b.values[answer], math.MaxInt32)))
	}
}

// repeatNearby follows the access in with a few others, whose offsets differ from its own in one bit.
func (b *builder) repeatNearby(in *mir.Instr, holes []*dsl.Hole) {
	offset := slices.IndexFunc(holes, func(h *dsl.Hole) bool { return h.Kind == dsl.NumberHole })
	if offset < 0 || !in.Operands[offset].IsImm() || in.NumDefs() != 1 || !in.Operands[0].IsVirtual() {
		return
	}
	const lowBits = 7
	for bit := range lowBits {
		other := b.f.NewInstr(in.Op, in.Operands...)
		other.Operands[0].Reg, other.Mem = b.f.NewReg(*b.f.Reg(in.Operands[0].Reg)), slices.Clone(in.Mem)
		if other.Operands[offset].Imm ^= 1 << bit; b.oneIn(2) && b.p.Check(b.f, other) == nil {
			b.f.Insert(b.block, b.next, other)
			b.show(other.Operands[0])
		}
	}
}
