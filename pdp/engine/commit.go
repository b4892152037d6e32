package engine

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/internal/evaluator"
	"github.com/regent/regent/pdp/internal/facts"
	"github.com/regent/regent/pdp/internal/history"
	"github.com/regent/regent/pdp/internal/scripts"
	"github.com/regent/regent/pdp/internal/store"
	"github.com/regent/regent/pdp/internal/terminals"
)

// commit holds a verdict against the state. One that needs no state is final.
func (e *Engine) commit(ctx context.Context, req *request, known *facts.Facts, policies []*Policy, v verdict) outcome {
	out := v.outcome
	switch {
	case v.Allowed() && (len(v.limits) > 0 || v.changes()):
		if out = e.spend(ctx, req, v.Decision, newBill(req, v)); len(out.passed) == 0 {
			return out
		}
	case v.Verdict != pdp.ApprovalRequired:
		return out
	case slices.ContainsFunc(v.limits, func(l limit) bool { return l.Asks }):
		// Whoever approves the call must be told of these too.
		if out = e.tryLimits(ctx, req, v); out.fault != "" {
			return out
		}
	}
	for _, i := range out.passed {
		v.limits[i].passed = true
	}
	if v.Allowed() {
		if out.Verdict == pdp.RateLimited { // Its wait must not count the limits that only ask.
			out = e.tryLimits(ctx, req, v)
			out.stale = out.Allowed() || out.Verdict == pdp.ApprovalRequired
			return out
		}
		v.outcome = outcome{Decision: out.Decision}
	}
	out = e.commitHeld(ctx, req, known, policies, v)
	out.stale = out.stale || len(out.passed) > 0 // Another call has used up a limit meanwhile.
	return out
}

// tryLimits returns what a call's limits make of it, and spends nothing.
func (e *Engine) tryLimits(ctx context.Context, req *request, v verdict) outcome {
	bill := newBill(req, verdict{limits: v.limits})
	bill.DryRun = true
	return e.spend(ctx, req, v.Decision, bill)
}

// commitAsked charges and remembers a call that its host may yet run. No host says that
// its user declined, so the call counts as one that was allowed does.
func (e *Engine) commitAsked(ctx context.Context, req *request, v verdict, bill bill) outcome {
	out := e.spend(ctx, req, v.Decision, bill)
	out.RefundToken, out.UndoToken = "", ""
	return out
}

// commitHeld uses a held call's approval, or asks for one.
func (e *Engine) commitHeld(ctx context.Context, req *request, known *facts.Facts, policies []*Policy, v verdict) outcome {
	holds, err := e.findHolds(ctx, req, known, policies, v)
	switch {
	case errors.Is(err, evaluator.ErrDeadline):
		return e.tooLate()
	case err != nil:
		return denial(decisionlog.RuleError, reasonRuleFailed)
	}
	wanted := wantedBy(holds)
	if wanted != "" && req.NoApprovalRequest && !req.DryRun && !e.options.Trial {
		req.NoApprovalRequest = false // Whoever the host would ask is not a named admin.
	}
	if v.Reason += wanted; req.NoApprovalRequest {
		if v.Reason = allReasons(holds) + wanted; req.HostDecides && (len(v.limits) > 0 || v.changes()) {
			return e.commitAsked(ctx, req, v, newBill(req, v))
		}
		return v.outcome
	}
	bill := newBill(req, v)
	e.addRequest(&bill.Spend, req, known, policies, holds)
	out := e.spend(ctx, req, v.Decision, bill)
	if out.fault == decisionlog.Full && !req.DryRun {
		ctx, cancel := context.WithDeadline(ctx, req.deadline)
		defer cancel()
		if removed, _ := e.removeOutdated(ctx, policies); removed {
			return e.spend(ctx, req, v.Decision, bill)
		}
	}
	return out
}

// spend charges a call's limits, uses up its approval and changes its memories, all or none.
func (e *Engine) spend(ctx context.Context, req *request, judged pdp.Decision, bill bill) outcome {
	ctx, cancel := context.WithDeadline(ctx, req.deadline)
	defer cancel()

	secret := rand.Text()
	bill.SecretHash = sha256.Sum256([]byte(secret))
	var wantsResult *bool
	if memories, id, holder := bill.memories, bill.ID, bill.Grant; len(memories) > 0 {
		wants := new(bool)
		wantsResult, bill.Memory = wants, func(book *store.Notebook) (err error) {
			*wants, err = changeMemories(book, req, id, holder, memories)
			return err
		}
	}
	stored, err := e.trySpend(ctx, bill.Spend)
	out := outcome{Decision: judged}
	if errors.Is(err, errStale) {
		return outcome{stale: true}
	}
	if err != nil {
		if bill.Approval == nil && len(bill.limits) > 0 {
			out.Decision = bill.limits[0].policy.decision(pdp.Deny, bill.limits[0].Rule, "")
		}
		out.Verdict = pdp.Deny
		out.fault, out.Reason = e.storeFailed(err)
		return out
	}
	e.storeWorks()
	if bill.Approval != nil {
		if out = e.withApproval(judged, bill.Approval, stored); !out.Allowed() {
			return out
		}
	}
	if !stored.Admitted {
		refusal := bill.refusal(stored)
		refusal.ApprovalID = out.ApprovalID
		out.Decision, out.passed, out.countID = refusal, bill.passed(stored), e.countID(ctx, req, bill.refuser(refusal))
	} else if !bill.DryRun {
		token := bill.ID + "." + secret
		if out.UndoToken = undoPrefix + token; len(bill.Charges) > 0 || bill.changes {
			out.RefundToken = token
		}
		out.wantsResult = wantsResult != nil && *wantsResult
	}
	out.Quotas = bill.quotas(stored)
	return out
}

func (e *Engine) storeWorks() {
	if e.storeDown.CompareAndSwap(true, false) {
		e.options.Logger.Info("the store works again")
	}
}

func (e *Engine) storeFailed(err error) (fault decisionlog.Fault, reason string) {
	switch {
	case errors.Is(err, store.ErrTooManyNotes), errors.Is(err, history.ErrFull), errors.Is(err, scripts.ErrFull), errors.Is(err, terminals.ErrFull):
		return decisionlog.Full, "The call cannot be remembered: " + err.Error() + ". Try again when some have expired."
	case errors.Is(err, store.ErrFull):
		return decisionlog.Full, "The call cannot be counted: " + store.ErrFull.Error() + ". Try again when some have expired."
	case errors.Is(err, store.ErrTooManyPending), errors.Is(err, store.ErrTooMuchPending):
		return decisionlog.Full, "The call needs approval, but " + err.Error() + ". Wait for those to be answered."
	}
	e.storeDown.Store(true)
	e.options.Logger.Error("the store has failed", "error", err)
	if errors.Is(err, context.DeadlineExceeded) {
		return decisionlog.Store, fmt.Sprintf("The store of quotas and approvals did not answer within the deadline of %s. Try again shortly.", e.options.Deadline)
	}
	return decisionlog.Store, "The store of quotas and approvals has failed. Try again shortly."
}
