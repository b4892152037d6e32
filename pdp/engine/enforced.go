package engine

import (
	"context"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/internal/evaluator"
	"github.com/regent/regent/pdp/internal/facts"
)

const defaultRule = "/default"

// outranks reports whether what a policy finds should replace the decision so far. Among
// rules that allow, an exception says most, and a policy's default least.
func outranks(p *Policy, finding evaluator.Finding, known pdp.Decision) bool {
	switch {
	case known.Policy == "", finding.Verdict < known.Verdict:
		return true
	case !known.Allowed():
		return false
	}
	isDefault := func(rule string) bool { return rule == "" || rule == defaultRule }
	return finding.Kind == evaluator.Exception || known.Policy != p.name && isDefault(known.Rule) && !isDefault(finding.Rule)
}

// note keeps what a policy has found in a call, or in one that the call makes.
func note(said []decisionlog.Outcome, p *Policy, finding evaluator.Finding) []decisionlog.Outcome {
	found := decisionlog.Outcome{Verdict: finding.Verdict, Policy: p.name, PolicyRevision: p.revision, Rule: finding.Rule}
	if len(said) == 0 || said[len(said)-1].Policy != p.name {
		return append(said, found)
	}
	if last := &said[len(said)-1]; outranks(p, finding, p.decision(last.Verdict, last.Rule, "")) {
		*last = found
	}
	return said
}

// eachEnforced returns, for the log, what each of several policies made of a call. It is
// given what they said up to the first denial, and asks the rest.
func (e *Engine) eachEnforced(ctx context.Context, req *request, known *facts.Facts, said []decisionlog.Outcome, final outcome) []decisionlog.Outcome {
	if len(req.enforced) < 2 || e.options.Log == nil || req.DryRun || final.fault == decisionlog.Overload || final.fault == decisionlog.Deadline {
		return nil
	}
	for _, p := range req.enforced[min(len(said), len(req.enforced)):] {
		rest := e.safely(func() result { return result{outcome: e.judge(ctx, req, known, []*Policy{p}).outcome} })
		said = append(said, decisionlog.Outcome{Verdict: rest.Verdict, Policy: p.name, PolicyRevision: p.revision, Rule: rest.Rule})
	}
	// A limit has its say only after the rules, and a person after that.
	for i, o := range said {
		if o.Policy == final.Policy && o.Rule != final.Rule {
			if said[i] = final.logged(); final.ApprovalID != "" && final.Verdict != pdp.RateLimited {
				said[i].Verdict = pdp.ApprovalRequired
			}
		}
	}
	return said
}
