package engine_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

// sameDecision asks two engines, and compares all but what is new with each decision.
func sameDecision(t *testing.T, cached, uncached *engine.Engine, call pdp.Call) {
	t.Helper()
	got, want := cached.Decide(t.Context(), call), uncached.Decide(t.Context(), call)
	got.ID, got.RefundToken, got.UndoToken, got.ResultToken = want.ID, want.RefundToken, want.UndoToken, want.ResultToken
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s %s by %q with the claims %s:\ncached   %+v\nuncached %+v", call.Tool, call.Arguments, call.Grant, call.Claims, got, want)
	}
}

// A wrong key shows between calls that are nearly the same, so each call here is the last
// with one part changed. The same calls go on through each reload.
func TestCachedDecisionsEqualUncached(t *testing.T) {
	t.Parallel()
	g := generator{rand.New(rand.NewPCG(*modelSeed, 2))}
	cached, _ := start(t, withTools(t, ""), engine.Options{})
	uncached, _ := start(t, withTools(t, ""), engine.Options{})
	calls := []modelCall{g.call()}
	for range 40 {
		next, other := maps.Clone(calls[len(calls)-1]), g.call()
		if part := pick(g, "tool", "grant", "claims", "args", "", "", ""); part != "" {
			next[part] = other[part]
		} else {
			args := maps.Clone(next["args"].(map[string]any))
			args[pick(g, "k", "s", "o", "l", "K", "S", "unread")] = g.value(1)
			next["args"] = args
		}
		calls = append(calls, next)
	}
	for range *modelPolicies / 4 {
		policy := parse(t, string(marshal(t, g.policy())))
		cached.SetPolicy(policy)
		uncached.SetPolicy(policy.Uncached())
		for _, call := range slices.Repeat(calls, 3) {
			sameDecision(t, cached, uncached, call.real(t))
		}
	}
	if with, _ := cached.KeptAnswers(); with < 2**modelPolicies {
		t.Errorf("only %d answers were kept", with)
	}
	if without, _ := uncached.KeptAnswers(); without > 0 {
		t.Errorf("the engine to compare with kept %d answers", without)
	}
}

func TestCachedCasesEqualUncached(t *testing.T) {
	forEachFolder(t, func(t *testing.T, policy *engine.Policy, cases []decisionCase) {
		cached, _ := start(t, policy, engine.Options{})
		uncached, _ := start(t, policy.Uncached(), engine.Options{})
		for _, c := range cases[:min(len(cases), 40)] {
			for range 3 {
				sameDecision(t, cached, uncached, c.call())
			}
		}
	})
}

func TestAnswersAreKeyedOnWhatRulesRead(t *testing.T) {
	e, _ := start(t, withTools(t, `"open": {"limits": [{"counter": "c", "window": "day", "max": 5}]},
		"pay": {"deny_if": [{"conditions": [{"path": "args.amount", "op": "gt", "value": 10}]}]}`), engine.Options{})
	for i := range 10 {
		for _, tool := range []string{"open", "pay"} {
			call := callOf(tool, fmt.Sprintf(`{"amount": 5, "noteId": %d}`, i))
			call.Session, call.Claims = fmt.Sprint(i), fmt.Appendf(nil, `{"iat": %d}`, i)
			expect(t, e, call, map[bool]pdp.Verdict{true: pdp.RateLimited, false: pdp.Allow}[tool == "open" && i >= 5])
		}
	}
	expect(t, e, callOf("pay", `{"amount": 5, "Amount": 50}`), pdp.Deny)
	if count, _ := e.KeptAnswers(); count != 2 {
		t.Errorf("%d answers were kept, want one for each tool", count)
	}
}

func TestCustomRulesSeeEveryChange(t *testing.T) {
	for rule, change := range map[string]func(*pdp.Call, *time.Time){
		`time.clock(time.now_ns())[0] > 17`:                      func(_ *pdp.Call, clock *time.Time) { *clock = clock.Add(8 * time.Hour) },
		`input.session == "s"`:                                   func(c *pdp.Call, _ *time.Time) { c.Session = "s" },
		`object.get(input, "grant", 1) == "g"`:                   func(c *pdp.Call, _ *time.Time) { c.Grant = "g" },
		`input.claims.team`:                                      func(c *pdp.Call, _ *time.Time) { c.Claims = []byte(`{"team": "a"}`) },
		"team\nteam := false if false else := input.claims.team": func(c *pdp.Call, _ *time.Time) { c.Claims = []byte(`{"team": "a"}`) },
		`{ some name; input[name].team }`:                        func(c *pdp.Call, _ *time.Time) { c.Claims = []byte(`{"team": "a"}`) },
		`input.args.o.k == 2`:                                    func(c *pdp.Call, _ *time.Time) { c.Arguments = []byte(`{"o": {"k": 2}}`) },
		`input.args.o.k == 3`:                                    func(c *pdp.Call, _ *time.Time) { c.Arguments = []byte(`{"o": {"k": 1}, "O": {"k": 3}}`) },
		`count(input.args) > 1`:                                  func(c *pdp.Call, _ *time.Time) { c.Arguments = []byte(`{"o": {"k": 1}, "p": 1}`) },
		`data.regent.lib.arg("o.k", "number") == 2`:              func(c *pdp.Call, _ *time.Time) { c.Arguments = []byte(`{"o": {"k": 2}}`) },
	} {
		policy, err := loadFiles(t, map[string]string{"rules/a.rego": rulesHeader + `deny contains "No." if ` + rule})
		if err != nil {
			t.Fatal(err)
		}
		e, clock := start(t, policy, engine.Options{})
		call := callOf("t", `{"o": {"k": 1}}`)
		for range 3 {
			expect(t, e, call, pdp.Allow)
		}
		change(&call, clock)
		for range 3 {
			expect(t, e, call, pdp.Deny)
		}
	}
}

func TestAnExceptionEndsForCallsThatRepeat(t *testing.T) {
	e, clock := start(t, parse(t, `{"version": "1", "default": "allow", "tools": {"run": {"shell": {"path": "args.command"}}}, "all_tools": {"shell": {
		"presets": ["credentials"], "except": [{"rule": "preset/credentials", "action": "allow", "until": "2026-01-06T00:00:00Z"}]}}}`), engine.Options{})
	calls := []pdp.Call{shellCall("cat ~/.ssh/id_rsa"), {Method: "resources/read", Arguments: []byte(`{"uri": "file:///root/.ssh/id_rsa"}`)}}
	for _, want := range []pdp.Verdict{pdp.Allow, pdp.Deny} {
		for _, call := range slices.Repeat(calls, 3) {
			expect(t, e, call, want)
		}
		*clock = clock.AddDate(0, 0, 1)
	}
}

func TestAnswersAreBoundedInBytes(t *testing.T) {
	const bound, each = 8 << 20, 15 << 10
	e := startRules(t, `deny contains input.args.text`, engine.Options{})
	for i := range bound/each + 50 {
		for range 2 {
			expect(t, e, callOf("t", fmt.Sprintf(`{"text": "%d%s"}`, i, strings.Repeat("a", each))), pdp.Deny)
		}
	}
	if count, bytes := e.KeptAnswers(); bytes > bound || bytes < bound/2 || count > bound/each {
		t.Errorf("%d answers of %d bytes are kept", count, bytes)
	}
}
