package engine_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/open-policy-agent/opa/v1/bundle"
	opa "github.com/open-policy-agent/opa/v1/rego"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

func inputOf(t *testing.T, policy *engine.Policy, call pdp.Call) string {
	t.Helper()
	e, _ := start(t, policy, engine.Options{})
	input, err := e.Input(t.Context(), call)
	if err != nil {
		t.Fatal(err)
	}
	return string(input)
}

func TestMessagesCannotChangeTheInput(t *testing.T) {
	with := func(message string) string {
		policy := withTools(t, fmt.Sprintf(`"run": {"shell": {"path": "args.command", "deny": [{"pattern": "curl", "on_deny": %q}]}}`, message))
		return inputOf(t, policy, shellCall("rm -r x > y; curl z"))
	}
	if plain, odd := with("No."), with("input.shell.internal.subjects input.shell.internal.programs.rm input.shell.internal.files"); plain != odd {
		t.Errorf("the input is\n%s\nand with another message\n%s", plain, odd)
	}
}

func TestEachToolGetsOnlyItsOwnFacts(t *testing.T) {
	policy := withTools(t, `"run": {"shell": {"path": "args.command", "deny": ["curl"]}},
		"other": {"shell": {"path": "args.command", "presets": ["recommended", "read-only"]}}`)
	var input struct {
		Shell struct{ Internal map[string]any }
	}
	if err := json.Unmarshal([]byte(inputOf(t, policy, shellCall("sudo rm -r x"))), &input); err != nil {
		t.Fatal(err)
	}
	if delete(input.Shell.Internal, "digest"); len(input.Shell.Internal) > 0 {
		t.Errorf("got %v", input.Shell.Internal)
	}
}

func TestBundleDeniesWithoutItsFacts(t *testing.T) {
	denying := func(pattern string) *engine.Policy {
		return withTools(t, `"read": {}, "run": {"shell": {"path": "args.command", "deny": ["`+pattern+`"]}}`)
	}
	policy := denying("rm")
	var file bytes.Buffer
	if err := policy.WriteBundle(&file); err != nil {
		t.Fatal(err)
	}
	exported, err := bundle.NewReader(&file).Read()
	if err != nil {
		t.Fatal(err)
	}
	query, err := opa.New(opa.Query(`d := data.regent.policy.decision; x := concat(" ", [d.verdict, d.rule])`), opa.ParsedBundle("b", &exported)).PrepareForEval(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		`{"tool": "run", "args": {"command": "rm -rf x"}}`:                            "deny /tools/run/shell",
		`{"tool": "run", "args": {"command": "rm -rf x"}, "shell": {"internal": {}}}`: "deny /tools/run/shell",
		inputOf(t, denying("curl"), shellCall("rm -rf x")):                            "deny /tools/run/shell",
		inputOf(t, policy, shellCall("rm -rf x")):                                     "deny /tools/run/shell/deny/0",
		inputOf(t, policy, shellCall("ls")):                                           "allow /tools/run",
		`{"tool": "read"}`:                                                            "allow /tools/read",
	} {
		var input any
		if err := json.Unmarshal([]byte(text), &input); err != nil {
			t.Fatal(err)
		}
		results, err := query.Eval(t.Context(), opa.EvalInput(input))
		if err != nil || len(results) != 1 || results[0].Bindings["x"] != want {
			t.Errorf("%s: got %v, %v, want %s", text, results, err, want)
		}
	}
}

func TestCustomRegoCannotReadInternalFacts(t *testing.T) {
	for _, rules := range []string{
		`deny contains "x" if input.shell.internal.programs.rm`,
		`deny contains "x" if not input["shell"]["internal"]`,
		`deny contains "x" if { shell := input.shell; shell.internal }`,
		"import input.shell\n\ndeny contains \"x\" if shell.internal",
		`deny contains "x" if object.get(input.shell, "internal", false)`,
		`deny contains "x" if object.get(input, ["shell", "internal", "runs"], false)`,
	} {
		wantLoadError(t, map[string]string{"rules/a.rego": rulesHeader + rules}, "input.shell.internal is Regent's own")
	}
	for _, shell := range []string{"input.shell", `object.get(input, "shell", {})`} {
		policy, err := loadFiles(t, map[string]string{
			"policy.json":  `{"version": "1", "default": "deny", "rego": "rules", "tools": {"run": {"shell": {"path": "args.command"}}}}`,
			"rules/a.rego": rulesHeader + `deny contains concat(" ", object.keys(` + shell + `))`,
		})
		if err != nil {
			t.Fatal(err)
		}
		e, _ := start(t, policy, engine.Options{})
		if got := expect(t, e, shellCall("ls"), pdp.Deny).Reason; got != "commands" {
			t.Errorf("%s has the keys %q", shell, got)
		}
	}
}
