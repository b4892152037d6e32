package engine

import (
	"context"
	"time"

	"github.com/regent/regent/pdp/decisionlog"
)

// Report is what [Options.OnDecision] is told. It holds no argument, claim,
// reason or secret, but an agent chose Tool and Method. One with a Result is of a call's
// result, which some policy has changed or would change.
type Report struct {
	ID                          string
	Grant, Server, Tool, Method string
	DryRun                      bool
	decisionlog.Outcome
	// Fault says why the call was denied, if that was not a rule's verdict.
	Fault decisionlog.Fault
	// Began is by the real clock.
	Began time.Time
}

func (e *Engine) report(ctx context.Context, req *request, out decisionlog.Outcome, fault decisionlog.Fault) {
	if e.options.OnDecision != nil {
		e.options.OnDecision(ctx, Report{
			ID: req.id, Grant: req.Grant, Server: req.Server, Tool: req.Tool, Method: req.Method, DryRun: req.DryRun,
			Outcome: out, Fault: fault, Began: req.began,
		})
	}
}
