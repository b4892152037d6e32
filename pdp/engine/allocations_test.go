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
	payment := callOf("tool_3", `{"currency": "usd", "amount": 5}`)
	for _, test := range []struct {
		name, tools string
		call        pdp.Call
		most        float64
	}{
		{"two conditions", manyTools(10), payment, 132},
		{"two conditions among many tools", manyTools(500), payment, 132},
		{"a quota", `"t": {"limits": [{"counter": "c", "window": "day", "max": 9000}]}`, callOf("t", ""), 138},
		{
			"three commands", `"run": {"shell": {"path": "args.command", "presets": ["recommended"]}}`,
			shellCall("cd web && rm -rf dist && npm run build"), 340,
		},
	} {
		e, _ := start(t, withTools(t, test.tools), engine.Options{Log: log})
		if got := testing.AllocsPerRun(200, func() { expect(t, e, test.call, pdp.Allow) }); got > test.most {
			t.Errorf("%s: %.0f allocations, want at most %.0f", test.name, got, test.most)
		}
	}
}
