package engine

import (
	"context"

	"github.com/google/uuid"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/internal/call"
	"github.com/regent/regent/pdp/internal/facts"
)

var _, _ pdp.ResultChecker = (*Engine)(nil), (*view)(nil)

// CheckResult implements [pdp.ResultChecker].
func (e *Engine) CheckResult(ctx context.Context, result pdp.Result) pdp.ResultDecision {
	return e.current.Load().CheckResult(ctx, result)
}

// CheckResult implements [pdp.ResultChecker].
func (v *view) CheckResult(ctx context.Context, result pdp.Result) pdp.ResultDecision {
	if result.Call.Tool == "" && result.Call.Method == "" {
		return v.checkUnknownResult(ctx, result.Call.Caller)
	}
	req := v.newRequest(ctx, result.Call)
	req.extraBytes = min(len(result.Body)+len(result.Error), v.options.MaxRequestBytes)
	check := resultCheck{screening: withheld(decisionlog.Overload, reasonOverloaded)}
	if share, err := v.reserve(ctx, req); err == nil {
		defer share.Release()
		check.screening = v.safelyScreen(func() screening {
			check = v.checkResult(ctx, req, result)
			return check.screening
		})
	}
	return v.recordResult(ctx, req, result.Token, check).ResultDecision
}

// resultCheck is a screening, and how it was reached.
type resultCheck struct {
	screening
	layers  layers
	shadows []decisionlog.Outcome
}

// checkResult is one whole check. The rules see history as it was before the result.
func (v *view) checkResult(ctx context.Context, req *request, result pdp.Result) (check resultCheck) {
	known, err := v.read(req)
	if err != nil {
		refusal := v.unreadable(err)
		return resultCheck{screening: withheld(refusal.fault, refusal.Reason)}
	}
	if check.layers = v.policies.layersFor(known.Call); check.layers.empty() {
		return resultCheck{screening: withheld(decisionlog.Unbound, check.layers.unbound())}
	}
	unreadable := v.readResult(req, known, result)
	req.applies(check.layers)
	check.screening = v.screen(ctx, req, known, check.layers.enforced, result, unreadable)
	if err := v.learn(ctx, req, known, check.layers, result, unreadable); err != nil {
		finding, fault := v.failed(err)
		check.screening = withheld(fault, "The result is withheld, as what it teaches cannot be stored. "+finding.Reason)
	}
	// The shadows come last, so that they use none of the time that the rest needs.
	check.shadows = v.screenShadows(ctx, req, known, result, unreadable)
	return check
}

// safelyScreen makes a panic withhold one result and no more.
func (e *Engine) safelyScreen(stage func() screening) (out screening) {
	out = withheld(decisionlog.Panic, "Regent failed while checking this result. Its log has the details.")
	e.safely(func() result { out = stage(); return result{} })
	return out
}

// recordResult logs and reports a result that some policy changes, with none of its text.
func (e *Engine) recordResult(ctx context.Context, req *request, token string, check resultCheck) screening {
	if check.Action == pdp.Pass && len(check.shadows) == 0 {
		return check.screening
	}
	logged := func() decisionlog.Outcome {
		o := check.logged()
		if check.Action != pdp.Pass && req.Results == pdp.ReportsResults {
			o.Verdict, o.Result = pdp.Allow, decisionlog.Unenforced
		}
		return o
	}
	if e.options.Log != nil {
		record := newRecord(req, result{outcome: outcome{fault: check.fault}, shadows: check.shadows})
		if record.Outcome = logged(); uuid.Validate(token) == nil {
			record.DecisionID = token
		}
		if err := e.write(ctx, req, &record, check.layers); err != nil {
			e.options.Logger.Error("the decision log has failed", "error", err)
			if check.Action == pdp.Replace {
				check.screening = withheld(decisionlog.Unlogged, "The call ran, but its result is withheld, as the decision log cannot be written.")
			}
		}
	}
	e.report(ctx, req, logged(), check.fault)
	return check.screening
}

// readResult adds a result to its call's facts, or says why it cannot.
func (e *Engine) readResult(req *request, known *facts.Facts, result pdp.Result) (err error) {
	known.Result, err = call.ReadResult(result, call.Limits{MaxBytes: e.options.MaxRequestBytes, Deadline: req.deadline})
	return err
}

// resultNeed returns the most that any policy's rules need done with a call's result.
func (e *Engine) resultNeed(req *request, known *facts.Facts, policies []*Policy) (most pdp.ResultSupport) {
	for s := range e.subjects(req, known, policies...) {
		need, _ := s.needs.Results()
		most = max(most, need)
	}
	return most
}

var reasonsForResults = map[pdp.ResultSupport]string{
	pdp.ReportsResults: "The policy needs this tool's result, which this enforcement point does not report. " +
		"Call the tool through regent proxy or Envoy's ext_proc, or a hook that 'regent init' has given --results.",
	pdp.ReplacesResults: "The policy may have to change this tool's result, which this enforcement point cannot do. " +
		"Call the tool through regent proxy or Envoy's ext_proc, or a hook of Claude Code or Gemini CLI that 'regent init' has given --results.",
}

// mayRun reports whether a call with this verdict could go ahead.
func (r *request) mayRun(verdict pdp.Verdict) bool {
	return verdict == pdp.Allow || verdict == pdp.ApprovalRequired && r.HostDecides && r.NoApprovalRequest
}
