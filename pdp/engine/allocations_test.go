//go:build !race

package engine_test

import (
	"testing"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

// A decision's time follows its allocations, which unlike time can be pinned. The
// race detector makes pools drop what they are given, so it would blur the counts.
func TestAllocations(t *testing.T) {
	log, err := decisionlog.Open(t.TempDir(), decisionlog.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	const payment, recommended = `{"currency": "usd", "amount": %d, "customerId": "a"}`, `"run": {"shell": {"path": "args.command", "presets": ["recommended"]}}`
	for _, test := range []struct {
		name, tools, tool, arguments string
		most                         float64
	}{
		{"two conditions", manyTools(10), "tool_3", payment, 68},
		{"two conditions among many tools", manyTools(500), "tool_3", payment, 68},
		{"two conditions on values that repeat", manyTools(10), "tool_3", `{"currency": "usd", "amount": 5, "customerId": "%d"}`, 42},
		{"a quota", `"t": {"limits": [{"counter": "c", "window": "day", "max": 9000}]}`, "t", `{"n": %d}`, 46},
		{"three commands", recommended, "run", `{"command": "cd web && rm -rf dist%d && npm run build"}`, 152},
		{"three commands that Rego must judge", recommended, "run", `{"command": "cd web && rm -rf /tmp/%d && npm run build"}`, 410},
	} {
		e, _ := start(t, withTools(t, test.tools), engine.Options{Log: log})
		nth, n := numberedCall(test.tool, test.arguments), 0
		if got := testing.AllocsPerRun(200, func() { n++; expect(t, e, nth(n), pdp.Allow) }); got > test.most {
			t.Errorf("%s: %.0f allocations, want at most %.0f", test.name, got, test.most)
		}
	}
}
