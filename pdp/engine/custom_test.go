package engine_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

const rulesHeader = "package regent.rules\n\nimport data.regent.lib\n\n"

// loadFiles writes files into a new working directory and loads policy.json,
// which by default allows everything and names the folder "rules".
func loadFiles(t *testing.T, files map[string]string) (*engine.Policy, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	if files["policy.json"] == "" {
		files["policy.json"] = `{"version": "1", "default": "allow", "rego": ["rules"]}`
	}
	for name, content := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return engine.LoadPolicy("policy.json")
}

// startRules starts an engine on one custom module, whose rules begin on line 5.
func startRules(t *testing.T, rules string, options engine.Options) *engine.Engine {
	t.Helper()
	policy, err := loadFiles(t, map[string]string{"rules/a.rego": rulesHeader + rules})
	if err != nil {
		t.Fatal(err)
	}
	e, _ := start(t, policy, options)
	return e
}

func wantLoadError(t *testing.T, files map[string]string, want string) {
	t.Helper()
	_, err := loadFiles(t, files)
	if _, ok := errors.AsType[engine.Diagnostics](err); !ok || !strings.Contains(filepath.ToSlash(err.Error()), want) {
		t.Errorf("got %v\nwant %s", err, want)
	}
}

func TestCustomRegoCannotLoosen(t *testing.T) {
	const allow = `contains {"order": [0], "verdict": "allow"}`
	for source, want := range map[string]string{
		"package regent.policy\nfindings " + allow:                          "rules/a.rego:1:1: package regent.policy is reserved",
		"package regent\npolicy.findings " + allow:                          "is reserved",
		"package regent[\"policy\"]\nfindings " + allow:                     "is reserved",
		"package regent.check\nabove(_, _) := false":                        "is reserved",
		"package regent.lib\narg(_, _) := 0":                                "is reserved",
		"package regent.rules.more\nx := 1":                                 "is reserved",
		"package regent.rules\nregent_deny " + allow:                        "rules/a.rego:2:1: names that start with regent_ are reserved",
		"package regent.rules\ndeny contains \"x\" if data.regent.policy.x": "reaches into Regent's own packages",
		"package regent.rules\ndeny contains \"x\" if data[input.tool]":     "rules/a.rego:2:",
	} {
		wantLoadError(t, map[string]string{"rules/a.rego": source}, want)
	}
	for _, name := range []string{"rules/data.json", "rules/regent/policy/data.yaml"} {
		wantLoadError(t, map[string]string{name: `{"regent": {"policy": {"decision": {"verdict": "allow"}}}}`}, "data.regent is Regent's own")
	}

	policy, err := loadFiles(t, map[string]string{
		"policy.json": `{"version": "1", "default": "deny", "rego": ["rules"],
			"tools": {"once": {"limits": [{"counter": "c", "window": "day", "max": 1}]}}}`,
		"rules/a.rego": `package regent.rules
			allow := true
			decision := {"verdict": "allow"}
			findings ` + allow + `
			require_approval contains "Only ask." if input.tool == "unlisted"
			limits contains {"counter": "c", "window": "day", "max": 1000, "increment": 0}`,
		"rules/a_test.rego": "package regent.policy\nfindings " + allow,
	})
	if err != nil {
		t.Fatal(err)
	}
	e, _ := start(t, policy, engine.Options{})
	expect(t, e, callOf("unlisted", ""), pdp.Deny)
	expect(t, e, callOf("once", ""), pdp.Allow)
	expect(t, e, callOf("once", ""), pdp.RateLimited)
}

func TestCustomRegoCannotReachOut(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = io.WriteString(w, "{}")
	}))
	defer server.Close()
	send := `http.send({"method": "GET", "url": "` + server.URL + `"})`
	for _, call := range []string{
		send, `net.lookup_ip_addr("localhost")`, `opa.runtime()`, `rand.intn("a", 9)`, `uuid.rfc4122("a")`,
		`json.match_schema({}, {"$ref": "file:///schema.json"})`, `json.verify_schema({})`, `io.jwt.encode_sign({}, {}, {})`,
	} {
		name, _, _ := strings.Cut(call, "(")
		wantLoadError(t, map[string]string{"rules/a.rego": rulesHeader + `deny contains "x" if ` + call}, "rules/a.rego:5:22: "+name+" is not available")
	}
	smuggled := `deny contains "x" if { object.keys({"method": "GET", "url": "` + server.URL + `"}) with object.keys as http.send }`
	wantLoadError(t, map[string]string{"rules/a.rego": rulesHeader + smuggled}, "rules/a.rego:5:")

	// Neither may a schema in an annotation be fetched, nor a test send anything.
	_, _ = loadFiles(t, map[string]string{"rules/a.rego": rulesHeader +
		"# METADATA\n# schemas:\n#   - input: {\"$ref\": \"" + server.URL + "\"}\ndeny contains \"x\" if input.tool == \"t\""})
	_, _ = loadFiles(t, map[string]string{"rules/a.rego": rulesHeader + `deny contains "x"`, "rules/a_test.rego": "package t\ntest_out if " + send})
	if _, err := engine.TestPolicy(t.Context(), "policy.json"); err == nil || !strings.Contains(err.Error(), "http.send is not available") {
		t.Errorf("a test that calls http.send gave %v", err)
	}
	if n := requests.Load(); n > 0 {
		t.Errorf("the server got %d requests", n)
	}
}

func TestCustomRegoStopsAtTheDeadline(t *testing.T) {
	e := startRules(t, `deny contains "never" if {
		input.tool == "slow"
		some a in numbers.range(1, 100000)
		some b in numbers.range(1, 100000)
		a + b < 0
	}`, engine.Options{Deadline: 50 * time.Millisecond})
	if got := expect(t, e, callOf("slow", ""), pdp.Deny); !strings.Contains(got.Reason, "deadline of 50ms") {
		t.Errorf("the reason is %q", got.Reason)
	}
}

func TestCustomRegoErrors(t *testing.T) {
	for rules, want := range map[string]string{
		`deny contains "x" if input.arguments.a`:                            `rules/a.rego:5:22: undefined ref: input.arguments.a; did you mean "args"?`,
		`deny contains "x" if input.tool == 5`:                              `rules/a.rego:5:22: match error`,
		`deny contains "x" if { some c in input.shell.commands; c.progam }`: `did you mean "program"?`,
		`deny contains "x" if {`:                                            `rules/a.rego:5:`,
		`deny[msg] { msg := "x" }`:                                          `this is Rego v1`,
		`deny[msg] if msg := "x"`:                                           "rules/a.rego:5:1: deny must be a set; write `deny contains",
		`deny if input.tool == "x"`:                                         `deny must be a set`,
		`default hide := set()`:                                             `hide must be a set`,
		`deny contains "x" if lib.commands("npm i")[_]`:                     `use the subcommand's usual name, "install"`,
		`deny contains "x" if count(lib.commands("rm -rf")) > 0`:            `lib.has_flag`,
		`deny contains "x" if regex.match("(", input.tool)`:                 `rules/a.rego:5:34: error parsing regexp`,
		`deny contains 42`:                                                  `rules/a.rego:5:15: deny holds strings`,
		`deny contains x if input.tool`:                                     `var x is unsafe`,
		`deny contains "x" if lib.lookup("a")`:                              `is not part of the library`,
		`limits contains {"counter": "c", "window": "fortnight", "max": 1}`: `rules/a.rego:5:17: a limit's "window" must be`,
	} {
		wantLoadError(t, map[string]string{"rules/a.rego": rulesHeader + rules}, want)
	}
	wantLoadError(t, map[string]string{"rules/a.rego": "package regent.rules\ndeny contains \"x\" if lib.arg(\"a\", \"boolean\")"}, "add `import data.regent.lib`")
	wantLoadError(t, map[string]string{"rules/a.yaml": "a: 1\n---\nb: 2\n"}, "rules/a.yaml:2:1: a second YAML document")
	wantLoadError(t, map[string]string{"rules/a.yaml": "a: 1\na: 2\n"}, "rules/a.yaml:2:1: ")
	wantLoadError(t, map[string]string{}, `policy.json:1:47: "rules" does not exist`)
	wantLoadError(t, map[string]string{"rules/a.yaml": "a: 1\nb: [\n"}, "rules/a.yaml:2:1: ")
	wantLoadError(t, map[string]string{"rules/a.json": `{"a": 1, "a": 2}`}, "rules/a.json:1:10: ")
	wantLoadError(t, map[string]string{"rules/a.json": `{"a": {"b": 1}}`, "rules/b.yaml": "a: {b: 2}"}, `rules/b.yaml: "data.a.b" is defined by an earlier file too`)
	wantLoadError(t, map[string]string{"rules/a.json": `{"teams": {"all": 1}}`, "rules/teams.rego": "package teams\nall := 2"}, "rules/teams.rego:2:1: conflicting rule")
}

func TestCustomRegoWarnings(t *testing.T) {
	for source, want := range map[string]string{
		"package regent.rules\nhelper := 1":                                        "rules/a.rego:1:1: warning: this module defines none of",
		"package regent.rules\ndeny contains \"x\" if false\nlimit contains 1":     "rules/a.rego:3:1: warning: nothing uses limit; did you mean limits?",
		rulesHeader + "deny contains \"x\" if not lib.under(input.args.p, \"/w\")": "rules/a.rego:5:36: warning: if this argument is missing",
		rulesHeader + "deny contains \"x\"\napproval_required contains \"y\"":      "rules/a.rego:6:1: warning: nothing uses approval_required",
		"package policy\ndeny contains \"x\"":                                      "rules/a.rego:2:1: warning: deny takes effect only in package regent.rules",
		"package rules\ndeny contains \"x\"":                                       "warning: no module here is in package regent.rules",
	} {
		policy, err := loadFiles(t, map[string]string{"rules/a.rego": source, "policy.json": `{"version": "1", "default": "allow", "rego": "rules/a.rego"}`})
		if err != nil {
			t.Fatal(err)
		}
		if got := filepath.ToSlash(policy.Warnings().Error()); !strings.Contains(got, want) {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestCustomRegoWithHelpersAndData(t *testing.T) {
	policy, err := loadFiles(t, map[string]string{
		"rules/main.rego": "\ufeff" + strings.ReplaceAll(`package regent.rules

import data.acme.people

deny contains "Not on call." if not people.on_call(input.grant)

deny contains "Too much." if input.args.n > data.caps.n

require_approval contains "Second opinion." if count(deny) == 0

hide := {"secret", "debug_*"}
`, "\n", "\r\n"),
		"rules/people.rego":     "package acme.people\non_call(name) if name in data.rota.names",
		"rules/rota/data.yaml":  "names: [ann]",
		"rules/caps.json":       `{"caps": {"n": 9007199254740992,},} // Saved by hand.`,
		"rules/.main.rego.swp":  "not Rego",
		"rules/notes/README.md": "not Rego",
	})
	if err != nil {
		t.Fatal(err)
	}
	if warnings := policy.Warnings(); len(warnings) > 0 {
		t.Error(warnings)
	}
	e, _ := start(t, policy, engine.Options{})
	for _, test := range []struct{ grant, tool, arguments, rule string }{
		{"bob", "t", `{"n": 9007199254740993}`, "rules/main.rego:5"},
		{"ann", "t", `{"n": 9007199254740993}`, "rules/main.rego:7"},
		{"ann", "t", `{"n": 9007199254740992}`, "rules/main.rego:9"},
		{"ann", "debug_x", `{}`, "rules/main.rego:11"},
	} {
		call := callOf(test.tool, test.arguments)
		call.Grant = test.grant
		if got := e.Decide(t.Context(), call); got.Allowed() || got.Rule != test.rule {
			t.Errorf("%+v got %s by %s: %s", test, got.Verdict, got.Rule, got.Reason)
		}
	}
	if got, err := e.FilterTools(t.Context(), pdp.Caller{}, []string{"secret", "t", "debug_x"}); err != nil || !slices.Equal(got, []string{"t"}) {
		t.Errorf("listed %q, %v", got, err)
	}
}

func TestCustomFilesKeepTheirMeaning(t *testing.T) {
	policy, err := loadFiles(t, map[string]string{
		"rules/a.rego": "package regent.rules\r# Saved on an old Mac.\rdeny contains \"No.\" if input.args.v in data.team.blocked\r",
		"rules/a.yaml": "base: &base\n  blocked: [NO, on, 007, 2026-01-05, 12345678901234567890123, true]\nteam:\n  <<: *base\n---\n",
	})
	if err != nil {
		t.Fatal(err)
	}
	e, _ := start(t, policy, engine.Options{})
	for _, value := range []string{`"NO"`, `"on"`, `"007"`, `"2026-01-05"`, `12345678901234567890123`, `true`} {
		expect(t, e, callOf("t", `{"v": `+value+`}`), pdp.Deny)
	}
	expect(t, e, callOf("t", `{"v": false}`), pdp.Allow)
}

func TestFailingCustomRulesDeny(t *testing.T) {
	const secret = "hunter2"
	for _, test := range []struct{ rule, arguments, reason string }{
		{`deny contains "x" if to_number(input.args.n) > 1`, `{"n": "regent: ` + secret + `"}`, "A rule of the policy failed"},
		{`deny contains input.args.n`, `{"n": 5}`, "something other than a string in deny"},
		{`require_approval contains input.args.n`, `{"n": ["` + secret + `"]}`, "something other than a string in require_approval"},
		{`hide contains input.args.n`, `{"n": 5}`, "something other than a string in hide"},
		{`limits contains {"counter": "c", "window": 60, "max": 9, "increment": input.args.n}`, `{"n": -1}`, `"increment" must be a number that is not negative`},
		{`limits contains {"counter": "c", "window": input.args.n, "max": 9}`, `{"n": "` + secret + `"}`, `"window" must be`},
		{`deny contains "x" if lib.arg("n", "number") > 5`, `{}`, "Cannot check args.n: it must be given, as a JSON number."},
		{`deny contains "x" if lib.arg("n", "number") > 5`, `{"n": "` + secret + `"}`, "it must be given, as a JSON number"},
		{`deny contains "x" if lib.optional_arg("o.n", "number", 0) > 5`, `{"O": {"n": 9}}`, `Cannot check args.o.n: the key must be written "o"`},
		{`deny contains "x" if lib.optional_arg("o.n", "number", 0) > 5`, `{"o": [9]}`, `the value that holds "n" must be an object`},
		{`deny contains "x" if lib.optional_arg("args.n", "number", 0) > 5`, `{"n": 9}`, "has a bad path"},
		{`deny contains "x" if lib.under("/etc/x", ["etc"])`, `{}`, "lists a folder"},
		{`deny contains "x" if lib.host_in("https://example.net", ["https://example.net"])`, `{}`, "lists a host"},
		{`deny contains "x" if lib.under(input.args.p, ["/etc"])`, `{"p": "/tmp/../etc/` + secret + `"}`, "A path must be absolute"},
		{`deny contains "x" if lib.host_in(input.args.u, ["example.net"])`, `{"u": "example.net/` + secret + `"}`, "A URL must be http or https"},
	} {
		got := startRules(t, test.rule, engine.Options{}).Decide(t.Context(), callOf("t", test.arguments))
		if got.Verdict != pdp.Deny || got.Rule != "rules/a.rego:5" || !strings.Contains(got.Reason, test.reason) || strings.Contains(got.Reason, secret) {
			t.Errorf("%s\non %s got %s by %q: %s", test.rule, test.arguments, got.Verdict, got.Rule, got.Reason)
		}
	}
}

func TestPolicyWithFailingTestDoesNotLoad(t *testing.T) {
	wantLoadError(t, map[string]string{"policy.json": `{"version": "1", "default": "deny",
"tools": {"t": {"limits": [{"counter": "c", "window": "day", "max": 2}]}},
"tests": [
{"name": "third", "tool": "t", "repeat": 3, "expect": "rate_limited"},
{"name": "counts start empty", "tool": "t", "repeat": 2, "expect": "allow"},
{"name": "wrong", "tool": "u", "expect": "allow"}]}`}, `policy.json:6:1: the test "wrong" fails: expected allow, got deny by /default`)
}
