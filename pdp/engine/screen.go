package engine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/internal/call"
	"github.com/regent/regent/pdp/internal/evaluator"
	"github.com/regent/regent/pdp/internal/facts"
	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/pdp/internal/redact"
)

// screening is what some policies make of a result.
type screening struct {
	pdp.ResultDecision
	fault decisionlog.Fault
}

var passed = screening{ResultDecision: pdp.ResultDecision{Action: pdp.Pass}}

func withheld(fault decisionlog.Fault, reason string) screening {
	return screening{pdp.Withheld(reason), fault}
}

func (s screening) by(p *Policy, rule string) screening {
	s.Rule, s.Policy, s.PolicyRevision = rule, p.name, p.revision
	return s
}

// redaction is a rule of "redact", ready for use.
type redaction struct {
	redact.Rule
	name   string
	policy *Policy
}

// prepareRedactions returns the policy's rules of "redact", in file order.
func (p *Policy) prepareRedactions() (all []redaction) {
	for _, entry := range slices.Concat(p.document.Entries(), p.document.Methods) {
		for _, r := range entry.Results.Redact {
			rule := redact.Rule{Secrets: r.Kind == policy.RedactSecrets, Invisible: r.Kind == policy.RedactInvisible}
			if r.Kind == policy.RedactRegex {
				rule.Pattern = redact.NewPattern(r.Regex)
			}
			if r.Kind == policy.RedactPath {
				rule.Path = r.Path.Steps[1:]
			}
			all = append(all, redaction{rule, r.Pointer, p})
		}
	}
	return all
}

// screen applies the "results" blocks of some policies. Each judges the original result.
func (e *Engine) screen(ctx context.Context, req *request, known *facts.Facts, policies []*Policy, result pdp.Result, unreadable error) screening {
	var redactions []redaction
	for s := range e.subjects(req, known, policies...) {
		p := s.policy
		switch need, rule := s.needs.Results(); {
		case need == pdp.IgnoresResults || errors.Is(unreadable, call.ErrLost):
			continue
		case unreadable != nil:
			return e.unscreened(unreadable).by(p, rule)
		case need < pdp.ReplacesResults:
			continue
		}
		finding, names, err := s.judgeResult(ctx)
		if err != nil {
			failure, fault := e.failed(err)
			return withheld(fault, "The call ran, but its result cannot be checked. "+failure.Reason).by(p, failure.Rule)
		}
		if finding != nil {
			if strings.HasPrefix(finding.Reason, "Cannot check ") { // Or the agent would take it for a fault of its call.
				finding.Reason = "The call ran, but its result is withheld. " + finding.Reason
			}
			return withheld("", finding.Reason).by(p, finding.Rule)
		}
		for _, r := range p.redactions() {
			if same := func(other redaction) bool { return other.policy == p && other.name == r.name }; slices.Contains(names, r.name) && !slices.ContainsFunc(redactions, same) {
				redactions = append(redactions, r)
			}
		}
	}
	return e.redact(ctx, req, result, redactions)
}

// judgeResult returns a finding if the result is withheld in any state that history could
// be in, and the names of the redactions that apply.
func (s subject) judgeResult(ctx context.Context) (finding *evaluator.Finding, redactions []string, err error) {
	if slices.ContainsFunc(s.needs.Entries, func(entry *policy.Entry) bool { return len(entry.Results.WithholdIf) > 0 }) {
		err = s.inEachState(ctx, func() (err error) {
			if finding == nil {
				finding, err = s.policy.evaluator.Withholding(ctx, s.query())
			}
			return err
		})
	}
	if err == nil && finding == nil {
		redactions, err = s.policy.evaluator.Redactions(ctx, s.query())
	}
	return finding, redactions, err
}

func (e *Engine) redact(ctx context.Context, req *request, result pdp.Result, redactions []redaction) screening {
	if len(redactions) == 0 {
		return passed
	}
	turn, err := e.capacity.takeTurn(ctx, req)
	if err != nil {
		return withheld(decisionlog.Overload, reasonOverloaded)
	}
	defer turn.Release()
	rules := make([]redact.Rule, len(redactions))
	for i, r := range redactions {
		rules[i] = r.Rule
	}
	out := screening{ResultDecision: pdp.ResultDecision{Action: pdp.Replace}}
	original, redacted := result.Body, &out.Body
	if len(original) == 0 {
		original, redacted = result.Error, &out.Error
	}
	var first int
	switch *redacted, first, err = redact.Apply(original, rules, req.deadline); {
	case err != nil:
		out = e.unscreened(err)
	case *redacted == nil:
		return passed
	}
	return out.by(redactions[first].policy, redactions[first].name)
}

// unscreened withholds a result that the rules could not be applied to.
func (e *Engine) unscreened(err error) screening {
	if errors.Is(err, call.ErrDeadline) {
		return withheld(decisionlog.Deadline, "The call ran, but its result could not be checked within the deadline of "+
			e.options.Deadline.String()+" (--deadline). Ask for less at a time.")
	}
	return withheld(decisionlog.Unreadable, "The result cannot be read: "+err.Error()+".")
}

// screenShadows works out what each shadow policy would have done with a result, unless
// that is to pass it.
func (e *Engine) screenShadows(ctx context.Context, req *request, known *facts.Facts, result pdp.Result, unreadable error) (outcomes []decisionlog.Outcome) {
	for _, p := range req.shadows {
		would := e.safelyScreen(func() screening { return e.screen(ctx, req, known, []*Policy{p}, result, unreadable) })
		if would.Action != pdp.Pass {
			outcomes = append(outcomes, would.by(p, would.Rule).logged())
		}
	}
	return outcomes
}

var resultChanges = [...]decisionlog.Change{pdp.Withhold: decisionlog.Withheld, pdp.Replace: decisionlog.Redacted, pdp.Pass: decisionlog.Passed}

func (s screening) logged() decisionlog.Outcome {
	o := decisionlog.Outcome{Verdict: pdp.Allow, Result: resultChanges[s.Action], Policy: s.Policy, PolicyRevision: s.PolicyRevision, Rule: s.Rule}
	if s.Action == pdp.Withhold {
		o.Verdict = pdp.Deny
	}
	return o
}
