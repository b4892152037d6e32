package engine_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

const callTool = `"call_tool": {"calls": {"tool": "args.name", "arguments": "args.arguments"}}`

// through wraps a call in so many calls of call_tool.
func through(depth int, tool, arguments string) pdp.Call {
	for range depth {
		tool, arguments = "call_tool", `{"name": "`+tool+`", "arguments": `+arguments+`}`
	}
	call := callOf(tool, arguments)
	call.Results = pdp.ReplacesResults
	return call
}

func TestInnerCallsAreJudged(t *testing.T) {
	e, _ := start(t, withTools(t, callTool+`, "list": {}, "run": {"shell": {"path": "args.command", "presets": ["recommended"]}},
		"pay": {"deny_if": [{"conditions": [{"path": "args.amount", "op": "gt", "value": 100}]}]}`), engine.Options{})
	for _, c := range []struct {
		call    pdp.Call
		refusal string
	}{
		{through(1, "list", "null"), ""},
		{through(4, "pay", `{"amount": 5}`), ""},
		{callOf("call_tool", `{"name": "list"}`), ""},
		{through(1, "other", "{}"), "/default"},
		{through(3, "pay", `{"amount": 500}`), "/tools/pay/deny_if/0"},
		{through(1, "run", `{"command": "rm -rf /"}`), "preset/destructive/"},
		{through(5, "list", "{}"), "/tools/call_tool/calls"},
		{through(1, "pay", `"{\"amount\": 500}"`), "/tools/call_tool/calls"},
		{through(1, "", "{}"), "/tools/call_tool/calls"},
		{through(1, `list\u0000`, "{}"), "/tools/call_tool/calls"},
		{through(1, "call_tool", "{}"), "/tools/call_tool/calls"},
		{callOf("call_tool", `{"name": 5}`), "/tools/call_tool/calls"},
		{callOf("call_tool", `{"name": "list", "Name": "other"}`), "/tools/call_tool/calls"},
		{callOf("call_tool", `{"name": "pay", "Arguments": {"amount": 500}}`), "/tools/call_tool/calls"},
	} {
		if d := e.Decide(t.Context(), c.call); d.Allowed() != (c.refusal == "") || !strings.HasPrefix(d.Rule, c.refusal) {
			t.Errorf("%s: %+v", c.call.Arguments, d)
		}
	}
	x := e.Explain(t.Context(), through(1, "pay", `{"amount": 500}`))
	if len(x.Policies) != 2 || x.Policies[1].Tool != "pay" ||
		!slices.ContainsFunc(x.Policies[1].Rules, func(r engine.RuleOutcome) bool { return r.Applies && r.Verdict == pdp.Deny }) {
		t.Errorf("the explanation lacks the inner call: %+v", x.Policies)
	}
}

func TestInnerCallsHaveTheirOwnState(t *testing.T) {
	var log disk
	e, _ := start(t, parse(t, `{"version": "1", "default": "deny", "all_tools": {"limits": [{"counter": "all", "window": "day", "max": 100}]}, "tools": {`+callTool+`,
		"payees": {"remember": [{"as": "payee", "from": "result.data[*].iban"}], "results": {"redact": [{"path": "result.data[*].pin"}]}},
		"pay": {"require": [{"conditions": [{"path": "args.to", "op": "seen_in", "value": "payee"}]}], "forget": ["payee"], "log_values": ["args.to"]},
		"run": {"shell": {"path": "args.command", "require_approval": ["git push"]}}}}`), engine.Options{Log: decisionlog.NewStream(&log)})

	pay := through(2, "pay", `{"to": "DE1", "note": "private"}`)
	if d := e.Decide(t.Context(), pay); d.Allowed() {
		t.Errorf("before the payee is known: %+v", d)
	}
	if r := log.records(t)[0]; !slices.Equal(r.Calls, []string{"call_tool", "pay"}) || string(r.Arguments) != `{"arguments":{"arguments":{"to":"DE1"}}}` {
		t.Errorf("logged %v and %s", r.Calls, r.Arguments)
	}
	if d := e.Decide(t.Context(), callOf("call_tool", `{"name": "payees"}`)); d.Allowed() {
		t.Errorf("for a caller that cannot redact: %+v", d)
	}
	got := screened(t, e, through(1, "payees", "{}"), pdp.Result{Body: saying(`[{"iban":"DE1","pin":1}]`)})
	if !bytes.Equal(got.Body, saying(`[{"iban":"DE1","pin":"[REDACTED]"}]`)) {
		t.Errorf("the inner call's result became %s", got.Body)
	}
	if d := e.Decide(t.Context(), pay); !d.Allowed() || d.Quotas[0].Remaining != "98" {
		t.Errorf("the second call that counts: %+v", d)
	}
	if d := e.Decide(t.Context(), through(0, "pay", `{"to": "DE1"}`)); d.Allowed() {
		t.Errorf("after the inner call forgot the payee: %+v", d)
	}

	push := through(1, "run", `{"command": "git push"}`)
	held := e.Decide(t.Context(), push)
	if request, err := e.Admin().Approval(t.Context(), held.ApprovalID); err != nil || !slices.Equal(request.Commands, []string{"git push"}) {
		t.Fatalf("the approver sees %+v, %v", request, err)
	}
	answer(t, e, held.ApprovalID, admin.Approved, "")
	if first, second := e.Decide(t.Context(), push), e.Decide(t.Context(), push); !first.Allowed() || second.Verdict != pdp.ApprovalRequired {
		t.Errorf("once approved: %+v, then %+v", first, second)
	}
}

func TestEveryLayerJudgesAnInnerCall(t *testing.T) {
	baseline, team := named(t, "base.json", `"default": "allow", "hide": ["delete_*"]`), named(t, "team.json", `"default": "allow", "tools": {`+callTool+`}`)
	layered, _ := start(t, engine.Bindings{{Server: "default", Policies: slices.Concat(baseline, team)}}, engine.Options{})
	if d := layered.Decide(t.Context(), through(1, "delete_repo", "{}")); d.Allowed() || d.Policy != "base.json" {
		t.Errorf("under both policies: %+v", d)
	}
	tried, _ := start(t, engine.Bindings{{Server: "default", Policies: baseline, Shadow: team}}, engine.Options{})
	if d := tried.Decide(t.Context(), through(5, "delete_repo", "{}")); !d.Allowed() {
		t.Errorf("a shadow denies: %+v", d)
	}
}

func TestCheckToolsWarnsOfAnOpenCallTool(t *testing.T) {
	const list = `[{"name": "call_tool", "inputSchema": {"properties": {"name": {"type": "string"}, "arguments": {"type": "object"}}}}]`
	if warnings, _ := withTools(t, `"call_tool": {}`).CheckTools([]byte(list)); len(warnings) != 1 || !strings.HasSuffix(callTool, strings.SplitN(warnings[0].Message, "add ", 2)[1]+"}") {
		t.Errorf("got %v", warnings)
	}
}
