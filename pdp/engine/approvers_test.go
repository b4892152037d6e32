package engine_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

// staffed spells out <G> as the approvers of the group G.
func staffed(text string) string {
	return strings.NewReplacer("<", `"approvers": {"group": "`, ">", `"}`).Replace(text)
}

func vote(t *testing.T, e *engine.Engine, ruling admin.Ruling, name string, groups ...string) admin.Approval {
	t.Helper()
	ruling.Status, ruling.By = admin.Approved, &admin.Person{Name: name, Groups: groups}
	request, err := e.Admin().Rule(t.Context(), ruling)
	if err != nil {
		t.Fatal(err)
	}
	return request
}

// groupsOf returns those that must approve a call which its host could ask about.
func groupsOf(t *testing.T, e *engine.Engine, call pdp.Call) string {
	t.Helper()
	call.NoApprovalRequest, call.HostDecides = true, true
	held := expect(t, e, call, pdp.ApprovalRequired)
	if held.ApprovalID == "" {
		return ""
	}
	request, err := e.Admin().Approval(t.Context(), held.ApprovalID)
	if err != nil || !strings.Contains(held.Reason, request.Wanted()) {
		t.Fatalf("the reason is %q for %+v, %v", held.Reason, request, err)
	}
	var groups []string
	for _, need := range request.Needs {
		groups = append(groups, need.Group)
	}
	slices.Sort(groups)
	return strings.Join(groups, " ")
}

func TestEveryKindOfRuleNamesItsApprovers(t *testing.T) {
	e, _ := start(t, parse(t, staffed(`{"version": "1", "default": "deny",
		"methods": {"prompts/get": {"action": "require_approval", <method>}},
		"tools": {
		"plain": {"action": "require_approval"},
		"a/b": {"action": "require_approval", <action>},
		"if": {<tool>, "require_approval_if": [
			{"conditions": [{"path": "args.own", "op": "exists", "value": true}], <own>},
			{"conditions": [{"path": "args.inherited", "op": "exists", "value": true}]}]},
		"spend": {"limits": [{"counter": "n", "window": "day", "max": 1, "increment": 2, "on_exceed": "require_approval", <limit>}]},
		"read": {"files": {"reads": "args.path", "require_approval_read": [{"pattern": "/hr/**", <glob>}]}},
		"proxy": {"calls": {"tool": "args.name", "arguments": "args.with"}},
		"careful": {"shell": {"path": "args.command", "presets": ["git-discard"], <preset>}},
		"listed": {"shell": {"path": "args.command", "allow": ["ls"], "default": "require_approval", <default>}},
		"run": {"shell": {"path": "args.command", "presets": ["privilege"], "unresolved": "require_approval",
			"except": [{"rule": "preset/privilege", "action": "require_approval", <except>}],
			"require_approval": ["npm publish", {"pattern": "git push", <push>}, {"pattern": "terraform apply", <infra>}]}}}}`)), engine.Options{})
	for _, c := range []struct {
		call pdp.Call
		want string
	}{
		{callOf("plain", `{}`), ""},
		{callOf("a/b", `{}`), "action"},
		{pdp.Call{Method: "prompts/get"}, "method"},
		{callOf("if", `{"own": 1}`), "own"},
		{callOf("if", `{"own": 1, "inherited": 1}`), "own tool"},
		{callOf("spend", `{}`), "limit"},
		{callOf("read", `{"path": "/hr/pay.csv"}`), "glob"},
		{callOf("proxy", `{"name": "if", "with": {"own": 1}}`), "own"},
		{callOf("careful", `{"command": "git reset --hard"}`), "preset"},
		{callOf("listed", `{"command": "make"}`), "default"},
		{shellCall("npm publish"), ""},
		{shellCall("sudo ls"), "except"},
		{shellCall("npm publish; git push && terraform apply"), "infra push"},
		// What could turn out to be a rule's command needs its approvers.
		{shellCall(`npm "$1"`), ""},
		{shellCall(`git "$1"`), "push"},
		{shellCall(`eval "$1"`), "except infra push"},
	} {
		if got := groupsOf(t, e, c.call); got != c.want {
			t.Errorf("%s %s needs %q, want %q", c.call.Tool, c.call.Arguments, got, c.want)
		}
	}
}

func TestLayersAndCustomRulesEachNameTheirApprovers(t *testing.T) {
	path := filepath.Join(t.TempDir(), "policy.json")
	load := func(approvers string) (*engine.Policy, error) {
		rules := "package regent.rules\n\n# METADATA\n# custom:\n#   approvers: " + approvers + "\nrequire_approval contains \"Ask.\" if input.tool == \"pay\"\n"
		if err := os.WriteFile(filepath.Join(filepath.Dir(path), "rules.rego"), []byte(rules), 0o600); err != nil {
			t.Fatal(err)
		}
		return engine.ParsePolicy(path, []byte(`{"version": "1", "default": "allow", "rego": "rules.rego"}`))
	}
	for _, wrong := range []string{"finance", "{grup: finance, count: 2}", "{group: finance, count: 0}"} {
		if _, err := load(wrong); err == nil {
			t.Errorf("%s loads", wrong)
		}
	}
	custom, err := load("{group: custom, count: 2}")
	if err != nil {
		t.Fatal(err)
	}
	baseline := parse(t, staffed(`{"version": "1", "default": "require_approval", <base>}`))
	shadow := withTools(t, staffed(`"pay": {"action": "require_approval", <shadow>}`))
	e, _ := start(t, engine.Bindings{{Policies: []*engine.Policy{custom, baseline}, Shadow: []*engine.Policy{shadow}}}, engine.Options{})
	if got := groupsOf(t, e, callOf("pay", `{}`)); got != "base custom" {
		t.Errorf("the call needs %q", got)
	}
}

func TestACallThatMayHaveRunBringsItsApprovers(t *testing.T) {
	e, _ := start(t, withTools(t, staffed(`"read": {"remember": [{"as": "private"}]}, "send": {"require_approval_if": [
		{"conditions": [{"path": "history.private", "op": "exists", "value": false}], <unread>},
		{"conditions": [{"path": "history.private", "op": "exists", "value": true}], <read>}]}`)), engine.Options{})
	expect(t, e, pdp.Call{Tool: "read", HostDecides: true, Results: pdp.ReplacesResults}, pdp.Allow)
	if got := groupsOf(t, e, callOf("send", `{}`)); got != "read unread" {
		t.Errorf("the call needs %q", got)
	}
}

func TestAScriptNeedsTheApproversOfItsCommands(t *testing.T) {
	with := func(patterns string) *engine.Policy {
		return withTools(t, staffed(`"write": {"files": {"writes": "args.path"}},
			"run": {"shell": {"path": "args.command", "cwd": "args.cwd", "require_approval": [`+patterns+`]}}`))
	}
	e, _ := start(t, with(`"npm publish", {"pattern": "git push", <push>}`), engine.Options{})
	expect(t, e, writing("a.sh", "#!/bin/sh\nnpm publish\n"), pdp.Allow)
	expect(t, e, writing("b.sh", "#!/bin/sh\nnpm publish\ngit push\n"), pdp.Allow)
	expect(t, e, writing("c.sh", "#!/bin/sh\ngit push\n"), pdp.Allow)
	if a, b := groupsOf(t, e, inApp("bash a.sh")), groupsOf(t, e, inApp("bash b.sh")); a != "" || b != "push" {
		t.Errorf("the scripts need %q and %q", a, b)
	}
	e.SetPolicy(with(`{"pattern": "git push", <push>}, "npm publish"`))
	if got := groupsOf(t, e, inApp("bash c.sh")); got != "push" {
		t.Errorf("once its rule has moved, the script needs %q", got)
	}
}

func TestApproversWhomNothingAsksDoNotLoad(t *testing.T) {
	for tool, want := range map[string]string{
		`{<a>}`:                                  "nothing here asks",
		`{"deny_if": [{"conditions": [], <a>}]}`: "nothing here asks",
		`{"shell": {"path": "args.c", "deny": [{"pattern": "rm", <a>}]}}`:            "nothing here asks",
		`{"limits": [{"counter": "n", "window": "day", "max": 1, <a>}]}`:             "nothing here asks",
		`{"action": "require_approval", "approvers": "finance"}`:                     "must be an object",
		`{"action": "require_approval", "approvers": {}}`:                            `needs a "group"`,
		`{"action": "require_approval", "approvers": {"group": "a", "count": 1.5}}`:  "whole number",
		`{"action": "require_approval", "approvers": {"groups": ["a"], "count": 1}}`: `"group"`,
	} {
		_, err := engine.ParsePolicy("policy.json", []byte(staffed(`{"version": "1", "default": "deny", "tools": {"t": `+tool+`}}`)))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", tool, err)
		}
	}
}

func TestChangingApproversEndsWhatWasApproved(t *testing.T) {
	with := func(approvers string) *engine.Policy {
		return withTools(t, `"pay": {`+approvers+` "require_approval_if": [{"conditions": []}]}`)
	}
	const finance = `"approvers": {"group": "finance"},`
	for _, change := range [][2]string{{"", finance}, {finance, `"approvers": {"group": "finance", "count": 2},`}, {finance, `"approvers": {"group": "legal"},`}} {
		for _, ruling := range []admin.Ruling{{}, {For: time.Hour}, {For: time.Hour, Scope: admin.SameRule}} {
			e, _ := start(t, with(change[0]), engine.Options{})
			ruling.ID = requestOf(t, e, callOf("pay", `{}`)).ID
			vote(t, e, ruling, "ann", "finance", "legal")
			// As on another replica, which has removed nothing.
			expect(t, e.With(with(change[1])), callOf("pay", `{}`), pdp.ApprovalRequired)
			e.SetPolicy(with(change[1]))
			if _, err := e.Admin().Approval(t.Context(), ruling.ID); !errors.Is(err, admin.ErrOutdated) {
				t.Errorf("after %q, %+v gives %v", change, ruling, err)
			}
		}
	}
}

func TestARuleIsApprovedForOneGrantOnOneServer(t *testing.T) {
	e, clock := start(t, holding(t, `"git push", "npm publish"`), engine.Options{})
	vote(t, e, admin.Ruling{ID: requestOf(t, e, shellCall("git push")).ID, For: 2 * time.Hour, Scope: admin.SameRule}, "ann")
	e.SetPolicy(holding(t, `"terraform apply", "npm publish", "git push"`))
	call := shellCall("make && git push origin main")
	expect(t, e, call, pdp.Allow)
	expect(t, e, shellCall("git push && npm publish"), pdp.ApprovalRequired)
	for _, other := range []pdp.Caller{{Grant: "other"}, {Server: "other"}, {Instance: "other"}} {
		expect(t, e, pdp.Call{Caller: other, Tool: call.Tool, Arguments: call.Arguments}, pdp.ApprovalRequired)
	}
	*clock = clock.Add(2 * time.Hour)
	expect(t, e, call, pdp.ApprovalRequired)
}

func TestARuleIsApprovedInOneProject(t *testing.T) {
	in := func(command, dir string, projects ...string) pdp.Call {
		call := shellCall(command)
		call.Workspace = &pdp.Workspace{Dir: dir, Projects: projects}
		return call
	}
	e, _ := start(t, holding(t, `"git push"`), engine.Options{})
	for _, call := range []pdp.Call{in("git push", "/srv/app", "/srv/app"), in("git push", "/srv/loose")} {
		vote(t, e, admin.Ruling{ID: requestOf(t, e, call).ID, For: time.Hour, Scope: admin.SameRule}, "ann")
	}
	const push = "git push origin main"
	expect(t, e, in(push, "/srv/app/api", "/srv/app"), pdp.Allow)
	expect(t, e, in(push, "/srv/loose"), pdp.Allow)
	for _, elsewhere := range []pdp.Call{in(push, "/srv/billing", "/srv/billing"), in(push, "/srv/billing"), shellCall(push)} {
		expect(t, e, elsewhere, pdp.ApprovalRequired)
	}
}

func TestAVoteLapsesWithItsAdminsRight(t *testing.T) {
	policy := withTools(t, staffed(`"pay": {"action": "require_approval", <finance>}`))
	for want, rosters := range map[pdp.Verdict][]engine.Roster{
		pdp.Allow:            {{"bob": nil}, {"ann": {Groups: []string{"finance"}}}},
		pdp.ApprovalRequired: {{"ann": nil}, {"ann": {Groups: []string{"legal"}}}},
	} {
		for _, roster := range rosters {
			for _, period := range []time.Duration{0, time.Hour} {
				e, _ := start(t, policy, engine.Options{})
				vote(t, e, admin.Ruling{ID: requestOf(t, e, callOf("pay", `{}`)).ID, For: period}, "ann", "finance", "legal")
				e.SetRoster(roster)
				e.SetPolicy(policy)
				expect(t, e, callOf("pay", `{}`), want)
			}
		}
	}
}

func TestALapseThatIsStillToBeAppliedOutlastsTheNextRoster(t *testing.T) {
	policy := withTools(t, staffed(`"pay": {"action": "require_approval", <finance>}`))
	e, _ := start(t, policy, engine.Options{})
	vote(t, e, admin.Ruling{ID: requestOf(t, e, callOf("pay", `{}`)).ID}, "ann", "finance")
	e.SetRoster(engine.Roster{"ann": nil})
	e.SetRoster(engine.Roster{"bob": {}})
	e.SetPolicy(policy)
	expect(t, e, callOf("pay", `{}`), pdp.ApprovalRequired)
}

func TestAVoteLapsesHoweverLongTheReviewTakes(t *testing.T) {
	policy := withTools(t, staffed(`"pay": {"action": "require_approval", <finance>}`))
	synctest.Test(t, func(t *testing.T) {
		e, _ := start(t, policy, engine.Options{Now: func() time.Time { time.Sleep(time.Second); return morning }})
		vote(t, e, admin.Ruling{ID: requestOf(t, e, callOf("pay", `{}`)).ID}, "ann", "finance")
		e.SetRoster(engine.Roster{"ann": nil})
		e.SetPolicy(policy)
		expect(t, e, callOf("pay", `{}`), pdp.ApprovalRequired)
	})
}

func TestTheLogTellsWhoApprovedWhat(t *testing.T) {
	dir := t.TempDir()
	log, err := decisionlog.Open(dir, decisionlog.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	e, _ := start(t, withTools(t, `"pay": {"action": "require_approval", "approvers": {"group": "finance", "count": 2}}`), engine.Options{Log: log})
	id, reviser := requestOf(t, e, callOf("pay", `{}`)).ID, e.Admin().(admin.Reviser)
	byAnn := admin.Ruling{ID: id, Status: admin.Rejected, Note: "why", By: &admin.Person{Name: "ann", Groups: []string{"finance"}}}
	_, rejectErr := e.Admin().Rule(t.Context(), byAnn)
	_, undoErr := reviser.UndoRejection(t.Context(), byAnn)
	vote(t, e, admin.Ruling{ID: id, For: time.Hour, Scope: admin.SameRule}, "ann", "finance")
	vote(t, e, admin.Ruling{ID: id, For: time.Minute}, "bob", "finance", "ops")
	expect(t, e, callOf("pay", `{}`), pdp.Allow)
	if _, err := reviser.Withdraw(t.Context(), byAnn); errors.Join(rejectErr, undoErr, err) != nil {
		t.Fatal(rejectErr, undoErr, err)
	}
	var got strings.Builder
	for entry, err := range decisionlog.Folder(dir).Entries(t.Context(), decisionlog.TrailQuery{Query: decisionlog.Query{ID: id}}, decisionlog.OldestFirst) {
		if err != nil {
			t.Fatal(err)
		}
		if v := entry.Event; v != nil {
			fmt.Fprintln(&got, v.Kind, v.By, v.Groups, v.Tool, v.Rules[0].Rule, v.Status, v.Needs, v.ForSeconds, v.Scope, v.Covers, v.Note)
		} else {
			fmt.Fprintln(&got, entry.Record.Verdict, entry.Record.Approvers, slices.Contains(entry.Record.StandingApprovals, id))
		}
	}
	if want := `approval_required [] false
rejected ann [finance] pay /tools/pay/action rejected [0 of 2 from finance] 0   why
rejection_undone ann [finance] pay /tools/pay/action pending [0 of 2 from finance] 0   why
approved ann [finance] pay /tools/pay/action pending [1 of 2 from finance] 3600 rule  ` + `
approved bob [finance ops] pay /tools/pay/action approved [2 of 2 from finance] 60 call call ` + `
allow [ann bob] true
withdrawn ann [finance] pay /tools/pay/action withdrawn [2 of 2 from finance] 0  call why
`; got.String() != want {
		t.Errorf("the log has\n%s", &got)
	}
}

func TestKeptArgumentsLeaveTheDiskWhenTheirTimeIsUp(t *testing.T) {
	dir, call := t.TempDir(), callOf("other", `{"account": "GB-31415926"}`)
	isOnDisk := func() bool {
		files, _ := filepath.Glob(filepath.Join(dir, "regent.db*"))
		return slices.ContainsFunc(files, func(path string) bool {
			data, _ := os.ReadFile(path)
			return bytes.Contains(data, []byte("GB-31415926"))
		})
	}
	// Each engine has a clock that stands still, as its upkeep reads it too.
	at := func(after time.Duration, work func(*engine.Engine)) {
		now := time.Date(2026, 1, 5, 10, 0, 0, 0, time.UTC).Add(after)
		e, err := engine.New(withTools(t, gated), engine.Options{State: dir, KeepApproved: 48 * time.Hour, Deadline: time.Minute, Now: func() time.Time { return now }})
		if err != nil {
			t.Fatal(err)
		}
		defer e.Close()
		work(e)
	}
	var id string
	at(0, func(e *engine.Engine) {
		id = requestOf(t, e, call).ID
		answer(t, e, id, admin.Approved, "")
		expect(t, e, call, pdp.Allow)
	})
	at(47*time.Hour, func(e *engine.Engine) {
		if kept, err := e.Admin().(admin.Reviser).Kept(t.Context(), id); err != nil || !bytes.Equal(kept.Arguments, call.Arguments) || !isOnDisk() {
			t.Fatalf("got %+v, %v", kept, err)
		}
	})
	at(48*time.Hour, func(*engine.Engine) {
		for deadline := time.Now().Add(time.Minute); isOnDisk(); time.Sleep(50 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("the arguments are still on the disk")
			}
		}
	})
}
