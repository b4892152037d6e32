package service

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/engine"
)

func TestWaiting(t *testing.T) {
	policy, err := engine.LoadPolicy(pdptest.File(t, `{"version": "1", "default": "require_approval"}`))
	if err != nil {
		t.Fatal(err)
	}
	const limit, after = time.Minute, 3*time.Second + time.Millisecond
	type fixture struct {
		rule   func(admin.Status)
		waiter *approvalWaiter
		cancel func()
	}
	for name, test := range map[string]struct {
		act     func(fixture)
		verdict pdp.Verdict
		within  time.Duration
	}{
		"approved":    {func(s fixture) { s.rule(admin.Approved) }, pdp.Allow, after + waitInterval},
		"rejected":    {func(s fixture) { s.rule(admin.Rejected) }, pdp.Deny, after + waitInterval},
		"cancelled":   {func(s fixture) { s.cancel() }, pdp.ApprovalRequired, after},
		"client gone": {func(s fixture) { _, _ = closingInput{strings.NewReader(""), s.waiter}.Read(make([]byte, 1)) }, pdp.ApprovalRequired, after},
		"unanswered":  {func(fixture) {}, pdp.ApprovalRequired, limit},
	} {
		synctest.Test(t, func(t *testing.T) {
			e, _ := engine.New(policy, engine.Options{})
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			waiter, start := newApprovalWaiter(t.Context(), limit, slog.New(slog.DiscardHandler)), time.Now()
			time.AfterFunc(after, func() {
				pending, _ := e.Admin().Approvals(ctx)
				test.act(fixture{waiter: waiter, cancel: cancel, rule: func(status admin.Status) {
					_, _ = e.Admin().Rule(ctx, admin.Ruling{ID: pending[0].ID, Status: status, Approver: "ann"})
				}})
			})
			d := waiter.decider(e).Decide(ctx, pdp.Call{Tool: "pay"})
			if took := time.Since(start); d.Verdict != test.verdict || d.ApprovalID == "" || took < after || took > test.within {
				t.Errorf("%s: got %+v after %v", name, d, took)
			}
		})
	}
}

// revokedAfter identifies a caller until a time.
type revokedAfter struct {
	identity.Resolver
	at time.Time
}

func (r revokedAfter) Resolve(ctx context.Context, req identity.Request) (identity.Identity, error) {
	if time.Now().After(r.at) {
		return identity.Identity{}, errors.New("the grant is revoked")
	}
	return r.Resolver.Resolve(ctx, req)
}

func TestWaitingEndsWithARevocation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		held := identity.Anyone(pdptest.Always(pdp.Decision{Verdict: pdp.ApprovalRequired, ApprovalID: "a"}))
		waiter := newApprovalWaiter(t.Context(), time.Hour, slog.New(slog.DiscardHandler))
		who, _ := waitingResolver{revokedAfter{held, time.Now().Add(time.Second)}, waiter}.Resolve(t.Context(), identity.Request{})
		if d := who.Decider.Decide(t.Context(), pdp.Call{}); d.Verdict != pdp.Deny || !strings.Contains(d.Reason, "revoked") {
			t.Errorf("got %+v", d)
		}
	})
}

func TestOnlySoManyCallsWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		held := pdptest.Always(pdp.Decision{Verdict: pdp.ApprovalRequired, ApprovalID: "a"})
		decider, start := newApprovalWaiter(t.Context(), time.Second, slog.New(slog.DiscardHandler)).decider(held), time.Now()
		var waiting sync.WaitGroup
		defer waiting.Wait()
		for range maxWaiting {
			waiting.Go(func() { decider.Decide(t.Context(), pdp.Call{}) })
		}
		synctest.Wait()
		if d := decider.Decide(t.Context(), pdp.Call{}); !isHeld(d) || time.Since(start) > 0 {
			t.Errorf("got %+v after %v", d, time.Since(start))
		}
	})
}
