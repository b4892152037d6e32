package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/amount"
	"github.com/regent/regent/pdp/internal/evaluator"
	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/pdp/internal/store"
)

// limit is a limit and the policy that it is from.
type limit struct {
	evaluator.Limit
	policy *Policy
	// passed says that the call is over a limit that asks, and so is held for it.
	passed bool
}

// ceiling returns the most that the count may reach, if the call gets what approval it needs.
func (l limit) ceiling() amount.Amount {
	if l.passed {
		return amount.Max
	}
	return l.Max
}

// bill is a call's limits, and the spend that they come to. Limits that share a
// count are charged once, with their largest amount and their smallest max.
type bill struct {
	store.Spend
	limits []limit
	// chargeOf has the index of each limit's charge.
	chargeOf []int
	// memories are checked with the spend, and changes says that it changes some.
	memories []recalled
	changes  bool
}

func newBill(req *request, v verdict) bill {
	limits := v.limits
	b := bill{
		memories: v.memories, changes: v.changes(),
		Spend:    store.Spend{ID: req.id, Grant: req.Grant, At: req.at, DryRun: req.DryRun},
		limits:   limits,
		chargeOf: make([]int, len(limits)),
	}
	for i, limit := range limits {
		counter := counterOf(req.Caller, limit)
		at := slices.IndexFunc(b.Charges, func(c store.Charge) bool { return c.Counter == counter })
		if at < 0 {
			at = len(b.Charges)
			b.Charges = append(b.Charges, store.Charge{Counter: counter, Max: amount.Max})
		}
		charge := &b.Charges[at]
		ceiling := min(charge.Ceiling(), limit.ceiling())
		charge.Amount, charge.Max = max(charge.Amount, limit.Increment), min(charge.Max, limit.Max)
		charge.Excess = ceiling - charge.Max
		b.chargeOf[i] = at
	}
	return b
}

func counterOf(caller pdp.Caller, limit limit) store.Counter {
	counter := store.Counter{Name: limit.Counter, Window: limit.Window, Sliding: limit.Sliding, Scope: string(limit.Scope)}
	switch limit.Scope {
	case policy.ScopeSession:
		counter.Server, counter.Grant, counter.Session = caller.Server, caller.Grant, caller.Session
	case policy.ScopeGrant:
		counter.Server, counter.Grant = caller.Server, caller.Grant
	case policy.ScopeServer:
		counter.Server = caller.Server
	case policy.ScopePolicy:
		counter.Policy = limit.policy.absolutePath
	case policy.ScopeGlobal:
	}
	if len(limit.Per) > 0 {
		counter.Per = PerDigest(limit.Per)
	}
	return counter
}

// refusal names the first limit that the call would pass, and the time until it
// would pass none. A limit that asks comes after those that do not.
func (b bill) refusal(stored store.Outcome) pdp.Decision {
	var wait time.Duration
	hopeless := false
	for i, charge := range b.Charges {
		wait = max(wait, stored.Counts[i].RetryAfter)
		hopeless = hopeless || charge.Amount > charge.Ceiling()
	}
	if hopeless {
		wait = 0
	}
	for i, limit := range b.limits {
		cost, used := b.Charges[b.chargeOf[i]].Amount, stored.Counts[b.chargeOf[i]].Used
		if limit.Max = limit.ceiling(); used+cost <= limit.Max || limit.Asks && !limit.passed {
			continue
		}
		reason := fmt.Sprintf("This call would pass the limit of %s %s.", limit.Max, span(limit.Limit))
		if cost > limit.Max {
			reason = fmt.Sprintf("This call alone costs more than the limit of %s %s, so waiting will not help.", limit.Max, span(limit.Limit))
		}
		decision := limit.policy.decision(pdp.RateLimited, limit.Rule, cmp.Or(limit.OnDeny, reason))
		decision.RetryAfter = wait
		return decision
	}
	if passed := b.passed(stored); len(passed) > 0 {
		return b.limits[passed[0]].asking()
	}
	return pdp.Decision{Reason: "The call cannot be counted: the quota store refused it and named no limit."}
}

// refuser returns the count whose limit gave a refusal, or nil.
func (b bill) refuser(refusal pdp.Decision) *store.Counter {
	i := slices.IndexFunc(b.limits, func(l limit) bool { return l.Rule == refusal.Rule && l.policy.name == refusal.Policy })
	if i < 0 {
		return nil
	}
	return &b.Charges[b.chargeOf[i]].Counter
}

// passed returns the indexes of the limits that a refused call must newly be approved for.
func (b bill) passed(stored store.Outcome) (indexes []int) {
	for i, limit := range b.limits {
		if at := b.chargeOf[i]; limit.Asks && !limit.passed && stored.Counts[at].Used+b.Charges[at].Amount > limit.Max {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// asking says nothing of the count, since an approval is tied to its reasons.
func (l limit) asking() pdp.Decision {
	reason := fmt.Sprintf("A person must approve this call because it would pass the limit of %s %s.", l.Max, span(l.Limit))
	return l.policy.decision(pdp.ApprovalRequired, l.Rule, cmp.Or(l.OnDeny, reason))
}

var windowNames = map[time.Duration]string{time.Second: "second", time.Minute: "minute", time.Hour: "hour", 24 * time.Hour: "day"}

// span words a limit's window, as in "per minute" or "in any 900 seconds".
func span(limit evaluator.Limit) string {
	name := cmp.Or(windowNames[limit.Window], fmt.Sprintf("%d seconds", limit.Window/time.Second))
	if limit.Sliding {
		return "in any " + name
	}
	return "per " + name
}

func (b bill) quotas(stored store.Outcome) []pdp.Quota {
	quotas := make([]pdp.Quota, len(b.limits))
	for i, limit := range b.limits {
		count := stored.Counts[b.chargeOf[i]]
		quotas[i] = pdp.Quota{
			Rule:       limit.Rule,
			Counter:    limit.Counter,
			Max:        json.Number(limit.Max.String()),
			Remaining:  json.Number(max(limit.Max-count.Used, 0).String()),
			ResetAfter: count.ResetAfter,
		}
	}
	return quotas
}
