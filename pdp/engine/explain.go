package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/pdp/internal/evaluator"
	"github.com/regent/regent/pdp/internal/facts"
	"github.com/regent/regent/rego"
)

// Explanation is a decision, and how it came about. Unlike a decision it can
// hold argument values, so it is for whoever made the call.
type Explanation struct {
	Decision pdp.Decision
	// Shadow has what each shadow policy would have said.
	Shadow []decisionlog.Outcome
	// Policies has each policy that applies to the caller.
	Policies []PolicyExplanation
}

// PolicyExplanation is what one policy makes of a call.
type PolicyExplanation struct {
	Name     string
	Revision string
	Shadow   bool
	// Tool is set if this is about a call that the call makes.
	Tool string
	// Rules has every rule that could apply to the tool.
	Rules    []RuleOutcome
	Commands []CommandOutcome
	// History has the remembered names that the rules read.
	History []admin.Remembered
	// Terminals has those that the call types into.
	Terminals []TerminalOutcome
	// Printed has what custom Rego printed, each line after its place.
	Printed []string
	// Failure is why the policy could not be evaluated, in OPA's words.
	Failure string
}

// RuleOutcome is what one rule makes of a call.
type RuleOutcome struct {
	Rule
	// Applies is set if the rule gives the call the Verdict.
	Applies bool
	Verdict pdp.Verdict
	// Detail is the conditions that decided, a pattern, or the quota left.
	Detail string
	// Approvers is set if the rule holds the call for certain admins.
	Approvers []admin.Approvers
}

// CommandOutcome is one shell command that would run, or one file or query of the
// tool's own, and its own verdict.
type CommandOutcome struct {
	Text    string
	Verdict pdp.Verdict
	// Rule is empty for a command that is allowed since nothing refuses it.
	Rule string
}

// TerminalOutcome is what Regent believed of a terminal before the call.
type TerminalOutcome struct {
	Name  string `json:"name"`
	State string `json:"state"`
}

// explainer is a policy compiled to show its working.
type explainer struct {
	*evaluator.Evaluator
	program compiler.Program
}

func (p *Policy) newExplainer() (explainer, error) {
	program := compiler.CompileExplaining(p.document, p.program.Custom)
	e, err := evaluator.NewPrinting(program)
	return explainer{e, program}, err
}

func (e *Engine) trace(ctx context.Context, known *facts.Facts, p *Policy) (evaluator.Trace, error) {
	x, err := p.explainer()
	if err != nil {
		return evaluator.Trace{}, err
	}
	req := e.newRequest(ctx, pdp.Call{}) // Only now, so that compiling uses none of its time.
	return x.Explain(ctx, req.query(known, needsOf(x.program, known.Call)))
}

// Explain decides a call as a dry run, and says why in the policies' terms.
func (e *Engine) Explain(ctx context.Context, call pdp.Call) Explanation {
	call.DryRun = true
	out := e.current.Load().answer(ctx, e.newRequest(ctx, call))
	explanation := Explanation{Decision: out.Decision, Shadow: out.shadows}
	if out.facts == nil {
		return explanation
	}
	for i, p := range out.layers.all() {
		req := e.newRequest(ctx, call)
		req.applies(out.layers)
		// This judges the call, which leaves the policy's history in its facts.
		quotas := e.quotaOutcomes(ctx, req, out.facts, p, i >= len(out.layers.enforced))
		for s := range e.subjects(req, out.facts, p) {
			explanation.Policies = append(explanation.Policies, s.explain(ctx, quotas))
		}
	}
	return explanation
}

func (s subject) explain(ctx context.Context, quotas map[string]RuleOutcome) PolicyExplanation {
	x := PolicyExplanation{Name: s.policy.name, Revision: s.policy.revision, Shadow: s.shadow, History: s.remembered(ctx)}
	if s.depth > 0 {
		x.Tool = s.known.Tool
		s.judge(ctx) // The decision stopped short of it if the outer call was denied.
	}
	x.Terminals = s.believed()
	if printing, err := s.policy.explainer(); err == nil {
		x.Printed = printing.Printed(ctx, s.engine.newRequest(ctx, pdp.Call{}).query(s.known, s.needs))
	}
	trace, err := s.engine.trace(ctx, s.known, s.policy)
	if failure, ok := errors.AsType[*evaluator.RuleError](err); ok {
		err = failure.Cause
	}
	if err != nil {
		x.Failure = err.Error()
	} else {
		x.Rules, x.Commands = s.policy.ruleOutcomes(s.known, trace, quotas), commandOutcomes(trace)
	}
	return x
}

// quotaOutcomes says, by rule, what each of a policy's limits would have left.
func (e *Engine) quotaOutcomes(ctx context.Context, req *request, known *facts.Facts, p *Policy, shadow bool) map[string]RuleOutcome {
	judged := e.judge(ctx, req, known, []*Policy{p})
	if len(judged.limits) == 0 {
		return nil
	}
	bill := newBill(req, verdict{limits: judged.limits})
	if shadow {
		bill = bill.asShadow(p, false)
	}
	decision := e.spend(ctx, req, judged.Decision, bill)
	outcomes := map[string]RuleOutcome{}
	for i, quota := range decision.Quotas {
		outcome := RuleOutcome{
			Applies: decision.Verdict == pdp.RateLimited && decision.Rule == quota.Rule,
			Verdict: pdp.RateLimited,
			Detail:  fmt.Sprintf("%s left of %s %s", quota.Remaining, quota.Max, span(judged.limits[i].Limit)),
		}
		if slices.Contains(decision.passed, i) {
			outcome.Applies, outcome.Verdict = true, pdp.ApprovalRequired
		}
		outcomes[quota.Rule] = outcome
	}
	return outcomes
}

func (p *Policy) ruleOutcomes(known *facts.Facts, trace evaluator.Trace, quotas map[string]RuleOutcome) []RuleOutcome {
	var outcomes []RuleOutcome
	named := map[string]bool{}
	sources := p.sources(p.document.Matching(known.Tool))
	if known.Method != "" {
		sources = p.methodSources(p.document.MatchingMethod(known.Method))
	}
	for _, s := range sources {
		outcome, counted := quotas[s.Name]
		if !counted {
			outcome = s.outcome(trace, named)
		}
		outcome.Rule, outcome.Approvers = s.Rule, p.approversBy(known, trace.Findings, s.gave)
		if counted && outcome.Verdict == pdp.ApprovalRequired {
			outcome.Approvers = p.approversBy(known, []evaluator.Finding{{Verdict: outcome.Verdict, Rule: s.Name}}, s.gave)
		}
		outcomes = append(outcomes, outcome)
	}
	// What is left comes from a setting that the policy may not even spell out.
	for _, finding := range trace.Findings {
		if finding.Rule != "" && !named[finding.Rule] {
			named[finding.Rule] = true
			outcomes = append(outcomes, RuleOutcome{
				Rule: Rule{finding.Rule, p.positionOf(finding.Rule, known.Tool)}, Applies: true, Verdict: finding.Verdict, Detail: finding.Reason,
				Approvers: p.approversBy(known, trace.Findings, func(rule string) bool { return rule == finding.Rule }),
			})
		}
	}
	return outcomes
}

// positionOf returns the place of the block that a pointer leads into.
func (p *Policy) positionOf(pointer, tool string) Position {
	for _, entry := range p.document.Matching(tool) {
		for _, block := range entry.Shell {
			if strings.HasPrefix(pointer+"/", block.Pointer+"/") {
				return block.Position
			}
		}
		if entry.Files != nil && pointer == entry.Files.Pointer {
			return entry.Files.Position
		}
		if entry.SQL != nil && pointer == entry.SQL.Pointer {
			return entry.SQL.Position
		}
	}
	return Position{File: p.name}
}

// outcome adds the names of the findings that the rule accounts for to named.
func (s ruleSource) outcome(trace evaluator.Trace, named map[string]bool) RuleOutcome {
	outcome := RuleOutcome{Detail: s.text}
	for _, finding := range trace.Findings {
		if !s.gave(finding.Rule) {
			continue
		}
		if !outcome.Applies {
			outcome.Applies, outcome.Verdict = true, finding.Verdict
			if s.kind == kindPreset {
				outcome.Detail += ": " + finding.Rule
			} else if s.text == "" {
				outcome.Detail = finding.Reason
			}
		}
		named[finding.Rule] = true
	}
	for _, rules := range trace.Allowed {
		if slices.Contains(rules, s.Name) {
			outcome.Applies, outcome.Verdict = true, pdp.Allow
		}
	}
	if !outcome.Applies && slices.Contains(trace.Changes, s.Name) {
		outcome.Applies, outcome.Verdict = true, pdp.Allow
	}
	if len(s.conditions) > 0 {
		outcome.Detail = s.deciding(trace.Conditions[s.Name], outcome.Applies)
	}
	return outcome
}

func (s ruleSource) gave(finding string) bool {
	if s.kind != kindPreset {
		return finding == s.Name
	}
	return slices.ContainsFunc(rego.Presets(s.text), func(p *rego.Package) bool { return strings.HasPrefix(finding, "preset/"+p.Preset+"/") })
}

// deciding words the conditions that settled a predicate: the first that is
// false, else the first that cannot be told, else all.
func (s ruleSource) deciding(outcomes []evaluator.Outcome, applies bool) string {
	if i := slices.Index(outcomes, evaluator.Outcome{}); i >= 0 {
		return compiler.Describe(s.conditions[i]) + " is false"
	}
	var clauses []string
	for i, outcome := range outcomes {
		if outcome.Problem != "" && applies {
			return compiler.Describe(s.conditions[i]) + " cannot be told: " + outcome.Problem
		}
		clauses = append(clauses, compiler.Describe(s.conditions[i]))
	}
	if s.kind == kindPredicate && !applies {
		return "no one element has " + strings.Join(clauses, " and ")
	}
	return strings.Join(clauses, " and ") + " is true"
}

func commandOutcomes(trace evaluator.Trace) []CommandOutcome {
	strictest := map[int]evaluator.Finding{}
	for _, finding := range slices.Backward(trace.Findings) {
		strictest[finding.ID] = finding
	}
	var outcomes []CommandOutcome
	for _, command := range trace.Commands {
		outcome := CommandOutcome{Text: command.Text, Verdict: pdp.Allow}
		if finding, refused := strictest[command.ID]; refused {
			outcome.Verdict, outcome.Rule = finding.Verdict, finding.Rule
		} else if rules := trace.Allowed[command.ID]; len(rules) > 0 {
			outcome.Rule = rules[0]
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes
}

// Input returns the JSON that a policy's Rego is given for a call. Exactly one
// policy must apply to the caller, since the shell facts depend on the policy.
func (e *Engine) Input(ctx context.Context, call pdp.Call) (json.RawMessage, error) {
	req := e.newRequest(ctx, call)
	known, err := e.current.Load().read(req)
	if err != nil {
		return nil, fmt.Errorf("the call cannot be read: %w", err)
	}
	layers := e.current.Load().policies.layersFor(known.Call)
	policies := layers.all()
	if len(policies) != 1 {
		return nil, fmt.Errorf("%d policies apply to this caller, and each has an input of its own", len(policies))
	}
	req.applies(layers)
	if s := e.subject(req, known, policies[0]); s.memories() != nil {
		s.judge(ctx) // It finds what the rules ask of their memories.
	}
	// The commands and files are for whoever is about to write a custom rule.
	input, err := ast.JSON(known.Input(needsOf(policies[0].program, known.Call).With(rego.Fact{Kind: "commands"}, rego.Fact{Kind: "uses"})).Value)
	if err != nil {
		return nil, fmt.Errorf("convert the input: %w", err)
	}
	return json.Marshal(input)
}
