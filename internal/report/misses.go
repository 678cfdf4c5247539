package report

import (
	"rwc/dsl"
	"rwc/mir"
	"rwc/rewrite"
)

// missLog keeps one refusal, the nearest, for each rule at each instruction of a
// function, however many variants and sweeps try it.
type missLog struct {
	f       *mir.Function
	latest  map[missKey]*miss
	inOrder []*miss
}

type missKey struct {
	rule *dsl.Rule
	root *mir.Instr
}

type miss struct {
	Refusals
	cause     rewrite.Cause
	forgotten bool
}

func (l *missLog) add(r *rewrite.Refusal) {
	key := missKey{r.Variant.Rule, r.Root}
	m := l.latest[key]
	if r.Cause == rewrite.NoMatch || m != nil && m.cause >= r.Cause {
		return
	}
	if m == nil {
		m = &miss{}
		l.latest[key], l.inOrder = m, append(l.inOrder, m)
	}
	why := r.Why(l.f)
	m.cause, m.Refusals = r.Cause, Refusals{refusalKey{key.rule, why}, 1, place(l.f, r.Root), ""}
	if r.Cause != rewrite.GuardFalse {
		// The full reason names registers and lines, which would keep like cases apart.
		m.Reason, m.Detail = r.Cause.String(), why
	}
}

// forget drops the refusal of a rule that has fired there after all.
func (l *missLog) forget(done *rewrite.Rewrite) {
	if m := l.latest[missKey{done.Expansion.Rule, done.Root}]; m != nil {
		m.forgotten = true
	}
}
