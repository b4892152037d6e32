package engine_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/regent/regent/internal/transport/budget"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

func listOf(element string, count int) string {
	return `{"a":[` + strings.Repeat(element+",", count-1) + element + `]}`
}

func TestWorkInFlightIsBounded(t *testing.T) {
	light, heavy := `{}`, `{"a":"`+strings.Repeat("x", 1<<20)+`"}`
	for name, tt := range map[string]struct {
		fills, other string
		// room is how many of them fit.
		room  int
		rules string
	}{
		"by count":      {"", heavy, 4096, `{}`},
		"by bytes":      {heavy, light, 5, `{}`},
		"by shell text": {heavy, `{"a": "ls"}`, 1, `{"shell": {"path": "args.a"}}`},
		// Commas in a string are weighed as values, and are quicker to read.
		"by values": {`{"a":"` + strings.Repeat(",", 1<<20) + `"}`, light, 1, `{}`},
	} {
		t.Run(name, func(t *testing.T) {
			policy := withTools(t, `"held": `+tt.rules+`, "next": `+tt.rules)
			synctest.Test(t, func(t *testing.T) {
				release := make(chan struct{})
				var fault decisionlog.Fault
				e, _ := start(t, policy, engine.Options{OnDecision: func(_ context.Context, r engine.Report) {
					if r.Tool == "held" {
						<-release
					} else {
						fault = r.Fault
					}
				}})
				var held sync.WaitGroup
				for range tt.room {
					held.Go(func() {
						if d := e.Decide(t.Context(), callOf("held", tt.fills)); !d.Allowed() {
							t.Errorf("within the room: got %+v", d)
						}
					})
					synctest.Wait()
				}

				if d := e.Decide(t.Context(), callOf("next", tt.fills)); d.Allowed() || !strings.Contains(d.Reason, "overloaded") || fault != decisionlog.Overload {
					t.Errorf("past the room: got %+v and the fault %q", d, fault)
				}
				if d := e.Decide(t.Context(), callOf("next", tt.other)); !d.Allowed() {
					t.Errorf("of the other weight: got %+v", d)
				}
				time.AfterFunc(time.Second, func() { close(release) })
				if d := e.Decide(t.Context(), callOf("next", tt.fills)); !d.Allowed() {
					t.Errorf("with room that came in time: got %+v", d)
				}
				held.Wait()
			})
		})
	}
}

func TestTheDeadlineCoversParsing(t *testing.T) {
	e, _ := start(t, withTools(t, `"read": {}`), engine.Options{})
	ctx := budget.WithSpent(t.Context(), pdp.DefaultMaxRequestBytes, time.Hour)
	// A reader that went on to the end would report the broken JSON.
	for _, arguments := range []string{`{}`, listOf("1", 5000) + "}"} {
		if d := e.Decide(ctx, callOf("read", arguments)); d.Allowed() || !strings.Contains(d.Reason, "deadline") {
			t.Errorf("%d bytes: got %+v", len(arguments), d)
		}
	}
}

// BenchmarkGrowth decides an input, and one ten times as large that is near its limit.
func BenchmarkGrowth(b *testing.B) {
	e, _ := start(b, parse(b, `{"version": "1", "default": "deny",
		"all_tools": {"deny_if": [{"conditions": [{"path": "session", "op": "eq", "value": "no"}]}]}, "tools": {
		"read": {"deny_if": [{"conditions": [{"path": "args.a", "op": "eq", "value": "no"}]}]},
		"pay": {"deny_if": [{"conditions": [{"path": "args.a[*]", "op": "gt", "value": 500}]}]},
		"run": {"shell": {"path": "args.a", "deny": ["rm -r -f"]}}}}`), engine.Options{})
	text := func(piece string) func(int) string {
		return func(n int) string { return `{"a":"` + strings.Repeat(piece, n) + `"}` }
	}
	keys := func(n int) string {
		var object strings.Builder
		for i := range n {
			fmt.Fprintf(&object, `"k%d":1,`, i)
		}
		return "{" + object.String() + `"a":1}`
	}
	for _, tt := range []struct {
		name, tool string
		size       int
		arguments  func(int) string
	}{
		{"bytes", "read", 400_000, text("x")},
		{"keys", "read", 30_000, keys},
		{"elements", "pay", 200, func(n int) string { return listOf("1", n) }},
		{"commands", "run", 200, text("ls -l a;")},
		{"shell bytes", "run", 25_000, func(n int) string { return `{"a":"echo ` + strings.Repeat("some/word ", n/10) + `"}` }},
	} {
		for _, size := range []int{tt.size, 10 * tt.size} {
			b.Run(fmt.Sprintf("%s/%d", tt.name, size), func(b *testing.B) {
				call := callOf(tt.tool, tt.arguments(size))
				for n := 0; b.Loop(); n++ {
					call.Session = fmt.Sprint(n) // A rule reads it, so no answer is kept.
					if d := e.Decide(b.Context(), call); !d.Allowed() {
						b.Fatal(d.Reason)
					}
				}
			})
		}
	}
}
