package vcgen

import (
	"rwc/dsl"
	"rwc/internal/refusal"
	"rwc/internal/replacement"
	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// symbolic gives the walk of a replacement its values. Where the walk needs a
// definite answer, this run takes one and assumes it, and later runs take the others.
type symbolic struct{ *machine }

func (symbolic) Operand(b binding) mir.Operand { return b.Operand }

func (s symbolic) Exact(written mir.Operand) binding { return s.exact(written) }

func (s symbolic) HookOperand(call *dsl.Call) (binding, bool) { return s.hookOperand(call) }

func (s symbolic) Number(e *dsl.Expr) *term.Term { return term.ZExt(s.eval(e), 64) }

func (s symbolic) Holds(condition *dsl.Expr) bool { return s.fork(s.eval(condition)) }

func (s symbolic) Immediate(e *dsl.Expr) binding {
	value := s.Number(e)
	if constant, ok := value.Constant(); ok {
		return binding{Operand: mir.Imm(int64(constant)), value: Value{value}}
	}
	return binding{Operand: mir.Spelt(mir.OpaqueKind, e.Text), value: Value{value}}
}

func (s symbolic) Part(b binding, sub mir.SubReg) (_ binding, ok bool) {
	if b.value = s.part(b.value, sub); !b.IsReg() {
		return b, true
	}
	b.Operand, ok = s.Flow.Part(b.Operand, sub)
	return b, ok
}

func (s symbolic) Index(e *dsl.Expr, limit int) int {
	value := s.Number(e)
	if constant, ok := value.Constant(); ok {
		return int(min(constant, uint64(limit)+1))
	}
	for i := range limit + 1 {
		if s.fork(term.Eq(value, value.Like(uint64(i)))) {
			return i
		}
	}
	return limit + 1
}

// maxOpenTurns is how far a loop is unrolled whose end is not a constant.
const maxOpenTurns = 64

func (s symbolic) Turn(from, to *term.Term, turns int) (*term.Term, bool) {
	counter := term.Add(from, from.Like(uint64(turns)))
	more := term.SLt(counter, to)
	if !s.fork(more) {
		return counter, false
	}
	if turns == maxOpenTurns && more.Op != term.OpConst {
		s.giveUp("a loop may turn more than %d times", maxOpenTurns)
	}
	return counter, !s.stopped()
}

func (s symbolic) Type(e *dsl.Expr) mir.Type {
	t, ok := s.eval(e).Constant()
	if !ok {
		s.giveUp("the type `%s` depends on the code", e.Text)
		return mir.Scalar(32)
	}
	return mir.Type(t)
}

// Alignment believes nothing that a rule says of a new access.
func (symbolic) Alignment(*dsl.Expr) uint64 { return 1 }

// Offset matters only for the alignment that it leaves.
func (s symbolic) Offset(e *dsl.Expr, alignment uint64) int64 {
	offset := s.eval(e)
	if alignment > 1 {
		offset = s.concretize(offset)
	}
	constant, _ := offset.Constant()
	return int64(constant)
}

func (s symbolic) Emit(in *replacement.Instr[binding], values []binding) ([]binding, *refusal.Refusal) {
	sources := make([]binding, len(in.Sources))
	for i, source := range in.Sources {
		sources[i] = source.Value
		if o := source.Value.Operand; source.Class != 0 && o.IsVirtual() && s.storage(o) == target.LaneMask && s.Processor.ClassBits(source.Class) != s.Lanes {
			s.giveUp("it gives a lane mask a class that is not as wide as the wave")
		}
	}
	emitted := len(s.Emitted)
	if values = append(values, s.run(in, sources)...); s.stopped() {
		// The VC has the reason already.
		return values, new(refusal.Refusal)
	}
	if in.IsPHI {
		values[0] = s.startPHI(values[0])
		s.Emitted = append(s.Emitted[:emitted], EmittedAs(s.Func, s.Func.NewInstr(mir.PHI, in.Results...)))
	}
	return values, nil
}
