package rewrite

import (
	"slices"

	"rwc/dsl"
	"rwc/matcher"
	"rwc/mir"
)

// Probe follows one rule through a run.
type Probe struct {
	Rule *dsl.Rule
	// OnMiss hears the nearest refusal each time that the rule does not fire at an
	// instruction with its root's opcode.
	OnMiss func(*Refusal)

	variants map[mir.Opcode][]*matcher.Variant
}

// probed lists the ways in which the probed rule could match at op in this pass.
func (r *Rewriter) probed(op mir.Opcode) []*matcher.Variant {
	probe := r.Probe
	if probe == nil || probe.Rule.Pass != r.program.pass {
		return nil
	}
	if probe.variants == nil {
		probe.variants = map[mir.Opcode][]*matcher.Variant{}
		for _, e := range probe.Rule.Expansions {
			for _, v := range matcher.Variants(r.flow.Processor, e) {
				root := v.Pattern[len(v.Pattern)-1].Opcode
				probe.variants[root] = append(probe.variants[root], v)
			}
		}
	}
	return probe.variants[op]
}

// probeAt tries the probed rule without carrying it out. It returns the variant
// that would fire, or else reports the nearest miss.
func (r *Rewriter) probeAt(root *mir.Instr) *matcher.Variant {
	var nearest Refusal
	for _, v := range r.probed(root.Op) {
		refusal := r.attemptPaid(v, root)
		if refusal == nil {
			r.plan.abandon()
			return v
		}
		if refusal.Variant = v; nearest.Variant == nil || refusal.IsNearerThan(&nearest) {
			nearest = *refusal
		}
	}
	if nearest.Variant != nil {
		r.reportMiss(&nearest, root)
	}
	return nil
}

func (r *Rewriter) reportMiss(refusal *Refusal, root *mir.Instr) {
	var binding matcher.Binding
	binding.Match(&r.flow, refusal.Variant, root)
	refusal.Root, refusal.Binding = root, &binding
	r.Probe.OnMiss(refusal)
}

// probeTable reports an instruction for which the probed table has rows, but not the chosen one.
func (r *Rewriter) probeTable(rows []*dsl.BankRow, chosen *dsl.BankRow, in *mir.Instr) {
	first := slices.IndexFunc(rows, func(row *dsl.BankRow) bool { return row.Rule == r.Probe.Rule })
	if first < 0 || chosen != nil && chosen.Rule == r.Probe.Rule {
		return
	}
	miss := Refusal{
		Variant: &matcher.Variant{Expansion: &dsl.Expansion{Rule: r.Probe.Rule}}, Root: in, Binding: &matcher.Binding{Instrs: []*mir.Instr{in}},
		Cause: Malformed, Reason: "no row fits these banks and types with its guard true",
	}
	if chosen != nil && slices.Index(rows, chosen) < first {
		miss.Cause, miss.Reason = Preempted, chosen.Rule.Name+" comes first and fires here"
	}
	r.Probe.OnMiss(&miss)
}
