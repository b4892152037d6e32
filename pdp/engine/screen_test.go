package engine_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

// madeUpToken is put together here, so that no scanner takes it for a credential.
var madeUpToken = "gh" + "p_" + strings.Repeat("a1B2", 9)

func saying(text string) json.RawMessage {
	quoted, _ := json.Marshal(text)
	return json.RawMessage(`{"content":[{"type":"text","text":` + string(quoted) + `}]}`)
}

// screened makes a call, and has its result checked.
func screened(t testing.TB, e *engine.Engine, call pdp.Call, result pdp.Result) pdp.ResultDecision {
	t.Helper()
	call.Results = pdp.ReplacesResults
	d := e.Decide(t.Context(), call)
	if !d.Allowed() || d.ResultToken == "" {
		t.Fatalf("the call got %+v", d)
	}
	result.Call, result.Token = call, d.ResultToken
	return e.CheckResult(t.Context(), result)
}

func TestWithholding(t *testing.T) {
	e, _ := start(t, parse(t, `{"version": "1", "default": "allow", "tools": {
		"mail": {"remember": [{"as": "untrusted"}]},
		"text": {"results": {"withhold_if": [{"conditions": [{"path": "result.text", "op": "contains", "value": "PLAN"}], "on_deny": "Not that."}]}},
		"data": {"results": {"withhold_if": [{"conditions": [{"path": "result.data.rows[*].level", "op": "gt", "value": 2}, {"path": "args.all", "op": "exists", "value": false}]}]}},
		"keys": {"results": {"redact": "secrets", "withhold_if": [{"conditions": [{"path": "result.text", "op": "has_secret", "value": true}, {"path": "history.untrusted", "op": "exists", "value": true}]}]}}
	}, "methods": {"resources/read": {"results": {"redact": ["secrets"]}}}}`), engine.Options{MaxRequestBytes: 1000})
	body := func(text string) pdp.Result { return pdp.Result{Body: json.RawMessage(text)} }
	text := func(text string) pdp.Result { return pdp.Result{Body: saying(text)} }
	check := func(call pdp.Call, result pdp.Result, want pdp.ResultAction, says string) {
		t.Helper()
		got := screened(t, e, call, result)
		shown := string(got.Body) + string(got.Error)
		if got.Action != want || !strings.Contains(shown, says) || strings.Contains(shown, "PLAN") || strings.Contains(shown, madeUpToken) {
			t.Errorf("%s with %s%s: got action %d, %s", call.Tool, result.Body, result.Error, got.Action, shown)
		}
	}
	for _, result := range []pdp.Result{
		text("the PLAN"), body(`{"content":[{"type":"resource","resource":{"blob":"UExBTg=="}}]}`), body(`{"structuredContent":{"a":"PLAN"}}`),
		body(`{"content":[{"type":"text","text":"see the data"}],"structuredContent":{"a":["PLAN"]}}`),
		{Error: json.RawMessage(`{"code":1,"message":"PLAN"}`)}, {Error: json.RawMessage(`{"code":1,"message":"no","data":"PLAN"}`)},
	} {
		check(callOf("text", ""), result, pdp.Withhold, `"Not that."}],"isError":true`)
	}
	for _, result := range []pdp.Result{body(`{"PLAN":1,"PLAN":2}`), body(`{"Content":[]}`), body(`["PLAN"]`), text(strings.Repeat("a", 1000)), {Unreadable: "it is cut off"}} {
		check(callOf("text", ""), result, pdp.Withhold, "cannot be read")
	}
	check(callOf("text", ""), text("lunch"), pdp.Pass, "")
	check(callOf("text", ""), pdp.Result{}, pdp.Pass, "")

	check(callOf("data", ""), text("rows:\n- level: 3"), pdp.Withhold, "withholds its result because result.data.rows[*].level is above 2")
	check(callOf("data", ""), text(`{"rows": [{"level": "PLAN"}]}`), pdp.Withhold, "The call ran, but its result is withheld. Cannot check result.data.rows[*].level: it must be a number")
	check(callOf("data", ""), text(`{"rows": [{"level": 3`), pdp.Withhold, "must be JSON or YAML")
	check(callOf("data", ""), text(`{"rows": [{"level": 2}]}`), pdp.Pass, "")
	check(callOf("data", `{"all": true}`), text(`{"rows": [{"level": 3}]}`), pdp.Pass, "")

	check(pdp.Call{Method: "resources/read"}, body(`{"contents":[{"text":"`+madeUpToken+`"}]}`), pdp.Replace, "[REDACTED]")
	check(callOf("keys", ""), pdp.Result{Error: json.RawMessage(`{"code":1,"message":"` + madeUpToken + `"}`)}, pdp.Replace, `{"code":1,"message":"[REDACTED]"}`)
	e.Decide(t.Context(), callOf("mail", ""))
	check(callOf("keys", ""), text(madeUpToken), pdp.Withhold, "holds a credential")
}

func TestResultRulesNeedACallerThatReplaces(t *testing.T) {
	rules := `"default": "allow", "tools": {"get": {"results": {"redact": ["secrets"]}}}`
	enforced, _ := start(t, engine.Bindings{{Server: "default", Policies: named(t, "p.json", rules)}}, engine.Options{})
	tried, _ := start(t, engine.Bindings{{Server: "default", Policies: named(t, "p.json", `"default": "allow"`), Shadow: named(t, "next.json", rules)}}, engine.Options{})
	for _, support := range []pdp.ResultSupport{pdp.IgnoresResults, pdp.ReportsResults} {
		call := pdp.Call{Tool: "get", Results: support}
		if d := enforced.Decide(t.Context(), call); d.Allowed() || d.Rule != "/tools/get/results/redact/0" || !strings.Contains(d.Reason, "regent proxy") {
			t.Errorf("support %d: %+v", support, d)
		}
		if d := tried.Decide(t.Context(), call); !d.Allowed() {
			t.Errorf("a shadow denies: %+v", d)
		}
	}
	if d := enforced.Decide(t.Context(), pdp.Call{Tool: "other", Results: pdp.ReplacesResults}); !d.Allowed() || d.ResultToken != "" {
		t.Errorf("a result that no rule needs: %+v", d)
	}
}

func TestLayersJudgeTheOriginalResult(t *testing.T) {
	var log disk
	var operator bytes.Buffer
	var reported []decisionlog.Change
	e, _ := start(t, engine.Bindings{{
		Server: "default",
		Policies: append(named(t, "a.json", `"default": "allow", "all_tools": {"results": {"redact": [{"regex": "hunter"}]}}`),
			named(t, "b.json", `"default": "allow", "all_tools": {"results": {"redact": [{"regex": "hunter\\d"}, "secrets"],
				"withhold_if": [{"conditions": [{"path": "result.text", "op": "contains", "value": "hunters"}]}]}}`)...),
		Shadow: named(t, "next.json", `"default": "allow", "all_tools": {"results": {"redact": [{"regex": "lunch"}]}}`),
	}}, engine.Options{Log: decisionlog.NewStream(&log), Logger: slog.New(slog.NewTextHandler(&operator, nil)), OnDecision: func(_ context.Context, r engine.Report) {
		if r.Result != "" {
			reported = append(reported, r.Result)
		}
	}})
	check := func(text string) pdp.ResultDecision {
		return screened(t, e, callOf("get", ""), pdp.Result{Body: saying(text)})
	}

	if got := check("hunter2 " + madeUpToken + " lunch"); !bytes.Equal(got.Body, saying("[REDACTED] [REDACTED] lunch")) || got.Policy != "a.json" {
		t.Errorf("redactions do not add up: %s by %s", got.Body, got.Policy)
	}
	if got := check("hunters"); got.Action != pdp.Withhold || got.Policy != "b.json" {
		t.Errorf("an earlier redaction hid the result from a later policy: %+v", got)
	}
	if check("lunch").Action != pdp.Pass || check("dinner").Action != pdp.Pass {
		t.Error("a shadow changed a result")
	}

	var logged []string
	records := log.records(t)
	for i, r := range records {
		if r.Result != "" {
			logged = append(logged, fmt.Sprint(r.Result, " ", r.Verdict, " ", r.Rule, " ", len(r.Shadow), " ", r.DecisionID == records[i-1].ID))
		}
	}
	const want = "[redacted allow /all_tools/results/redact/0 1 true withheld deny /all_tools/results/withhold_if/0 0 true passed allow  1 true] [redacted withheld passed]"
	if got := fmt.Sprint(logged, reported); got != want {
		t.Errorf("logged and reported %s", got)
	}
	if all := log.String() + operator.String(); strings.Contains(all, "hunter") || strings.Contains(all, madeUpToken) {
		t.Errorf("a result's text is in the log: %s", all)
	}
	log.full = true
	if got := e.CheckResult(t.Context(), pdp.Result{Call: callOf("get", ""), Body: saying("hunter")}); got.Action != pdp.Withhold {
		t.Errorf("a change went unlogged: %+v", got)
	}
}

func TestHasSecret(t *testing.T) {
	e, _ := start(t, withTools(t, `
		"any": {"deny_if": [{"conditions": [{"path": "args", "op": "has_secret", "value": true}]}]},
		"each": {"deny_if": [{"conditions": [{"path": "args.to[*].body", "op": "has_secret", "value": true}, {"path": "args.to[*].outside", "op": "eq", "value": true}]}]},
		"clean": {"require": [{"conditions": [{"path": "args.body", "op": "has_secret", "value": false}]}]}`), engine.Options{})
	for _, c := range []struct {
		tool, arguments string
		allowed         bool
	}{
		{"any", `{"a": [{"b": ["x TOKEN"]}]}`, false}, {"any", `{"TOKEN": 1}`, false}, {"any", `{"a": "` + strings.Repeat("a1", 20) + `", "n": 1}`, true},
		{"any", `{"client_secret": "` + strings.Repeat("a1", 20) + `"}`, false}, {"any", `{}`, true},
		{"each", `{"to": [{"body": "TOKEN"}, {"body": "hi", "outside": true}]}`, true}, {"each", `{"to": [{"body": "TOKEN", "outside": true}]}`, false},
		{"each", `{"to": [{"Body": "TOKEN", "outside": true}]}`, false},
		{"clean", `{"body": 5, "other": "TOKEN"}`, true}, {"clean", `{"body": {"a": "TOKEN"}}`, false}, {"clean", `{}`, false},
	} {
		d := e.Decide(t.Context(), callOf(c.tool, strings.ReplaceAll(c.arguments, "TOKEN", madeUpToken)))
		if d.Allowed() != c.allowed || strings.Contains(d.Reason, madeUpToken) {
			t.Errorf("%s %s: %+v", c.tool, c.arguments, d)
		}
	}
}

// BenchmarkCheckResult is a whole check, from the result's bytes to their redacted copy.
func BenchmarkCheckResult(b *testing.B) {
	e, _ := start(b, withTools(b, `"get": {"results": {"redact": ["secrets", "invisible", {"regex": "\\b\\d{3}-\\d{2}-\\d{4}\\b"}]}}`), engine.Options{})
	const line = `2026-01-05T10:00:00Z level=info msg="Served the page for Zoë, as it was in the cache" url=https://example.com/a/b commit=9fceb02d0ae598e95dc970b74767f19372d61af8` + "\n"
	const row = `{"id":48213,"name":"Ann Example","email":"ann@example.com","note":"Asked for the invoice to be sent again, by post","tags":["new","paid"]},`
	for _, megabytes := range []int{1, 8} {
		rows := `{"rows":[` + strings.Repeat(row, megabytes<<20/len(row)) + `"` + madeUpToken + `"]}`
		for _, c := range []struct {
			name string
			body json.RawMessage
		}{
			{"text", saying(strings.Repeat(line, megabytes<<20/len(line)) + madeUpToken)},
			{"json_text", saying(rows)},
			{"structured", json.RawMessage(`{"structuredContent":` + rows + `}`)},
		} {
			b.Run(fmt.Sprintf("%s/%dMB", c.name, megabytes), func(b *testing.B) {
				b.SetBytes(int64(len(c.body)))
				for b.Loop() {
					if got := screened(b, e, callOf("get", ""), pdp.Result{Body: c.body}); got.Action != pdp.Replace {
						b.Fatal(got.Reason)
					}
				}
			})
		}
	}
}
