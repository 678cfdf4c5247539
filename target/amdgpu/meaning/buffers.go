package meaning

import (
	"cmp"

	"rwc/target"
	"rwc/term"
)

// constantBuffers gives a meaning to scalar buffer loads, and to the plain vector loads
// that stand in for them. Each descriptor has memory of its own, without bounds.
func (t table) constantBuffers() {
	for suffix, s := range map[string]size{
		"": {}, "_UBYTE": {8, withZeros}, "_SBYTE": {8, withSign}, "_USHORT": {16, withZeros}, "_SSHORT": {16, withSign},
	} {
		t["G_AMDGPU_S_BUFFER_LOAD"+suffix] = func(b *builder) { s.loadConstant(b, b.source(2)) }
		t["G_AMDGPU_BUFFER_LOAD"+suffix] = func(b *builder) {
			const vectorOffset, scalarOffset, offset, cachePolicy, isIndexed = 3, 4, 5, 6, 7
			need(b.isInvariant() && b.number(cachePolicy) == 0 && b.number(isIndexed) == 0)
			s.loadConstant(b, term.Add(term.Add(b.source(vectorOffset), b.source(scalarOffset)), b.fieldAt(offset, dword)))
		}
	}
}

// loadConstant reads the buffer that operand 1 describes; the zero size fills the result.
func (s size) loadConstant(b *builder, offset value) {
	need(offset.Bits == dword)
	buffer := term.Shl(hashOf("buffer", []parts{b.readLane(1)}), term.Const(64, dword+1))
	bits := cmp.Or(s.bits, b.laneWidth(0))
	var all parts
	for low := 0; low < bits; low += dword {
		// The offset wraps at 32 bits.
		at := term.Or(buffer, term.ZExt(term.Add(offset, offset.Like(uint64(low/8))), 64))
		all = append(all, b.load(address{memory: target.Hidden, at: at}, min(dword, bits-low))...)
	}
	if s.fill != nil {
		all = extended(all, bits, b.laneWidth(0), s.fill)
	}
	b.writeLane(0, all)
}
