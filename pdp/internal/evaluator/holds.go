package evaluator

import (
	"context"
	"errors"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp"
)

var findingsQuery, methodFindingsQuery = query("data.regent.policy.findings"), query("data.regent.policy.method_findings")

// Holds returns every finding that asks for approval, in the order of the call's commands.
func (e *Evaluator) Holds(ctx context.Context, r Request) ([]Finding, error) {
	findings, err := e.Findings(ctx, r)
	return slices.DeleteFunc(findings, func(f Finding) bool { return f.Verdict != pdp.ApprovalRequired }), err
}

// Findings returns every finding, in the order of the call's commands.
func (e *Evaluator) Findings(ctx context.Context, r Request) (findings []Finding, err error) {
	body := findingsQuery
	if text(r.Input.Value, "method") != "" {
		body = methodFindingsQuery
	}
	value, err := e.eval(ctx, body, r)
	if failure, failed := errors.AsType[*RuleError](err); failed && errors.Is(failure.Cause, errNoResult) {
		return nil, nil // The policy has no rules for methods.
	}
	if err != nil {
		return nil, err
	}
	for _, term := range value.(ast.Set).Slice() {
		if finding, err := readFinding(term.Value, nil); err == nil {
			findings = append(findings, finding)
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return a.ID - b.ID })
	return findings, nil
}
