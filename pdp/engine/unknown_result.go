package engine

import (
	"context"
	"slices"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/call"
)

// checkUnknownResult is for a result that could be any call's. It passes only if no
// rule could have needed it.
func (v *view) checkUnknownResult(ctx context.Context, caller pdp.Caller) pdp.ResultDecision {
	req := v.newRequest(ctx, pdp.Call{Caller: caller})
	who, err := call.ReadCaller(req.Caller, call.Limits{MaxBytes: v.options.MaxRequestBytes, Deadline: req.deadline})
	if err != nil {
		return pdp.Withheld(v.unreadable(err).Reason)
	}
	layers := v.policies.layersFor(who)
	switch {
	case layers.empty():
		return pdp.Withheld(layers.unbound())
	case slices.ContainsFunc(layers.enforced, func(p *Policy) bool { return p.program.NeedsResults() }):
		return pdp.Withheld("The result is withheld: the policy checks results, and the call that this one belongs to is not known here.")
	}
	return pdp.ResultDecision{Action: pdp.Pass}
}
