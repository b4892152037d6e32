package convert

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/regent/regent/internal/testutil/policytest"
)

type conversion struct {
	name, source, calls string
	// notes are the starts of some of the differences that must be listed.
	notes []string
}

func (c conversion) run(t *testing.T) {
	policy, differences, err := Convert([]byte(c.source), "")
	if err != nil {
		t.Fatal(err)
	}
	policytest.Expect(t, policy, c.calls)
	for _, note := range c.notes {
		if !slices.ContainsFunc(differences, func(d string) bool { return strings.HasPrefix(d, note) }) {
			t.Errorf("no note starts with %q:\n%s", note, strings.Join(differences, "\n"))
		}
	}
	comments := strings.Join(strings.Fields(strings.ReplaceAll("\n"+string(policy), "\n//", "\n")), " ")
	for _, difference := range differences {
		if !strings.Contains(comments, difference) {
			t.Errorf("the policy does not say %q", difference)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	rule := func(text string) string { return "tools:\n  pay:\n    rules:\n      - {name: r, " + text + "}" }
	for source, want := range map[string]string{
		``:                                    "found neither",
		`{"permissions": {"allow": "Bash"}}`:  "permissions/allow has the wrong type",
		`{"permissions": {"deny": ["a", 1]}}`: "permissions/deny/1 has the wrong type",
		`{"permissions": {"deny": [], "deny": []}}`:                     "duplicate",
		`{"permissions": {"deny": [`:                                    "line",
		`{"deny": ` + strings.Repeat("[", 500_000):                      "nested more than 128 deep",
		"tools: {}\ndefault: block":                                     `not "block"`,
		"tools: {}\nversion: 2":                                         `unknown version "2"`,
		"tools: {}\n---\ntools: {}":                                     "line 2, column 1: a second YAML document",
		"tools:\n  a: {}\n  a: {}":                                      "already defined",
		"tools: &t\n  a: *t":                                            "contains itself",
		`{"version": "1", "tools": {"a": {"shell": {"deny": ["rm"]}}}}`: "this is a policy.json",
		rule("rate_limit: 5/week"):                                      `line 4: pay, rule "r": rate_limit "5/week"`,
		rule("conditions: [{path: amount, op: eq, value: 1}]"):          `must start with "args."`,
		rule("conditions: [{path: args.a, op: above, value: 1}]"):       `unknown operator "above"`,
		rule("conditions: [{path: args.a, op: lt, value: many}]"):       "must be a number",
		rule("conditions: [{path: args.a, op: lt, value: .inf}]"):       "JSON has no number .inf",
		rule("conditions: [{path: args.a, op: regex, value: (}]"):       "missing closing )",
		rule("state: {counter: c, window: week}"):                       `not "week"`,
	} {
		if _, _, err := Convert([]byte(source), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q gives %v, want %q", source, err, want)
		}
	}
}

func TestAnyClaudeRulesGiveAPolicyThatLoads(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 7))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for range 8 {
		permissions := map[string]any{"defaultMode": pick("default", "dontAsk", "bypassPermissions", "plan")}
		for _, list := range []string{"allow", "deny", "ask"} {
			var rules []string
			for range 40 {
				rule := pick("Bash", "Bash", "Bash", "Bash", "Read", "Edit", "WebFetch", "Task", "mcp__a__b", "mcp__a__b*", "mcp__c__", "mcp__*__x")
				var specifier string
				for range 1 + random.IntN(5) {
					specifier += pick("git", "rm", "a", " ", " ", " ", "*", ":*", "-f", "'", `"`, "|", "$X", "A=", "/", "..", "~", "[", "]", `\`, "\n", "é", "domain:", "//", "/**", "\u2028", "#")
				}
				if specifier = strings.TrimSpace(specifier); strings.Trim(specifier, "*") != "" {
					rules = append(rules, rule+"("+specifier+")")
				}
			}
			permissions[list] = rules
		}
		source, _ := json.Marshal(map[string]any{"permissions": permissions})
		policy, _, err := Convert(source, "")
		if err != nil {
			t.Fatal(err)
		}
		policytest.Load(t, policy)
	}
}
