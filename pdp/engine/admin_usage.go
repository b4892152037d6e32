package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/internal/store"
)

// Usage implements [admin.Service].
func (a *Admin) Usage(ctx context.Context, grant string) ([]admin.Usage, error) {
	stored, err := a.store.Usage(ctx, store.UsageQuery{At: a.now(), Limit: admin.MaxUsage})
	if grant != "" && len(stored) == admin.MaxUsage {
		var own []store.Usage
		own, err = a.store.Usage(ctx, store.UsageQuery{At: a.now(), Grant: grant, Limit: admin.MaxUsage})
		stored = append(slices.DeleteFunc(stored, func(u store.Usage) bool { return u.Counter.Grant != "" }), own...)
	}
	if err != nil {
		return nil, err
	}
	usage, bindings, key := []admin.Usage{}, BindingsOf(a.policies()), a.countKey(ctx, stored)
	for _, state := range stored {
		u := usageOf(state, key)
		if limits, applies := bindings.Limits(u, grant); applies {
			u.Max = maxInForce(u.Max, limits)
			usage = append(usage, u)
		}
	}
	slices.SortFunc(usage, func(a, b admin.Usage) int {
		return cmp.Or(cmp.Compare(a.Grant, b.Grant), cmp.Compare(a.Server, b.Server), cmp.Compare(a.Counter, b.Counter), cmp.Compare(a.ID, b.ID))
	})
	return usage[:min(len(usage), admin.MaxUsage)], nil
}

func usageOf(u store.Usage, key countKey) admin.Usage {
	c := u.Counter
	scope, shadow := strings.CutPrefix(c.Scope, shadowPrefix)
	return admin.Usage{
		ID: key.id(c), Counter: c.Name, Window: c.Window, Sliding: c.Sliding, Scope: scope, Shadow: shadow,
		Policy: c.Policy, Server: c.Server, Grant: c.Grant, Session: c.Session, Per: c.Per,
		Used: json.Number(u.Used.String()), Max: json.Number(u.Max.String()), ResetAfter: u.ResetAfter,
	}
}

// countKey is nil if no count needs one, or if the store is too full to take it: that is
// when counts must be listed and reset.
func (a *Admin) countKey(ctx context.Context, counts []store.Usage) countKey {
	if !slices.ContainsFunc(counts, func(u store.Usage) bool { return u.Counter.Per != "" }) {
		return nil
	}
	return readCountKey(ctx, a.store, a.now())
}

// ResetUsage implements [admin.Service].
func (a *Admin) ResetUsage(ctx context.Context, id string) error {
	stored, err := a.store.Usage(ctx, store.UsageQuery{At: a.now(), Limit: math.MaxInt32})
	key := a.countKey(ctx, stored)
	i := slices.IndexFunc(stored, func(u store.Usage) bool { return key.id(u.Counter) == id })
	if err != nil || i < 0 {
		return cmp.Or(err, admin.ErrNotFound)
	}
	u := usageOf(stored[i], key)
	if err := a.mayReset(ctx, u, stored); err != nil {
		return err
	}
	return a.logged(ctx, func() (decisionlog.Event, error) {
		return decisionlog.Event{
			Kind: decisionlog.UsageReset, Target: key.loggedID(stored[i].Counter), Name: u.Counter, Used: u.Used,
			File: u.Policy, Grant: u.Grant, Server: u.Server, Session: u.Session,
		}, a.store.Reset(ctx, stored[i].Counter)
	})
}

// mayReset refuses an admin whose own grant is held to a count. Many an admin has no grant,
// so a shared count is refused only if the configuration, a count or a request shows one.
func (a *Admin) mayReset(ctx context.Context, count admin.Usage, all []store.Usage) error {
	person := admin.ActorOf(ctx).Admin
	if person == nil || count.Grant != "" {
		return person.MayLoosen(count.Grant, "reset a count")
	}
	requests, err := a.store.Approvals(ctx, a.now())
	if err != nil {
		return err
	}
	grants, bindings := slices.Clone(person.Grants), BindingsOf(a.policies())
	for _, b := range bindings {
		grants = append(grants, b.Grant)
	}
	for _, u := range all {
		grants = append(grants, u.Counter.Grant)
	}
	for _, request := range requests {
		grants = append(grants, request.Grant)
	}
	for _, grant := range grants {
		if refusal := person.MayLoosen(grant, "reset a shared count that limits the calls"); refusal != nil {
			if _, applies := bindings.Limits(count, grant); applies {
				return refusal
			}
		}
	}
	return nil
}
