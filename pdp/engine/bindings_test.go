package engine_test

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

func named(t *testing.T, name, members string) []*engine.Policy {
	t.Helper()
	policy, err := engine.ParsePolicy(name, []byte(`{"version": "1", `+members+`}`))
	if err != nil {
		t.Fatal(err)
	}
	return []*engine.Policy{policy}
}

func TestTeamCannotLoosenBaseline(t *testing.T) {
	baseline := named(t, "baseline.json", `"default": "allow", "hide": ["secret"], "tools": {
		"drop": {"action": "deny"}, "deploy": {"action": "require_approval"},
		"pay": {"limits": [{"counter": "c", "window": "day", "max": 1}]}}`)
	team := named(t, "team.json", `"default": "deny", "hide": ["noisy"], "tools": {
		"drop": {}, "deploy": {}, "secret": {},
		"pay": {"limits": [{"counter": "c", "window": "day", "max": 100, "increment": 0}]}}`)
	for _, bindings := range []engine.Bindings{{{Policies: baseline}, {Policies: team}}, {{Policies: team}, {Policies: baseline}}} {
		e, _ := start(t, bindings, engine.Options{})
		expect(t, e, callOf("pay", ""), pdp.Allow)
		for tool, want := range map[string]string{
			"drop": "deny baseline.json", "secret": "deny baseline.json", "deploy": "approval_required baseline.json",
			"pay": "rate_limited baseline.json", "other": "deny team.json",
		} {
			if got := e.Decide(t.Context(), callOf(tool, "")); got.Verdict.String()+" "+got.Policy != want {
				t.Errorf("%s got %s by %s, want %s", tool, got.Verdict, got.Policy, want)
			}
		}
		if got, _ := e.FilterTools(t.Context(), pdp.Caller{}, []string{"secret", "pay", "noisy"}); !slices.Equal(got, []string{"pay"}) {
			t.Errorf("listed %q", got)
		}
	}
}

func TestLayersSpendTogetherOrNotAtAll(t *testing.T) {
	limit := func(name, most string) []*engine.Policy {
		return named(t, name, `"default": "allow", "all_tools": {"limits": [{"counter": "`+name+`", "window": "day", "max": `+most+`}]}`)
	}
	wide, narrow := limit("wide", "2"), limit("narrow", "1")
	e, _ := start(t, engine.Bindings{{Policies: wide}, {Policies: narrow}}, engine.Options{})
	expect(t, e, callOf("t", ""), pdp.Allow)
	expect(t, e, callOf("t", ""), pdp.RateLimited)
	expect(t, e.With(wide[0]), callOf("t", ""), pdp.Allow)
	expect(t, e.With(wide[0]), callOf("t", ""), pdp.RateLimited)
}

func TestBindingsMatch(t *testing.T) {
	allow := named(t, "allow.json", `"default": "allow"`)
	e, _ := start(t, engine.Bindings{
		{Server: "git", Grant: "ci", Policies: allow},
		{Server: "db", Claims: map[string]string{"groups": "dba", "realm.level": "2"}, Policies: allow},
		{Claims: map[string]string{"https://example.com/admin": "true"}, Policies: allow},
	}, engine.Options{})
	for _, test := range []struct {
		server, grant, claims string
		bound                 bool
	}{
		{"git", "ci", ``, true},
		{"git", "dev", ``, false},
		{"db", "ci", ``, false},
		{"db", "dev", `{"groups": ["dev", "dba"], "realm": {"level": 2}}`, true},
		{"db", "dev", `{"groups": "dba", "realm": {"level": "2"}}`, true},
		{"db", "dev", `{"groups": "not-dba", "realm": {"level": 2}}`, false},
		{"db", "dev", `{"groups": ["dba"]}`, false},
		{"any", "dev", `{"https://example.com/admin": true}`, true},
	} {
		caller := pdp.Caller{Server: test.server, Grant: test.grant, Claims: json.RawMessage(test.claims)}
		listed, err := e.FilterTools(t.Context(), caller, []string{"t"})
		for _, call := range []pdp.Call{{Caller: caller, Tool: "t"}, {Caller: caller, Method: "initialize"}} {
			if got := e.Decide(t.Context(), call); got.Allowed() != test.bound || err != nil || len(listed) == 1 != test.bound {
				t.Errorf("%+v got %s (%s), and listed %q, %v", test, got.Verdict, got.Reason, listed, err)
			}
		}
	}
}

func TestShadowRefusesNothingAndCountsApart(t *testing.T) {
	limit := func(most string) string {
		return `"t": {"limits": [{"counter": "c", "window": "day", "max": ` + most + `, "increment": 2}]}`
	}
	var log bytes.Buffer
	e, _ := start(t, engine.Bindings{{
		Policies: named(t, "now.json", `"default": "allow", "tools": {`+limit("6")+`}`),
		Shadow:   named(t, "next.json", `"default": "deny", "hide": ["u"], "tools": {`+limit("4")+`}`),
	}}, engine.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))})
	for range 3 {
		expect(t, e, callOf("t", ""), pdp.Allow)
	}
	expect(t, e, callOf("u", ""), pdp.Allow)
	if got := log.String(); strings.Count(got, "\n") != 2 || !strings.Contains(got, "verdict=rate_limited") || !strings.Contains(got, "rule=/hide/0") {
		t.Errorf("the log is:\n%s", got)
	}
	expect(t, e, callOf("t", ""), pdp.RateLimited)
	if got, _ := e.FilterTools(t.Context(), pdp.Caller{}, []string{"u"}); len(got) != 1 {
		t.Error("a shadow policy hid a tool")
	}
}

func TestShadowLetsNoOneIn(t *testing.T) {
	trial := engine.Binding{Grant: "new", Shadow: named(t, "next.json", `"default": "deny"`)}
	enforced := engine.Binding{Grant: "old", Policies: named(t, "now.json", `"default": "allow"`)}
	for admitted, bindings := range map[bool]engine.Bindings{false: {enforced, trial}, true: {trial}} {
		e, _ := start(t, bindings, engine.Options{})
		caller := pdp.Caller{Grant: "new"}
		listed, _ := e.FilterTools(t.Context(), caller, []string{"t"})
		got := [3]bool{e.Decide(t.Context(), pdp.Call{Caller: caller, Tool: "t"}).Allowed(), len(listed) == 1, bindings.Admit(caller) == nil}
		if got != [3]bool{admitted, admitted, admitted} {
			t.Errorf("with %d bindings, allowed, listed and admitted are %v", len(bindings), got)
		}
	}
}

// A binding and the operator "includes" agree on who has a claim.
func TestMembershipOfClaims(t *testing.T) {
	for _, test := range []struct {
		name, want, value string
		has               bool
	}{
		{"scope", "mcp:readonly", `"openid mcp:readonly"`, true},
		{"scp", "mcp:readonly", `"mcp:readonly  openid"`, true},
		{"scp", "mcp:readonly", `["openid", "mcp:readonly"]`, true},
		{"scope", "mcp:read", `"openid mcp:readonly"`, false},
		{"groups", "support", `["dev", "support"]`, true},
		{"groups", "support", `"support"`, true},
		{"groups", "support", `"no-support-access"`, false},
		{"groups", "support", `"former support"`, false},
		{"groups", "support", `{"support": false}`, false},
		{"groups", "support", `null`, false},
		{"groups", "7", `[7]`, true},
	} {
		call := pdp.Call{Tool: "t", Caller: pdp.Caller{Claims: json.RawMessage(`{"` + test.name + `": ` + test.value + `}`)}}
		for kind, policies := range map[string]engine.Policies{
			"binding":   engine.Bindings{{Claims: map[string]string{test.name: test.want}, Policies: named(t, "p.json", `"default": "allow"`)}},
			"condition": withTools(t, `"t": {"require": [{"conditions": [{"path": "claims.`+test.name+`", "op": "includes", "value": "`+test.want+`"}]}]}`),
		} {
			e, _ := start(t, policies, engine.Options{})
			if got := e.Decide(t.Context(), call); got.Allowed() != test.has {
				t.Errorf("%+v: the %s gave %s: %s", test, kind, got.Verdict, got.Reason)
			}
		}
	}
	warnings := withTools(t, `"t": {"require": [{"conditions": [{"path": "claims.groups", "op": "contains", "value": "a"}]}]}`).Warnings()
	if !strings.Contains(warnings.Error(), `use "includes"`) {
		t.Errorf(`"contains" on a claim gave the warnings %q`, warnings)
	}
}
