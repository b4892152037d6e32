package engine_test

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

// layered has three policies and a shadow, which all read the same command.
func layered(t *testing.T) engine.Bindings {
	with := func(rules string) *engine.Policy {
		return withTools(t, `"run": {"log_values": ["args.cwd"], "limits": [{"counter": "c", "window": "day", "max": 900}],
			"shell": {"path": "args.command", "cwd": "args.cwd", `+rules+`}}`)
	}
	return engine.Bindings{{
		Policies: []*engine.Policy{with(`"presets": ["recommended"]`), with(`"require_approval": ["git push"]`), with(`"deny": ["curl"]`)},
		Shadow:   []*engine.Policy{with(`"deny": ["git"]`)},
	}}
}

// The text is wiped once it has been parsed, so a second reader would find nothing.
func TestArgumentsAreParsedOnce(t *testing.T) {
	var log bytes.Buffer
	var opened admin.Approval
	e, _ := start(t, layered(t), engine.Options{Log: decisionlog.NewStream(&log), OnApproval: func(a admin.Approval) { opened = a }})
	reads := 0
	engine.AfterReading(t, func(request pdp.Call) {
		reads++
		clear(request.Arguments)
	})
	const push = `{"command": "git push origin", "cwd": "/srv/app"}`

	expect(t, e, callOf("run", push), pdp.ApprovalRequired)
	if reads != 1 || !slices.Equal(opened.Commands, []string{"git push origin"}) ||
		!strings.Contains(log.String(), `"git push"`) || !strings.Contains(log.String(), "/srv/app") {
		t.Errorf("after %d reads, the request shows %q, and the log has %s", reads, opened.Commands, &log)
	}
	explained := e.Explain(t.Context(), callOf("run", push)).Policies
	if reads != 2 || len(explained) != 4 || len(explained[3].Commands) != 1 || explained[3].Commands[0].Verdict != pdp.Deny {
		t.Errorf("after %d reads, the explanation is %+v", reads, explained)
	}
}

// Nearly all of this call's allocations are the analyser's, so they count its runs.
func TestLayeredPoliciesAnalyseBashOnce(t *testing.T) {
	call := shellCall("(( " + strings.Repeat("1 + ", 200) + "1 ))\n" + strings.Repeat("case a in b) ;; c) ;; esac\n", 3000) + "git push")
	allocations := func(policies engine.Policies) float64 {
		e, _ := start(t, policies, engine.Options{Log: decisionlog.NewStream(io.Discard)})
		return testing.AllocsPerRun(3, func() { expect(t, e, call, pdp.ApprovalRequired) })
	}
	bindings := layered(t)
	call.NoApprovalRequest = true
	alone := allocations(bindings[0].Policies[1])
	call.NoApprovalRequest = false
	if all := allocations(bindings); all > 1.25*alone {
		t.Errorf("one policy takes %.0f allocations, and four with an approval %.0f", alone, all)
	}
}
