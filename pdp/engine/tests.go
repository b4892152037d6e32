package engine

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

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
}

// TestResult is the outcome of one test.
type TestResult struct {
	Name     string
	Position Position
	// Failure is empty if the test passed.
	Failure string
}

// TestPolicy runs the "tests" of a policy file, and the _test.rego files among
// its custom Rego. It fails as [LoadPolicy] does, except that a failing test is
// a result.
func TestPolicy(ctx context.Context, path string) (TestReport, error) {
	data, err := policy.ReadFile(path)
	if err != nil {
		return TestReport{}, err
	}
	p, err := compilePolicy(path, data)
	if err != nil {
		return TestReport{}, err
	}

	var report TestReport
	touched := map[string]bool{}
	for _, test := range p.document.Tests {
		report.Results = append(report.Results, p.runTest(ctx, test, touched))
	}
	results, fired, err := p.custom.RunTests(ctx)
	if err != nil {
		return TestReport{}, err
	}
	for _, result := range results {
		report.Results = append(report.Results, TestResult(result))
	}
	for _, name := range fired {
		touched[name] = true
	}
	for _, rule := range p.testable() {
		if !touched[rule.Name] {
			report.Untouched = append(report.Untouched, rule)
		}
	}
	return report, nil
}

// runTest starts from empty counts. If touched is not nil, the rules that apply
// to the test's call are added to it.
func (p *Policy) runTest(ctx context.Context, test policy.Test, touched map[string]bool) TestResult {
	report := TestResult{Name: cmp.Or(test.Name, test.Pointer), Position: test.Position}
	e, err := New(p, Options{
		Now:      func() time.Time { return cmp.Or(test.At, testTime) },
		Deadline: testDeadline,
		Logger:   slog.New(slog.DiscardHandler),
	})
	if err != nil {
		report.Failure = err.Error()
		return report
	}
	defer e.Close()

	test.Call.NoApprovalRequest = true
	var got result
	for range test.Repeat {
		// A call that spends nothing changes nothing, so its repeats are alike.
		if got = e.current.Load().answer(ctx, e.newRequest(ctx, test.Call)); got.RefundToken == "" {
			break
		}
	}
	if touched != nil && got.facts != nil {
		touched[got.Rule] = true
		// If this fails then so did the decision, which names the rule.
		trace, _ := e.trace(ctx, got.facts, p)
		for _, finding := range trace.Findings {
			touched[finding.Rule] = true
		}
		for _, rules := range trace.Allowed {
			for _, rule := range rules {
				touched[rule] = true
			}
		}
	}
	if got.Verdict != test.Expect {
		report.Failure = fmt.Sprintf("expected %s, got %s", test.Expect, got.Verdict)
		if got.Rule != "" {
			report.Failure += " by " + got.Rule
		}
		if got.Reason != "" {
			report.Failure += ": " + got.Reason
		}
	}
	return report
}
