package engine

import (
	"context"

	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/internal/facts"
)

// tryShadows works out what each shadow policy would have said. Its own counts are
// spent only on a call that runs, and its faults are not the call's.
func (e *Engine) tryShadows(ctx context.Context, req *request, known *facts.Facts, shadows []*Policy, runs bool) (outcomes []decisionlog.Outcome, undoToken string) {
	for _, p := range shadows {
		would := e.safely(func() result {
			v := e.judge(ctx, req, known, []*Policy{p})
			if !v.Allowed() || len(v.limits) == 0 {
				return result{outcome: v.outcome}
			}
			return result{outcome: e.spend(ctx, req, v.Decision, newBill(req, v.limits).asShadow(p, runs))}
		})
		outcomes, undoToken = append(outcomes, would.logged()), undoToken+would.UndoToken
		if !would.Allowed() && !req.DryRun {
			e.options.Logger.Info("a shadow policy would refuse a call", "policy", p.name, "verdict", would.Verdict,
				"rule", would.Rule, "tool", req.Tool, "grant", req.Grant, "server", req.Server, "decision", req.id)
		}
	}
	return outcomes, undoToken
}

// shadowPrefix marks the scope of a shadow policy's counts, and who holds them.
const shadowPrefix = "shadow "

// asShadow moves a bill to counts that no other policy shares, and that cannot
// fill up the grant's entries.
func (b bill) asShadow(p *Policy, runs bool) bill {
	b.ID, b.Grant, b.DryRun = b.ID+"-"+digestOf(p.absolutePath), shadowPrefix+b.Grant, b.DryRun || !runs
	for i := range b.Charges {
		counter := &b.Charges[i].Counter
		counter.Scope, counter.Policy = shadowPrefix+counter.Scope, p.absolutePath
	}
	return b
}
