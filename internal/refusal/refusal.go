// Package refusal says why a rule did not fire. Each step of a rewrite may return a
// Refusal. It may import mir, dsl and matcher.
package refusal

import (
	"fmt"

	"rwc/dsl"
	"rwc/matcher"
	"rwc/mir"
)

// Refusal says why a variant of a rule did not fire at Root.
type Refusal struct {
	Variant  *matcher.Variant
	Root     *mir.Instr
	Partners matcher.Partners
	Binding  *matcher.Binding
	Cause    Cause

	// Mismatch is set for NoMatch, Guard for GuardFalse, and Reason for the rest.
	Mismatch matcher.Mismatch
	Guard    *dsl.Expr
	Reason   string
	// Culprit, if set, is the instruction that Reason ends by naming.
	Culprit *mir.Instr
}

// Why is the reason in one line, with the place of any instruction in the way.
func (r *Refusal) Why(f *mir.Function) string {
	switch {
	case r.Cause == NoMatch:
		return r.mismatch(f)
	case r.Cause == GuardFalse:
		return fmt.Sprintf("the guard `%s` is false", r.Guard.Text)
	case r.Culprit != nil:
		return fmt.Sprintf("%s at %s:%d", r.Reason, f.Module.File, r.Culprit.Line)
	}
	return r.Reason
}

func (r *Refusal) mismatch(f *mir.Function) string {
	m, in := r.Variant.Pattern[r.Mismatch.Match], r.Binding.Instrs[r.Mismatch.Match]
	if r.Mismatch.Hole < 0 || r.Mismatch.Hole >= len(in.Operands) {
		return fmt.Sprintf("`%s` does not match: the %s %s", m.Text, f.OpcodeName(in), r.Mismatch.Why)
	}
	hole, operand := &m.Operands[r.Mismatch.Hole], in.Operands[r.Mismatch.Hole]
	if tied, ok := in.TiedImplicit(); ok && r.Mismatch.Hole == len(in.Explicit()) {
		operand = in.Operands[tied]
	}
	why := r.Mismatch.Why.String()
	if r.Mismatch.Why == matcher.OtherDefiner {
		why += " " + f.Names.OpcodeName(r.Variant.Pattern[hole.From].Opcode)
		if def := f.Def(operand.Reg); operand.Is(mir.Undef) {
			why = "is undef"
		} else if def != nil {
			why += " but from " + f.OpcodeName(def)
		}
	}
	return fmt.Sprintf("`%s` does not match operand %d of %s: %s %s", hole.Text, r.Mismatch.Hole, f.OpcodeName(in), f.FormatOperand(operand), why)
}

// IsNearerThan reports whether r came closer to firing than other.
func (r *Refusal) IsNearerThan(other *Refusal) bool {
	if r.Cause != NoMatch || other.Cause != NoMatch {
		return r.Cause > other.Cause
	}
	if mine, theirs := r.instrsMatched(), other.instrsMatched(); mine != theirs {
		return mine > theirs
	}
	if mine, theirs := r.Mismatch.Why == matcher.OtherLanes, other.Mismatch.Why == matcher.OtherLanes; mine != theirs {
		return mine
	}
	return r.Mismatch.Hole > other.Mismatch.Hole
}

func (r *Refusal) instrsMatched() int {
	if r.Mismatch.Why == matcher.NoPartner {
		return 0
	}
	return len(r.Variant.Pattern) - 1 - r.Mismatch.Match
}

// Cause is the kind of a refusal. A later cause is a nearer miss.
type Cause uint8

// The causes.
const (
	NoMatch Cause = iota
	GuardFalse
	Untouchable // a matched instruction cannot be rewritten
	Malformed   // the replacement makes no sense for these operands
	Illegal     // the replacement cannot be encoded
	Changed     // a value that the replacement reads is not the same where it would go
	Live        // the replacement would clobber or lose a value
	Reordered   // a memory access or a side effect would move
	Hazardous   // a lane mode, a wait or a wait state would be upset
	Costlier
	Preempted // the rule would fire, but an earlier one does
)

func (c Cause) String() string {
	return [...]string{
		NoMatch:     "no match",
		GuardFalse:  "guard is false",
		Untouchable: "instruction cannot be rewritten",
		Malformed:   "replacement is malformed",
		Illegal:     "replacement is not encodable",
		Changed:     "a value changes in between",
		Live:        "a live value would be lost",
		Reordered:   "an access would move",
		Hazardous:   "a lane mode or a wait is in the way",
		Costlier:    "no gain",
		Preempted:   "an earlier rule fires",
	}[c]
}

// New returns a refusal whose reason has the words in the places of format's %s.
func New(cause Cause, format string, words ...string) *Refusal {
	args := make([]any, len(words))
	for i, word := range words {
		args[i] = word
	}
	return &Refusal{Cause: cause, Reason: fmt.Sprintf(format, args...)}
}
