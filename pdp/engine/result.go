package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/call"
	"github.com/regent/regent/pdp/internal/facts"
)

var _, _ pdp.ResultChecker = (*Engine)(nil), (*view)(nil)

// CheckResult implements [pdp.ResultChecker].
func (e *Engine) CheckResult(ctx context.Context, result pdp.Result) pdp.ResultDecision {
	return e.current.Load().CheckResult(ctx, result)
}

// CheckResult implements [pdp.ResultChecker].
func (v *view) CheckResult(ctx context.Context, result pdp.Result) (decision pdp.ResultDecision) {
	if result.Call.Tool == "" && result.Call.Method == "" {
		return v.checkUnknownResult(ctx, result.Call.Caller)
	}
	defer func() {
		if cause := recover(); cause != nil {
			v.options.Logger.Error("the check of a result panicked", "type", fmt.Sprintf("%T", cause), "stack", string(debug.Stack()))
			decision = pdp.Withheld("Regent failed while checking this result. Its log has the details.")
		}
	}()
	req := v.newRequest(ctx, result.Call)
	req.extraBytes = min(len(result.Body)+len(result.Error), v.options.MaxRequestBytes)
	share, err := v.reserve(ctx, req)
	if err != nil {
		return pdp.Withheld(reasonOverloaded)
	}
	defer share.Release()
	return v.checkResult(ctx, req, result)
}

// checkResult is one whole check. Every policy judges the original result.
func (v *view) checkResult(ctx context.Context, req *request, result pdp.Result) pdp.ResultDecision {
	known, err := v.read(req)
	if err != nil {
		return pdp.Withheld(v.unreadable(err).Reason)
	}
	layers := v.policies.layersFor(known.Call)
	if layers.empty() {
		return pdp.Withheld(layers.unbound())
	}
	unreadable := v.readResult(req, known, result)
	req.shadows = layers.shadow
	if err := v.learn(ctx, req, known, layers, result, unreadable); err != nil {
		finding, _ := v.failed(err)
		return pdp.Withheld("The result is withheld, as what it teaches cannot be stored. " + finding.Reason)
	}
	if unreadable != nil && !errors.Is(unreadable, call.ErrLost) && resultNeed(known, layers.enforced) > pdp.IgnoresResults {
		return pdp.Withheld("The result cannot be read: " + unreadable.Error() + ".")
	}
	return pdp.ResultDecision{Action: pdp.Pass}
}

// readResult adds a result to its call's facts, or says why it cannot.
func (e *Engine) readResult(req *request, known *facts.Facts, result pdp.Result) (err error) {
	known.Result, err = call.ReadResult(result, call.Limits{MaxBytes: e.options.MaxRequestBytes, Deadline: req.deadline})
	return err
}

// resultNeed returns the most that any policy's rules need done with a call's result.
func resultNeed(known *facts.Facts, policies []*Policy) (most pdp.ResultSupport) {
	for _, p := range policies {
		need, _ := needsOf(p.program, known.Call).Results()
		most = max(most, need)
	}
	return most
}

var reasonsForResults = map[pdp.ResultSupport]string{
	pdp.ReportsResults: "The policy needs this tool's result, which this enforcement point does not report. " +
		"Call the tool through regent proxy or Envoy's ext_proc.",
	pdp.ReplacesResults: "The policy may have to change this tool's result, which this enforcement point cannot do. " +
		"Call the tool through regent proxy or Envoy's ext_proc.",
}

// mayRun reports whether a call with this verdict could go ahead.
func (r *request) mayRun(verdict pdp.Verdict) bool {
	return verdict == pdp.Allow || verdict == pdp.ApprovalRequired && r.HostDecides && r.NoApprovalRequest
}
