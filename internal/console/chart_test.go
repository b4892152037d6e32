package console

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
)

func (c chart) total() (n int) {
	for _, step := range c.Steps {
		for _, count := range step {
			n += count
		}
	}
	return n
}

// awaitChart asks, as the page does, until the chart has caught up with so many records.
func (f *fixture) awaitChart(query string, total int) chart {
	f.Helper()
	for deadline := time.Now().Add(5 * time.Minute); ; time.Sleep(10 * time.Millisecond) {
		got := get[chart](f, "chart?"+query)
		if got.Complete && got.total() == total {
			return got
		}
		if got.total() > total || time.Now().After(deadline) {
			f.Fatalf("%s: counted %d, want %d", query, got.total(), total)
		}
	}
}

func TestTheChartCountsEachRecordOnce(t *testing.T) {
	f := newFixture(t)
	write := func(age time.Duration, grant string, verdict pdp.Verdict, shadow ...decisionlog.Outcome) {
		f.write(decisionlog.Record{ID: age.String() + grant, Time: f.now().Add(-age), Grant: grant, Outcome: decisionlog.Outcome{Verdict: verdict}, Shadow: shadow})
	}
	refusal := decisionlog.Outcome{Policy: "next.json", Rule: "/default"}
	write(time.Hour, "ci", pdp.Allow)
	write(59*time.Minute, "ci", pdp.Deny, refusal)
	write(0, "ci", pdp.Allow, refusal)
	write(0, "other", pdp.RateLimited, decisionlog.Outcome{Verdict: pdp.Allow})

	got := f.awaitChart("period=1h", 3)
	want := shadowRow{shadowRule{Policy: "next.json", Rule: "/default"}, shadowCount{Calls: 2, Allowed: 1}}
	if got.Steps[0][pdp.Deny] != 1 || got.Steps[59][pdp.RateLimited] != 1 || len(got.Shadow) != 1 || got.Shadow[0] != want {
		t.Errorf("got %+v", got)
	}
	f.awaitChart("period=24h&grant=ci", 3)
	f.awaitChart("period=7d&shadow=on", 2)
	f.awaitChart("period=30d&tool=none", 0)

	write(10*time.Minute, "late", pdp.Allow)
	f.awaitChart("period=1h", 4)
	f.advance(time.Minute)
	f.awaitChart("period=1h", 3)
}

func TestATallyStaysSmall(t *testing.T) {
	now := time.Date(2026, 1, 5, 10, 0, 0, 0, time.UTC)
	counts := &tally{period: periods["1h"], now: func() time.Time { return now }, steps: map[int64]*step{}}
	const perMinute = 2 * maxShadowRules
	for i := range 100 * perMinute {
		now = now.Add(time.Minute / perMinute)
		counts.add(&decisionlog.Record{Time: now.Add(-time.Nanosecond), Shadow: []decisionlog.Outcome{{Rule: strconv.Itoa(i)}}})
		counts.add(&decisionlog.Record{Time: now.AddDate(1, 0, 0)})
	}
	got := must(counts.chart())
	if len(counts.steps) > 61 || len(got.Shadow) != 59*maxShadowRules+1 || got.Shadow[0].Calls != got.total()/2 {
		t.Errorf("%d steps and %d rules, the first of them %+v", len(counts.steps), len(got.Shadow), got.Shadow[0])
	}
}

func TestAnUnreadableLogIsReportedUntilMended(t *testing.T) {
	f := newFixture(t)
	newer := filepath.Join(f.options.LogFolder, "decisions-v9-000-00000001.jsonl")
	must(os.Create(newer)).Close()
	<-f.tallies.get(tallyKey{period: periods["1h"]}).caughtUp
	for _, path := range []string{"decisions", "chart?period=1h"} {
		if got := f.call("GET", path, ""); !strings.Contains(got.body, "newer release") {
			t.Errorf("%s: got %+v", path, got)
		}
	}
	if err := os.Remove(newer); err != nil {
		t.Fatal(err)
	}
	f.decide("ping", `{}`)
	f.awaitChart("period=1h", 1)
}

// BenchmarkMillionRecords times what the page asks for, over HTTP on loopback.
func BenchmarkMillionRecords(b *testing.B) {
	const records, gap = 1_000_000, 80 * time.Millisecond
	f := newFixture(b)
	for i := range records {
		f.write(decisionlog.Record{
			Time: f.now().Add(time.Duration(i-records) * gap).UTC(), ID: strconv.Itoa(1e15 + i),
			Grant: "agent-" + strconv.Itoa(i%20), Server: "terminal", Tool: "run", ArgumentKeys: []string{"command", "cwd"}, Commands: []string{"git status"},
			Outcome: decisionlog.Outcome{Verdict: pdp.Verdict(i % 4), Policy: "policy.json", PolicyRevision: f.policy.Revision(), Rule: "/tools/run/shell"},
		})
	}
	halfway := f.now().Add(-records / 2 * gap).UTC().Format(time.RFC3339)
	for _, list := range [][2]string{{"FirstPage", ""}, {"NoMatch", "grant=nobody"}, {"Halfway", "until=" + halfway}} {
		b.Run(list[0], func(b *testing.B) {
			for b.Loop() {
				get[decisionPage](f, "decisions?"+list[1])
			}
		})
	}
	b.Run("FirstPageWhileCharting", func(b *testing.B) {
		for b.Loop() {
			f.tallies.live.Purge()
			get[chart](f, "chart?period=24h")
			get[decisionPage](f, "decisions")
		}
	})
	b.Run("WholeChart", func(b *testing.B) {
		for b.Loop() {
			f.tallies.live.Purge()
			f.awaitChart("period=24h", records)
		}
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.Sys)/1e6, "MB-from-OS")
	})
	b.Run("ChartAgain", func(b *testing.B) {
		for b.Loop() {
			get[chart](f, "chart?period=24h")
		}
	})
}
