package evaluator

import (
	"cmp"
	"context"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp/internal/compiler"
)

// Trace is how a decision came about.
type Trace struct {
	// Findings has all that apply, the deciding one first. They have no limits.
	Findings []Finding
	// Conditions has the outcome of each condition, by its predicate's pointer.
	Conditions map[string][]Outcome
	// Allowed has the pointers of the allow patterns that match, by id.
	Allowed  map[int][]string
	Commands []Command
	// Changes names the rules that would remember or forget.
	Changes []string
}

// Outcome is what one condition came to.
type Outcome struct {
	Holds bool
	// Problem, unless empty, is why the condition cannot be told.
	Problem string
}

// Command is a shell command, written out with its arguments.
type Command struct {
	ID   int
	Text string
}

// Explain evaluates a program from compiler.CompileExplaining.
func (e *Evaluator) Explain(ctx context.Context, r Request) (Trace, error) {
	value, err := e.eval(ctx, explanationQuery, r)
	if err != nil {
		return Trace{}, err
	}
	trace := Trace{Conditions: map[string][]Outcome{}, Allowed: map[int][]string{}}
	findings := member[*ast.Array](value, "findings")
	for i := range findings.Len() {
		finding, err := readFinding(findings.Elem(i).Value, nil)
		if err != nil {
			return Trace{}, err
		}
		trace.Findings = append(trace.Findings, finding)
	}
	member[ast.Object](value, "conditions").Foreach(func(key, outcomes *ast.Term) {
		pointer := scalarText(key.Value)
		outcomes.Value.(*ast.Array).Foreach(func(outcome *ast.Term) {
			problem, _ := outcome.Value.(ast.String)
			trace.Conditions[pointer] = append(trace.Conditions[pointer], Outcome{outcome.Value == ast.Boolean(true), string(problem)})
		})
	})
	for _, term := range member[ast.Set](value, "allowed").Slice() {
		trace.Allowed[id(term.Value)] = append(trace.Allowed[id(term.Value)], text(term.Value, "rule"))
	}
	member[*ast.Array](value, "commands").Foreach(func(term *ast.Term) {
		trace.Commands = append(trace.Commands, Command{id(term.Value), text(term.Value, "text")})
	})
	changes, err := e.set(ctx, compiler.ChangesSet, r)
	for _, change := range changes {
		trace.Changes = append(trace.Changes, text(change.Value, "rule"))
	}
	return trace, err
}

// id returns -1 for an object that has none.
func id(object ast.Value) int {
	n, _ := cmp.Or(member[ast.Number](object, "id"), "-1").Int()
	return n
}
