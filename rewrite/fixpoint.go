package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"rwc/dsl"
	"rwc/mir"
)

// runToFixedPoint takes the passes in turn until each has seen the function unchanged.
func (r *Rewriter) runToFixedPoint(passes []dsl.Pass) error {
	r.loops.start(r.flow.Func)
	clear(r.paid)
	for i, quiet := 0, 0; quiet < len(passes); i++ {
		if err := r.use(passes[i%len(passes)]); err != nil {
			return err
		}
		for quiet++; ; quiet = 1 {
			before := r.loops.rewrites
			if err := r.sweep(); err != nil {
				return err
			}
			if r.loops.rewrites == before {
				break
			}
		}
	}
	return nil
}

// sweep visits every instruction in order. What a rewrite adds or may have
// enabled above it is visited at once, so that few sweeps are needed.
func (r *Rewriter) sweep() error {
	work := r.work[:0]
	for _, b := range slices.Backward(r.flow.Func.Blocks) {
		for in := b.Last; in != nil; in = in.Prev {
			if r.mayMatch(in) {
				work = append(work, in)
			}
		}
	}
	for len(work) > 0 {
		in := work[len(work)-1]
		work = work[:len(work)-1]
		if in.Block == nil {
			continue
		}
		done := r.rewriteAt(in)
		if done == nil {
			continue
		}
		if err := r.loops.record(done); err != nil {
			return err
		}
		work = r.appendAffected(work, done)
	}
	r.work = work
	return nil
}

func (r *Rewriter) mayMatch(in *mir.Instr) bool {
	return r.triesRulesAt(in.Op) && !in.IsPHI() && !in.IsDebug()
}

// appendAffected adds the new instructions, and those around a value that has lost a reader.
func (r *Rewriter) appendAffected(work []*mir.Instr, done *Rewrite) []*mir.Instr {
	f := r.flow.Func
	add := func(in *mir.Instr) {
		if in != nil && in.Block != nil && r.mayMatch(in) {
			work = append(work, in)
		}
	}
	for _, in := range done.Removed {
		for _, o := range in.Operands {
			if o.IsVirtual() && !o.IsDef() && f.NumUses(o.Reg) <= 1 {
				for user := range f.Users(o.Reg) {
					if !slices.Contains(done.Added, user) {
						add(user)
					}
				}
				add(f.Def(o.Reg))
			}
		}
	}
	for _, in := range slices.Backward(done.Added) {
		add(in)
	}
	return work
}

// The limits past which rules are taken to loop.
const (
	// MaxRewriteDepth is how often what replaced an instruction may be replaced in turn.
	MaxRewriteDepth = 1000
	// MaxRewritesPerInstr bounds the rewrites of a function by its original size.
	MaxRewritesPerInstr = 100
)

// loopGuard ends a rewrite loop. An instruction's Mark is the number of rewrites that led to it.
type loopGuard struct {
	function         string
	rewrites, budget int
	// suspects fired in the second half of the way to a limit.
	suspects []*dsl.Rule
}

func (g *loopGuard) start(f *mir.Function) {
	*g = loopGuard{function: f.Name, budget: 2 * MaxRewriteDepth}
	for _, b := range f.Blocks {
		for in := b.First; in != nil; in = in.Next {
			in.Mark = 0
			g.budget += MaxRewritesPerInstr
		}
	}
}

func (g *loopGuard) record(done *Rewrite) error {
	g.rewrites++
	depth := done.Root.Mark + 1
	for _, in := range done.Added {
		in.Mark = depth
	}
	if rule := done.Expansion.Rule; (depth > MaxRewriteDepth/2 || g.rewrites > g.budget/2) && !slices.Contains(g.suspects, rule) {
		g.suspects = append(g.suspects, rule)
	}
	if depth > MaxRewriteDepth || g.rewrites > g.budget {
		return &Loop{Function: g.function, Line: int(done.Root.Line), Rules: g.suspects}
	}
	return nil
}

// Loop reports rules that keep rewriting each other's output.
type Loop struct {
	Function string
	Line     int
	Rules    []*dsl.Rule
}

func (l *Loop) Error() string {
	names := make([]string, len(l.Rules))
	for i, rule := range l.Rules {
		names[i] = fmt.Sprintf("%s (%s)", rule.Name, rule.Pos)
	}
	return fmt.Sprintf("rewrite loop in %s: these rules never stop firing: %s", l.Function, strings.Join(names, ", "))
}
