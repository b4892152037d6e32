package custom

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/cover"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"github.com/open-policy-agent/opa/v1/tester"

	"github.com/regent/regent/internal/source"
)

const testTimeout = 10 * time.Second

// TestResult is the outcome of one test_ rule.
type TestResult struct {
	Name     string
	Position source.Position
	// Failure is empty if the test passed.
	Failure string
}

// RunTests runs the test_ rules as `opa test` would, but with only the allowed
// built-ins. It also returns the names of the rules that fired in them. The
// error is a [source.List] if the tests do not compile.
func (c *Code) RunTests(ctx context.Context) (results []TestResult, fired []string, err error) {
	if len(c.Modules)+len(c.Tests) == 0 {
		return nil, nil, nil
	}
	modules, err := withLibrary(slices.Concat(c.Modules, c.Tests))
	if err != nil {
		return nil, nil, err
	}
	coverage := cover.New()
	outcomes, err := tester.NewRunner().
		SetCompiler(c.restrict(ast.NewCompiler().WithEnablePrintStatements(true))).
		SetModules(modules).
		SetStore(inmem.NewFromObject(c.Data)).
		SetCoverageQueryTracer(coverage).
		SetTimeout(testTimeout).
		CapturePrintOutput(true).
		RaiseBuiltinErrors(true).
		RunTests(ctx, nil)
	if err != nil {
		return nil, nil, c.Diagnostics(err, source.Position{File: c.Paths[0]})
	}
	for outcome := range outcomes {
		if !outcome.Skip {
			results = append(results, TestResult{outcome.Name, c.Position(outcome.Location), failure(outcome)})
		}
	}
	slices.SortStableFunc(results, func(a, b TestResult) int {
		return cmp.Or(cmp.Compare(a.Position.File, b.Position.File), cmp.Compare(a.Position.Line, b.Position.Line))
	})

	// A rule's head is covered once its body has held.
	report := coverage.Report(modules)
	for _, rule := range c.Rules {
		if at := rule.syntax.Head.Location; report.IsCovered(at.File, at.Row) {
			fired = append(fired, rule.Name)
		}
	}
	return results, fired, nil
}

func failure(outcome *tester.Result) string {
	var text string
	switch {
	case outcome.Pass():
		return ""
	case outcome.Error != nil:
		text = outcome.Error.Error()
		if _, quoted, found := strings.Cut(text, `parsing "regent: `); found {
			reason, _, _ := strings.Cut(quoted, `": invalid syntax`)
			text = "the library denies this input, which only the policy's own \"tests\" can expect: " + strings.ReplaceAll(reason, `\"`, `"`)
		}
	default:
		text = "it is false or undefined"
	}
	if printed := strings.TrimSpace(string(outcome.Output)); printed != "" {
		text += fmt.Sprintf("; it printed %q", printed)
	}
	return text
}
