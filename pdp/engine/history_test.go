package engine_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

// These policies hold their own tests, and do not load if one fails.
func TestPoliciesWithHistory(t *testing.T) {
	cases, _ := filepath.Glob("testdata/history/*.json")
	examples, _ := filepath.Glob("../../examples/agentdojo/*.json")
	manual, err := os.ReadFile("../../docs/history.md")
	recipes := regexp.MustCompile("(?s)```jsonc\r?\n(.*?)```").FindAllSubmatch(manual, -1)
	if len(cases) == 0 || len(examples) != 4 || len(recipes) < 3 {
		t.Fatalf("found %d cases, %d examples and %d recipes: %v", len(cases), len(examples), len(recipes), err)
	}
	for _, path := range cases {
		if _, err := engine.LoadPolicy(path); err != nil {
			t.Error(err)
		}
	}
	loadsCleanly := func(p *engine.Policy, err error) {
		if err != nil {
			t.Error(err)
		} else if len(p.Warnings()) > 0 {
			t.Error(p.Warnings())
		}
	}
	for _, path := range examples {
		loadsCleanly(engine.LoadPolicy(path))
	}
	for _, recipe := range recipes {
		loadsCleanly(engine.ParsePolicy("recipe.json", fmt.Appendf(nil, `{"version": "1", "default": "deny", %s}`, recipe[1])))
	}
}

const historyTools = `
	"read": {"remember": [{"as": "private"}]},
	"wipe": {"forget": ["private"]},
	"post": {"deny_if": [{"conditions": [{"path": "history.private", "op": "exists", "value": true}]}]},
	"test": {"remember": [{"as": "tested", "from": "args.sha", "on": "success"}]},
	"sign": {"remember": [{"as": "tested", "from": "args.sha"}]},
	"list": {"remember": [{"as": "tested", "from": "result.data[*]"}]},
	"edit": {"forget": ["tested"]},
	"show": {"require": [{"conditions": [{"path": "args.sha", "op": "seen_in", "value": ["tested", "prompt"]}]}]},
	"hide": {"deny_if": [{"conditions": [{"path": "args.sha", "op": "seen_in", "value": "tested"}]}]},
	"held": {"action": "require_approval", "remember": [{"as": "private"}]},
	"deploy": {"require": [{"conditions": [{"path": "args.sha", "op": "seen_in", "value": "tested"}]}], "forget": ["tested"]}`

// about returns a call from an enforcement point that reports results.
func about(tool, sha string) pdp.Call {
	call := callOf(tool, fmt.Sprintf(`{"sha": %q}`, sha))
	call.Results = pdp.ReportsResults
	return call
}

func byHost(call pdp.Call, id string) pdp.Call {
	call.HostDecides, call.NoApprovalRequest, call.ID = true, true, id
	return call
}

func giveResult(t testing.TB, e *engine.Engine, call pdp.Call, token, text string) {
	t.Helper()
	body := fmt.Appendf(nil, `{"content": [{"type": "text", "text": %q}]}`, text)
	if got := e.CheckResult(t.Context(), pdp.Result{Call: call, Token: token, Body: body}); got.Action != pdp.Pass {
		t.Fatal(got.Reason)
	}
}

func listValues(t testing.TB, e *engine.Engine, count int) {
	t.Helper()
	values := make([]string, count)
	for i := range values {
		values[i] = fmt.Sprint("v", i)
	}
	text, _ := json.Marshal(values)
	giveResult(t, e, about("list", ""), e.Decide(t.Context(), about("list", "")).ResultToken, string(text))
}

func TestACallThatTheHostAsksAboutCounts(t *testing.T) {
	e, _ := start(t, withTools(t, `
		"pay": {"require_approval_if": [{"conditions": []}], "limits": [{"counter": "pay", "window": "day", "max": 2}], "remember": [{"as": "paid"}]},
		"post": {"deny_if": [{"conditions": [{"path": "history.paid", "op": "exists", "value": true}]}]},
		"mail": {"limits": [{"counter": "mail", "window": "day", "max": 1, "on_exceed": "require_approval"}, {"counter": "cap", "window": "day", "max": 2}]}`), engine.Options{})
	for i, step := range []struct {
		tool string
		want pdp.Verdict
	}{
		{"post", pdp.Allow}, {"pay", pdp.ApprovalRequired}, {"post", pdp.Deny}, {"pay", pdp.ApprovalRequired}, {"pay", pdp.RateLimited},
		{"mail", pdp.Allow}, {"mail", pdp.ApprovalRequired}, {"mail", pdp.RateLimited},
	} {
		expect(t, e, byHost(about(step.tool, ""), fmt.Sprint(i)), step.want)
	}
}

func TestAForgettingVoidsTheResultOfAnEarlierCall(t *testing.T) {
	e, _ := start(t, withTools(t, historyTools), engine.Options{})
	early := expect(t, e, about("test", "a"), pdp.Allow)
	expect(t, e, about("edit", ""), pdp.Allow)
	late := expect(t, e, about("test", "b"), pdp.Allow)
	giveResult(t, e, about("test", "b"), late.ResultToken, "passed")
	giveResult(t, e, about("test", "a"), early.ResultToken, "passed")
	expect(t, e, about("deploy", "a"), pdp.Deny)
	expect(t, e, about("deploy", "b"), pdp.Allow)
	giveResult(t, e, about("test", "b"), late.ResultToken, "passed")
	expect(t, e, about("deploy", "b"), pdp.Deny)
}

func TestOnlyTheCallersOwnAllowedCallLearnsFromAResult(t *testing.T) {
	e, _ := start(t, withTools(t, historyTools), engine.Options{})
	giveResult(t, e, about("test", "a"), "made-up", "passed")
	other := about("test", "a")
	other.Grant = "other"
	giveResult(t, e, about("test", "a"), expect(t, e, other, pdp.Allow).ResultToken, "passed")
	expect(t, e, about("deploy", "a"), pdp.Deny)
	if got := expect(t, e, callOf("test", `{"sha": "a"}`), pdp.Deny); !strings.Contains(got.Reason, "regent proxy") {
		t.Errorf("a caller that reports no results is told: %s", got.Reason)
	}
}

func TestAHostsCallTightensAtOnceAndLoosensByItsResult(t *testing.T) {
	e, _ := start(t, withTools(t, historyTools), engine.Options{})
	expect(t, e, byHost(about("held", ""), "1"), pdp.ApprovalRequired)
	expect(t, e, about("post", ""), pdp.Deny)
	for _, step := range [][2]pdp.Call{{byHost(about("wipe", ""), "2"), about("post", "")}, {byHost(about("sign", "a"), "3"), about("show", "a")}} {
		expect(t, e, step[0], pdp.Allow)
		expect(t, e, step[1], pdp.Deny)
		giveResult(t, e, step[0], "", "done")
		expect(t, e, step[1], pdp.Allow)
	}
	expect(t, e, byHost(about("deploy", "a"), "4"), pdp.Allow)
	expect(t, e, byHost(about("deploy", "a"), "5"), pdp.Deny)
}

func TestARefundUndoesOnlyWhatLoosened(t *testing.T) {
	e, _ := start(t, withTools(t, historyTools), engine.Options{})
	refunded := func(call pdp.Call) {
		t.Helper()
		if done, err := e.Refund(t.Context(), expect(t, e, call, pdp.Allow).RefundToken); !done {
			t.Fatalf("%s was not refunded: %v", call.Tool, err)
		}
	}
	refunded(about("read", ""))
	expect(t, e, about("post", ""), pdp.Deny)
	refunded(about("wipe", ""))
	expect(t, e, about("post", ""), pdp.Deny)
	expect(t, e, about("sign", "a"), pdp.Allow)
	refunded(about("sign", "a"))
	refunded(about("sign", "b"))
	expect(t, e, about("deploy", "b"), pdp.Deny)
	refunded(about("deploy", "a"))
	expect(t, e, about("deploy", "a"), pdp.Deny)
}

func TestAHeldCallIsRememberedOnceItIsApproved(t *testing.T) {
	e, _ := start(t, withTools(t, historyTools), engine.Options{})
	answer(t, e, requestOf(t, e, about("held", "")).ID, admin.Approved, "")
	expect(t, e, about("post", ""), pdp.Allow)
	expect(t, e, about("held", ""), pdp.Allow)
	expect(t, e, about("post", ""), pdp.Deny)
}

func TestValuesPastTheLimitOnlyRefuseMore(t *testing.T) {
	e, _ := start(t, withTools(t, historyTools), engine.Options{})
	listValues(t, e, 20_000)
	expect(t, e, about("show", "v19999"), pdp.Allow)
	expect(t, e, about("hide", "v20000"), pdp.Allow)
	listValues(t, e, 20_001)
	expect(t, e, about("show", "v0"), pdp.Allow)
	expect(t, e, about("show", "v20000"), pdp.Deny)
	expect(t, e, about("hide", "v20000"), pdp.Deny)
	expect(t, e, about("edit", ""), pdp.Allow)
	expect(t, e, about("hide", "v20000"), pdp.Allow)
}

func TestAFullHistoryDeniesAndForgetsNothing(t *testing.T) {
	rules := historyTools
	for i := range 256 {
		rules += fmt.Sprintf(`, "t%d": {"remember": [{"as": "n%[1]d"}]}`, i)
	}
	e, _ := start(t, withTools(t, rules), engine.Options{})
	expect(t, e, about("read", ""), pdp.Allow)
	for i := range 255 {
		expect(t, e, about(fmt.Sprint("t", i), ""), pdp.Allow)
	}
	if got := expect(t, e, about("t255", ""), pdp.Deny); !strings.Contains(got.Reason, "256 names") {
		t.Errorf("the reason is %q", got.Reason)
	}
	expect(t, e, about("post", ""), pdp.Deny)
}

func TestAnUnreachableStoreDeniesWhatUsesHistory(t *testing.T) {
	e, _ := start(t, withTools(t, historyTools+`, "plain": {}`), engine.Options{State: t.TempDir()})
	running := expect(t, e, about("test", "a"), pdp.Allow)
	e.Close()
	expect(t, e, about("read", ""), pdp.Deny)
	expect(t, e, about("post", ""), pdp.Deny)
	expect(t, e, about("plain", ""), pdp.Allow)
	if got := e.CheckResult(t.Context(), pdp.Result{Call: about("test", "a"), Token: running.ResultToken, Body: []byte("{}")}); got.Action != pdp.Withhold {
		t.Errorf("a result that could not be stored gave %+v", got)
	}
}

func TestHistoryBelongsToAFileAndSurvivesItsEdits(t *testing.T) {
	e, _ := start(t, withTools(t, historyTools), engine.Options{})
	expect(t, e, about("read", ""), pdp.Allow)
	edited := withTools(t, historyTools+`, "new": {}`)
	e.SetPolicy(edited)
	expect(t, e, about("post", ""), pdp.Deny)
	other, err := engine.ParsePolicy("other.json", []byte(edited.Source()))
	if err != nil {
		t.Fatal(err)
	}
	e.SetPolicy(other)
	expect(t, e, about("post", ""), pdp.Allow)
}

func TestAShadowKeepsItsOwnHistory(t *testing.T) {
	enforced, shadow := parse(t, `{"version": "1", "default": "allow"}`), withTools(t, historyTools)
	log, dir := openLog(t)
	e, _ := start(t, engine.Bindings{{Policies: []*engine.Policy{enforced}, Shadow: []*engine.Policy{shadow}}}, engine.Options{Log: log})
	giveResult(t, e, about("test", "a"), expect(t, e, about("test", "a"), pdp.Allow).ResultToken, "passed")
	for _, tool := range []string{"deploy", "deploy", "read", "post"} {
		expect(t, e, about(tool, "a"), pdp.Allow)
	}
	var would []string
	for _, record := range recordsIn(t, dir) {
		would = append(would, record.Shadow[0].Verdict.String())
	}
	if got := strings.Join(would, " "); got != "allow allow deny allow deny" {
		t.Errorf("the shadow would %s", got)
	}
	e.SetPolicy(shadow)
	expect(t, e, about("post", ""), pdp.Allow)
}

func TestHistoryIsExplainedListedAndCleared(t *testing.T) {
	e, clock := start(t, withTools(t, historyTools), engine.Options{})
	read := expect(t, e, about("read", ""), pdp.Allow)
	expect(t, e, about("sign", "a"), pdp.Allow)
	shown := e.Explain(t.Context(), about("post", "")).Policies[0].History
	if len(shown) != 1 || shown[0].Name != "private" || shown[0].Tool != "read" || shown[0].DecisionID != read.ID ||
		!shown[0].At.Equal(*clock) || !shown[0].Expires.Equal(clock.Add(24*time.Hour)) {
		t.Fatalf("the explanation has %+v", shown)
	}
	e.Explain(t.Context(), about("wipe", ""))
	historian := e.Admin().(admin.Historian)
	if listed, err := historian.History(t.Context(), pdp.DefaultName); len(listed) != 2 || listed[0] != shown[0] {
		t.Fatalf("the list is %+v, %v", listed, err)
	}
	for _, want := range []error{nil, admin.ErrNotFound} {
		if err := historian.ClearHistory(t.Context(), shown[0].ID); !errors.Is(err, want) {
			t.Fatalf("clearing gave %v, want %v", err, want)
		}
	}
	expect(t, e, about("post", ""), pdp.Allow)
	expect(t, e, about("show", "a"), pdp.Allow)
}

func TestReplayRebuildsHistoryAndSkipsWhatItCannotKnow(t *testing.T) {
	log, dir := openLog(t)
	policy := withTools(t, historyTools+`, "*o*": {"log_values": ["args.sha"]}, "*e*": {"log_values": ["args.sha"]}`)
	e, _ := start(t, policy, engine.Options{Log: log})
	for _, tool := range []string{"post", "read", "post", "deploy", "test", "deploy"} {
		e.Decide(t.Context(), about(tool, "a"))
	}
	replay, err := engine.NewReplay(policy)
	if err != nil {
		t.Fatal(err)
	}
	var verdicts []string
	for _, record := range recordsIn(t, dir) {
		decision, replayed := replay.Decide(t.Context(), &record)
		verdicts = append(verdicts, map[bool]string{true: decision.Verdict.String(), false: "skipped"}[replayed])
	}
	if got := strings.Join(verdicts, " "); got != "allow allow deny deny allow skipped" {
		t.Errorf("the replay gave %s", got)
	}
}

func TestNoRememberedValueIsStoredOrLogged(t *testing.T) {
	log, dir := openLog(t)
	e, _ := start(t, withTools(t, historyTools), engine.Options{State: dir, Log: log})
	teachSecrets(t, e)
	files, _ := os.ReadDir(dir)
	var all []byte
	for _, file := range files {
		content, _ := os.ReadFile(filepath.Join(dir, file.Name()))
		all = append(all, content...)
	}
	if text := string(all); strings.Contains(text, "hunter") || !strings.Contains(text, `"tested"`) || !strings.Contains(text, `"tool":"show"`) {
		t.Errorf("%v hold a value, or lack the name or the log", files)
	}
}

// teachSecrets has values that start with "hunter" remembered in every way.
func teachSecrets(t *testing.T, e *engine.Engine) {
	expect(t, e, about("sign", "hunter1"), pdp.Allow)
	giveResult(t, e, about("list", ""), expect(t, e, about("list", ""), pdp.Allow).ResultToken, `["hunter2"]`)
	if err := e.ReportPrompt(t.Context(), pdp.Caller{}, "Use hunter3."); err != nil {
		t.Fatal(err)
	}
	expect(t, e, byHost(about("test", "hunter4"), "id"), pdp.Allow)
	for _, value := range []string{"hunter1", "hunter2", "hunter3"} {
		expect(t, e, about("show", value), pdp.Allow)
	}
}

func recordsIn(t *testing.T, dir string) (records []decisionlog.Record) {
	for record, err := range decisionlog.Folder(dir).Records(t.Context(), decisionlog.Query{}, decisionlog.OldestFirst) {
		if err != nil {
			t.Fatal(err)
		}
		records = append(records, record)
	}
	return records
}

func openLog(t *testing.T) (log *decisionlog.Writer, dir string) {
	dir = t.TempDir()
	log, err := decisionlog.Open(dir, decisionlog.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { log.Close() })
	return log, dir
}

func BenchmarkDecideWithHistory(b *testing.B) {
	for _, store := range []string{"memory", "sqlite"} {
		for _, values := range []int{10, 10_000} {
			b.Run(fmt.Sprintf("%s/values=%d", store, values), func(b *testing.B) {
				e, _ := start(b, withTools(b, historyTools), engine.Options{State: map[string]string{"sqlite": b.TempDir()}[store]})
				listValues(b, e, values)
				// Both ask about as many values, or only one would find Rego's answers kept.
				calls := make([]pdp.Call, 10)
				for i := range calls {
					calls[i] = about("show", fmt.Sprint("v", i*values/len(calls)))
				}
				benchmarkAllowed(b, e, func(n int) pdp.Call { return calls[n%len(calls)] })
			})
		}
	}
}
