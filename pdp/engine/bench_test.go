package engine_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/regent/regent/internal/gc"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

// manyTools returns the members of "tools" for n tools, each with a two-condition
// rule of its own.
func manyTools(n int) string {
	members := make([]string, n)
	for i := range members {
		members[i] = fmt.Sprintf(`"tool_%d": {"deny_if": [{"conditions": [
			{"path": "args.currency", "op": "eq", "value": "usd"},
			{"path": "args.amount", "op": "gt", "value": %d}]}]}`, i, 1_000_000+i)
	}
	return strings.Join(members, ",")
}

// BenchmarkDecide is an allowed call under a rule of two conditions. Calling many
// different tools adds the cost of rules that are not in the processor's cache.
func BenchmarkDecide(b *testing.B) {
	calls := make([]pdp.Call, 1000)
	for _, c := range []struct{ tools, called int }{{10, 10}, {10_000, 10}, {10_000, 1000}} {
		b.Run(fmt.Sprintf("tools=%d/called=%d", c.tools, c.called), func(b *testing.B) {
			e, _ := start(b, withTools(b, manyTools(c.tools)), engine.Options{})
			for i := range calls {
				tool := i % c.called * (c.tools / c.called)
				calls[i] = callOf(fmt.Sprint("tool_", tool), fmt.Sprintf(`{"currency": "usd", "amount": %d}`, i))
			}
			benchmarkAllowed(b, e, calls)
		})
	}
}

func BenchmarkDecideWithQuota(b *testing.B) {
	policy := withTools(b, `"t": {"limits": [{"counter": "c", "window": "day", "max": 9000000000}]}`)
	for name, state := range map[string]string{"memory": engine.StateMemory, "sqlite": b.TempDir()} {
		b.Run(name, func(b *testing.B) {
			e, _ := start(b, policy, engine.Options{State: state})
			benchmarkAllowed(b, e, []pdp.Call{callOf("t", `{}`)})
		})
	}
}

func benchmarkAllowed(b *testing.B, e *engine.Engine, calls []pdp.Call) {
	gc.Tune()    // As the regent program does.
	runtime.GC() // What loading left behind is not the decisions' to collect.
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if got := e.Decide(b.Context(), calls[i%len(calls)]); !got.Allowed() {
			b.Fatal(got.Reason)
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	for _, tools := range []int{10, 10_000} {
		b.Run(fmt.Sprintf("tools=%d", tools), func(b *testing.B) {
			members := manyTools(tools)
			for b.Loop() {
				withTools(b, members)
			}
		})
	}
}
