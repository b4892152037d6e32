package engine

import (
	"context"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/internal/facts"
)

// tryShadows works out what each shadow policy would have said. Its own counts and
// history change only on a call that runs, and its faults are not the call's.
func (e *Engine) tryShadows(ctx context.Context, req *request, known *facts.Facts, shadows []*Policy, enforced pdp.Verdict) (outcomes []decisionlog.Outcome, taken outcome) {
	for _, p := range shadows {
		would := result{outcome: outcome{stale: true}}
		for would.stale {
			would = e.safely(func() result { return result{outcome: e.tryShadow(ctx, req, known, p, enforced)} })
		}
		outcomes = append(outcomes, would.logged())
		taken.UndoToken, taken.wantsResult = taken.UndoToken+would.UndoToken, taken.wantsResult || would.wantsResult
		if !would.Allowed() && !req.DryRun {
			e.options.Logger.Info("a shadow policy would refuse a call", "policy", p.name, "verdict", would.Verdict,
				"rule", would.Rule, "tool", req.Tool, "grant", req.Grant, "server", req.Server, "decision", req.id)
		}
	}
	return outcomes, taken
}

func (e *Engine) tryShadow(ctx context.Context, req *request, known *facts.Facts, p *Policy, enforced pdp.Verdict) outcome {
	v := e.judge(ctx, req, known, []*Policy{p})
	switch {
	case len(v.limits) == 0 && !v.changes():
		return v.outcome
	case req.mayRun(enforced) && req.mayRun(v.Verdict) && min(enforced, v.Verdict) != pdp.Allow:
		return e.commitAsked(ctx, req, v, newBill(req, v).asShadow(p, true))
	case !v.Allowed():
		return v.outcome
	}
	return e.spend(ctx, req, v.Decision, newBill(req, v).asShadow(p, enforced == pdp.Allow))
}

// shadowSuffix follows a decision's id in that of a shadow policy's spend.
func shadowSuffix(p *Policy) string { return "-" + digestOf(p.absolutePath) }

// shadowPrefix marks the scope of a shadow policy's counts, and who holds them.
const shadowPrefix = "shadow "

// asShadow moves a bill to counts that no other policy shares, and that cannot
// fill up the grant's entries.
func (b bill) asShadow(p *Policy, runs bool) bill {
	b.ID, b.Grant, b.DryRun = b.ID+shadowSuffix(p), shadowPrefix+b.Grant, b.DryRun || !runs
	for i := range b.Charges {
		counter := &b.Charges[i].Counter
		counter.Scope, counter.Policy = shadowPrefix+counter.Scope, p.absolutePath
	}
	return b
}
