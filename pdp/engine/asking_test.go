package engine_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/engine"
)

// Payments ask above 100 a day, and stop at 500.
const budgeted = `"pay": {
	"require_approval_if": [{"conditions": [{"path": "args.abroad", "op": "exists", "value": true}]}],
	"limits": [
		{"counter": "paid", "window": "day", "max": 100, "increment_from": "args.amount", "on_exceed": "require_approval"},
		{"counter": "paid", "window": "day", "max": 500, "increment_from": "args.amount"}]}`

func payment(amount int) pdp.Call { return callOf("pay", fmt.Sprintf(`{"amount": %d}`, amount)) }

func TestALimitAsksWhenItIsPassed(t *testing.T) {
	for name, state := range map[string]string{"memory": engine.StateMemory, "sqlite": t.TempDir()} {
		t.Run(name, func(t *testing.T) {
			var clock sharedClock
			e, _ := start(t, withTools(t, budgeted), engine.Options{State: state, Now: clock.now})
			expect(t, e, payment(100), pdp.Allow)
			held := expect(t, e, payment(300), pdp.ApprovalRequired)
			if held.Rule != "/tools/pay/limits/0" || held.RetryAfter != 0 {
				t.Errorf("the held call got %+v", held)
			}
			answer(t, e, held.ApprovalID, admin.Approved, "")
			if got := expect(t, e, payment(300), pdp.Allow); got.Quotas[0].Remaining != "0" || got.Quotas[1].Remaining != "100" {
				t.Errorf("the approved call left %+v", got.Quotas)
			}
			if usage, err := e.Admin().Usage(t.Context(), ""); err != nil || usage[0].Used != "400" || usage[0].Max != "100" {
				t.Errorf("the usage is %+v, %v", usage, err)
			}

			// Nobody is asked about what the other limit refuses, and that can be waited for.
			if got := expect(t, e, payment(300), pdp.RateLimited); got.Rule != "/tools/pay/limits/1" || got.RetryAfter != 14*time.Hour {
				t.Errorf("the call over both limits got %+v", got)
			}
			answer(t, e, expect(t, e, payment(1), pdp.ApprovalRequired).ApprovalID, admin.Rejected, "")
			expect(t, e, payment(1), pdp.Deny)
			clock.advance(24 * time.Hour)
			expect(t, e, payment(1), pdp.Allow)
		})
	}
}

func TestAnApprovalCoversOnlyTheLimitsThatWereShown(t *testing.T) {
	e, _ := start(t, withTools(t, budgeted), engine.Options{})
	abroad := callOf("pay", `{"amount": 60, "abroad": true}`)
	answer(t, e, expect(t, e, abroad, pdp.ApprovalRequired).ApprovalID, admin.Approved, "")
	expect(t, e, payment(60), pdp.Allow)

	again := expect(t, e, abroad, pdp.ApprovalRequired)
	shown, err := e.Admin().Approval(t.Context(), again.ApprovalID)
	if err != nil || len(shown.Holds) != 2 || shown.Holds[1].Rule != "/tools/pay/limits/0" {
		t.Fatalf("the approver sees %+v, %v", shown, err)
	}
	answer(t, e, again.ApprovalID, admin.Approved, "")
	expect(t, e, abroad, pdp.Allow)
}

func TestConcurrentCallsDoNotPassALimitUnasked(t *testing.T) {
	e, _ := start(t, withTools(t, budgeted), engine.Options{})
	var verdicts [pdp.Allow + 1]atomic.Int32
	var calls sync.WaitGroup
	for range 30 {
		calls.Go(func() { verdicts[e.Decide(t.Context(), payment(10)).Verdict].Add(1) })
	}
	calls.Wait()
	if allowed, held := verdicts[pdp.Allow].Load(), verdicts[pdp.ApprovalRequired].Load(); allowed != 10 || held != 20 {
		t.Errorf("%d calls were allowed and %d held, want 10 and 20", allowed, held)
	}
}
