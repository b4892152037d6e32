package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/google/uuid"

	"github.com/regent/regent/internal/transport/budget"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/internal/call"
	"github.com/regent/regent/pdp/internal/evaluator"
	"github.com/regent/regent/pdp/internal/facts"
	"github.com/regent/regent/pdp/internal/store"
)

// Decide implements [pdp.Decider].
func (v *view) Decide(ctx context.Context, c pdp.Call) pdp.Decision {
	return v.answer(ctx, v.newRequest(ctx, c)).Decision
}

// answer decides a request within the engine's capacity, and records the result.
func (v *view) answer(ctx context.Context, req *request) result {
	out := result{outcome: denial(decisionlog.Overload, reasonOverloaded)}
	if share, err := v.reserve(ctx, req); err == nil {
		defer share.Release()
		out = v.safely(func() result { return v.decide(ctx, req) })
	}
	taken := out.UndoToken
	if out = v.safely(func() result { return v.record(ctx, req, out) }); taken != "" && !out.Allowed() {
		v.undo(ctx, taken)
	}
	out.ID = req.id
	v.report(ctx, req, out.logged(), out.fault)
	return out
}

// decide is one whole decision. No stage changes what another has returned.
func (v *view) decide(ctx context.Context, req *request) result {
	known, err := v.read(req)
	if err != nil {
		return result{outcome: v.unreadable(err)}
	}
	layers := v.policies.layersFor(known.Call)
	if layers.empty() {
		return result{outcome: denial(decisionlog.Unbound, layers.unbound()), facts: known}
	}
	req.applies(layers)
	outcome := outcome{stale: true}
	var judged verdict
	for outcome.stale { // Another call has changed what this one was judged by.
		judged = v.judge(ctx, req, known, layers.enforced)
		outcome = v.commit(ctx, req, known, layers.enforced, judged)
	}
	shadows, taken := v.tryShadows(ctx, req, known, layers.shadow, outcome.Verdict)
	outcome.UndoToken += taken.UndoToken
	if req.Results > pdp.IgnoresResults && !req.DryRun && req.mayRun(outcome.Verdict) &&
		(outcome.wantsResult || taken.wantsResult || v.resultNeed(req, known, layers.all()) > pdp.IgnoresResults) {
		outcome.ResultToken = req.id
	}
	return result{outcome, known, layers, v.eachEnforced(ctx, req, known, judged.said, outcome), shadows}
}

// request is a call as it arrived, with what the engine gives each one.
type request struct {
	pdp.Call
	id string
	at time.Time
	// These are by the real clock.
	began, deadline time.Time
	// extraBytes is the size of the result or the prompt that comes with the call.
	extraBytes int
	// These are the caller's policies. Shadows are only tried out.
	enforced, shadows []*Policy
	// lookups is set once a policy's custom rules may call lib.seen.
	lookups *evaluator.Lookups
	// replayed says that the call is from the log, which has no prompts or results.
	replayed bool
}

// outcome is a decision, with what only the log is told.
type outcome struct {
	pdp.Decision
	fault    decisionlog.Fault
	approver string
	// approvals are those that let a held call through.
	approvals []store.Approval
	// stale says that the call must be judged again, and wantsResult that a memory awaits its result.
	stale, wantsResult bool
	// passed has the indexes of the limits that ask, and that the call would pass.
	passed []int
	// countID is the count that refused the call.
	countID string
}

// result is an outcome, and how it was reached.
type result struct {
	outcome
	// facts is nil if the call was not read.
	facts             *facts.Facts
	layers            layers
	enforced, shadows []decisionlog.Outcome
}

func (e *Engine) newRequest(ctx context.Context, c pdp.Call) *request {
	c.Grant, c.Server = cmp.Or(c.Grant, pdp.DefaultName), cmp.Or(c.Server, pdp.DefaultName)
	began := time.Now().Add(-budget.Spent(ctx))
	deadline := began.Add(e.options.Deadline)
	if theirs, ok := ctx.Deadline(); ok && theirs.Before(deadline) {
		deadline = theirs
	}
	// NewV7 fails only if crypto/rand does, which it is documented not to.
	return &request{Call: c, id: uuid.Must(uuid.NewV7()).String(), at: e.options.Now(), began: began, deadline: deadline}
}

// readCall is a variable so that a test can count its uses.
var readCall = call.Read

// read parses a request. Its other facts are worked out as policies need them.
func (v *view) read(req *request) (*facts.Facts, error) {
	c, err := readCall(req.Call, call.Limits{MaxBytes: v.options.MaxRequestBytes, Deadline: req.deadline})
	if err != nil {
		return nil, err
	}
	known := facts.Of(c, v.options.MaxShellBytes)
	known.GuardedBy(v)
	return known, nil
}

const (
	reasonUnbound = "No policy applies to this caller on this server."
	reasonPanic   = "Regent failed while deciding this call. Its log has the details."
)

// denial is the outcome of a call that no rule has refused.
func denial(fault decisionlog.Fault, reason string) outcome {
	return outcome{Decision: pdp.Decision{Reason: reason}, fault: fault}
}

func (e *Engine) unreadable(err error) outcome {
	if errors.Is(err, call.ErrDeadline) {
		return e.tooLate()
	}
	return denial(decisionlog.Unreadable, "The call cannot be read: "+err.Error()+".")
}

func (e *Engine) tooLate() outcome {
	return denial(decisionlog.Deadline, fmt.Sprintf("The call could not be decided within the deadline of %s (--deadline).", e.options.Deadline))
}

// safely makes a panic deny one call and no more.
func (e *Engine) safely(stage func() result) (out result) {
	defer func() {
		if cause := recover(); cause != nil {
			// Only its type is logged, as a panic's value could quote the call.
			e.options.Logger.Error("a decision panicked", "type", fmt.Sprintf("%T", cause), "stack", string(debug.Stack()))
			out = result{outcome: denial(decisionlog.Panic, reasonPanic)}
		}
	}()
	return stage()
}
