//go:build e2e && linux

package e2e

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

func TestFaultKilledUnderLoad(t *testing.T) {
	const rounds = 20
	tr, random := newLoadTest(t), rand.New(rand.NewPCG(1, 2))
	for range rounds {
		s, due := tr.start(), nth(20+random.Int64N(60), pdp.Allow)
		tr.loadUntil(func(d pdp.Decision) bool {
			if d.Verdict != pdp.RateLimited && !due(d) {
				return false
			}
			s.kill() // The other callers are in mid-call.
			return true
		})
	}
	tr.start()
	tr.wantLimitKept(rounds * trialCallers)
	tr.wantLogged()
}

func TestFaultReloadsUnderLoad(t *testing.T) {
	const failed = "keeping the last good one"
	tr := newLoadTest(t)
	s := tr.start()
	writing := func(text string) func() {
		return func() { replaceFile(t, tr.policy, []byte(text)) }
	}
	good := loadTestPolicy(pdp.Allow)
	mistakes := []func(){
		writing(good[:len(good)/2]),
		writing(""),
		writing(strings.Replace(good, "limits", "limts", 1)),
		writing(strings.Replace(good, `"1"`, `"2"`, 1)),
		func() { check(t, os.Remove(tr.policy)) },
	}
	tr.during(func() {
		for i, mistake := range mistakes {
			inForce := []pdp.Verdict{pdp.Allow, pdp.Deny}[i%2]
			writing(loadTestPolicy(inForce))()
			tr.await("a good reload", func() bool { return tr.ask("other").Verdict == inForce })

			failures := strings.Count(s.logs.String(), failed)
			mistake()
			check(t, s.process.Signal(syscall.SIGHUP))
			tr.await("a bad reload", func() bool { return strings.Count(s.logs.String(), failed) > failures })
			if d := tr.ask("other"); d.Verdict != inForce {
				t.Errorf("mistake %d changed the verdict to %s", i, d.Verdict)
			}
		}
	})
	tr.wantLimitKept(0)
	tr.wantLogged()
	for _, d := range tr.answers {
		if d.Verdict == pdp.Deny && d.Rule != "/default" {
			t.Fatalf("a reload cost a call: %+v", d)
		}
	}
}

// The command has no flag for its clock, so this drives the engine that it embeds.
func TestFaultClockStepsBack(t *testing.T) {
	tr, start := newLoadTest(t), time.Date(2030, time.March, 1, 12, 0, 0, 0, time.UTC)
	var offset atomic.Int64
	setClock := func(d time.Duration) { offset.Store(int64(d)) }
	tr.decider = embedEngine(t, tr.policy, tr.state, func() time.Time { return start.Add(time.Duration(offset.Load())) })

	for _, step := range []time.Duration{0, time.Second, time.Hour, 48 * time.Hour} {
		tr.during(func() { setClock(-step) })
		tr.loadUntil(nth(100, pdp.Allow))
	}
	tr.wantLimitKept(0)
	// What was charged while the clock was behind must not expire early.
	setClock(24*time.Hour - time.Second)
	tr.wantLimitKept(0)

	setClock(25 * time.Hour)
	tr.admitted = 0
	tr.wantLimitKept(0)
	// The first day's charges have been swept by now.
	setClock(0)
	tr.wantLimitKept(0)
	tr.wantLogged()
}

// embedEngine opens an engine as "regent serve" does, on SQLite and with the log on.
func embedEngine(t *testing.T, policy, state string, now func() time.Time) *engine.Engine {
	log := must(decisionlog.Open(filepath.Join(state, "log"), decisionlog.Options{}))
	t.Cleanup(func() { check(t, log.Close()) })
	e := must(engine.New(must(engine.LoadPolicy(policy)), engine.Options{State: state, Log: log, Now: now, Deadline: maxWait}))
	t.Cleanup(func() { check(t, e.Close()) })
	return e
}
