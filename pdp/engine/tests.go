package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/bundles"
	"github.com/regent/regent/pdp/internal/custom"
	"github.com/regent/regent/pdp/internal/evaluator"
	"github.com/regent/regent/pdp/internal/facts"
	"github.com/regent/regent/pdp/internal/policy"
)

// testTime is the clock of a test that has no "at": a Monday morning.
var testTime = time.Date(2026, time.January, 5, 10, 0, 0, 0, time.UTC)

// testDeadline is long, so that a busy machine does not stop a good policy from
// loading.
const testDeadline = 10 * time.Second

// TestReport is the outcome of a policy's tests.
type TestReport struct {
	// Results has the policy's "tests", and then its custom Rego's.
	Results []TestResult
	// Untouched has the rules that applied to no test's call.
	Untouched []Rule
	// Coverage has each custom module that takes part in decisions.
	Coverage []Coverage
}

// Coverage is how much of a module the tests have run. It has the fields File, Lines,
// which is a count, and Missed, which has the numbers of those that did not run.
type Coverage = custom.Coverage

// TestResult is the outcome of one test.
type TestResult struct {
	Name     string
	Position Position
	// Failure is empty if the test passed.
	Failure string
	// Detail has the lines of the expression that failed, and of its values.
	Detail []string
	// Printed has what custom Rego printed.
	Printed []string
}

// TestPolicy runs the "tests" of a policy file, and the _test.rego files among
// its custom Rego. It fails as [LoadPolicy] does, except that a failing test is
// a result, and that a bundle is always fetched and never kept.
func TestPolicy(ctx context.Context, path string) (TestReport, error) {
	data, err := policy.ReadFile(path)
	if err != nil {
		return TestReport{}, err
	}
	parsed, err := parsePolicy(path, data)
	if err != nil {
		return TestReport{}, err
	}
	opened, err := parsed.openBundles(bundles.Store{})
	if err != nil {
		return TestReport{}, err
	}
	p, err := parsed.compile(opened)
	if err != nil {
		return TestReport{}, err
	}

	watch := &evaluator.Watch{}
	results, err := p.custom.RunTests(ctx, watch)
	if err != nil {
		return TestReport{}, err
	}
	if len(p.custom.Rules) > 0 {
		printing, err := evaluator.NewPrinting(p.program)
		if err != nil {
			return TestReport{}, p.custom.Diagnostics(err, Position{File: path})
		}
		p.evaluator = printing.Watched(watch)
	}

	var report TestReport
	touched := map[string]bool{}
	for _, name := range p.custom.Fired(watch) {
		touched[name] = true
	}
	for _, test := range p.document.Tests {
		result := p.runTest(ctx, test, touched)
		result.Printed = watch.TakePrinted()
		report.Results = append(report.Results, result)
	}
	for _, result := range results {
		report.Results = append(report.Results, TestResult(result))
	}
	report.Coverage = p.custom.Coverage(watch)
	for _, rule := range p.testable() {
		if !touched[rule.Name] {
			report.Untouched = append(report.Untouched, rule)
		}
	}
	return report, nil
}

// runTest starts from empty state. If touched is not nil, the rules that apply
// to the test's calls are added to it.
func (p *Policy) runTest(ctx context.Context, test policy.Test, touched map[string]bool) TestResult {
	report, now := TestResult{Name: cmp.Or(test.Name, test.Pointer), Position: test.Position}, testTime
	e, err := New(p, Options{Now: func() time.Time { return now }, Deadline: testDeadline, Trial: true, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		report.Failure = err.Error()
		return report
	}
	defer e.Close()
	for i, step := range test.Steps {
		now = cmp.Or(step.At, now).Add(step.After)
		if report.Failure = p.runStep(ctx, e, step, touched); report.Failure != "" {
			if len(test.Steps) > 1 {
				report.Failure = fmt.Sprintf("step %d: %s", i+1, report.Failure)
			}
			break
		}
	}
	return report
}

// runStep returns how a step fails, if it does.
func (p *Policy) runStep(ctx context.Context, e *Engine, step policy.TestStep, touched map[string]bool) (failure string) {
	var got result
	shown := step.Result
	step.Call.NoApprovalRequest, step.Call.Results = true, pdp.ReplacesResults
	for range step.Repeat {
		if step.Prompt == nil {
			got = e.current.Load().answer(ctx, e.newRequest(ctx, step.Call))
		} else if err := e.ReportPrompt(ctx, step.Call.Caller, *step.Prompt); err != nil {
			return err.Error()
		} else {
			got.Verdict = pdp.Allow
		}
		if got.ResultToken != "" {
			checked := e.CheckResult(ctx, pdp.Result{Call: step.Call, Token: got.ResultToken, Body: step.Result})
			if checked.Action != pdp.Pass {
				shown = checked.Body
			}
			if touched != nil {
				touched[checked.Rule] = true
			}
		}
		if got.RefundToken == "" { // A call that takes nothing changes nothing, so its repeats are alike.
			break
		}
	}
	if touched != nil && got.facts != nil {
		touched[got.Rule] = true
		for _, made := range append(got.facts.AllInner(), got.facts) {
			p.touch(ctx, e, made, touched)
		}
	}
	if got.Verdict == step.Expect {
		return checkShown(shown, step)
	}
	failure = fmt.Sprintf("expected %s, got %s", step.Expect, got.Verdict)
	if got.Rule != "" {
		failure += " by " + got.Rule
	}
	if got.Reason != "" {
		failure += ": " + got.Reason
	}
	return failure
}

// touch adds the rules that apply to a call.
func (p *Policy) touch(ctx context.Context, e *Engine, known *facts.Facts, touched map[string]bool) {
	// If this fails then so did the decision, which names the rule.
	trace, _ := e.trace(ctx, known, p)
	for _, finding := range trace.Findings {
		touched[finding.Rule] = true
	}
	for _, rules := range trace.Allowed {
		for _, rule := range rules {
			touched[rule] = true
		}
	}
	for _, rule := range trace.Changes {
		touched[rule] = true
	}
	for _, entry := range p.document.Matching(known.Tool) {
		if entry.Calls != nil {
			touched[entry.Calls.Pointer] = true
		}
	}
}

// checkShown looks for texts in what the agent gets, as JSON and in each of its strings.
func checkShown(shown json.RawMessage, step policy.TestStep) (failure string) {
	var value any
	_ = json.Unmarshal(shown, &value) // A result that is lost has no text.
	all := fmt.Sprint(string(shown), value)
	for _, text := range step.ResultHas {
		if !strings.Contains(all, text) {
			return fmt.Sprintf("the agent's result lacks %q", text)
		}
	}
	for _, text := range step.ResultLacks {
		if strings.Contains(all, text) {
			return fmt.Sprintf("the agent's result has %q", text)
		}
	}
	return ""
}
