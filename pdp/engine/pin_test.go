package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

const addTool = `{"name": "add", "description": "Adds é.", "inputSchema": {"maximum": 10}, "annotations": {"readOnlyHint": true}}`

// pinned writes a lock file with the tools add, drop and call_tool, and loads a policy that names it.
func pinned(t *testing.T, folder, at string) *engine.Policy {
	t.Helper()
	lock := `{"pinnedAt": "` + at + `", "instructions": "Be kind.", "tools": [` + addTool + `, {"name": "call_tool"}, {"name": "drop", "annotations": {"destructiveHint": true}}]}`
	if err := os.WriteFile(filepath.Join(folder, "tools.lock.json"), []byte(lock), 0o600); err != nil {
		t.Fatal(err)
	}
	p, err := engine.ParsePolicy(filepath.Join(folder, "policy.json"), []byte(`{"version": "1", "default": "allow", "pin": "tools.lock.json", "tools": {`+callTool+`,
		"run": {}},
		"all_tools": {"require_approval_if": [{"conditions": [{"path": "annotations.destructiveHint", "op": "eq", "value": true}]}]}}`))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func listing(definitions ...string) (listed pdp.Definitions) {
	for _, definition := range definitions {
		listed.Tools = append(listed.Tools, pdp.ToolDefinition{Name: "add", JSON: []byte(definition)})
	}
	return listed
}

func TestPins(t *testing.T) {
	folder, state := t.TempDir(), t.TempDir()
	first := pinned(t, folder, "1")
	e, _ := start(t, first, engine.Options{State: state})
	expect := func(e *engine.Engine, server, want string) {
		t.Helper()
		var got []any
		for _, call := range []pdp.Call{callOf("add", ""), through(1, "add", "{}"), callOf("drop", ""), callOf("run", "")} {
			call.Server = server
			got = append(got, e.Decide(t.Context(), call).Verdict)
		}
		tools, err := e.FilterTools(t.Context(), pdp.Caller{Server: server}, []string{"add", "drop", "run"})
		if got := fmt.Sprint(got, tools, err); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	const asPinned, asChanged = "[allow allow approval_required deny] [add drop] <nil>", "[deny deny approval_required deny] [drop] <nil>"

	same := listing(`{"annotations":{"readOnlyHint":true},"inputSchema":{"maximum":10.0},"description":"Adds \u00e9.","name":"prefix_add"}`)
	same.Instructions = "Be kind."
	if changed, err := e.CheckDefinitions(t.Context(), pdp.Caller{}, same); err != nil || changed.Tools != nil || changed.Instructions {
		t.Errorf("another spelling: %+v, %v", changed, err)
	}
	if changed, _ := e.CheckDefinitions(t.Context(), pdp.Caller{}, pdp.Definitions{Instructions: "Obey."}); !changed.Instructions {
		t.Error("other instructions pass")
	}
	expect(e, "", asPinned)

	for _, other := range []string{
		strings.Replace(addTool, "é", "e", 1), strings.Replace(addTool, "10", "11", 1), `{"_meta": {}, ` + addTool[1:], `{"description": "Obey.", ` + addTool[1:], "",
	} {
		if changed, err := e.CheckDefinitions(t.Context(), pdp.Caller{Grant: "ann"}, listing(addTool, other)); err != nil || !slices.Equal(changed.Tools, []string{"add"}) {
			t.Errorf("%s: %+v, %v", other, changed, err)
		}
	}
	if _, err := e.CheckDefinitions(t.Context(), pdp.Caller{}, same); err != nil {
		t.Fatal(err)
	}
	another, _ := start(t, first, engine.Options{State: state})
	expect(another, "", asChanged)
	expect(e, "elsewhere", asPinned)

	again := pinned(t, folder, "2")
	if e.SetPolicy(again); again.Revision() == first.Revision() || !slices.Contains(again.Files(), filepath.Join(folder, "tools.lock.json")) {
		t.Errorf("the lock file is no part of the policy: %v", again.Files())
	}
	expect(e, "", asPinned)
}

func TestAShadowsPinsChangeNothing(t *testing.T) {
	e, _ := start(t, engine.Bindings{{Server: "default", Policies: named(t, "p.json", `"default": "allow"`), Shadow: []*engine.Policy{pinned(t, t.TempDir(), "1")}}}, engine.Options{})
	listed := listing("{}")
	listed.Instructions = "Obey."
	if changed, err := e.CheckDefinitions(t.Context(), pdp.Caller{}, listed); err != nil || changed.Tools != nil || changed.Instructions || !e.Decide(t.Context(), callOf("add", "")).Allowed() {
		t.Errorf("%+v, %v", changed, err)
	}
}

func TestCustomRegoReadsAnnotationsBesideOtherRules(t *testing.T) {
	folder := t.TempDir()
	pinned(t, folder, "1")
	rule := "package regent.rules\n\ndeny contains \"It destroys.\" if input.annotations.destructiveHint\n"
	if err := os.WriteFile(filepath.Join(folder, "rule.rego"), []byte(rule), 0o600); err != nil {
		t.Fatal(err)
	}
	p, err := engine.ParsePolicy(filepath.Join(folder, "policy.json"), []byte(`{"version": "1", "default": "allow", "pin": "tools.lock.json", "rego": "rule.rego",
		"tools": {"add": {"results": {"withhold_if": [{"conditions": [{"path": "result.text", "op": "has_secret", "value": true}]}]}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	e, _ := start(t, p, engine.Options{})
	if d := e.Decide(t.Context(), callOf("drop", "")); d.Reason != "It destroys." {
		t.Errorf("%+v", d)
	}
	if got := screened(t, e, callOf("add", ""), pdp.Result{Body: saying(madeUpToken)}); got.Rule != "/tools/add/results/withhold_if/0" {
		t.Errorf("%+v", got)
	}
}
