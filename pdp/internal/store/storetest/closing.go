package storetest

import (
	"errors"
	"time"

	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/internal/store"
)

// use approves a call and lets it run.
func (f *fixture) use(name string, charges ...store.Charge) (id string, spend store.Spend) {
	f.Helper()
	id = f.ask(f.held(0, name), false, admin.Pending)
	f.rule(0, id, admin.Approved, nil)
	spend = f.held(0, name, charges...)
	f.ask(spend, true, admin.Approved)
	return id, spend
}

func (f *fixture) undo(at time.Duration, spend store.Spend, want bool) {
	f.Helper()
	got, err := f.store.Refund(f.Context(), store.Refund{ID: spend.ID, SecretHash: spend.SecretHash, At: origin.Add(at), NotRun: true, Unsure: true})
	if err != nil || got != want {
		f.Fatalf("an undo at %v gave %v, %v; want %v", at, got, err, want)
	}
}

// edited is the same call under other rules.
func edited(spend store.Spend) store.Spend {
	spend.Approval.Basis = "b2"
	return spend
}

var closingTests = []test{
	{name: "a call that did not run gets its charge and its approval back, once", run: func(f *fixture) {
		charge := fixed("calls", day, one)
		id, spend := f.use("pay", charge)
		f.undo(second, spend, true)
		f.wantApprovals(second, id)
		f.ask(f.held(second, "pay", charge), true, admin.Approved)
		f.undo(second, spend, false)
		f.ask(f.held(second, "pay"), false, admin.Pending)
	}},
	{name: "a call that ran gets only its charge back", run: func(f *fixture) {
		_, spend := f.use("pay", fixed("calls", day, one))
		f.refund(second, spend, true)
		f.undo(second, spend, false)
		f.wantApprovals(second)
	}},
	{name: "an approval that comes back passes to a newer request, but not over a rejection", run: func(f *fixture) {
		_, spend := f.use("pay")
		newer := f.ask(f.held(0, "pay"), false, admin.Pending)
		f.undo(0, spend, true)
		f.wantApprovals(0, newer)
		spend = f.held(0, "pay")
		f.ask(spend, true, admin.Approved)
		f.rule(0, f.ask(f.held(0, "pay"), false, admin.Pending), admin.Rejected, nil)
		f.undo(0, spend, true)
		f.ask(f.held(0, "pay"), false, admin.Rejected)
	}},
	{name: "a spend that arrives after its undoing charges nothing", run: func(f *fixture) {
		charge := fixed("calls", day, one)
		late := f.newSpend(0, charge)
		f.undo(0, late, false)
		f.expect(late, true)
		f.wantUsed(0, 0, charge)
	}},
	{name: "other rules outdate an approval, and the latest ruling wins", run: func(f *fixture) {
		old := f.ask(f.held(0, "pay"), false, admin.Pending)
		f.rule(0, old, admin.Approved, nil)
		id := f.ask(edited(f.held(0, "pay")), false, admin.Pending)
		f.wantApprovals(0, id)
		f.rule(0, old, admin.Rejected, admin.ErrOutdated)
		f.rule(0, id, admin.Rejected, nil)
		if err := f.store.Outdate(f.Context(), id, origin); err != nil {
			f.Fatal(err)
		}
		f.ask(f.held(0, "pay"), false, admin.Rejected)
	}},
	{name: "a grant's pending requests are bounded in bytes", run: func(f *fixture) {
		large := func(name string) store.Spend {
			spend := f.held(0, name)
			spend.Approval.Size = store.MaxPendingBytes * 2 / 3
			return spend
		}
		id := f.ask(large("1"), false, admin.Pending)
		f.ask(large("2"), false, admin.Pending)
		if _, err := f.store.Spend(f.Context(), large("3")); !errors.Is(err, store.ErrTooMuchPending) {
			f.Fatalf("got %v", err)
		}
		f.ask(f.held(0, "small"), false, admin.Pending)
		f.rule(0, id, admin.Rejected, nil)
		f.ask(large("3"), false, admin.Pending)
		f.grant = "other"
		f.ask(large("4"), false, admin.Pending)
	}},
}
