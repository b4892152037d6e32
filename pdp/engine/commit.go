package engine

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/internal/facts"
	"github.com/regent/regent/pdp/internal/store"
)

// commit holds a verdict against the state. One that needs no state is final.
func (e *Engine) commit(ctx context.Context, req *request, known *facts.Facts, policies []*Policy, v verdict) outcome {
	held := v.Verdict == pdp.ApprovalRequired && !req.NoApprovalRequest
	if !held && (!v.Allowed() || len(v.limits) == 0) {
		return v.outcome
	}
	bill := newBill(req, v.limits)
	if held {
		bill.Approval = e.newApproval(req, known, policies, v.Decision)
	}
	return e.spend(ctx, req, v.Decision, bill)
}

// spend charges a call's limits and uses up its approval, all or none.
func (e *Engine) spend(ctx context.Context, req *request, judged pdp.Decision, bill bill) outcome {
	ctx, cancel := context.WithDeadline(ctx, req.deadline)
	defer cancel()

	secret := rand.Text()
	bill.SecretHash = sha256.Sum256([]byte(secret))
	stored, err := e.store.Spend(ctx, bill.Spend)
	out := outcome{Decision: judged}
	if err != nil {
		if bill.Approval == nil {
			out.Decision = bill.limits[0].policy.decision(pdp.Deny, bill.limits[0].Rule, "")
		}
		out.Verdict = pdp.Deny
		out.fault, out.Reason = e.storeFailed(err)
		return out
	}
	if e.storeDown.CompareAndSwap(true, false) {
		e.options.Logger.Info("the store works again")
	}
	if bill.Approval != nil {
		if out = e.withApproval(judged, bill.Approval, stored); !out.Allowed() {
			return out
		}
	}
	if !stored.Admitted {
		refusal := bill.refusal(stored)
		refusal.ApprovalID = out.ApprovalID
		out.Decision = refusal
	} else if !bill.DryRun && len(bill.Charges) > 0 {
		out.RefundToken = bill.ID + "." + secret
		out.UndoToken = out.RefundToken
	}
	out.Quotas = bill.quotas(stored)
	return out
}

func (e *Engine) storeFailed(err error) (fault decisionlog.Fault, reason string) {
	switch {
	case errors.Is(err, store.ErrFull):
		return decisionlog.Full, "The call cannot be counted: " + store.ErrFull.Error() + ". Try again when some have expired."
	case errors.Is(err, store.ErrTooManyPending):
		return decisionlog.Full, "The call needs approval, but " + store.ErrTooManyPending.Error() + ". Wait for those to be answered."
	}
	e.storeDown.Store(true)
	e.options.Logger.Error("the store has failed", "error", err)
	if errors.Is(err, context.DeadlineExceeded) {
		return decisionlog.Store, fmt.Sprintf("The store of quotas and approvals did not answer within the deadline of %s. Try again shortly.", e.options.Deadline)
	}
	return decisionlog.Store, "The store of quotas and approvals has failed. Try again shortly."
}

// Refund implements [pdp.Decider].
func (e *Engine) Refund(ctx context.Context, token string) (bool, error) {
	id, secret, wellFormed := strings.Cut(token, ".")
	if !wellFormed {
		return false, nil
	}
	ctx, cancel := context.WithTimeout(ctx, e.options.Deadline)
	defer cancel()
	refunded, err := e.store.Refund(ctx, store.Refund{ID: id, SecretHash: sha256.Sum256([]byte(secret)), At: e.options.Now()})
	if err != nil {
		return false, fmt.Errorf("refund quota: %w", err)
	}
	return refunded, nil
}
