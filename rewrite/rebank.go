package rewrite

import (
	"rwc/dsl"
	"rwc/mir"
)

// moveToLanes lets a combine replace a scalar result with the per-lane value in
// temp, if each reader can take that instead and runs in the lanes that compute it.
func (p *plan) moveToLanes(result mir.Operand, temp mir.Reg) bool {
	f := p.Function()
	if p.pass != dsl.Combine || !p.flow.InSSA() || !result.IsVirtual() || p.flow.IsPerLane(result.Reg) ||
		!p.flow.IsPerLane(temp) || p.flow.Bits(result) != p.flow.Bits(mir.Use(temp)) {
		return false
	}
	scalar := *f.Reg(result.Reg)
	p.declare(result.Reg, *f.Reg(temp))
	for reader, i := range f.Uses(result.Reg) {
		if !reader.IsDebug() && !p.readsOwnLane(reader, i) {
			p.declare(result.Reg, scalar)
			return false
		}
	}
	return true
}

// readsOwnLane reports whether operand i of reader is legal as it is now declared,
// and is read only for the lanes that are active at the root.
func (p *plan) readsOwnLane(reader *mir.Instr, i int) bool {
	proc, f, o := p.Processor(), p.Function(), reader.Operands[i]
	desc := p.describe(reader)
	if desc == nil || reader.Flags&mir.Bundled != 0 || desc.Is(mir.Convergent) || !p.flow.SameExec(p.root, reader) {
		return false
	}
	if reader.Op == mir.COPY {
		return p.flow.IsPerLane(reader.Operands[0].Reg)
	}
	class := proc.OperandClass(reader.Op, i)
	if class == 0 {
		return false
	}
	narrowed, ok := p.narrowed(o, class)
	return ok && narrowed == f.Reg(o.Reg).Class && proc.Check(f, reader) == nil
}
