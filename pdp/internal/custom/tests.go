package custom

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"github.com/open-policy-agent/opa/v1/tester"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/internal/evaluator"
	"github.com/regent/regent/rego"
)

const testTimeout = 10 * time.Second

// TestResult is the outcome of one test_ rule.
type TestResult struct {
	Name     string
	Position source.Position
	// Failure is empty if the test passed.
	Failure string
	// Detail has the lines of the expression that failed, and of its values.
	Detail  []string
	Printed []string
}

// RunTests runs the test_ rules as `opa test` would, but with only the allowed
// built-ins. The error is a [source.List] if the tests do not compile.
func (c *Code) RunTests(ctx context.Context, watch *evaluator.Watch) (results []TestResult, err error) {
	if len(c.Modules)+len(c.Tests) == 0 {
		return nil, nil
	}
	outcomes, err := c.run(ctx, tester.NewRunner().SetCoverageQueryTracer(watch), ast.NewCompiler())
	if err != nil {
		return nil, err
	}
	failedAt := c.findFailures(ctx, outcomes)
	for _, outcome := range outcomes {
		result := TestResult{Name: outcome.Name, Position: c.Position(outcome.Location), Failure: failure(outcome), Printed: lines(string(outcome.Output))}
		if event := failedAt[result.Position]; event != nil {
			var detail strings.Builder
			_ = topdown.PrettyEvent(&detail, event, topdown.PrettyEventOpts{PrettyVars: true}) // A strings.Builder takes everything.
			at := c.Position(event.Location)
			result.Failure, result.Detail = fmt.Sprintf("%s at %s:%d", result.Failure, at.File, at.Line), lines(detail.String())
		}
		results = append(results, result)
	}
	slices.SortStableFunc(results, func(a, b TestResult) int {
		return cmp.Or(cmp.Compare(a.Position.File, b.Position.File), cmp.Compare(a.Position.Line, b.Position.Line))
	})
	return results, nil
}

func (c *Code) run(ctx context.Context, runner *tester.Runner, compiler *ast.Compiler) (outcomes []*tester.Result, err error) {
	modules, err := withLibrary(slices.Concat(c.Modules, c.Tests))
	if err != nil {
		return nil, err
	}
	runner.
		SetCompiler(c.restrict(compiler.WithEnablePrintStatements(true))).
		SetModules(modules).
		SetStore(inmem.NewFromObject(c.Data)).
		SetTimeout(testTimeout).
		CapturePrintOutput(true).
		RaiseBuiltinErrors(true)
	var all chan *tester.Result
	rego.Checking(func() { all, err = runner.RunTests(ctx, nil) })
	if err != nil {
		return nil, c.Diagnostics(err, source.Position{File: c.policyPath})
	}
	for outcome := range all {
		if !outcome.Skip {
			outcomes = append(outcomes, outcome)
		}
	}
	return outcomes, nil
}

// findFailures runs the tests that were false again, now with a trace, which is
// slow. It returns the last expression that failed in each.
func (c *Code) findFailures(ctx context.Context, outcomes []*tester.Result) map[source.Position]*topdown.Event {
	var names []string
	for _, outcome := range outcomes {
		if outcome.Fail && outcome.Error == nil && len(outcome.SubResults) == 0 {
			names = append(names, "^"+regexp.QuoteMeta(outcome.Package+"."+outcome.Name)+"$")
		}
	}
	if names == nil {
		return nil
	}
	// Without this run, a failure only has less detail.
	traced, _ := c.run(ctx, tester.NewRunner().EnableTracing(true).Filter(strings.Join(names, "|")), ast.NewCompiler().WithRewriteTestRules(true))
	failedAt := map[source.Position]*topdown.Event{}
	for _, outcome := range traced {
		for _, event := range outcome.Trace {
			// Within an "every", the expression that failed says more than the whole.
			expr, isExpr := event.Node.(*ast.Expr)
			if isExpr && event.Op == topdown.FailOp && !expr.IsEvery() && event.Location != nil && event.Location.File == outcome.Location.File {
				failedAt[c.Position(outcome.Location)] = event
			}
		}
	}
	return failedAt
}

func lines(text string) []string {
	return strings.FieldsFunc(strings.ReplaceAll(text, "\t", " "), func(r rune) bool { return r == '\n' })
}

func failure(outcome *tester.Result) string {
	switch {
	case outcome.Pass():
		return ""
	case outcome.Error != nil:
		text := outcome.Error.Error()
		if _, quoted, found := strings.Cut(text, `parsing "regent: `); found {
			reason, _, _ := strings.Cut(quoted, `": invalid syntax`)
			text = "the library denies this input, which only the policy's own \"tests\" can expect: " + strings.ReplaceAll(reason, `\"`, `"`)
		}
		return text
	}
	var cases []string
	for _, name := range slices.Sorted(maps.Keys(outcome.SubResults)) {
		if outcome.SubResults[name].Fail {
			cases = append(cases, source.Quote(name))
		}
	}
	if cases != nil {
		return "it is false or undefined for " + strings.Join(cases, ", ")
	}
	return "it is false or undefined"
}

// Fired returns the names of the rules whose bodies have held.
func (c *Code) Fired(watch *evaluator.Watch) (names []string) {
	for _, rule := range c.Rules {
		if at := rule.syntax.Head.Location; watch.Ran(evaluator.Step{File: at.File, Line: at.Row, IsHead: true}) {
			names = append(names, rule.Name)
		}
	}
	return names
}

// Coverage is how much of one module the tests have run.
type Coverage struct {
	File string
	// Lines counts those on which a rule or an expression starts.
	Lines  int
	Missed []int
}

// Coverage counts a line as run if its expressions were evaluated, and any rule that starts on it held.
func (c *Code) Coverage(watch *evaluator.Watch) (all []Coverage) {
	for _, module := range c.Modules {
		missed := map[int]bool{}
		note := func(at *ast.Location, isHead bool) {
			missed[at.Row] = missed[at.Row] || !watch.Ran(evaluator.Step{File: at.File, Line: at.Row, IsHead: isHead})
		}
		ast.NewGenericVisitor(func(node any) bool {
			switch node := node.(type) {
			case *ast.Rule:
				note(node.Head.Location, true)
			case *ast.Expr:
				// A bare "some x" is never evaluated, and "true" is the body of a rule that has none.
				some, isSome := node.Terms.(*ast.SomeDecl)
				term, isTerm := node.Terms.(*ast.Term)
				if (!isSome || isCall(some.Symbols[0])) && (!isTerm || term.Value.Compare(ast.Boolean(true)) != 0) {
					note(node.Location, false)
				}
			}
			return false
		}).Walk(module.Syntax)
		coverage := Coverage{File: c.path(module.Name), Lines: len(missed)}
		maps.DeleteFunc(missed, func(_ int, isMissed bool) bool { return !isMissed })
		coverage.Missed = slices.Sorted(maps.Keys(missed))
		all = append(all, coverage)
	}
	return all
}

func isCall(term *ast.Term) bool {
	_, is := term.Value.(ast.Call)
	return is
}
