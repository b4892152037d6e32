package evaluator

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/metrics"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/regent/regent/pdp/internal/compiler"
)

// usualCall is the finding that a tool's usual calls get, and the query that tells them.
type usualCall struct {
	finding Finding
	query   func() (ast.Body, error)
}

// noRules is for queries that call only built-in functions.
var noRules = sync.OnceValue(ast.NewCompiler)

// LearnUsual is told of a finding that allows a call of a tool with a rule "usual".
func (e *Evaluator) LearnUsual(usual *compiler.Usual, finding Finding) {
	e.usualCalls.LoadOrStore(usual, &usualCall{finding, sync.OnceValues(func() (ast.Body, error) {
		body, err := ast.ParseBody(strings.Join(usual.Statements, "\n"))
		if err != nil {
			return nil, err
		}
		arguments := &ast.Import{Path: ast.NewTerm(ast.InputRootRef), Alias: compiler.UsualArguments}
		return noRules().QueryCompiler().WithContext(ast.NewQueryContext().WithImports([]*ast.Import{arguments})).Compile(body)
	})})
}

// Usual evaluates only the statements of the rule "usual", on arguments with no miscased key.
// Reaching them through the module takes OPA several times as long as they do. If it
// reports false, [Evaluator.Decide] must judge the call.
func (e *Evaluator) Usual(ctx context.Context, usual *compiler.Usual, arguments *ast.Term, until time.Time) (finding Finding, holds bool) {
	known, _ := e.usualCalls.Load(usual)
	call, learnt := known.(*usualCall)
	if !learnt {
		return Finding{}, false
	}
	body, err := call.query()
	if err != nil {
		return Finding{}, false
	}
	cancel, memo := &deadline{at: until}, memos.Get().(*memo)
	defer memo.release()
	err = topdown.NewQuery(body).WithCompiler(noRules()).WithInput(arguments).WithTime(until).WithCancel(cancel).WithMetrics(metrics.NoOp()).
		WithVirtualCache(memo).WithInterQueryBuiltinValueCache(e.patterns).WithStrictBuiltinErrors(true).
		Iter(ctx, func(topdown.QueryResult) error {
			holds = true
			return nil
		})
	return call.finding, holds && err == nil && !cancel.look()
}
