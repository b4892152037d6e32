package engine_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

func TestARecordNamesEveryEnforcedPolicy(t *testing.T) {
	var log disk
	policies := slices.Concat(
		named(t, "base", `"default": "allow", "hide": ["wipe"], "tools": {"both": {}, "own": {}}`),
		named(t, "team", `"default": "allow", "tools": {"both": {}, "read": {}, "wipe": {}, "no": {"action": "deny"}, "pay": {"action": "require_approval"},
			"once": {"limits": [{"counter": "c", "window": "day", "max": 1}]}}`))
	e, _ := start(t, engine.Bindings{{Policies: policies}}, engine.Options{Log: decisionlog.NewStream(&log)})
	for _, test := range []struct{ tool, decided, each string }{
		{"read", "allow team/tools/read", "allow base/default, allow team/tools/read"},
		{"own", "allow base/tools/own", "allow base/tools/own, allow team/default"},
		{"both", "allow base/tools/both", "allow base/tools/both, allow team/tools/both"},
		{"other", "allow base/default", "allow base/default, allow team/default"},
		{"wipe", "deny base/hide/0", "deny base/hide/0, allow team/tools/wipe"},
		{"no", "deny team/tools/no/action", "allow base/default, deny team/tools/no/action"},
		{"once", "allow team/tools/once", "allow base/default, allow team/tools/once"},
		{"once", "rate_limited team/tools/once/limits/0", "allow base/default, rate_limited team/tools/once/limits/0"},
		{"pay", "approval_required team/tools/pay/action", "allow base/default, approval_required team/tools/pay/action"},
		{"pay", "allow team/tools/pay/action", "allow base/default, approval_required team/tools/pay/action"},
	} {
		d := e.Decide(t.Context(), callOf(test.tool, ""))
		records := log.records(t)
		var each []string
		for i, o := range records[len(records)-1].Enforced {
			if each = append(each, fmt.Sprint(o.Verdict, " ", o.Policy, o.Rule)); o.PolicyRevision != policies[i].Revision() {
				t.Errorf("%s: %s has the revision %q", test.tool, o.Policy, o.PolicyRevision)
			}
		}
		if got := fmt.Sprint(d.Verdict, " ", d.Policy, d.Rule); got != test.decided || strings.Join(each, ", ") != test.each {
			t.Errorf("%s: got %s, by %q; want %s, by %s", test.tool, got, each, test.decided, test.each)
		}
		if d.Verdict == pdp.ApprovalRequired {
			answer(t, e, d.ApprovalID, admin.Approved, "")
		}
	}
}

func TestARecordHasItsOrigin(t *testing.T) {
	var log disk
	e, _ := start(t, withTools(t, ""), engine.Options{Log: decisionlog.NewStream(&log)})
	e.Decide(pdp.WithOrigin(t.Context(), "10.1.2.3:999", "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"), callOf("t", ""))
	if r := log.records(t)[0]; r.Address.String() != "10.1.2.3" || r.TraceID != "4bf92f3577b34da6a3ce929d0e0e4736" || r.Enforced != nil {
		t.Errorf("got %+v", r)
	}
}

// closedLog cannot be opened.
type closedLog struct{ decisionlog.EventWriter }

func (closedLog) CheckEvents() error { return errors.New("read-only file system") }

func TestARulingThatCannotBeRecordedIsNotMade(t *testing.T) {
	e, _ := start(t, withTools(t, `"pay": {"action": "require_approval"}`), engine.Options{})
	state := e.Admin().(*engine.Admin)
	state.LogTo(closedLog{})
	_, err := state.Rule(t.Context(), admin.Ruling{ID: e.Decide(t.Context(), callOf("pay", "")).ApprovalID, Status: admin.Approved, Approver: "ann"})
	if err == nil || !strings.Contains(err.Error(), "read-only") {
		t.Errorf("got %v", err)
	}
	expect(t, e, callOf("pay", ""), pdp.ApprovalRequired)
}
