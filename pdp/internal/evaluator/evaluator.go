// Package evaluator runs a compiled policy in embedded OPA.
package evaluator

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/metrics"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"github.com/open-policy-agent/opa/v1/topdown"
	"github.com/open-policy-agent/opa/v1/topdown/cache"

	"github.com/regent/regent/pdp/internal/compiler"
)

// ErrDeadline says that an evaluation was stopped at its deadline.
var ErrDeadline = errors.New("evaluation passed its deadline")

var errNoResult = errors.New("the policy gave no result")

// maxCachedPatterns bounds the compiled regular expressions that a policy
// keeps. OPA's own cache holds 100, which a large policy would thrash.
const maxCachedPatterns = 10_000

// Evaluator is safe for concurrent use.
type Evaluator struct {
	compiler *ast.Compiler
	store    storage.Store
	// txn stays open, since the data never changes.
	txn      storage.Transaction
	patterns cache.InterQueryValueCache

	// hasCustom is set if the program holds Rego that Regent did not write.
	hasCustom bool
	// usualCalls has a *usualCall for each *compiler.Usual whose finding is known.
	usualCalls *sync.Map
	// watch is nil unless an author is looking on.
	watch *Watch
}

// Request is what one evaluation is given.
type Request struct {
	Input *ast.Term
	// At is the call's time, which time.now_ns() returns.
	At time.Time
	// Deadline is by the real clock.
	Deadline time.Time
	// Lookups, unless nil, is told what lib.seen is asked.
	Lookups *Lookups
}

// New compiles a program, or as much of it as calls should not have to wait for. With
// oneCall, that is as little as it can.
func New(program compiler.Program, oneCall bool) (*Evaluator, error) {
	if len(program.Custom.Modules) > 0 || len(program.Custom.Data) > 0 {
		return build(program, func() (*ast.Compiler, error) { return compileWhole(program, false) })
	}
	return build(program, func() (*ast.Compiler, error) { return compileLazily(program, oneCall) })
}

func build(program compiler.Program, compile func() (*ast.Compiler, error)) (*Evaluator, error) {
	compiled, err := compile()
	if err != nil {
		return nil, err
	}
	data := map[string]any{}
	maps.Copy(data, program.Custom.Data)
	ctx := context.Background()
	e := &Evaluator{
		compiler:   compiled,
		store:      inmem.NewFromObjectWithOpts(data, inmem.OptReturnASTValuesOnRead(true)),
		hasCustom:  len(program.Custom.Modules) > 0,
		usualCalls: new(sync.Map),
		patterns: cache.NewInterQueryValueCache(ctx, &cache.Config{
			InterQueryBuiltinValueCache: cache.InterQueryBuiltinValueCacheConfig{MaxNumEntries: new(maxCachedPatterns)},
		}),
	}
	if e.txn, err = e.store.NewTransaction(ctx); err != nil {
		return nil, fmt.Errorf("open the policy's data: %w", err)
	}
	return e, nil
}

const resultVar = ast.Var("result")

var (
	decisionQuery, methodQuery    = query(compiler.DecisionRef), query(compiler.MethodRef)
	hiddenQuery, explanationQuery = query(compiler.HiddenRef), query(compiler.ExplanationRef)
)

func query(ref string) ast.Body {
	return ast.NewBody(ast.Equality.Expr(ast.NewTerm(ast.MustParseRef(ref)), ast.NewTerm(resultVar)))
}

// Decide evaluates a tool call, or any other MCP method if the input has one.
func (e *Evaluator) Decide(ctx context.Context, r Request) (Finding, error) {
	if text(r.Input.Value, "method") != "" {
		return readFinding(e.eval(ctx, methodQuery, r))
	}
	return readFinding(e.eval(ctx, decisionQuery, r))
}

// Hidden reports whether tools/list leaves input.tool out, as it does if a rule
// fails.
func (e *Evaluator) Hidden(ctx context.Context, r Request) (bool, error) {
	value, err := e.eval(ctx, hiddenQuery, r)
	return value != ast.Boolean(false), err
}

func (e *Evaluator) eval(ctx context.Context, body ast.Body, r Request) (ast.Value, error) {
	switch {
	case time.Until(r.Deadline) <= 0: // Finding the facts took it all.
		return nil, ErrDeadline
	case e.hasCustom:
		return e.runAside(ctx, body, r)
	}
	return e.run(ctx, body, r)
}

// runAside answers at the deadline whatever the evaluation is doing. OPA looks
// for a cancellation only between steps, and a custom rule's step can be long.
func (e *Evaluator) runAside(ctx context.Context, body ast.Body, r Request) (ast.Value, error) {
	type outcome struct {
		value ast.Value
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- outcome{err: &RuleError{Cause: fmt.Errorf("a panic of type %T", cause)}}
			}
		}()
		value, err := e.run(ctx, body, r)
		done <- outcome{value, err}
	}()
	timer := time.NewTimer(time.Until(r.Deadline))
	defer timer.Stop()
	select {
	case o := <-done:
		return o.value, o.err
	case <-timer.C:
		return nil, ErrDeadline
	}
}

func (e *Evaluator) run(ctx context.Context, body ast.Body, r Request) (ast.Value, error) {
	cancel, memo := &deadline{at: r.Deadline}, memos.Get().(*memo)
	defer memo.release()

	var result ast.Value
	q := topdown.NewQuery(body)
	if e.watch != nil {
		q = q.WithQueryTracer(e.watch).WithPrintHook(e.watch)
	}
	err := q.
		WithCompiler(e.compiler).
		WithStore(e.store).
		WithTransaction(e.txn).
		WithInput(r.Input).
		WithTime(r.At).
		WithCancel(cancel).
		WithVirtualCache(memo).
		WithMetrics(metrics.NoOp()).
		WithInterQueryBuiltinValueCache(e.patterns).
		WithQueryTracer(listener{r.Lookups}).
		WithStrictBuiltinErrors(true).
		WithStackTraces(e.hasCustom).
		Iter(ctx, func(bindings topdown.QueryResult) error {
			result = bindings[resultVar].Value
			return nil
		})
	switch {
	case cancel.look():
		return nil, ErrDeadline
	case err != nil:
		return nil, ruleError(err)
	case result == nil:
		return nil, &RuleError{Cause: errNoResult}
	}
	return result, nil
}
