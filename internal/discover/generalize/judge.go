package generalize

import (
	"context"
	"time"

	"rwc/dsl"
	"rwc/internal/check"
	"rwc/internal/check/prove"
	"rwc/target"
)

// proofTime is for a whole rule on one GPU, however many queries it takes. On several it is mostStretch times as long.
const proofTime, mostStretch = 3 * time.Second, 3

// Judge proves rules, and gives up on one that takes long. It serves one goroutine.
type Judge struct {
	ctx    context.Context
	solver string
	// worker is nil until it is needed. An interrupted one is dropped with its prover, which would remember the failed queries.
	worker    *prove.Worker
	interrupt context.CancelFunc
}

// NewJudge returns a judge that runs that z3, and proves nothing after ctx ends. It must be closed.
func NewJudge(ctx context.Context, solver string) *Judge { return &Judge{ctx: ctx, solver: solver} }

// Prove gives the rule's verdict on the GPUs.
func (j *Judge) Prove(rule *dsl.Rule, gpus []target.Processor) check.Result {
	if j.worker == nil {
		prover, err := prove.New(j.solver, 0)
		if err != nil {
			return check.Result{Verdict: check.Unproved, Reason: err.Error()}
		}
		ctx, interrupt := context.WithCancel(j.ctx)
		j.worker, j.interrupt = prover.NewWorker(ctx), interrupt
	}
	timer := time.AfterFunc(proofTime*time.Duration(min(len(gpus), mostStretch)), j.interrupt)
	result := j.worker.Prove(rule, gpus)
	if !timer.Stop() {
		j.Close()
		return check.Result{Verdict: check.Unproved, Reason: prove.ErrTimeout.Error()}
	}
	return result
}

// Close ends the judge's solver.
func (j *Judge) Close() {
	if j.worker != nil {
		j.interrupt()
		j.worker.Close()
		j.worker = nil
	}
}
