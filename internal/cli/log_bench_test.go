package cli

import (
	"bytes"
	"fmt"
	"runtime"
	"runtime/metrics"
	"sync"
	"testing"
	"time"

	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
)

const benchRecords = 1_000_000

// writeLargeLog has four processes' worth of calls over about a day. Every other
// one was denied.
func writeLargeLog(b *testing.B) string {
	dir, start := b.TempDir(), time.Now().Add(-30*time.Hour)
	writers := make([]*decisionlog.Writer, 4)
	for i := range writers {
		var err error
		if writers[i], err = decisionlog.Open(dir, decisionlog.Options{}); err != nil {
			b.Fatal(err)
		}
		defer writers[i].Close()
	}
	for i := range benchRecords {
		if err := writers[i%len(writers)].Write(&decisionlog.Record{
			Time: start.Add(time.Duration(i) * 100 * time.Millisecond).UTC(), ID: fmt.Sprintf("%036d", i),
			Grant: fmt.Sprint("agent-", i%50), Server: "billing", Tool: "pay",
			Outcome:      decisionlog.Outcome{Verdict: []pdp.Verdict{pdp.Allow, pdp.Deny}[i%2], Policy: "policy.json", PolicyRevision: "9af83649fedcbe6c", Rule: "/tools/pay"},
			ArgumentKeys: []string{"amount", "to"}, Logged: []string{"args.amount"}, Arguments: fmt.Appendf(nil, `{"amount":%d}`, i%2),
		}); err != nil {
			b.Fatal(err)
		}
	}
	return dir
}

type lineCounter int

func (n *lineCounter) Write(p []byte) (int, error) {
	*n += lineCounter(bytes.Count(p, []byte("\n")))
	return len(p), nil
}

// reportPeakHeap samples the heap, garbage included, until stop is called.
func reportPeakHeap(b *testing.B) (stop func()) {
	runtime.GC()
	var sampler sync.WaitGroup
	done := make(chan struct{})
	sampler.Go(func() {
		var peak uint64
		for sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}; ; {
			metrics.Read(sample)
			peak = max(peak, sample[0].Value.Uint64())
			select {
			case <-done:
				b.ReportMetric(float64(peak)/1e6, "peak-heap-MB")
				return
			case <-time.After(5 * time.Millisecond):
			}
		}
	})
	return func() {
		close(done)
		sampler.Wait()
	}
}

func BenchmarkMillionRecords(b *testing.B) {
	dir := writeLargeLog(b)
	// It reverses every verdict, and counts what it allows.
	policy := pdptest.File(b, `{"version": "1", "default": "deny", "tools": {"pay": {
		"deny_if": [{"conditions": [{"path": "args.amount", "op": "eq", "value": 0}]}],
		"limits": [{"counter": "payments", "window": "day", "max": 1000000, "scope": "grant"}]}}}`)
	for _, test := range []struct {
		name  string
		args  []string
		lines lineCounter
	}{
		{"log", []string{"log"}, benchRecords},
		{"last", []string{"log", "-n", "20"}, 20},
		{"replay", []string{"replay", "-p", policy}, benchRecords + 3},
	} {
		b.Run(test.name, func(b *testing.B) {
			defer reportPeakHeap(b)()
			for b.Loop() {
				var lines lineCounter
				root := newRootCommand()
				root.SetArgs(append(test.args, "--log", dir))
				root.SetOut(&lines)
				if err := root.ExecuteContext(b.Context()); err != nil || lines != test.lines {
					b.Fatalf("got %d lines and %v", lines, err)
				}
			}
		})
	}
}
