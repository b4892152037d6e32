package engine_test

import (
	"encoding/json"
	"flag"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

var (
	modelSeed     = flag.Uint64("model.seed", 1, "the seed of the random policies")
	modelPolicies = flag.Int("model.policies", 100, "how many random policies to compare with the model")
)

func TestRegoAgreesWithModel(t *testing.T) {
	t.Parallel()
	const callsPerPolicy = 60
	g := generator{rand.New(rand.NewPCG(*modelSeed, 0))}
	reached := map[string]int{}
	for range *modelPolicies {
		m := model{policy: g.policy(), counts: map[string]int{}}
		text := marshal(t, m.policy)
		e, _ := start(t, parse(t, string(text)), engine.Options{})
		for range callsPerPolicy {
			call := g.call()
			verdict, rule := m.decide(call)
			got := e.Decide(t.Context(), call.real(t))
			if got.Verdict != verdict || got.Rule != rule {
				t.Fatalf("policy %s\ncall %s\nRego: %s by %s: %s\nmodel: %s by %s",
					text, marshal(t, call), got.Verdict, got.Rule, got.Reason, verdict, rule)
			}
			for part := range strings.SplitSeq(rule, "/") {
				reached[verdict.String()+" "+part]++
			}
		}
	}
	for _, outcome := range []string{
		"allow tools", "allow default", "rate_limited limits", "approval_required require_approval_if", "approval_required action",
		"approval_required limits",
		"deny hide", "deny default", "deny action", "deny require", "deny deny_if", "deny require_approval_if", "deny all_tools",
	} {
		if reached[outcome] < 10 {
			t.Errorf("only %d random calls came to %q", reached[outcome], outcome)
		}
	}
}

// In a whole policy other rules often decide first, so this tries each condition alone.
func TestConditionsAgreeWithModel(t *testing.T) {
	t.Parallel()
	g := generator{rand.New(rand.NewPCG(*modelSeed, 1))}
	m := model{policy: modelPolicy{Version: "1", Default: "allow", Tools: map[string]modelEntry{}}}
	for i := range 3 * *modelPolicies {
		m.policy.Tools[strconv.Itoa(i)] = modelEntry{RequireApprovalIf: []modelPredicate{{[]modelCondition{g.condition()}}}}
	}
	e, _ := start(t, parse(t, string(marshal(t, m.policy))), engine.Options{})
	for i := range 40 * len(m.policy.Tools) {
		call, tool := g.call(), strconv.Itoa(i%len(m.policy.Tools))
		call["tool"] = tool
		predicate := m.policy.Tools[tool].RequireApprovalIf[0]
		want := map[string]pdp.Verdict{"": pdp.Allow, "require_approval": pdp.ApprovalRequired}[predicate.action("require_approval_if", call)]
		if got := e.Decide(t.Context(), call.real(t)); got.Verdict != want || want == pdp.Deny && !strings.HasPrefix(got.Reason, "Cannot check") {
			t.Fatalf("rule %s\ncall %s\nRego: %s: %s\nmodel: %s", marshal(t, predicate), marshal(t, call), got.Verdict, got.Reason, want)
		}
	}
}

func (c modelCall) real(t testing.TB) pdp.Call {
	return pdp.Call{
		Caller:    pdp.Caller{Grant: c["grant"].(string), Claims: marshal(t, c["claims"])},
		Tool:      c["tool"].(string),
		Arguments: marshal(t, c["args"]),

		NoApprovalRequest: true,
	}
}

func marshal(t testing.TB, value any) json.RawMessage {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// generator draws from small pools, so that policies and calls often meet.
type generator struct{ *rand.Rand }

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func some[T any](g generator, least, most int, one func() T) []T {
	items := make([]T, least+g.IntN(most-least+1))
	for i := range items {
		items[i] = one()
	}
	return items
}

func (g generator) policy() modelPolicy {
	name := func() string { return pick(g, "pay", "get", "get_user", "a/b~c", "get*", "*er", "g*t*r") }
	p := modelPolicy{Version: "1", Default: pick(g, "allow", "deny", "require_approval"), Tools: map[string]modelEntry{}}
	if g.IntN(4) == 0 {
		p.Hide = some(g, 1, 2, name)
	}
	for _, key := range some(g, 1, 5, name) {
		entry := g.entry()
		entry.Action = pick(g, "", "", "", "", "", "", "", "allow", "deny", "require_approval")
		p.Tools[key] = entry
	}
	if g.IntN(2) == 0 {
		p.AllTools = g.entry()
	}
	return p
}

func (g generator) entry() modelEntry {
	predicate := func() modelPredicate { return modelPredicate{some(g, 1, 3, g.condition)} }
	return modelEntry{
		Require:           some(g, 0, pick(g, 0, 0, 1), func() modelPredicate { return modelPredicate{some(g, 1, 2, g.condition)} }),
		DenyIf:            some(g, 0, 2, predicate),
		RequireApprovalIf: some(g, 0, 2, predicate),
		Limits: some(g, 0, 2, func() modelLimit {
			return modelLimit{pick(g, "a", "b"), pick(g, "minute", "day"), pick(g, "grant", "global"), g.IntN(30), 1 + g.IntN(3), pick(g, "deny", "deny", "require_approval")}
		}),
	}
}

func (g generator) condition() modelCondition {
	c := modelCondition{
		Path: pick(g,
			modelPath{"args", "k"}, modelPath{"args", "s"}, modelPath{"args", "k"}, modelPath{"args", "S"}, modelPath{"args", "o", "k"},
			modelPath{"args", "l", "[0]"}, modelPath{"args", "l", "[*]"}, modelPath{"args", "l", "[*]", "k"}, modelPath{"args", "l", "[*]", "s"},
			modelPath{"args", "l", "[*]", "l", "[*]"}, modelPath{"args", "o", "l", "[*]"}, modelPath{"claims", "k"}, modelPath{"claims", "l", "[*]"}),
		Op: pick(g, "eq", "neq", "in", "not_in", "lt", "lte", "gt", "gte", "regex", "contains", "includes", "exists", "exists",
			"under", "not_under", "host_in", "host_not_in"),
	}
	switch c.Op {
	case "eq", "neq":
		c.Value = pick(g, g.scalar(), g.scalar(), g.scalar(), g.value(1))
	case "in", "not_in":
		c.Value = some(g, 1, 4, g.scalar)
	case "regex":
		c.Value = pick(g, "^a", "5$", "(?i)EXAMPLE", ".")
	case "contains", "includes":
		c.Value = pick[any](g, "a", "work", "5", json.Number("5"))
	case "exists":
		c.Value = pick(g, true, false)
	case "under", "not_under":
		c.Value = some(g, 1, 2, func() any { return pick(g, "/work", "/work/a/", "/") })
	case "host_in", "host_not_in":
		c.Value = some(g, 1, 2, func() any { return pick(g, "example.com", "*.example.com", "10.0.0.0/8", "127.0.0.0/8", "fc00::/7") })
	default:
		c.Value = g.number()
	}
	comparesNumbers := slices.Contains([]string{"eq", "neq", "lt", "lte", "gt", "gte"}, c.Op)
	if comparesNumbers && g.IntN(5) == 0 {
		c.Path, c.Extract, c.Value = pick(g, c.Path, modelPath{"args", "l"}, modelPath{"claims", "l"}), "length", json.Number(pick(g, "0", "1", "2"))
	}
	if (comparesNumbers || slices.Contains([]string{"in", "not_in", "includes", "under", "not_under"}, c.Op)) && g.IntN(4) == 0 {
		c.Value, c.ValueFrom = nil, pick(g, modelPath{"claims", "k"}, modelPath{"claims", "l"}, modelPath{"args", "s"}, modelPath{"args", "l"},
			modelPath{"args", "o", "k"}, modelPath{"args", "l", "[0]"}, modelPath{"grant"})
	}
	if g.IntN(20) == 0 {
		c = modelCondition{Path: pick(g, modelPath{"grant"}, modelPath{"tool"}), Op: pick(g, "eq", "neq"), Value: pick(g, "ci", "pay")}
	}
	return c
}

func (g generator) number() any {
	return pick[json.Number](g, "0", "-0.5", "5", "5.0", "0.5e1", "10", "9007199254740992", "9007199254740993", "1e30")
}

func (g generator) scalar() any {
	return pick(g, g.number(), g.number(), pick[any](g, nil, true, false, "true", "null", "5", "", "a", "A"),
		pick[any](g, "/work", "//work/./a/b", "/work/../etc", "/workshop", "work/a"),
		pick[any](g, "https://example.com/a", "HTTP://u@a.Example.com.:80", "https://example.com@example.net", "ftp://example.com",
			"http://"+pick(g, "10.0.0.1", "11.0.0.1", "[::ffff:a00:1]", "[fd00::1]", "0xa.1", "localhost", "0.0.0.0", "[64:ff9b::a00:1]")))
}

func (g generator) value(depth int) any {
	switch n := g.IntN(8); {
	case depth > 0 && n == 0:
		return some(g, 0, 2, func() any { return g.value(depth - 1) })
	case depth > 0 && n == 1:
		return g.object(depth - 1)
	}
	return g.scalar()
}

// object mostly gives each key what the paths expect there.
func (g generator) object(depth int) map[string]any {
	object := map[string]any{}
	for _, key := range some(g, 0, 5, func() string { return pick(g, "k", "s", "o", "l") }) {
		switch {
		case g.IntN(25) == 0:
			object[pick(g, "K", "S", "ſ", "L")] = g.scalar()
		case key == "o" && depth > 0 && g.IntN(8) > 0:
			object[key] = g.object(depth - 1)
		case key == "l" && g.IntN(8) > 0:
			object[key] = some(g, 0, 3, func() any {
				if depth > 0 && g.IntN(2) == 0 {
					return g.object(depth - 1)
				}
				return g.scalar()
			})
		default:
			object[key] = g.value(depth)
		}
	}
	return object
}

func (g generator) call() modelCall {
	return modelCall{
		"tool":   pick(g, "pay", "get", "get_user", "get\nuser", "a/b~c", "other"),
		"grant":  pick(g, "ci", "dev"),
		"args":   g.object(2),
		"claims": g.object(0),
	}
}
