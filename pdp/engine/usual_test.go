package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/regent/regent/pdp/engine"
)

// A rule that lets the usual call pass must change no decision. A condition on a
// pattern of tools keeps it from being written, so the two can be compared.
func TestUsualCallChangesNoDecision(t *testing.T) {
	var tools []string
	for _, kind := range []string{"require", "deny_if", "require_approval_if"} {
		for _, test := range []string{
			`"eq", "value": "a"`, `"eq", "value": 5`, `"eq", "value": null`, `"neq", "value": "a"`, `"neq", "value": true`,
			`"in", "value": ["a", 5]`, `"not_in", "value": ["a", 5]`, `"regex", "value": "^a"`,
			`"lt", "value": 5`, `"lte", "value": 5`, `"gt", "value": 5`, `"gte", "value": 5`,
		} {
			tools = append(tools, fmt.Sprintf(`"t%d": {%q: [{"conditions": [{"path": "args.s", "op": %s}]}]}`, len(tools), kind, test))
		}
	}
	with := withTools(t, strings.Join(tools, ","))
	without := withTools(t, strings.Join(tools, ",")+`, "t*": {"deny_if": [{"conditions": [{"path": "args.never", "op": "exists", "value": true}]}]}`)
	if a, b := strings.Count(with.Rego(), "\nusual :="), strings.Count(without.Rego(), "\nusual :="); a != len(tools) || b != 0 {
		t.Fatalf("the policies have %d and %d such rules", a, b)
	}
	// The second round finds each tool's usual finding known.
	calls := []string{`{}`, `{"S": "a"}`, `{"s": "a", "ſ": "b"}`, `{"s": "b", "S": "a"}`, `{"s": 4, "S": 6}`, `{"s": 6, "Other": 1}`}
	for value := range strings.FieldsSeq(`"a" "b" "5" "true" "" 4 5 5.0 5e0 6 true false null [] ["a"] {}`) {
		calls = append(calls, `{"s": `+value+`}`)
	}
	quick, _ := start(t, with, engine.Options{})
	full, _ := start(t, without, engine.Options{})
	for i, tool := range tools {
		for _, arguments := range slices.Repeat(calls, 2) {
			call := callOf(fmt.Sprint("t", i), arguments)
			call.NoApprovalRequest = true
			if got, want := quick.Decide(t.Context(), call), full.Decide(t.Context(), call); got.Verdict != want.Verdict || got.Rule != want.Rule {
				t.Errorf("%s on %s: got %s by %s, want %s by %s", tool, arguments, got.Verdict, got.Rule, want.Verdict, want.Rule)
			}
		}
	}
}
