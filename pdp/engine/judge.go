package engine

import (
	"cmp"
	"context"
	"errors"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/internal/call"
	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/pdp/internal/evaluator"
	"github.com/regent/regent/pdp/internal/facts"
)

const reasonRuleFailed = "A rule of the policy failed on this call. Check that each argument has the type and range that the tool expects."

// verdict is what Rego makes of a call, before any state is looked at.
type verdict struct {
	outcome
	limits []limit
}

// judge returns the strictest verdict of the policies, the first among equals,
// and the limits of them all.
func (e *Engine) judge(ctx context.Context, req *request, known *facts.Facts, policies []*Policy) verdict {
	turn, err := e.capacity.takeTurn(ctx, req)
	if err != nil {
		return verdict{outcome: denial(decisionlog.Overload, reasonOverloaded)}
	}
	defer turn.Release()
	strictest := verdict{outcome: outcome{Decision: pdp.Decision{Verdict: pdp.Allow}}}
	for i, p := range policies {
		finding, fault := e.evaluate(ctx, req, known, p)
		if i == 0 || finding.Verdict < strictest.Verdict {
			strictest.outcome = outcome{Decision: p.decision(finding.Verdict, finding.Rule, finding.Reason), fault: fault}
		}
		if finding.Verdict == pdp.Deny {
			return verdict{outcome: strictest.outcome}
		}
		for _, l := range finding.Limits {
			strictest.limits = append(strictest.limits, limit{l, p})
		}
	}
	return strictest
}

func (p *Policy) decision(verdict pdp.Verdict, rule, reason string) pdp.Decision {
	return pdp.Decision{Verdict: verdict, Rule: rule, Reason: reason, Policy: p.name, PolicyRevision: p.revision}
}

// evaluate turns a failure into a finding that denies.
func (e *Engine) evaluate(ctx context.Context, req *request, known *facts.Facts, p *Policy) (evaluator.Finding, decisionlog.Fault) {
	needs := needsOf(p.program, known.Call)
	finding, err := p.evaluator.Decide(ctx, req.query(known, needs))
	if need, rule := needs.Results(); err == nil && need > req.Results && finding.Verdict != pdp.Deny {
		finding = evaluator.Finding{Rule: rule, Reason: reasonsForResults[need]}
	}
	switch failure, isRuleError := errors.AsType[*evaluator.RuleError](err); {
	case err == nil:
		return finding, ""
	case errors.Is(err, evaluator.ErrDeadline):
		return evaluator.Finding{Reason: e.tooLate().Reason}, decisionlog.Deadline
	case isRuleError:
		return evaluator.Finding{Rule: failure.Rule, Reason: cmp.Or(failure.Reason, reasonRuleFailed)}, decisionlog.RuleError
	}
	return evaluator.Finding{Reason: reasonRuleFailed}, decisionlog.RuleError
}

// needsOf returns what a program's rules read in a call of a tool or a method.
func needsOf(program compiler.Program, c *call.Call) compiler.Needs {
	if c.Method != "" {
		return program.MethodNeeds(c.Method)
	}
	return program.Needs(c.Tool)
}

func (r *request) query(known *facts.Facts, needs compiler.Needs) evaluator.Request {
	return evaluator.Request{Input: known.Input(needs), At: r.at, Deadline: r.deadline}
}
