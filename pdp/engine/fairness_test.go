package engine_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

func callBy(grant, tool, arguments string) pdp.Call {
	call := callOf(tool, arguments)
	call.Grant = grant
	return call
}

func TestOneGrantCannotTakeAllCapacity(t *testing.T) {
	for name, size := range map[string]int{"small calls": 15 << 10, "large calls": 64 << 10} {
		t.Run(name, func(t *testing.T) {
			policy, arguments := withTools(t, `"t": {}`), `{"a":"`+strings.Repeat("x", size)+`"}`
			synctest.Test(t, func(t *testing.T) {
				release := make(chan struct{})
				var running atomic.Int32
				e, _ := start(t, policy, engine.Options{OnDecision: func(_ context.Context, r engine.Report) {
					if r.Grant == "flood" {
						running.Add(1)
						<-release
					}
				}})
				const sent = 100
				var flood sync.WaitGroup
				defer flood.Wait()
				defer close(release)
				for range sent {
					flood.Go(func() { e.Decide(t.Context(), callBy("flood", "t", arguments)) })
				}
				if synctest.Wait(); running.Load() == sent {
					t.Error("the flood has not used up the capacity")
				}
				expect(t, e, callBy("other", "t", arguments), pdp.Allow)
			})
		})
	}
}

// BenchmarkBesideAFlood times one grant's calls, each made a millisecond after the last
// was answered, while 256 clients of another send long scripts without a pause.
func BenchmarkBesideAFlood(b *testing.B) {
	e, _ := start(b, withTools(b, `"run": {"shell": {"path": "args.a", "presets": ["recommended"]}}`), engine.Options{Deadline: pdp.DefaultDeadline})
	script, usual := `{"a":"`+strings.Repeat("ls -l some/folder | grep word; ", 450)+`"}`, callBy("other", "run", `{"a":"git status"}`)
	var flood sync.WaitGroup
	var stop atomic.Bool
	var served atomic.Int64
	for range 256 {
		flood.Go(func() {
			for !stop.Load() {
				if e.Decide(b.Context(), callBy("flood", "run", script)).Allowed() {
					served.Add(1)
				}
			}
		})
	}
	var times []time.Duration
	denied := 0
	for b.Loop() {
		due := time.Now().Add(time.Millisecond) // Waiting for a core counts.
		if time.Sleep(time.Millisecond); !e.Decide(b.Context(), usual).Allowed() {
			denied++
		}
		times = append(times, time.Since(due))
	}
	b.ReportMetric(float64(served.Load())/b.Elapsed().Seconds(), "flood-calls/s")
	stop.Store(true)
	flood.Wait()
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(float64(denied)/float64(len(times))*100, "%denied")
}
