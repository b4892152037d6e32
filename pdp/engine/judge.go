package engine

import (
	"cmp"
	"context"
	"errors"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/internal/call"
	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/pdp/internal/evaluator"
	"github.com/regent/regent/pdp/internal/facts"
)

const reasonRuleFailed = "A rule of the policy failed on this call. Check that each argument has the type and range that the tool expects."

// verdict is what Rego makes of a call, before any quota is counted.
type verdict struct {
	outcome
	limits   []limit
	memories []recalled
	// uncertain says that the verdict depends on what Regent is not sure of.
	uncertain bool
	// said has what each policy found, up to the first denial, if several are judging.
	said []decisionlog.Outcome
	// doubted has the holds of each state that its memories could be in, if they may name approvers.
	doubted []hold
}

// judge returns the strictest verdict of the policies, the first among equals
// unless a later one says more of why it allows, and the limits of them all.
// Each judges the call, and those that it makes.
func (e *Engine) judge(ctx context.Context, req *request, known *facts.Facts, policies []*Policy) verdict {
	strictest := verdict{outcome: outcome{Decision: pdp.Decision{Verdict: pdp.Allow}}}
	for s := range e.subjects(req, known, policies...) {
		p, finding := s.policy, s.judge(ctx)
		if s.depth > 0 && finding.Verdict == pdp.Deny && finding.Rule != "" {
			finding.Reason = "The call that this one makes is refused. " + finding.Reason
		}
		if finding.fault == decisionlog.Overload {
			return verdict{outcome: denial(decisionlog.Overload, reasonOverloaded)}
		}
		if len(policies) > 1 {
			strictest.said = note(strictest.said, p, finding.Finding)
		}
		if outranks(p, finding.Finding, strictest.Decision) {
			strictest.outcome = outcome{Decision: p.decision(finding.Verdict, finding.Rule, finding.Reason), fault: finding.fault}
		}
		if finding.Verdict == pdp.Deny {
			return verdict{outcome: strictest.outcome, uncertain: finding.uncertain, said: strictest.said}
		}
		if _, refusal := req.innerCalls(known, p); refusal != nil {
			return verdict{outcome: outcome{Decision: *refusal}}
		}
		strictest.memories, strictest.uncertain = append(strictest.memories, finding.memories...), strictest.uncertain || finding.uncertain
		strictest.doubted = append(strictest.doubted, finding.doubted...)
		for _, l := range finding.Limits {
			strictest.limits = append(strictest.limits, limit{Limit: l, policy: p})
		}
	}
	return strictest
}

func (p *Policy) decision(verdict pdp.Verdict, rule, reason string) pdp.Decision {
	return pdp.Decision{Verdict: verdict, Rule: rule, Reason: reason, Policy: p.name, PolicyRevision: p.revision}
}

var errOverloaded = errors.New("no turn came")

// inTurn runs work that takes the processor, and must not wait for the store.
func (s subject) inTurn(ctx context.Context, work func() error) error {
	turn, err := s.engine.capacity.takeTurn(ctx, s.req)
	if err != nil {
		return errOverloaded
	}
	defer turn.Release()
	return work()
}

// evaluate turns a failure into a finding that denies.
func (s subject) evaluate(ctx context.Context) (evaluator.Finding, decisionlog.Fault) {
	finding, err := s.answer(ctx)
	if err != nil {
		return s.engine.failed(err)
	}
	if need, rule := s.needs.Results(); need > s.req.Results && finding.Verdict != pdp.Deny {
		return evaluator.Finding{Rule: rule, Reason: reasonsForResults[need]}, ""
	}
	return finding, ""
}

// failed returns the denial of a call that could not be judged.
func (e *Engine) failed(err error) (evaluator.Finding, decisionlog.Fault) {
	if unread, isStoreError := errors.AsType[storeError](err); isStoreError {
		fault, reason := e.storeFailed(unread.error)
		return evaluator.Finding{Reason: reason}, fault
	}
	if reason, isMemoryError := errors.AsType[memoryError](err); isMemoryError {
		return evaluator.Finding{Reason: string(reason)}, decisionlog.Full
	}
	switch failure, isRuleError := errors.AsType[*evaluator.RuleError](err); {
	case errors.Is(err, errOverloaded):
		return evaluator.Finding{Reason: reasonOverloaded}, decisionlog.Overload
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
	return r.queryOn(known.Input(needs))
}

func (r *request) queryOn(input *ast.Term) evaluator.Request {
	return evaluator.Request{Input: input, At: r.at, Deadline: r.deadline, Lookups: r.lookups}
}
