package engine_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

const methodsPolicy = `{"version": "1", "default": "deny",
	"all_tools": {"deny_if": [{"conditions": []}]},
	"methods": {
		"resources/read": {
			"require": [{"conditions": [{"path": "args.uri", "op": "regex", "value": "^docs://"}]}],
			"require_approval_if": [{"conditions": [{"path": "args.uri", "op": "contains", "value": "private"}]}],
			"limits": [{"counter": "reads", "window": "day", "max": 1, "per": ["args.uri"]}],
			"log_values": ["args.uri"]
		},
		"acme/*": {},
		"acme/wipe": {"action": "deny"},
		"tasks/*": {"rate_limit": "1/day"}
	},
	"tests": [{"method": "resources/read", "arguments": {"uri": "docs://a"}, "repeat": 2, "expect": "rate_limited"}]}`

func methodCall(method, params string) pdp.Call {
	return pdp.Call{Method: method, Arguments: []byte(params)}
}

func TestMethodsAreJudgedLoggedAndReplayed(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "log")
	log, err := decisionlog.Open(folder, decisionlog.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	p := parse(t, methodsPolicy)
	e, _ := start(t, p, engine.Options{Log: log})
	var logged []pdp.Decision
	for _, c := range []struct {
		method, params string
		verdict        pdp.Verdict
		rule           string
		unlogged       bool
	}{
		{"initialize", `{"capabilities": {}}`, pdp.Allow, "", true},
		{"resources/list", ``, pdp.Allow, "", true},
		{"notifications/acme", ``, pdp.Allow, "", true},
		{"prompts/get", `{"name": "a"}`, pdp.Deny, "/default", false},
		{"resources/read", `{"uri": "file:///etc/shadow"}`, pdp.Deny, "/methods/resources~1read/require/0", false},
		{"resources/read", `{"uri": "docs://a", "URI": "file:///etc/shadow"}`, pdp.Deny, "/methods/resources~1read/require/0", false},
		{"resources/read", `{"uri": "docs://a"}`, pdp.Allow, "/methods/resources~1read", false},
		{"resources/read", `{"uri": "docs://a"}`, pdp.RateLimited, "/methods/resources~1read/limits/0", false},
		{"acme/run", ``, pdp.Allow, "/methods/acme~1*", false},
		{"acme/wipe", ``, pdp.Deny, "/methods/acme~1wipe/action", false},
		{"tasks/get", ``, pdp.Allow, "", false},
		{"tasks/get", ``, pdp.RateLimited, "/methods/tasks~1*/rate_limit", false},
	} {
		d := e.Decide(t.Context(), methodCall(c.method, c.params))
		if d.Verdict != c.verdict || d.Rule != c.rule {
			t.Errorf("%s %s: got %+v", c.method, c.params, d)
		}
		if !c.unlogged {
			logged = append(logged, d)
		}
	}

	replay, _ := engine.NewReplay(p)
	for record, err := range decisionlog.Read(t.Context(), folder, decisionlog.Query{}) {
		if err != nil || len(logged) == 0 || record.ID != logged[0].ID {
			t.Fatalf("the log has %+v and %v", record, err)
		}
		if d, known := replay.Decide(t.Context(), &record); !known || d.Verdict != record.Verdict || d.Rule != record.Rule {
			t.Errorf("%+v is replayed as %+v", record, d)
		}
		logged = logged[1:]
	}
	if len(logged) > 0 {
		t.Errorf("the log lacks %+v", logged)
	}
}

func TestAReadIsApprovedOnce(t *testing.T) {
	e, _ := start(t, parse(t, methodsPolicy), engine.Options{})
	read := methodCall("resources/read", `{"uri": "docs://private"}`)
	held := e.Decide(t.Context(), read)
	request, err := e.Admin().Rule(t.Context(), admin.Ruling{ID: held.ApprovalID, Status: admin.Approved, Approver: "ann"})
	if err != nil || request.Tool != read.Method {
		t.Fatalf("got %+v and %v", request, err)
	}
	for _, want := range []pdp.Verdict{pdp.Allow, pdp.ApprovalRequired} {
		if d := e.Decide(t.Context(), read); d.Verdict != want {
			t.Errorf("got %+v, want %s", d, want)
		}
	}
}

func TestAReadIsExplained(t *testing.T) {
	e, _ := start(t, parse(t, methodsPolicy), engine.Options{})
	var applied []string
	for _, rule := range e.Explain(t.Context(), methodCall("resources/read", `{"uri": "file:///x"}`)).Policies[0].Rules {
		if rule.Applies && rule.Verdict == pdp.Deny {
			applied = append(applied, rule.Name+": "+rule.Detail)
		}
	}
	if !slices.Equal(applied, []string{"/methods/resources~1read/require/0: args.uri regex `^docs://` is false"}) {
		t.Errorf("got %q", applied)
	}
}
