package engine_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/engine"
)

func requestOf(t *testing.T, e *engine.Engine, call pdp.Call) admin.Approval {
	t.Helper()
	request, err := e.Admin().Approval(t.Context(), expect(t, e, call, pdp.ApprovalRequired).ApprovalID)
	if err != nil {
		t.Fatal(err)
	}
	return request
}

func holding(t *testing.T, patterns string) *engine.Policy {
	t.Helper()
	return withTools(t, `"run": {"shell": {"path": "args.command", "require_approval": [`+patterns+`]}}`)
}

func TestApproverSeesEveryReason(t *testing.T) {
	e, _ := start(t, engine.Bindings{{Policies: []*engine.Policy{
		holding(t, `"git push", "terraform apply"`), withTools(t, `"run": {"action": "require_approval", "reason": "It is Friday."}`),
	}}}, engine.Options{})
	call := shellCall("git push && terraform apply")
	holds := requestOf(t, e, call).Holds
	call.NoApprovalRequest = true
	asked := expect(t, e, call, pdp.ApprovalRequired).Reason
	for i, want := range []string{"git push", "terraform apply", "Friday"} {
		if len(holds) != 3 || !strings.Contains(holds[i].Reason, want) || !strings.Contains(asked, want) {
			t.Fatalf("%q is missing from %+v, or from %q", want, holds, asked)
		}
	}
}

func TestReasonKeepsOptionsOnTheirSideOfTheSubcommand(t *testing.T) {
	e, _ := start(t, holding(t, `"git push"`), engine.Options{})
	for script, want := range map[string]string{
		"git -C api push":             "`git -C … push`",
		"git -P -C api push -u a b":   "`git -P -C … push -u`",
		"git push --repo=a --dry-run": "`git push --repo -n`",
	} {
		if got := expect(t, e, shellCall(script), pdp.ApprovalRequired).Reason; !strings.Contains(got, want) {
			t.Errorf("%q is not shown as %s: %s", script, want, got)
		}
	}
}

func TestApproverSeesRedirectsAndAssignments(t *testing.T) {
	e, _ := start(t, holding(t, `"cat"`), engine.Options{})
	for script, want := range map[string][]string{
		"cat > ~/.ssh/authorized_keys":     {"cat > ~/.ssh/authorized_keys"},
		"A='b c' cat < in 2>> log":         {"A='b c' cat < in 2>> log"},
		"P=/tmp; { cat; ls; } >| out":      {"P=/tmp", "cat", "ls", ">| out"},
		"cat >> hosts <<END\nentry\nEND\n": {"cat >> hosts <<< 'entry\n'"},
	} {
		if got := requestOf(t, e, shellCall(script)).Commands; !slices.Equal(got, want) {
			t.Errorf("%q is shown as %q, want %q", script, got, want)
		}
	}
}

func TestUnrelatedEditKeepsRequestsAndRulings(t *testing.T) {
	e, _ := start(t, holding(t, `"git push"`), engine.Options{})
	pending, approved, rejected := shellCall("git push a"), shellCall("git push b"), shellCall("git push c")
	id := requestOf(t, e, pending).ID
	answer(t, e, requestOf(t, e, approved).ID, admin.Approved, "")
	answer(t, e, requestOf(t, e, rejected).ID, admin.Rejected, "")
	e.SetPolicy(holding(t, `"npm publish", /* moved */ "git push"`))
	if got := requestOf(t, e, pending).ID; got != id {
		t.Errorf("request %s became %s", id, got)
	}
	expect(t, e, approved, pdp.Allow)
	expect(t, e, rejected, pdp.Deny)
}

func TestEditOfTheRuleOutdatesAndTheLatestRulingWins(t *testing.T) {
	before, call := holding(t, `"git push"`), shellCall("git push origin")
	e, _ := start(t, before, engine.Options{})
	old := requestOf(t, e, call).ID
	answer(t, e, old, admin.Approved, "")
	e.SetPolicy(holding(t, `"git"`))
	if _, err := e.Admin().Approval(t.Context(), old); !errors.Is(err, admin.ErrOutdated) {
		t.Errorf("the old request gives %v", err)
	}
	answer(t, e, requestOf(t, e, call).ID, admin.Rejected, "")
	e.SetPolicy(before)
	expect(t, e, call, pdp.Deny)
}

func TestApprovalDoesNotClearAReasonThatCameLater(t *testing.T) {
	e, _ := start(t, holding(t, `"git push"`), engine.Options{})
	call := shellCall("git push; npm publish")
	answer(t, e, requestOf(t, e, call).ID, admin.Approved, "")
	e.SetPolicy(holding(t, `"git push", "npm publish"`))
	if got := expect(t, e, call, pdp.ApprovalRequired); !strings.Contains(got.Reason, "outdated") {
		t.Errorf("the reason is %q", got.Reason)
	}
}

func TestCustomRuleHoldsByItsTextAndNotItsLine(t *testing.T) {
	load := func(rules string) *engine.Policy {
		policy, err := loadFiles(t, map[string]string{
			"policy.json": `{"version": "1", "default": "allow", "rego": ["rules.rego"]}`, "rules.rego": "package regent.rules\n" + rules,
		})
		if err != nil {
			t.Fatal(err)
		}
		return policy
	}
	const rule = `require_approval contains "Ask." if input.tool == "t"`
	e, _ := start(t, load(rule), engine.Options{})
	id := requestOf(t, e, callOf("t", "")).ID
	e.SetPolicy(load("deny contains \"No.\" if input.tool == \"u\"\n" + rule))
	moved := requestOf(t, e, callOf("t", "")).ID
	e.SetPolicy(load(`require_approval contains "Ask." if input.tool != "u"`))
	if changed := requestOf(t, e, callOf("t", "")).ID; moved != id || changed == id {
		t.Errorf("the ids are %s, %s and %s", id, moved, changed)
	}
}

func TestOutdatedRequestsDoNotFillTheCap(t *testing.T) {
	e, _ := start(t, holding(t, `"git push"`), engine.Options{})
	for i := range 100 {
		expect(t, e, shellCall(fmt.Sprint("git push ", i)), pdp.ApprovalRequired)
	}
	expect(t, e, shellCall("git push more"), pdp.Deny)
	expect(t, e.With(holding(t, `"git"`)), shellCall("git push more"), pdp.ApprovalRequired)
}
