package engine_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

// The model of history knows which calls really ran. Where Regent knows too, the two
// must agree. Where it does not, it must never be the looser.

type historyTool struct {
	// It is refused if its tests all hold.
	tests    []historyTest
	refusal  pdp.Verdict
	forget   string
	remember []historyRule
}

// historyTest reads a name, or looks for the call's value among a name's.
type historyTest struct {
	name          string
	ofValue, want bool
}

type historyRule struct {
	name, from string
	// ifFlagged makes it depend on the result's flag.
	onSuccess, ifFlagged bool
	lasts                time.Duration
}

func (r historyRule) awaits() bool { return r.onSuccess || r.ifFlagged || r.from == "result.data.v" }

func oneOf[T any](r *rand.Rand, options ...T) T { return options[r.IntN(len(options))] }

func randomHistoryTool(r *rand.Rand) historyTool {
	tool := historyTool{refusal: oneOf(r, pdp.Deny, pdp.ApprovalRequired), forget: oneOf(r, "", "", "a", "b")}
	for range r.IntN(3) {
		tool.tests = append(tool.tests, historyTest{oneOf(r, "a", "b"), r.IntN(2) == 0, r.IntN(2) == 0})
	}
	for range r.IntN(3) {
		tool.remember = append(tool.remember, historyRule{
			oneOf(r, "a", "b"), oneOf(r, "", "args.v", "result.data.v"), r.IntN(3) == 0, r.IntN(3) == 0, oneOf(r, time.Minute, time.Hour),
		})
	}
	return tool
}

func (tool historyTool) MarshalJSON() ([]byte, error) {
	type members = map[string]any
	var conditions []members
	for _, test := range tool.tests {
		condition := members{"path": "history." + test.name, "op": "exists", "value": test.want}
		if test.ofValue {
			condition = members{"path": "args.v", "op": map[bool]string{true: "seen_in", false: "not_seen_in"}[test.want], "value": test.name}
		}
		conditions = append(conditions, condition)
	}
	remember := []members{}
	for _, rule := range tool.remember {
		element := members{"as": rule.name, "for": rule.lasts.Seconds()}
		if rule.from != "" {
			element["from"] = rule.from
		}
		if rule.onSuccess {
			element["on"] = "success"
		}
		if rule.ifFlagged {
			element["conditions"] = []members{{"path": "result.data.flag", "op": "eq", "value": true}}
		}
		remember = append(remember, element)
	}
	entry := members{"remember": remember, "forget": strings.Fields(tool.forget)}
	if conditions != nil {
		entry[map[pdp.Verdict]string{pdp.Deny: "deny_if", pdp.ApprovalRequired: "require_approval_if"}[tool.refusal]] = []members{{"conditions": conditions}}
	}
	return json.Marshal(entry)
}

// historyModel is one grant's history.
type historyModel struct {
	// until has when each name, and each "name value", ends.
	until map[string]time.Time
	// forgettings counts them for each name.
	forgettings map[string]int
}

func (m historyModel) verdict(tool historyTool, value string, now time.Time) pdp.Verdict {
	fails := func(test historyTest) bool {
		key := test.name
		if test.ofValue {
			key += " " + value
		}
		return m.until[key].After(now) != test.want
	}
	if len(tool.tests) == 0 || slices.ContainsFunc(tool.tests, fails) {
		return pdp.Allow
	}
	return tool.refusal
}

func (m historyModel) keep(rule historyRule, value string, now time.Time) {
	for _, key := range []string{rule.name, rule.name + " " + map[bool]string{true: value}[rule.from != ""]} {
		if until := now.Add(rule.lasts); until.After(m.until[key]) {
			m.until[key] = until
		}
	}
}

// run returns what the call's result will do. An empty body is an error, or lost.
func (m historyModel) run(tool historyTool, value string, now time.Time) func(body *modelBody, now time.Time) {
	m.forgettings[tool.forget]++
	maps.DeleteFunc(m.until, func(key string, _ time.Time) bool { return key[:1] == tool.forget })
	for _, rule := range tool.remember {
		if !rule.awaits() {
			m.keep(rule, value, now)
		}
	}
	before := maps.Clone(m.forgettings)
	return func(body *modelBody, now time.Time) {
		for _, rule := range tool.remember {
			switch {
			case !rule.awaits(), m.forgettings[rule.name] != before[rule.name]:
			case body == nil && rule.from == "" && !rule.onSuccess:
				m.keep(rule, "", now)
			case body != nil && (body.Flag || !rule.ifFlagged):
				m.keep(rule, map[bool]string{true: value, false: body.V}[rule.from == "args.v"], now)
			}
		}
	}
}

type modelBody struct {
	V    string `json:"v"`
	Flag bool   `json:"flag"`
}

func TestHistoryAgreesWithModel(t *testing.T) {
	for seed := range uint64(80) {
		runHistoryModel(t, seed, seed%2 == 0)
	}
}

// With doubts, a host may stop a call or run a held one, and a call may be refunded.
func runHistoryModel(t *testing.T, seed uint64, doubts bool) {
	r := rand.New(rand.NewPCG(seed, 15))
	tools := map[string]historyTool{}
	for _, name := range []string{"t0", "t1", "t2", "t3"} {
		tools[name] = randomHistoryTool(r)
	}
	text, _ := json.Marshal(map[string]any{"version": "1", "default": "deny", "tools": tools})
	e, clock := start(t, parse(t, string(text)), engine.Options{})
	models, story := map[string]historyModel{}, string(text)
	var running []func()
	for step := range 60 {
		*clock = clock.Add(oneOf(r, 0, time.Second, time.Second, 40*time.Second))
		for len(running) > 0 && r.IntN(3) > 0 {
			i := r.IntN(len(running))
			running[i]()
			running = slices.Delete(running, i, i+1)
		}
		value, grant := oneOf(r, "x", "y"), oneOf(r, "ann", "ann", "ann", "bob")
		call := callOf(fmt.Sprint("t", r.IntN(len(tools))), fmt.Sprintf(`{"v": %q}`, value))
		call.Grant, call.Server, call.Session = grant, oneOf(r, "mail", "bank"), fmt.Sprint(step)
		call.Results, call.NoApprovalRequest, call.DryRun, call.HostDecides = pdp.ReportsResults, true, r.IntN(10) == 0, doubts && r.IntN(2) == 0
		if models[grant].until == nil {
			models[grant] = historyModel{map[string]time.Time{}, map[string]int{}}
		}
		got, want := e.Decide(t.Context(), call), models[grant].verdict(tools[call.Tool], value, *clock)
		story += fmt.Sprintf("\n%d at %s: %s calls %s %s, dry %t, host %t: %s", step, clock.Format(time.TimeOnly), grant, call.Tool, value, call.DryRun, call.HostDecides, got.Verdict)
		// Until a result has come, what it may teach is a doubt too.
		if got.Verdict > want || got.Verdict != want && !doubts && len(running) == 0 {
			t.Fatalf("seed %d: want %s: %s\n%s", seed, want, got.Reason, story)
		}
		switch {
		case call.DryRun, got.Verdict == pdp.Deny, !got.Allowed() && !call.HostDecides:
			continue
		case doubts && r.IntN(3) == 0:
			if story += ", did not run"; !call.HostDecides {
				_, _ = e.Refund(t.Context(), got.RefundToken)
			}
			continue
		}
		finish := models[grant].run(tools[call.Tool], value, *clock)
		running = append(running, func() {
			result, body := pdp.Result{Call: call, Token: got.ResultToken}, &modelBody{oneOf(r, "x", "y"), r.IntN(2) == 0}
			data, _ := json.Marshal(body)
			result.Body = json.RawMessage(oneOf(r, "", `{"isError": true}`, fmt.Sprintf(`{"structuredContent": %s}`, data), fmt.Sprintf(`{"content": [{"text": %q}]}`, data)))
			if !strings.Contains(string(result.Body), "flag") {
				body = nil
			}
			story += fmt.Sprintf("\nat %s, the result of %d: %s", clock.Format(time.TimeOnly), step, cmp.Or(string(result.Body), "lost"))
			if finish(body, *clock); got.ResultToken != "" {
				e.CheckResult(t.Context(), result)
			}
		})
	}
}
