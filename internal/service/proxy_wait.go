package service

import (
	"context"
	"io"
	"log/slog"
	"time"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/adapters/proxy"
	"github.com/regent/regent/pdp"
)

const (
	waitInterval = 250 * time.Millisecond
	// maxWaiting is well below the number of calls that a stdio proxy lets others
	// overtake, so that waiting calls never stop its stream.
	maxWaiting = 128
)

// approvalWaiter holds calls open until a person has approved or rejected them.
type approvalWaiter struct {
	maxWait time.Duration
	logger  *slog.Logger
	slots   chan struct{}
	// active ends when nobody is left to wait for.
	active context.Context
	stop   context.CancelFunc
}

func newApprovalWaiter(ctx context.Context, maxWait time.Duration, logger *slog.Logger) *approvalWaiter {
	waiter := &approvalWaiter{maxWait: maxWait, logger: logger, slots: make(chan struct{}, maxWaiting)}
	waiter.active, waiter.stop = context.WithCancel(ctx)
	return waiter
}

var _ proxy.Waiter = waitingDecider{}

func (wd waitingDecider) Decide(ctx context.Context, call pdp.Call) pdp.Decision {
	return wd.DecideWaiting(ctx, call, func() {})
}

// DecideWaiting returns the last decision on a call. It polls by dry runs,
// which leave no record, and decides anew when their answer changes.
func (wd waitingDecider) DecideWaiting(ctx context.Context, call pdp.Call, onWait func()) pdp.Decision {
	w, d := wd.waiter, wd.Decider.Decide(ctx, call)
	if !isHeld(d) {
		return d
	}
	select {
	case w.slots <- struct{}{}:
		defer func() { <-w.slots }()
	default:
		return d
	}
	w.logger.Info("holding a call for approval", "approval", d.ApprovalID)
	onWait()
	waiting, stop := context.WithTimeout(ctx, w.maxWait)
	defer stop()
	probe := call
	probe.DryRun = true
	for isHeld(d) {
		select {
		case <-waiting.Done():
			return d
		case <-w.active.Done():
			return d
		case <-time.After(waitInterval):
		}
		seen := wd.again(ctx, probe)
		unchanged := isHeld(seen) && seen.ApprovalID == d.ApprovalID
		if !unchanged && ctx.Err() == nil && w.active.Err() == nil {
			d = wd.again(ctx, call)
		}
	}
	return d
}

func isHeld(d pdp.Decision) bool { return d.Verdict == pdp.ApprovalRequired && d.ApprovalID != "" }

// waitingDecider holds calls for approval. It asks again each time that it polls.
type waitingDecider struct {
	pdp.Decider
	waiter *approvalWaiter
	again  func(context.Context, pdp.Call) pdp.Decision
}

// CheckResult implements [pdp.ResultChecker].
func (wd waitingDecider) CheckResult(ctx context.Context, result pdp.Result) pdp.ResultDecision {
	return pdp.Checker(wd.Decider).CheckResult(ctx, result)
}

// CheckDefinitions implements [pdp.DefinitionChecker].
func (wd waitingDecider) CheckDefinitions(ctx context.Context, caller pdp.Caller, listed pdp.Definitions) (pdp.Changed, error) {
	return pdp.CheckDefinitions(ctx, wd.Decider, caller, listed)
}

// ReportPrompt implements [pdp.ResultChecker].
func (wd waitingDecider) ReportPrompt(ctx context.Context, caller pdp.Caller, text string) error {
	return pdp.Checker(wd.Decider).ReportPrompt(ctx, caller, text)
}

func (w *approvalWaiter) decider(inner pdp.Decider) pdp.Decider {
	return waitingDecider{inner, w, inner.Decide}
}

type waitingResolver struct {
	identity.Resolver
	waiter *approvalWaiter
}

// Resolve has each poll identify the caller anew, since an identity's Decider
// knows nothing of a revocation or a reload that comes while the call waits.
func (r waitingResolver) Resolve(ctx context.Context, req identity.Request) (identity.Identity, error) {
	who, err := r.Resolver.Resolve(ctx, req)
	if err != nil {
		return who, err
	}
	who.Decider = waitingDecider{who.Decider, r.waiter, func(ctx context.Context, call pdp.Call) pdp.Decision {
		now, err := r.Resolver.Resolve(ctx, req)
		if err != nil {
			return pdp.Decision{Reason: "While the call waited, its caller ceased to be accepted: " + err.Error() + "."}
		}
		return now.Decider.Decide(ctx, call)
	}}
	return who, nil
}

// closingInput ends all waiting when its client's input ends.
type closingInput struct {
	io.Reader
	waiter *approvalWaiter
}

func (in closingInput) Read(p []byte) (int, error) {
	n, err := in.Reader.Read(p)
	if err != nil {
		in.waiter.stop()
	}
	return n, err
}
