package evaluator

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/amount"
	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/rego"
)

// Finding is what the Rego makes of a call, before any quota is counted.
type Finding struct {
	Verdict pdp.Verdict
	Kind    Kind
	Rule    string
	Reason  string
	// ID is that of the shell command, variable or file that it is about, or -1.
	ID int
	// MightMatch is, in an [Unresolved] finding, the rule that an unknown word could complete.
	MightMatch string
	// Limits are in the order in which they apply. A denial has none.
	Limits []Limit
}

// Kind is a finding's kind of rule, by its name in rego/rank.
type Kind string

// The kinds that the engine tells apart.
const (
	Exception    Kind = "exception"
	Unreadable   Kind = "shell_unreadable"
	ShellRule    Kind = "shell_rule"
	Unresolved   Kind = "shell_unresolved"
	ShellDefault Kind = "shell_default"
	Custom       Kind = "custom"
)

// Limit is a quota, and what this call would take of it.
type Limit struct {
	Rule      string
	Counter   string
	Scope     policy.Scope
	Window    time.Duration
	Sliding   bool
	Max       amount.Amount
	Increment amount.Amount
	// Per has the text of each value that splits the count.
	Per    []string
	OnDeny string
	// Asks says that a call which would pass Max is held for approval.
	Asks bool

	order ast.Value
}

// member returns an object's value at key, or the zero T if it has no such.
func member[T ast.Value](object ast.Value, key string) (value T) {
	if object, isObject := object.(ast.Object); isObject {
		if term := object.Get(rego.Word(key)); term != nil {
			value, _ = term.Value.(T)
		}
	}
	return value
}

func text(object ast.Value, key string) string { return string(member[ast.String](object, key)) }

func readFinding(value ast.Value, err error) (Finding, error) {
	if err != nil {
		return Finding{}, err
	}
	finding := Finding{Kind: Kind(text(value, "kind")), Rule: text(value, "rule"), Reason: text(value, "reason"), ID: id(value)}
	if err := finding.Verdict.UnmarshalText([]byte(text(value, "verdict"))); err != nil {
		return Finding{}, err
	}
	if finding.Kind == Unresolved {
		finding.MightMatch = text(value, "might_match")
	}
	limits := member[ast.Set](value, "limits")
	if limits == nil || finding.Verdict == pdp.Deny {
		return finding, nil
	}
	for _, term := range limits.Slice() {
		limit, err := readLimit(term.Value)
		if err != nil {
			return Finding{Rule: limit.Rule, Reason: fmt.Sprintf("The call cannot be counted: %v.", err)}, nil
		}
		finding.Limits = append(finding.Limits, limit)
	}
	slices.SortStableFunc(finding.Limits, func(a, b Limit) int { return ast.Compare(a.order, b.order) })
	return finding, nil
}

func readLimit(value ast.Value) (Limit, error) {
	if custom := member[ast.Value](value, "value"); custom != nil {
		limit, err := ReadCustomLimit(custom)
		// An array sorts after the numbers of the policy's own limits.
		limit.Rule, limit.order = text(value, "rule"), ast.NewArray(ast.NewTerm(member[ast.Value](value, "order")))
		return limit, err
	}
	seconds, _ := member[ast.Number](value, "window").Int64()
	limit := Limit{
		Rule:    text(value, "rule"),
		Counter: text(value, "counter"),
		Scope:   policy.Scope(text(value, "scope")),
		Window:  time.Duration(seconds) * time.Second,
		Sliding: bool(member[ast.Boolean](value, "sliding")),
		OnDeny:  text(value, "on_deny"),
		Asks:    text(value, "on_exceed") == string(policy.RequireApproval),
		order:   member[ast.Value](value, "order"),
	}
	if per := member[*ast.Array](value, "per"); per != nil {
		per.Foreach(func(term *ast.Term) { limit.Per = append(limit.Per, scalarText(term.Value)) })
	}
	var maxErr, incrementErr error
	limit.Max, maxErr = amount.Parse(string(member[ast.Number](value, "max")))
	limit.Increment, incrementErr = amount.Parse(string(member[ast.Number](value, "increment")))
	return limit, cmp.Or(maxErr, incrementErr)
}

// scalarText gives equal scalars one text, or 5, 5.0 and "5" would each earn a
// count of their own.
func scalarText(value ast.Value) string {
	switch value := value.(type) {
	case ast.String:
		return string(value)
	case ast.Number:
		return amount.Canonical(string(value))
	}
	return value.String()
}
