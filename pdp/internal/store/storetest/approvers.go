package storetest

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/internal/store"
)

// needing is held for a call that two admins from finance must approve, and one from each other group.
func (f *fixture) needing(name string, groups ...string) store.Spend {
	spend := f.under(0, name, "large")
	spend.Approval.Needs = []admin.Need{{Approvers: admin.Approvers{Group: "finance", Count: 2}}}
	for _, group := range groups {
		spend.Approval.Needs = append(spend.Approval.Needs, admin.Need{Approvers: admin.Approvers{Group: group, Count: 1}})
	}
	return spend
}

// under is held for a call that these rules hold.
func (f *fixture) under(at time.Duration, name string, rules ...string) store.Spend {
	spend := f.held(at, name)
	spend.Approval.RuleKeys = rules
	return spend
}

// by returns an admin's approval.
func by(name string, groups ...string) store.Ruling {
	return store.Ruling{Ruling: admin.Ruling{Status: admin.Approved, Approver: name, By: &admin.Person{Name: name, Groups: groups}}}
}

func as(status admin.Status, ruling store.Ruling) store.Ruling {
	ruling.Status = status
	return ruling
}

func lasting(period time.Duration, scope admin.Scope, ruling store.Ruling) store.Ruling {
	ruling.For, ruling.Scope = period, scope
	return ruling
}

func (f *fixture) try(at time.Duration, id string, ruling store.Ruling) (store.Approval, error) {
	ruling.ID, ruling.At, ruling.Expires = id, origin.Add(at), origin.Add(at+hour)
	return f.store.ResolveApproval(f.Context(), ruling)
}

func (f *fixture) resolve(at time.Duration, id string, ruling store.Ruling, want admin.Status) store.Approval {
	f.Helper()
	got, err := f.try(at, id, ruling)
	if err != nil || got.Status != want {
		f.Fatalf("the ruling of %s gave %+v, %v; want %s", ruling.Approver, got, err, want)
	}
	return got
}

func (f *fixture) refused(id string, ruling store.Ruling, want error) {
	f.Helper()
	if _, err := f.try(0, id, ruling); !errors.Is(err, want) {
		f.Fatalf("%s by %s gave %v, want %v", ruling.Status, ruling.Approver, err, want)
	}
}

var approverTests = []test{
	{name: "every need must be met, by different admins of its group", run: func(f *fixture) {
		id := f.ask(f.needing("pay", "legal"), false, admin.Pending)
		auditor := by("aud", "finance")
		auditor.By.ReadOnly = true
		for _, outsider := range []store.Ruling{by("olga", "ops"), auditor, {Ruling: admin.Ruling{Status: admin.Approved, Approver: "root"}}} {
			f.refused(id, outsider, admin.ErrForbidden)
			f.refused(id, as(admin.Rejected, outsider), admin.ErrForbidden)
		}
		f.refused(id, by("CI", "finance"), admin.ErrForbidden)
		f.resolve(0, id, by("ann", "finance"), admin.Pending)
		f.refused(id, by("ann", "finance", "legal"), admin.ErrRuled)
		f.resolve(0, id, by("bob", "finance"), admin.Pending)
		f.ask(f.needing("pay", "legal"), false, admin.Pending)
		listed, err := f.store.Approvals(f.Context(), origin)
		if got := fmt.Sprint(listed[0].Needs); err != nil || got != "[2 of 2 from finance 0 of 1 from legal]" {
			f.Fatalf("the needs are %s, %v", got, err)
		}
		if got := f.resolve(0, id, by("lee", "legal"), admin.Approved); len(got.Arguments) == 0 || !slices.Equal(got.Approvers(), []string{"ann", "bob", "lee"}) {
			f.Fatalf("got %+v", got)
		}
		f.ask(f.needing("pay", "legal"), true, admin.Approved)
		f.ask(f.needing("pay", "legal"), false, admin.Pending)
	}},
	{name: "concurrent votes are all counted, and each admin's once", run: func(f *fixture) {
		spend := f.needing("pay")
		spend.Approval.Needs[0].Count = 10
		id := f.ask(spend, false, admin.Pending)
		var counted, completed atomic.Int32
		var voters sync.WaitGroup
		for i := range 40 {
			voters.Go(func() {
				switch got, err := f.try(0, id, by(fmt.Sprint(i%10), "finance")); {
				case err == nil && got.Status == admin.Approved:
					completed.Add(1)
				case err == nil:
					counted.Add(1)
				case !errors.Is(err, admin.ErrRuled):
					f.Error(err)
				}
			})
		}
		if voters.Wait(); counted.Load() != 9 || completed.Load() != 1 {
			f.Fatalf("%d votes left it pending, and %d approved it", counted.Load(), completed.Load())
		}
	}},
	{name: "a status with no votes behind it meets no need", run: func(f *fixture) {
		for name, basis := range map[string]string{"same": "b1", "release 1": ""} {
			spend := f.held(0, name)
			spend.Approval.Basis = basis
			f.rule(0, f.ask(spend, false, admin.Pending), admin.Approved, nil)
			f.ask(f.needing(name), false, admin.Pending)
		}
	}},
	{name: "an approval that comes back brings its votes", run: func(f *fixture) {
		id := f.ask(f.needing("pay"), false, admin.Pending)
		f.resolve(0, id, by("ann", "finance"), admin.Pending)
		f.resolve(0, id, by("bob", "finance"), admin.Approved)
		spend := f.needing("pay")
		f.ask(spend, true, admin.Approved)
		f.ask(f.needing("pay"), false, admin.Pending)
		f.undo(0, spend, true)
		f.ask(f.needing("pay"), true, admin.Approved)
	}},
	{name: "undoing a rejection starts the count again", run: func(f *fixture) {
		id := f.ask(f.needing("pay"), false, admin.Pending)
		f.refused(id, as(admin.Pending, by("ann", "finance")), admin.ErrRuled)
		f.resolve(0, id, by("ann", "finance"), admin.Pending)
		f.resolve(0, id, as(admin.Rejected, by("bob", "finance")), admin.Rejected)
		f.refused(id, as(admin.Withdrawn, by("bob", "finance")), admin.ErrRuled)
		f.refused(id, as(admin.Pending, by("ci", "finance")), admin.ErrForbidden)
		f.resolve(0, id, as(admin.Pending, by("bob", "finance")), admin.Pending)
		f.resolve(0, id, by("bob", "finance"), admin.Pending)
		f.resolve(0, id, by("ann", "finance"), admin.Approved)
	}},
	{name: "a vote can be withdrawn by its admin, or lapse", run: func(f *fixture) {
		id := f.ask(f.needing("pay"), false, admin.Pending)
		f.resolve(0, id, by("ann", "finance"), admin.Pending)
		f.refused(id, as(admin.Withdrawn, by("bob", "finance")), admin.ErrRuled)
		f.resolve(0, id, as(admin.Withdrawn, by("ann", "finance")), admin.Pending)
		f.resolve(0, id, by("bob", "finance"), admin.Pending)
		f.resolve(0, id, by("ann", "finance"), admin.Approved)
		f.resolve(0, id, store.Ruling{Ruling: admin.Ruling{Status: admin.Withdrawn, Approver: "bob"}, Lapsed: true}, admin.Pending)
		f.ask(f.needing("pay"), false, admin.Pending)
	}},
	{name: "what was approved is kept only if asked for, and only so long", run: func(f *fixture) {
		erased, _ := f.use("drop")
		spend := f.held(0, "pay")
		spend.Approval.Keep = day
		id := f.ask(spend, false, admin.Pending)
		f.rule(0, id, admin.Approved, nil)
		f.wantApprovals(0, id)
		f.ask(f.held(0, "pay"), true, admin.Approved)
		f.wantApprovals(0)
		if got, err := f.store.Kept(f.Context(), id, origin.Add(day-second)); err != nil || got.ID != id || string(got.Arguments) != string(spend.Approval.Arguments) {
			f.Fatalf("got %+v, %v", got, err)
		}
		for id, at := range map[string]time.Duration{erased: day - second, id: day} {
			if _, err := f.store.Kept(f.Context(), id, origin.Add(at)); !errors.Is(err, admin.ErrNotFound) {
				f.Fatalf("at %v got %v", at, err)
			}
		}
	}},
}

var standingTests = []test{
	{name: "a call is approved for a time, and no other", run: func(f *fixture) {
		id := f.ask(f.under(0, "pay", "large"), false, admin.Pending)
		f.resolve(minute, id, lasting(day, admin.SameCall, by("ann")), admin.Approved)
		spend := f.under(minute, "pay", "large")
		f.ask(spend, true, admin.Approved)
		f.undo(minute, spend, false)
		f.ask(f.under(day, "pay", "large"), true, admin.Approved)
		f.wantApprovals(day, id)
		f.ask(f.under(day, "drop", "large"), false, admin.Pending)
		f.ask(f.under(day+minute, "pay", "large"), false, admin.Pending)
	}},
	{name: "a rule is approved for a time, and every rule of a call must be", run: func(f *fixture) {
		waiting := f.ask(f.under(0, "waiting", "large"), false, admin.Pending)
		f.rule(0, f.ask(f.under(0, "bad", "large"), false, admin.Pending), admin.Rejected, nil)
		id := f.ask(f.under(0, "pay", "large"), false, admin.Pending)
		f.resolve(0, id, lasting(day, admin.SameRule, by("ann")), admin.Approved)
		for _, name := range []string{"pay", "pay", "other", "waiting"} {
			f.ask(f.under(0, name, "large"), true, admin.Approved)
		}
		f.refused(waiting, by("ann"), admin.ErrNotFound)
		f.ask(f.under(0, "bad", "large"), false, admin.Rejected)
		f.ask(f.under(0, "pay", "large", "foreign"), false, admin.Pending)
		f.resolve(0, f.ask(f.under(0, "small", "foreign"), false, admin.Pending), lasting(minute, admin.SameRule, by("bob")), admin.Approved)
		if got, err := f.store.Spend(f.Context(), f.under(0, "both", "large", "foreign")); err != nil || !got.Admitted || got.Approval.ID != id || len(got.Others) != 1 {
			f.Fatalf("got %+v, %v", got, err)
		}
		f.ask(f.under(minute, "both", "large", "foreign"), false, admin.Pending)
		f.ask(f.under(day, "other", "large"), false, admin.Pending)
	}},
	{name: "withdrawing one approval of a rule leaves another", run: func(f *fixture) {
		long, short := f.ask(f.under(0, "a", "large"), false, admin.Pending), f.ask(f.under(0, "b", "large"), false, admin.Pending)
		f.resolve(0, long, lasting(day, admin.SameRule, by("ann")), admin.Approved)
		f.resolve(0, short, lasting(minute, admin.SameRule, by("ann")), admin.Approved)
		f.resolve(0, short, as(admin.Withdrawn, by("bob")), admin.Withdrawn)
		f.ask(f.under(hour, "c", "large"), true, admin.Approved)
		f.resolve(hour, long, as(admin.Withdrawn, by("bob")), admin.Withdrawn)
		f.wantApprovals(hour)
		f.ask(f.under(hour, "a", "large"), false, admin.Pending)
	}},
	{name: "rejecting an approval of a rule ends it, and denies its call", run: func(f *fixture) {
		id := f.ask(f.under(0, "pay", "large"), false, admin.Pending)
		f.resolve(0, id, lasting(day, admin.SameRule, by("ann")), admin.Approved)
		f.ask(edited(f.under(0, "pay", "large", "foreign")), false, admin.Pending)
		f.rule(0, id, admin.Rejected, nil)
		f.wantApprovals(0, id)
		f.ask(f.under(0, "pay", "large"), false, admin.Rejected)
		f.ask(f.under(0, "other", "large"), false, admin.Pending)
	}},
	{name: "an approval goes no further than each of its votes", run: func(f *fixture) {
		for _, second := range []struct {
			period, lasts time.Duration
			scope         admin.Scope
		}{{0, hour, ""}, {minute, minute, admin.SameCall}, {2 * day, day, admin.SameRule}} {
			name := string(second.scope)
			id := f.ask(f.needing(name), false, admin.Pending)
			f.resolve(0, id, lasting(day, admin.SameRule, by("ann", "finance")), admin.Pending)
			f.ask(f.needing("other"), false, admin.Pending)
			got := f.resolve(0, id, lasting(second.period, second.scope, by("bob", "finance")), admin.Approved)
			if got.Scope != second.scope || !got.Expires.Equal(origin.Add(second.lasts)) {
				f.Fatalf("after %+v, it covers %q until %v", second, got.Scope, got.Expires)
			}
		}
	}},
}
