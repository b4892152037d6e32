package console

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/internal/testutil/midnight"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
)

func (c chart) total() (n int) {
	for _, step := range c.Steps {
		for _, count := range step.Counts {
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

func TestTheChartCountsItsWholePeriod(t *testing.T) {
	f := newFixture(t)
	write := func(age time.Duration, grant string, verdict pdp.Verdict, shadow ...decisionlog.Outcome) {
		f.write(decisionlog.Record{ID: age.String() + grant, Time: f.now().Add(-age), Grant: grant, Outcome: decisionlog.Outcome{Verdict: verdict}, Shadow: shadow})
	}
	refusal, another := decisionlog.Outcome{Policy: "next.json", Rule: "/default"}, decisionlog.Outcome{Policy: "other.json", Rule: "/hide/0"}
	write(time.Hour+time.Nanosecond, "ci", pdp.Allow)
	write(time.Hour, "ci", pdp.Deny, refusal)
	write(0, "ci", pdp.Allow, refusal, another)
	write(0, "other", pdp.RateLimited, decisionlog.Outcome{Verdict: pdp.Allow})

	got := f.awaitChart("period=1h", 3)
	want := []shadowRow{{shadowRule{Policy: "next.json", Rule: "/default"}, shadowCount{2, 1}}, {shadowRule{Policy: "other.json", Rule: "/hide/0"}, shadowCount{1, 1}}}
	if got.Steps[0].Counts["deny"] != 1 || got.Steps[len(got.Steps)-1].Counts["rate_limited"] != 1 ||
		got.Shadow != (shadowCount{Calls: 2, Allowed: 1}) || !slices.Equal(got.ShadowRules, want) {
		t.Errorf("got %+v", got)
	}
	f.awaitChart("period=24h&grant=ci", 3)
	f.awaitChart("period=7d&shadow=on", 2)
	f.awaitChart("period=30d&tool=none", 0)

	write(10*time.Minute, "late", pdp.Allow)
	write(-time.Minute, "ahead", pdp.Allow)
	f.awaitChart("period=1h", 5)
	f.advance(time.Nanosecond)
	f.awaitChart("period=1h", 4)
}

func TestAnyTimesCanBeCharted(t *testing.T) {
	f := newFixture(t)
	f.decide("ping", `{}`)
	for query, want := range map[string]int{
		"period=all": 1, "since=0001-01-02T00:00:00Z&until=9999-01-01T00:00:00Z": 1, "since=9999-01-01T00:00:00Z": 0,
		"until=0001-01-02T00:00:00Z": 0, "since=2030-01-01T00:00:00Z&until=2020-01-01T00:00:00Z": 0,
	} {
		if got := f.awaitChart(query, want); len(got.Steps) == 0 || len(got.Steps) > maxSteps+2 {
			t.Errorf("%s: %d steps", query, len(got.Steps))
		}
	}
}

func TestTheChartForgetsDeletedFiles(t *testing.T) {
	midnight.Avoid()
	f := newFixture(t)
	f.decide("ping", `{}`)
	for range 2 { // The second file has the name of the first.
		if err := f.log.WriteEvent(&decisionlog.Event{Kind: decisionlog.Reloaded}); err != nil {
			t.Fatal(err)
		}
		f.awaitChart("period=1h&show=events", 1)
		f.awaitChart("period=1h", 1)
		must(0, os.Remove(filepath.Join(f.options.LogFolder, "events-v1-00000001.jsonl")))
		f.awaitChart("period=1h&show=events", 0)
	}
	must(0, os.Remove(must(filepath.Glob(filepath.Join(f.options.LogFolder, "decisions-*")))[0]))
	f.awaitChart("period=1h", 0)
}

func TestATallyGoesOnWhereItRanOutOfTime(t *testing.T) {
	f := newFixture(t)
	for range 3 {
		f.decide("ping", `{}`)
	}
	counts, turns := f.tallies.get(decisionlog.TrailQuery{}), 1
	for !must(counts.update(decisionlog.Folder(f.options.LogFolder), time.Time{}, time.Time{})) {
		turns++
	}
	if got := counts.chart(counts.span(decisionlog.Query{}, f.now())).total(); got != 3 || turns != 4 {
		t.Errorf("counted %d in %d turns", got, turns)
	}
}

func TestAnUnreadableLogIsReportedUntilMended(t *testing.T) {
	f := newFixture(t)
	newer := filepath.Join(f.options.LogFolder, "decisions-v9-000-00000001.jsonl")
	must(os.Create(newer)).Close()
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
