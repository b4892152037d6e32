package storetest

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/internal/store"
)

// held returns the spend of a call that needs approval. Calls of one name are identical.
func (f *fixture) held(at time.Duration, name string, charges ...store.Charge) store.Spend {
	spend := f.newSpend(at, charges...)
	spend.Approval = &store.Approval{Key: sha256.Sum256([]byte(f.grant + " " + name)), Approval: admin.Approval{
		ID: "a" + spend.ID, Status: admin.Pending, Grant: f.grant, Server: "billing", Session: "s1", Tool: name,
		Arguments: []byte(`{"n": 9007199254740993, "text": "é\u0000"}`), Commands: []string{"git push", "ls 'a\nb'"},
		Policy: "policy.json", PolicyRevision: "r1", Rule: "/default", Reason: "Ask.",
		Created: spend.At, Expires: spend.At.Add(hour),
		Holds: []admin.Hold{{Policy: "policy.json", Rule: "/default", Reason: "Ask."}, {Policy: "team.json", Rule: "/r", Reason: "Too."}},
	}, Details: store.Details{Basis: "b1", Rules: map[string][]string{"p": {"r"}}, Size: 100}}
	return spend
}

// ask expects a spend to come to a request with this status, and returns its id.
func (f *fixture) ask(spend store.Spend, admitted bool, status admin.Status) string {
	f.Helper()
	outcome, err := f.store.Spend(f.Context(), spend)
	if err != nil || outcome.Admitted != admitted || outcome.Approval == nil || outcome.Approval.Status != status {
		f.Fatalf("got %+v with %+v, %v; want admitted = %t and %s", outcome, outcome.Approval, err, admitted, status)
	}
	return outcome.Approval.ID
}

func (f *fixture) rule(at time.Duration, id string, status admin.Status, want error) {
	f.Helper()
	ruling := store.Ruling{Ruling: admin.Ruling{ID: id, Status: status, Approver: "ops", Note: "why"}, At: origin.Add(at), Expires: origin.Add(at + hour)}
	if _, err := f.store.ResolveApproval(f.Context(), ruling); !errors.Is(err, want) {
		f.Fatalf("ruling %s gave %v, want %v", status, err, want)
	}
}

func (f *fixture) wantApprovals(at time.Duration, want ...string) {
	f.Helper()
	approvals, err := f.store.Approvals(f.Context(), origin.Add(at))
	var got []string
	for _, approval := range approvals {
		got = append(got, approval.ID)
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		f.Fatalf("at %v the approvals are %q, %v; want %q", at, got, err, want)
	}
}

var approvalTests = []test{
	{name: "a request is stored whole and listed in brief", run: func(f *fixture) {
		spend := f.held(0, "pay")
		id := f.ask(spend, false, admin.Pending)
		if got, err := f.store.Approval(f.Context(), id, origin); err != nil || !reflect.DeepEqual(got, *spend.Approval) {
			f.Fatalf("got %+v, %v; want %+v", got, err, *spend.Approval)
		}
		brief := spend.Approval.Summary()
		if got, err := f.store.Approvals(f.Context(), origin); err != nil || !reflect.DeepEqual(got, []store.Approval{brief}) {
			f.Fatalf("listed %+v, %v", got, err)
		}
	}},
	{name: "identical calls share a request and spend nothing", run: func(f *fixture) {
		charge := fixed("calls", day, one)
		first := f.ask(f.held(0, "pay", charge), false, admin.Pending)
		other := f.ask(f.held(second, "drop", charge), false, admin.Pending)
		if again := f.ask(f.held(minute, "pay", charge), false, admin.Pending); again != first {
			f.Fatalf("the ids are %s and %s", first, again)
		}
		f.wantApprovals(minute, first, other)
		f.wantUsed(minute, 0, charge)
	}},
	{name: "an approval is used once", run: func(f *fixture) {
		id := f.ask(f.held(0, "pay"), false, admin.Pending)
		f.rule(0, id, admin.Approved, nil)
		f.rule(0, id, admin.Approved, admin.ErrRuled)
		retry := f.held(second, "pay")
		dry := retry
		dry.DryRun = true
		f.ask(dry, true, admin.Approved)
		f.ask(retry, true, admin.Approved)
		f.expect(retry, true) // The same decision, sent again.
		f.wantApprovals(second)
		f.rule(second, id, admin.Rejected, admin.ErrNotFound)
		if next := f.ask(f.held(second, "pay"), false, admin.Pending); next == id {
			f.Fatal("the next call got the used request")
		}
	}},
	{name: "of concurrent retries one passes", run: func(f *fixture) {
		f.rule(0, f.ask(f.held(0, "pay"), false, admin.Pending), admin.Approved, nil)
		var passed atomic.Int32
		var retries sync.WaitGroup
		for range 50 {
			retries.Go(func() {
				if outcome, err := f.store.Spend(f.Context(), f.held(second, "pay")); err != nil {
					f.Error(err)
				} else if outcome.Admitted {
					passed.Add(1)
				}
			})
		}
		if retries.Wait(); passed.Load() != 1 {
			f.Fatalf("%d passed", passed.Load())
		}
	}},
	{name: "a rate-limited retry keeps its approval", run: func(f *fixture) {
		charge := fixed("calls", minute, one)
		f.admit(0, charge)
		f.rule(0, f.ask(f.held(0, "pay", charge), false, admin.Pending), admin.Approved, nil)
		f.ask(f.held(second, "pay", charge), false, admin.Approved)
		f.ask(f.held(minute, "pay", charge), true, admin.Approved)
		f.wantUsed(minute, one, charge)
	}},
	{name: "a rejection stands until it expires", run: func(f *fixture) {
		id := f.ask(f.held(0, "pay"), false, admin.Pending)
		f.rule(0, id, admin.Approved, nil)
		f.rule(30*minute, id, admin.Rejected, nil)
		f.rule(30*minute, id, admin.Approved, admin.ErrRuled)
		if outcome, _ := f.store.Spend(f.Context(), f.held(89*minute, "pay")); outcome.Admitted || outcome.Approval.Note != "why" {
			f.Fatalf("got %+v", outcome.Approval)
		}
		f.ask(f.held(90*minute, "pay"), false, admin.Pending)
	}},
	{name: "requests and approvals expire", run: func(f *fixture) {
		waiting, approved := f.ask(f.held(0, "pay"), false, admin.Pending), f.ask(f.held(0, "drop"), false, admin.Pending)
		f.rule(minute, approved, admin.Approved, nil)
		f.wantApprovals(hour, approved)
		f.rule(hour, waiting, admin.Approved, admin.ErrNotFound)
		f.wantApprovals(hour+minute, f.ask(f.held(hour+minute, "drop"), false, admin.Pending))
		if _, err := f.store.Approval(f.Context(), waiting, origin); !errors.Is(err, admin.ErrNotFound) {
			f.Fatalf("an expired request is still stored: %v", err)
		}
	}},
	{name: "a dry run opens no request", run: func(f *fixture) {
		spend := f.held(0, "pay")
		spend.DryRun = true
		if outcome, err := f.store.Spend(f.Context(), spend); err != nil || outcome.Admitted || outcome.Approval != nil {
			f.Fatalf("got %+v, %v", outcome, err)
		}
		f.wantApprovals(0)
	}},
	{name: "a grant has at most 100 pending", run: func(f *fixture) {
		var id string
		for i := range store.MaxPending {
			id = f.ask(f.held(0, fmt.Sprint(i)), false, admin.Pending)
		}
		if _, err := f.store.Spend(f.Context(), f.held(0, "more")); !errors.Is(err, store.ErrTooManyPending) {
			f.Fatalf("got %v", err)
		}
		f.ask(f.held(0, "0"), false, admin.Pending)
		f.rule(0, id, admin.Rejected, nil)
		f.ask(f.held(0, "more"), false, admin.Pending)
		f.grant = "other"
		f.ask(f.held(0, "more"), false, admin.Pending)
	}},
}

var usageTests = []test{
	{name: "usage lists what is in use", run: func(f *fixture) {
		mine, old := sliding("mine", hour, 5*one), fixed("old", minute, one)
		mine.Counter.Grant, mine.Counter.Session, mine.Counter.Per = "ci", "s1", "abc"
		f.admit(0, mine, old, fixed("all", day, 9*one))
		mine.Max = 7 * one
		f.admit(30*minute, mine)
		want := []store.Usage{{Counter: mine.Counter, Count: store.Count{Used: one, ResetAfter: 30 * minute}, Max: 7 * one}}
		if got, err := f.store.Usage(f.Context(), store.UsageQuery{At: origin.Add(hour), Limit: 9, Grant: "ci"}); err != nil || !reflect.DeepEqual(got, want) {
			f.Fatalf("got %+v, %v; want %+v", got, err, want)
		}
		for limit, want := range map[int]int{1: 1, 9: 2} {
			if got, err := f.store.Usage(f.Context(), store.UsageQuery{At: origin.Add(hour), Limit: limit}); err != nil || len(got) != want {
				f.Fatalf("with the limit %d got %+v, %v", limit, got, err)
			}
		}
	}},
	{name: "a reset empties one count for good", run: func(f *fixture) {
		other := fixed("other", hour, one)
		f.admit(0, other)
		for _, charge := range bothKinds(hour, 2*one) {
			f.admit(0, charge)
			spend := f.admit(second, charge)
			if err := f.store.Reset(f.Context(), charge.Counter); err != nil {
				f.Fatal(err)
			}
			f.wantUsed(second, 0, charge)
			f.admit(2*second, charge)
			f.refund(2*second, spend, true)
			f.wantUsed(2*second, one, charge)
		}
		f.wantUsed(minute, one, other)
		if err := f.store.Reset(f.Context(), fixed("unknown", hour, one).Counter); !errors.Is(err, admin.ErrNotFound) {
			f.Fatalf("resetting an unknown counter gave %v", err)
		}
	}},
}
