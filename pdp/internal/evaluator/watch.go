package evaluator

import (
	"context"
	"fmt"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
	"github.com/open-policy-agent/opa/v1/topdown/print"

	"github.com/regent/regent/pdp/internal/compiler"
)

// maxPrinted bounds the lines that a rule can print in a loop.
const maxPrinted = 1000

// Watch records what custom Rego prints, and which parts of it run. It is safe for
// concurrent use, since an evaluation can outlive its deadline.
type Watch struct {
	mu      sync.Mutex
	printed []string
	ran     map[Step]bool
}

// Step is the expressions on one line, or the head of a rule, which runs once its body has held.
type Step struct {
	File   string
	Line   int
	IsHead bool
}

// NewPrinting is [New] for tests and explanations. It keeps the calls of print,
// which New compiles away, so that a server can never log what they are given.
func NewPrinting(program compiler.Program) (*Evaluator, error) {
	return build(program, func() (*ast.Compiler, error) { return compileWhole(program, true) })
}

// Watched returns an evaluator that tells w what it does.
func (e *Evaluator) Watched(w *Watch) *Evaluator {
	watched := *e
	watched.watch = w
	return &watched
}

// IsWatched reports whether an evaluation has an effect besides its result.
func (e *Evaluator) IsWatched() bool { return e.watch != nil }

// Printed returns what the rules print for a call, up to any failure.
func (e *Evaluator) Printed(ctx context.Context, r Request) []string {
	if !e.hasCustom {
		return nil
	}
	w := &Watch{}
	if _, err := e.Watched(w).Decide(ctx, r); err == nil {
		_, _ = e.Watched(w).set(ctx, compiler.ChangesSet, r) // Explain reports its failure.
	}
	return w.TakePrinted()
}

// Print implements [print.Hook].
func (w *Watch) Print(at print.Context, text string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.printed) < maxPrinted {
		w.printed = append(w.printed, fmt.Sprintf("%s:%d: %s", at.Location.File, at.Location.Row, text))
	} else if len(w.printed) == maxPrinted {
		w.printed = append(w.printed, "(the rest is left out)")
	}
	return nil
}

// TakePrinted returns what has been printed since it was last called, each line after its place.
func (w *Watch) TakePrinted() (lines []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	lines, w.printed = w.printed, nil
	return lines
}

// Ran reports whether some evaluation has come to a step.
func (w *Watch) Ran(step Step) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.ran[step]
}

// Enabled implements [topdown.QueryTracer].
func (*Watch) Enabled() bool { return true }

// Config implements [topdown.QueryTracer].
func (*Watch) Config() topdown.TraceConfig { return topdown.TraceConfig{} }

// TraceEvent implements [topdown.QueryTracer]. It goes by lines, where OPA's coverage goes
// by text, which differs in the heads that Regent rewrites.
func (w *Watch) TraceEvent(event topdown.Event) {
	var at *ast.Location
	if rule, isRule := event.Node.(*ast.Rule); isRule && event.Op == topdown.ExitOp {
		at = rule.Head.Location
	} else if expr, isExpr := event.Node.(*ast.Expr); isExpr && event.Op == topdown.EvalOp {
		at = expr.Location
	}
	if at == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ran == nil {
		w.ran = map[Step]bool{}
	}
	w.ran[Step{at.File, at.Row, event.Op == topdown.ExitOp}] = true
}
