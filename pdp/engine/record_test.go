package engine_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"log/slog"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

// disk is a log that can fill up.
type disk struct {
	bytes.Buffer
	full bool
}

func (d *disk) Write(p []byte) (int, error) {
	if d.full {
		return 0, errors.New("no space left on device")
	}
	return d.Buffer.Write(p)
}

func (d *disk) records(t *testing.T) (records []decisionlog.Record) {
	t.Helper()
	for line := range bytes.Lines(d.Bytes()) {
		var record decisionlog.Record
		if err := json.Unmarshal(line, &record); err != nil {
			t.Fatal(err)
		}
		if !bytes.Contains(line, []byte(`","event":"`)) {
			records = append(records, record)
		}
	}
	return records
}

func TestRecords(t *testing.T) {
	var log disk
	var operator bytes.Buffer
	e, _ := start(t, engine.Bindings{{
		Server: "default",
		Policies: named(t, "p.json", `"default": "deny", "deny_methods": ["prompts/*"], "tools": {`+gated+`,
			"mail": {"log_values": ["args.to[*].name", "args.n", "args.o.k", "claims.team"]}}`),
		Shadow: named(t, "next.json", `"default": "allow", "hide": ["mail"]`),
	}}, engine.Options{Log: decisionlog.NewStream(&log), Logger: slog.New(slog.NewTextHandler(&operator, nil))})

	push := callOf("run", `{"command": "PASS=hunter2 git push hunter2 | grep --hunter2=hunter2 hunter2", "token": "hunter2"}`)
	answer(t, e, e.Decide(t.Context(), push).ApprovalID, admin.Approved, "")
	token := e.Decide(t.Context(), push).RefundToken
	for _, call := range []pdp.Call{
		{
			Caller: pdp.Caller{Session: "s1", Claims: json.RawMessage(`{"team": "ops", "key": "hunter2"}`)}, Tool: "mail",
			Arguments: json.RawMessage(`{"to": [{"name": "a", "pin": "hunter2"}, "hunter2"], "n": 9007199254740993, "N": "hunter2", "o": "hunter2"}`),
		},
		callOf("bad\xff", `{"a": hunter2}`),
		{Tool: "run", Caller: pdp.Caller{Server: "other"}},
		{Method: "prompts/get"},
		{Method: "ping"},
		{Tool: "mail", DryRun: true},
	} {
		e.Decide(t.Context(), call)
	}

	const head, next = `{"v":1,"time":"2026-01-05T10:00:00Z","id":"*","grant":"default",`, `"policy":"next.json","policy_revision":"*"`
	const run = head + `"server":"default","tool":"run",`
	const held = `"policy":"p.json","policy_revision":"*","rule":"/tools/run/shell/require_approval/0","approval_id":"*",`
	const rest = `"shadow":[{"verdict":"allow",` + next + `,"rule":"/default"}],"argument_keys":["command","token"],"commands":["git push","grep"]}`
	want := strings.Join([]string{
		run + `"verdict":"approval_required",` + held + rest,
		`{"v":1,"time":"2026-01-05T10:00:00Z","id":"*","event":"approved","by":"ops","grant":"default","server":"default","tool":"run","approval_id":"*",` +
			`"rules":[{"policy":"p.json","policy_revision":"*","rule":"/tools/run/shell/require_approval/0"}],"expires":"2026-01-05T11:00:00Z","status":"approved","approvers":["ops"]}`,
		run + `"verdict":"allow",` + held + `"approver":"ops","approvers":["ops"],` + rest,
		head + `"server":"default","session":"s1","tool":"mail","verdict":"allow","policy":"p.json","policy_revision":"*","rule":"/tools/mail",` +
			`"shadow":[{"verdict":"deny",` + next + `,"rule":"/hide/0"}],"argument_keys":["N","n","o","to"],"has_claims":true,` +
			`"logged":["args.n","args.o.k","args.to[*].name","claims.team"],` +
			`"arguments":{"N":null,"n":9007199254740993,"o":"(not logged)","to":[{"name":"a"},"(not logged)"]},"claims":{"team":"ops"}}`,
		head + `"server":"default","tool":"bad` + "\ufffd" + `","verdict":"deny","fault":"unreadable"}`,
		head + `"server":"other","tool":"run","verdict":"deny","fault":"unbound"}`,
		head + `"server":"default","method":"prompts/get","verdict":"deny","policy":"p.json","policy_revision":"*","rule":"/deny_methods/0",` +
			`"shadow":[{"verdict":"allow",` + next + `,"rule":"/default"}]}`,
	}, "\n") + "\n"
	if got := regexp.MustCompile(`(id|revision)":"[^"]+"`).ReplaceAllString(log.String(), `$1":"*"`); got != want {
		t.Errorf("the log is\n%s\nwant\n%s", got, want)
	}
	if all := log.String() + operator.String(); strings.Contains(all, "hunter2") || strings.Contains(all, token) {
		t.Errorf("a secret was logged:\n%s", all)
	}
}

func TestValuesAreNotTakenForCommands(t *testing.T) {
	var log disk
	e, _ := start(t, withTools(t, gated), engine.Options{Log: decisionlog.NewStream(&log)})
	held := e.Decide(t.Context(), shellCall(`kubectl --auth-token hunter2 get pods; API-KEY=hunter2 x; git push origin "${B:-dev}"`))
	if got := strings.Join(log.records(t)[0].Commands, ", "); got != "kubectl, api-key=…, git push" {
		t.Errorf("the log has %s", got)
	}
	shown, err := e.Admin().Approval(t.Context(), held.ApprovalID)
	if err != nil || shown.Commands[len(shown.Commands)-1] != "git push origin dev # a guess" {
		t.Errorf("the approver sees %q, %v", shown.Commands, err)
	}
}

func TestCallThatCannotBeLoggedIsDenied(t *testing.T) {
	log := disk{full: true}
	e, _ := start(t, withTools(t, onceAMinute), engine.Options{Log: decisionlog.NewStream(&log)})
	if got := expect(t, e, callOf("t", ""), pdp.Deny); !strings.Contains(got.Reason, "decision log") || got.RefundToken != "" {
		t.Errorf("got %+v", got)
	}
	log.full = false
	expect(t, e, callOf("t", ""), pdp.Allow)
}

func TestOldRecordLeadsToItsRule(t *testing.T) {
	policy, err := loadFiles(t, map[string]string{
		"policy.json":  "{\"version\": \"1\", \"default\": \"allow\", \"rego\": [\"rules\"],\n\"tools\": {\"a/b\": {\"deny_if\": [\n{\"conditions\": []}]}}}",
		"rules/a.rego": rulesHeader + `deny contains "No." if input.tool == "c"`,
	})
	log, openErr := decisionlog.Open("log", decisionlog.Options{})
	if err := errors.Join(err, openErr); err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	e, _ := start(t, policy, engine.Options{Log: log})
	for tool, want := range map[string]decisionlog.Source{
		"a/b": {File: "policy.json", Line: 3, Text: `{"conditions":[]}`},
		"c":   {File: "rules/a.rego", Line: 5, Text: `deny contains "No." if input.tool == "c"`},
	} {
		decision := e.Decide(t.Context(), callOf(tool, ""))
		revision, err := decisionlog.ReadRevision("log", decision.PolicyRevision)
		if got, _ := revision.Find(decision.Rule); err != nil || got != want {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
}

func TestReplay(t *testing.T) {
	var log disk
	e, clock := start(t, parse(t, `{"version": "1", "default": "allow", "tools": {"deploy": {"action": "require_approval"}},
		"all_tools": {"log_values": ["args.n", "args.l[*].k"]}}`), engine.Options{Log: decisionlog.NewStream(&log)})
	answer(t, e, e.Decide(t.Context(), callOf("deploy", "")).ApprovalID, admin.Approved, "")
	steps := []struct{ tool, arguments, want string }{
		{"deploy", ``, "allow"},
		{"pay", `{"n": 4, "note": "x"}`, "allow"},
		{"pay", `{"n": 2}`, "rate_limited"},
		{"pay", `{"n": 2}`, "allow"}, // In the next minute.
		{"pay", `{"n": 1, "N": 9}`, "deny"},
		{"pay", `{"n": 1, "l": [{"k": "bad"}]}`, "deny"},
		{"pay", `{"n": 1, "l": "x"}`, "deny"},
		{"pay", `{"n": 1, "Force": true}`, "skipped"},
		{"run", `{"command": "ls"}`, "skipped"},
		{"other", `{"force": true}`, "deny"},
	}
	for _, step := range steps {
		e.Decide(t.Context(), callOf(step.tool, step.arguments))
		*clock = clock.Add(20 * time.Second)
	}

	replay, err := engine.NewReplay(parse(t, `{"version": "1", "default": "deny",
		"all_tools": {"deny_if": [{"conditions": [{"path": "args.force", "op": "eq", "value": true}]}]},
		"tools": {"deploy": {"action": "require_approval"}, "run": {"shell": {"path": "args.command"}}, "pay": {
			"deny_if": [{"conditions": [{"path": "args.l[0].k", "op": "eq", "value": "bad"}]}],
			"limits": [{"counter": "c", "window": "minute", "max": 5, "increment_from": "args.n"}]}}}`))
	if err != nil {
		t.Fatal(err)
	}
	for i, record := range log.records(t)[1:] {
		got := "skipped"
		if decision, replayed := replay.Decide(t.Context(), &record); replayed {
			got = decision.Verdict.String()
		}
		if got != steps[i].want {
			t.Errorf("%+v got %s", steps[i], got)
		}
	}
}

func TestReplaySkipsWhatCustomRegoMayRead(t *testing.T) {
	record := decisionlog.Record{Time: time.Now(), Tool: "t", ArgumentKeys: []string{"a"}}
	for rule, replayed := range map[string]bool{
		`input.args.b`: true, `input.claims.a`: true,
		`input.args.a.x`: false, `input.args[_]`: false, `count(input) > 9`: false, `lib.arg("b", "boolean")`: false,
	} {
		policy, err := loadFiles(t, map[string]string{"rules/a.rego": rulesHeader + `deny contains "x" if ` + rule})
		if err != nil {
			t.Fatal(err)
		}
		replay, _ := engine.NewReplay(policy)
		if _, got := replay.Decide(t.Context(), &record); got != replayed {
			t.Errorf("with %s, replayed is %t", rule, got)
		}
	}
}
