package meaning

import (
	"rwc/mir"
	"rwc/target/amdgpu/isa"
	"rwc/term"
)

// stackAlignment is what the stack pointer always has, in bytes of one lane.
const stackAlignment = 16

func (t table) stack() {
	t.define("llvm.amdgcn.wave.reduce.umax", func(b *builder) {
		need(b.laneWidth(2) <= 64)
		b.writeLane(0, whole(b.largest(b.source(2))))
	})
	t.define("G_DYN_STACKALLOC", allocateStack)
}

// allocateStack makes room for the largest size in each lane. The stack pointer counts the bytes of all lanes.
func allocateStack(b *builder) {
	pointer, align := isa.StackPointer.In(b.f), uint64(b.number(2))
	need(pointer != mir.NoReg && b.laneWidth(0) == dword && b.laneWidth(1) == dword && align&(align-1) == 0)
	start, lanes := b.get(pointer), term.Const(dword, uint64(b.gpu.Lanes))
	if align > stackAlignment {
		unit := term.Mul(lanes, lanes.Like(align))
		start = term.Add(start, term.And(term.Neg(start), term.Sub(unit, unit.Like(1))))
	}
	b.writeLane(0, whole(start))
	b.set(pointer, term.Add(start, term.Mul(b.largest(b.source(1)), lanes)))
}

// largest is the unsigned maximum of v over the active lanes.
func (b *builder) largest(v value) value {
	most := v.Like(0)
	for lane := range b.gpu.Lanes {
		own := term.AtLane(v, term.Const(term.LaneBits, uint64(lane)))
		most = term.UMax(most, term.Ite(term.Bit(b.exec(), lane), own, v.Like(0)))
	}
	return most
}
