package engine_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/engine"
)

const gated = `"run": {
	"shell": {"path": "args.command", "deny": ["curl"], "require_approval": ["git push"]},
	"limits": [{"counter": "runs", "window": "minute", "max": 1}]},
	"other": {"action": "require_approval"}`

var push = callOf("run", `{"command": "cd 'my app' && git push", "n": 5}`)

func answer(t *testing.T, e *engine.Engine, id string, status admin.Status, note string) {
	t.Helper()
	if _, err := e.Admin().Rule(t.Context(), admin.Ruling{ID: id, Status: status, Approver: "ops", Note: note}); err != nil {
		t.Fatal(err)
	}
}

func TestApprovalIsBoundToTheCallAndUsedOnce(t *testing.T) {
	var announced []admin.Approval
	policy := withTools(t, gated)
	e, _ := start(t, policy, engine.Options{OnApproval: func(a admin.Approval) { announced = append(announced, a) }})
	held := expect(t, e, push, pdp.ApprovalRequired)
	if again := expect(t, e, push, pdp.ApprovalRequired); again.ApprovalID != held.ApprovalID || len(announced) != 1 {
		t.Fatalf("the ids are %q and %q, and %d were announced", held.ApprovalID, again.ApprovalID, len(announced))
	}
	shown, err := e.Admin().Approval(t.Context(), held.ApprovalID)
	if err != nil || string(shown.Arguments) != string(push.Arguments) || !slices.Equal(shown.Commands, []string{"cd 'my app'", "git push"}) {
		t.Fatalf("the approver sees %+v, %v", shown, err)
	}
	answer(t, e, held.ApprovalID, admin.Approved, "")

	for _, other := range []pdp.Call{
		callOf("run", `{"command": "cd 'my app' && git push", "n": 6}`),
		callOf("run", `{"command": "cd 'my app' && git push", "n": "5"}`),
		{Tool: "other", Arguments: push.Arguments},
		{Tool: "run", Arguments: push.Arguments, Caller: pdp.Caller{Grant: "other"}},
		{Tool: "run", Arguments: push.Arguments, Caller: pdp.Caller{Server: "other"}},
		{Tool: "run", Arguments: push.Arguments, Caller: pdp.Caller{Instance: "other"}},
		{Tool: "run", Arguments: push.Arguments, NoApprovalRequest: true},
	} {
		if got := expect(t, e, other, pdp.ApprovalRequired); got.ApprovalID == held.ApprovalID {
			t.Errorf("%+v shares the request", other)
		}
	}

	respelt := callOf("run", `{ "n":5, "command":"cd 'my app' \u0026& git push" }`)
	respelt.Session = "a new session"
	if got := expect(t, e, respelt, pdp.Allow); got.ApprovalID != held.ApprovalID || got.Quotas[0].Remaining != "0" {
		t.Errorf("the retry got %+v", got)
	}
	if next := expect(t, e, push, pdp.ApprovalRequired); next.ApprovalID == held.ApprovalID {
		t.Error("the used request came back")
	}
}

func TestRateLimitedRetryKeepsItsApproval(t *testing.T) {
	e, clock := start(t, withTools(t, gated), engine.Options{})
	expect(t, e, callOf("run", `{"command": "ls"}`), pdp.Allow)
	answer(t, e, expect(t, e, push, pdp.ApprovalRequired).ApprovalID, admin.Approved, "")
	expect(t, e, push, pdp.RateLimited)
	*clock = clock.Add(time.Minute)
	expect(t, e, push, pdp.Allow)
}

func TestRejectionReachesTheAgentAndAnswersExpire(t *testing.T) {
	e, clock := start(t, withTools(t, gated), engine.Options{ApprovalTTL: 10 * time.Minute})
	id := expect(t, e, push, pdp.ApprovalRequired).ApprovalID
	*clock = clock.Add(9 * time.Minute)
	answer(t, e, id, admin.Rejected, "Open a pull request.")
	*clock = clock.Add(9 * time.Minute)
	if got := expect(t, e, push, pdp.Deny); !strings.HasSuffix(got.Reason, "Open a pull request.") {
		t.Errorf("the reason is %q", got.Reason)
	}
	*clock = clock.Add(time.Minute)
	answer(t, e, expect(t, e, push, pdp.ApprovalRequired).ApprovalID, admin.Approved, "")
	*clock = clock.Add(10 * time.Minute)
	expect(t, e, push, pdp.ApprovalRequired)
}

func TestBadRulingsChangeNothing(t *testing.T) {
	e, _ := start(t, withTools(t, gated), engine.Options{})
	id := expect(t, e, push, pdp.ApprovalRequired).ApprovalID
	for _, ruling := range []admin.Ruling{
		{ID: id, Approver: "ops"},
		{ID: id, Status: admin.Approved},
		{ID: id, Status: admin.Approved, Approver: "ops", Note: strings.Repeat("x", 2001)},
	} {
		if _, err := e.Admin().Rule(t.Context(), ruling); !errors.Is(err, admin.ErrInvalid) {
			t.Errorf("%+v gave %v", ruling, err)
		}
	}
	expect(t, e, push, pdp.ApprovalRequired)
}

func TestUsageCanBeReset(t *testing.T) {
	e, _ := start(t, withTools(t, onceAMinute), engine.Options{})
	other := pdp.Call{Tool: "t", Caller: pdp.Caller{Grant: "other"}}
	expect(t, e, callOf("t", ""), pdp.Allow)
	expect(t, e, other, pdp.Allow)
	usage, err := e.Admin().Usage(t.Context(), "other")
	if err != nil || len(usage) != 1 {
		t.Fatalf("got %+v, %v", usage, err)
	}
	want := admin.Usage{
		ID: usage[0].ID, Counter: "c", Window: time.Minute, Scope: "grant", Server: "default", Grant: "other",
		Used: "1", Max: "1", ResetAfter: time.Minute,
	}
	if usage[0] != want {
		t.Errorf("got %+v, want %+v", usage[0], want)
	}
	if err := e.Admin().ResetUsage(t.Context(), want.ID); err != nil {
		t.Fatal(err)
	}
	expect(t, e, other, pdp.Allow)
	expect(t, e, callOf("t", ""), pdp.RateLimited)
}
