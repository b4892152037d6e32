package evaluator

import (
	"context"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp/internal/compiler"
)

// Withholding returns the first finding that withholds the input's result, or nil.
func (e *Evaluator) Withholding(ctx context.Context, r Request) (*Finding, error) {
	terms, err := e.set(ctx, compiler.WithholdingsSet, r)
	if len(terms) == 0 {
		return nil, err
	}
	place := func(term *ast.Term) ast.Value { return member[ast.Value](term.Value, "place") }
	finding, err := readFinding(slices.MinFunc(terms, func(a, b *ast.Term) int { return place(a).Compare(place(b)) }).Value, nil)
	return &finding, err
}

// Redactions names the rules of "redact" that apply to the input's result.
func (e *Evaluator) Redactions(ctx context.Context, r Request) (rules []string, err error) {
	terms, err := e.set(ctx, compiler.RedactionsSet, r)
	for _, term := range terms {
		rules = append(rules, text(term.Value, "rule"))
	}
	return rules, err
}
