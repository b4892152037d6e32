package engine_test

import (
	"testing"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

func TestOnlyACallThatDidNotRunGetsItsApprovalBack(t *testing.T) {
	e, _ := start(t, withTools(t, gated), engine.Options{})
	refund := func(token string) {
		t.Helper()
		if refunded, err := e.Refund(t.Context(), token); !refunded {
			t.Fatalf("nothing was refunded: %v", err)
		}
	}
	for _, call := range []pdp.Call{push, callOf("other", "")} {
		answer(t, e, requestOf(t, e, call).ID, admin.Approved, "")
		refund(expect(t, e, call, pdp.Allow).UndoToken)
		if ran := expect(t, e, call, pdp.Allow); ran.RefundToken != "" {
			refund(ran.RefundToken)
		}
		expect(t, e, call, pdp.ApprovalRequired)
	}
}

func TestLogFailureTakesNoChargeAndNoApproval(t *testing.T) {
	var log disk
	bindings := engine.Bindings{{
		Policies: []*engine.Policy{withTools(t, gated)},
		Shadow:   []*engine.Policy{withTools(t, `"run": {"rate_limit": "5/minute"}`)},
	}}
	e, _ := start(t, bindings, engine.Options{Log: decisionlog.NewStream(&log)})
	answer(t, e, requestOf(t, e, push).ID, admin.Approved, "")
	log.full = true
	expect(t, e, push, pdp.Deny)
	if usage, err := e.Admin().Usage(t.Context(), ""); len(usage) > 0 || err != nil {
		t.Errorf("the usage is %+v, %v", usage, err)
	}
	log.full = false
	expect(t, e, push, pdp.Allow)
}
