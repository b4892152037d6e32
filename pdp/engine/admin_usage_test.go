package engine_test

import (
	"errors"
	"testing"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

func onlyCount(t *testing.T, state admin.Service, counter string) (found admin.Usage) {
	t.Helper()
	counts, err := state.Usage(t.Context(), "")
	for _, count := range counts {
		if count.Counter == counter {
			return count
		}
	}
	t.Fatalf("no %s in %+v, %v", counter, counts, err)
	return found
}

func TestAnAdminResetsNoSharedCountThatTheirGrantIsHeldTo(t *testing.T) {
	shared := withTools(t, `"pay": {"limits": [{"counter": "shared", "window": "day", "max": 1, "scope": "global", "on_exceed": "require_approval"}]},
		"ping": {"limits": [{"counter": "own", "window": "day", "max": 1}]}`)
	bound := func(grant string, p *engine.Policy) engine.Bindings {
		return engine.Bindings{{Grant: "bot", Policies: []*engine.Policy{shared}}, {Grant: grant, Policies: []*engine.Policy{p}}}
	}
	for name, test := range map[string]struct {
		policies engine.Policies
		grants   []string
		tool     string
		want     error
	}{
		"no such grant":      {policies: shared},
		"configured":         {policies: shared, grants: []string{"Ren\u00e9"}, want: admin.ErrForbidden},
		"bound":              {policies: bound("REN\u00c9", shared), want: admin.ErrForbidden},
		"bound to no limit":  {policies: bound("ren\u00e9", withTools(t, `"pay": {}`)), grants: []string{"ren\u00e9"}},
		"known by a count":   {policies: shared, tool: "ping", want: admin.ErrForbidden},
		"known by a request": {policies: shared, tool: "pay", want: admin.ErrForbidden},
	} {
		e, _ := start(t, test.policies, engine.Options{})
		expect(t, e, pdp.Call{Caller: pdp.Caller{Grant: "bot"}, Tool: "pay"}, pdp.Allow)
		if test.tool != "" {
			e.Decide(t.Context(), pdp.Call{Caller: pdp.Caller{Grant: "Rene\u0301"}, Tool: test.tool})
		}
		ctx := admin.WithActor(t.Context(), admin.Actor{Admin: &admin.Person{Name: "ren\u00e9", Grants: test.grants}})
		if err := e.Admin().ResetUsage(ctx, onlyCount(t, e.Admin(), "shared").ID); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v, want %v", name, err, test.want)
		}
	}
}

func TestTheLogsIDOfASplitCountTellsNothingOfItsValue(t *testing.T) {
	wantUnguessableIDs(t, engine.StateMemory, t.TempDir())
}

// Whoever guesses at a value makes the same call in a state of their own.
func wantUnguessableIDs(t *testing.T, states ...string) {
	policy := withTools(t, `"text": {"limits": [{"counter": "n", "window": "day", "sliding": true, "max": 1, "per": ["args.pin"]}]}`)
	seen := map[string]bool{}
	for _, state := range states {
		folder := t.TempDir()
		log, err := decisionlog.Open(folder, decisionlog.Options{})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { log.Close() })
		e, _ := start(t, policy, engine.Options{State: state, Log: log, Now: time.Now})
		expect(t, e, callOf("text", `{"pin": 1234}`), pdp.Allow)
		expect(t, e, callOf("text", `{"pin": 1234}`), pdp.RateLimited)
		if state != engine.StateMemory { // Another process lists and resets it.
			e, _ = start(t, policy, engine.Options{State: state, Log: log, Now: time.Now})
		}
		id := onlyCount(t, e.Admin(), "n").ID
		if err := e.Admin().ResetUsage(t.Context(), id); err != nil || seen[id] {
			t.Fatalf("the id is %s, and others were %v: %v", id, seen, err)
		}
		seen[id] = true
		mentions := 0
		for entry, err := range decisionlog.Folder(folder).Entries(t.Context(), decisionlog.TrailQuery{}, decisionlog.OldestFirst) {
			if err == nil && (entry.Record != nil && entry.Record.CountID == id || entry.Event != nil && entry.Event.Target == id) {
				mentions++
			}
		}
		if mentions != 2 {
			t.Errorf("%d entries have the id, want the refusal and the reset", mentions)
		}
	}
}
