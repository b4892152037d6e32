package engine_test

import (
	"fmt"
	"math"
	"runtime"
	"strconv"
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
	for _, c := range []struct{ tools, called, amounts int }{{10, 10, 10}, {10, 10, math.MaxInt}, {10_000, 10, math.MaxInt}, {10_000, 1000, math.MaxInt}} {
		b.Run(fmt.Sprintf("tools=%d/called=%d/repeat=%t", c.tools, c.called, c.amounts < math.MaxInt), func(b *testing.B) {
			e, _ := start(b, withTools(b, manyTools(c.tools)), engine.Options{})
			tools, payment := make([]string, c.called), numberedCall("", `{"currency": "usd", "amount": -%d, "customerId": "a"}`)
			for i := range tools {
				tools[i] = fmt.Sprint("tool_", i*(c.tools/c.called))
			}
			nth := func(n int) pdp.Call {
				call := payment(n % c.amounts)
				call.Tool = tools[n%c.called]
				return call
			}
			for n := range 2 * c.called { // A large policy compiles a tool's rules in its first calls.
				e.Decide(b.Context(), nth(math.MaxInt32-n))
			}
			benchmarkAllowed(b, e, nth)
		})
	}
}

// numberedCall returns calls with a number in their arguments. Each lasts until the next.
func numberedCall(tool, format string) func(int) pdp.Call {
	call := pdp.Call{Tool: tool}
	before, after, _ := strings.Cut(format, "%d")
	return func(n int) pdp.Call {
		call.Arguments = append(strconv.AppendInt(append(call.Arguments[:0], before...), int64(n), 10), after...)
		return call
	}
}

func BenchmarkDecideWithQuota(b *testing.B) {
	policy := withTools(b, `"t": {"limits": [{"counter": "c", "window": "day", "max": 9000000000}]}`)
	for name, state := range map[string]string{"memory": engine.StateMemory, "sqlite": b.TempDir()} {
		b.Run(name, func(b *testing.B) {
			e, _ := start(b, policy, engine.Options{State: state})
			benchmarkAllowed(b, e, numberedCall("t", `{"n": %d}`))
		})
	}
}

func benchmarkAllowed(b *testing.B, e *engine.Engine, nth func(int) pdp.Call) {
	gc.Tune()    // As the regent program does.
	runtime.GC() // What loading left behind is not the decisions' to collect.
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if got := e.Decide(b.Context(), nth(i)); !got.Allowed() {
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
