package engine_test

import (
	"cmp"
	"encoding/json"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

func parse(t testing.TB, text string) *engine.Policy {
	t.Helper()
	policy, err := engine.ParsePolicy("policy.json", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return policy
}

// withTools returns a policy that denies all but the given members of "tools".
func withTools(t testing.TB, members string) *engine.Policy {
	t.Helper()
	return parse(t, `{"version": "1", "default": "deny", "tools": {`+members+`}}`)
}

var morning = time.Date(2026, 1, 5, 10, 0, 0, 0, time.UTC)

// sharedClock can be moved while an engine's upkeep reads it.
type sharedClock struct{ elapsed atomic.Int64 }

func (c *sharedClock) now() time.Time          { return morning.Add(time.Duration(c.elapsed.Load())) }
func (c *sharedClock) advance(d time.Duration) { c.elapsed.Add(int64(d)) }

// start returns an engine and its clock. Unless options say otherwise, a busy
// machine cannot make it miss its deadline. With a State, only a [sharedClock] may be moved.
func start(t testing.TB, policies engine.Policies, options engine.Options) (*engine.Engine, *time.Time) {
	t.Helper()
	clock := morning
	if options.Now == nil {
		options.Now = func() time.Time { return clock }
	}
	options.Deadline = cmp.Or(options.Deadline, time.Minute)
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	e, err := engine.New(policies, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { e.Close() })
	return e, &clock
}

func callOf(tool, arguments string) pdp.Call {
	return pdp.Call{Tool: tool, Arguments: json.RawMessage(arguments)}
}
