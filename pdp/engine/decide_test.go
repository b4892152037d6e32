package engine_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

func TestBadInputIsDeniedAndSpendsNothing(t *testing.T) {
	e, _ := start(t, parse(t, `{"version": "1", "default": "allow",
		"all_tools": {"limits": [{"counter": "n", "window": "day", "max": 1, "scope": "global"}]}}`), engine.Options{})
	const secret = "hunter2"
	for cause, call := range map[string]pdp.Call{
		"names no tool":                                 {},
		"tool is not valid UTF-8":                       {Tool: "a\xff"},
		"tool holds a NUL":                              {Tool: "a\x00b"},
		"limit of 4096 bytes":                           {Tool: "t", Caller: pdp.Caller{Grant: strings.Repeat("g", 4097)}},
		"in its claims":                                 {Tool: "t", Caller: pdp.Caller{Claims: json.RawMessage(`[]`)}},
		`must be written "tools/`:                       {Method: "Tools/Call"},
		"its method is not":                             {Method: "ping", Tool: "t"},
		"not a JSON string":                             callOf("t", `"`+secret+`"`),
		"ends too soon":                                 callOf("t", `{"a": "`+secret),
		"more text follows":                             callOf("t", `{} `+secret),
		`key "a" is repeated`:                           callOf("t", `{"o": {"a": 1, "\u0061": 2}}`),
		"at byte 6 is not valid":                        callOf("t", `{"a": `+secret+`}`),
		"at byte 7 is not valid":                        callOf("t", `{"a": "\ud800`+secret+`"}`),
		"at byte 0 is not valid":                        callOf("t", "\ufeff{}"),
		"limit of 128 levels":                           callOf("t", `{"a":`+strings.Repeat("[", 128)+strings.Repeat("]", 128)+`}`),
		"exponent beyond":                               callOf("t", `{"a": 1e999999999}`),
		"more than 400 digits":                          callOf("t", `{"a": `+strings.Repeat("9", 5000)+`}`),
		"limit of 33554432 bytes (--max-request-bytes)": {Tool: "t", Arguments: make([]byte, 32<<20+1)},
		"limit of 2000000 values":                       callOf("t", `{"a": [`+strings.Repeat("0,", pdp.MaxJSONValues)+`0]}`),
		"is not valid JSON in UTF":                      callOf("t", "{\"a\": \"\xff\"}"),
	} {
		got := e.Decide(t.Context(), call)
		if got.Verdict != pdp.Deny || !strings.Contains(got.Reason, cause) || strings.Contains(got.Reason, secret) {
			t.Errorf("want a denial that says %q, got %s: %s", cause, got.Verdict, got.Reason)
		}
	}
	deepest := `{"a":` + strings.Repeat("[", 127) + strings.Repeat("]", 127) + `}`
	if got := e.Decide(t.Context(), callOf("t", deepest)); !got.Allowed() {
		t.Errorf("the one call that the limit admits got %s: %s", got.Verdict, got.Reason)
	}
}

func TestReasons(t *testing.T) {
	condition := func(path, op, value string) string {
		return fmt.Sprintf(`[{"conditions": [{"path": %q, "op": %q, "value": %s}]}]`, path, op, value)
	}
	tests := []struct{ rules, arguments, want string }{
		{`"require": ` + condition("args.c", "in", `["usd", "eur"]`), `{"c": "gbp"}`, `args.c must be one of ["usd", "eur"].`},
		{`"require": ` + condition("args.c", "exists", `false`), `{"c": 1}`, `args.c must be left out.`},
		{`"require": ` + condition("session", "exists", `true`), `{}`, `session must be given.`},
		{
			`"deny_if": ` + condition("args.b", "eq", `"main"`), `{"b": "main"}`,
			`The policy refuses this call because args.b has a value that the policy names. Change that and call again.`,
		},
		{`"require_approval_if": ` + condition("args.n", "gte", `5`), `{"n": 5}`, `A person must approve this call because args.n is at least 5.`},
		{`"require_approval_if": ` + condition("args.n", "gte", `5`), `{"n": "900"}`, `Cannot check args.n: it must be a number.`},
		{
			`"deny_if": ` + condition("args.o.n", "gt", `5`), `{"o": {"N": 9}}`,
			`Cannot check args.o.n: the key must be written "n", and no other may differ from it only in letter case.`,
		},
		{`"deny_if": ` + condition("args.o.n", "gt", `5`), `{"o": 1}`, `Cannot check args.o.n: the value that holds "n" must be an object.`},
		{`"deny_if": ` + condition("claims.team", "eq", `"x"`), `{}`, `Cannot check claims.team: the caller's credentials must have this claim.`},
		{
			`"deny_if": ` + condition("args.l[*]", "gt", `5`), `{"l": [` + strings.Repeat("0,", 100_000) + `0]}`,
			`Cannot check args.l[*]: the array must have at most 100,000 elements.`,
		},
		{`"deny_if": [{"conditions": [], "on_deny": "Ask Ops."}]`, `{}`, `Ask Ops.`},
		{`"action": "deny", "reason": "Not here."`, `{}`, `Not here.`},
		{
			`"limits": [{"counter": "c", "window": "day", "max": 5, "increment_from": "args.n"}]`, `{"n": -1}`,
			`args.n must be a number that is not negative, as it counts against a limit.`,
		},
		{
			`"limits": [{"counter": "c", "window": "15m", "sliding": true, "max": 5, "increment_from": "args.n"}]`, `{"n": 1e300}`,
			`This call alone costs more than the limit of 5 in any 900 seconds, so waiting will not help.`,
		},
	}
	for _, test := range tests {
		e, _ := start(t, withTools(t, `"t": {`+test.rules+`}`), engine.Options{})
		if got := e.Decide(t.Context(), callOf("t", test.arguments)); got.Allowed() || got.Reason != test.want {
			t.Errorf("%s\n got %s: %s\nwant %s", test.rules, got.Verdict, got.Reason, test.want)
		}
	}
}

func TestHostsHaveOneSpelling(t *testing.T) {
	e, _ := start(t, withTools(t, `"get": {"deny_if": [{"conditions": [
		{"path": "args.url", "op": "host_in", "value": ["127.0.0.1", "[::1]", "example.net"]}]}]}`), engine.Options{})
	for url, allowed := range map[string]bool{
		"http://127.0.0.2/": true, "http://[::2]:80/": true, "http://1password.com": true, "http://a_b.example.com/日本": true,
		"http://127.0.0.1/": false, "http://2130706433/": false, "http://0x7f.1/": false, "http://127.1/": false, "http://0177.0.0.1": false,
		"http://[0:0:0:0:0:0:0:1]/": false, "http://[::ffff:7f00:1]/": false, "http://[::1%25lo]/": false,
		"http://%65xample.net/": false, "http://example.net../": false, "http://ｅxample.net/": false, "http://example。net/": false,
		"http:example.net": false, "http:///example.net": false, "http://exam\tple.net": false, "http://a@b@example.net": false,
	} {
		if got := e.Decide(t.Context(), pdp.Call{Tool: "get", Arguments: marshal(t, map[string]string{"url": url})}); got.Allowed() != allowed {
			t.Errorf("%q got %s: %s", url, got.Verdict, got.Reason)
		}
	}
}

func TestDenyMethods(t *testing.T) {
	e, _ := start(t, parse(t, `{"version": "1", "default": "deny", "deny_methods": ["prompts/get", "resources/*"]}`), engine.Options{})
	for method, rule := range map[string]string{"initialize": "", "prompts/list": "", "acme/run": "/default", "prompts/get": "/deny_methods/0", "resources/read": "/deny_methods/1"} {
		if got := e.Decide(t.Context(), pdp.Call{Method: method}); got.Rule != rule || got.Allowed() != (rule == "") {
			t.Errorf("%s got %s by %q", method, got.Verdict, got.Rule)
		}
	}
}

func TestFilterTools(t *testing.T) {
	tools := []string{"read", "kill", "debug_dump", "blocked", "unlisted", "get_user"}
	for hideDenied, want := range map[bool][]string{
		false: {"read", "blocked", "unlisted", "get_user"},
		true:  {"read", "get_user"},
	} {
		e, _ := start(t, parse(t, fmt.Sprintf(`{"version": "1", "default": "deny", "hide": ["kill", "debug_*"], "hide_denied": %t,
			"tools": {"read": {}, "kill": {}, "blocked": {"action": "deny"}, "get_*": {}}}`, hideDenied)), engine.Options{})
		if got, err := e.FilterTools(t.Context(), pdp.Caller{}, tools); err != nil || !slices.Equal(got, want) {
			t.Errorf("with hide_denied %t: got %q, %v; want %q", hideDenied, got, err, want)
		}
	}
}

func TestDeadlineDenies(t *testing.T) {
	// Every pair of elements is compared, which is four million steps.
	e, _ := start(t, withTools(t, `"t": {"deny_if": [{"conditions": [
		{"path": "args.a[*]", "op": "gt", "value": 1}, {"path": "args.a[*]", "op": "lt", "value": 5},
		{"path": "args.b[*]", "op": "gt", "value": 1}, {"path": "args.b[*]", "op": "lt", "value": 5}]}]}`),
		engine.Options{Deadline: 20 * time.Millisecond})
	zeros := marshal(t, make([]int, 2000))
	got := e.Decide(t.Context(), callOf("t", fmt.Sprintf(`{"a": %s, "b": %s}`, zeros, zeros)))
	if got.Verdict != pdp.Deny || !strings.Contains(got.Reason, "deadline of 20ms") {
		t.Errorf("got %s: %s", got.Verdict, got.Reason)
	}
}
