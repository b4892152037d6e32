//go:build e2e && linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/client"
	"github.com/regent/regent/pdp/decisionlog"
)

const (
	trialCallers = 8
	trialLimit   = 2000
	// trialCalls bounds one spell of load.
	trialCalls = 20_000
)

// loadTestPolicy counts "pay" and not "look". Its window slides, so that none ends
// during a test.
func loadTestPolicy(otherwise pdp.Verdict) string {
	return fmt.Sprintf(`{"version": "1", "default": %q, "tools": {"look": {},
		"pay": {"limits": [{"counter": "pays", "window": "day", "sliding": true, "max": %d}]}}}`, otherwise, trialLimit)
}

// A loadTest puts a decider under load, and keeps every answer to check against
// the limit and the log.
type loadTest struct {
	*testing.T
	policy, state string
	decider       pdp.Decider

	mu       sync.Mutex
	answers  []pdp.Decision
	admitted int
}

func newLoadTest(t *testing.T) *loadTest {
	tr := &loadTest{T: t, policy: filepath.Join(t.TempDir(), "policy.json"), state: t.TempDir()}
	replaceFile(t, tr.policy, []byte(loadTestPolicy(pdp.Deny)))
	return tr
}

// replaceFile changes a file in one step.
func replaceFile(t *testing.T, path string, content []byte) {
	check(t, os.WriteFile(path+".new", content, 0o600))
	check(t, os.Rename(path+".new", path))
}

func (tr *loadTest) flags(more ...string) []string {
	return append([]string{"-p", tr.policy, "--state", tr.state}, more...)
}

func (tr *loadTest) start(flags ...string) service {
	return tr.dial(startService(tr.T, tr.flags(flags...)...))
}

func (tr *loadTest) dial(s service) service {
	remote := must(client.New(s.grpc, client.Options{Timeout: maxWait}))
	tr.Cleanup(func() { remote.Close() })
	tr.decider = remote
	return s
}

func (tr *loadTest) ask(tool string) pdp.Decision {
	d := tr.decider.Decide(tr.Context(), pdp.Call{Tool: tool})
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.answers = append(tr.answers, d)
	if tool == "pay" && d.Allowed() {
		tr.admitted++
	}
	return d
}

// loadUntil has every caller pay until done has said so of an answer.
func (tr *loadTest) loadUntil(done func(pdp.Decision) bool) {
	tr.Helper()
	var calls atomic.Int64
	var stop atomic.Bool
	var callers sync.WaitGroup
	deadline := time.Now().Add(maxWait)
	for range trialCallers {
		callers.Go(func() {
			for !stop.Load() && calls.Add(1) <= trialCalls && time.Now().Before(deadline) {
				if done(tr.ask("pay")) {
					stop.Store(true)
				}
			}
		})
	}
	if callers.Wait(); !stop.Load() {
		tr.Fatalf("the awaited answer never came; the last was %+v", tr.answers[len(tr.answers)-1])
	}
}

// nth is a condition for [loadTest.loadUntil]: the nth answer with a verdict.
func nth(n int64, verdict pdp.Verdict) func(pdp.Decision) bool {
	var seen atomic.Int64
	return func(d pdp.Decision) bool { return d.Verdict == verdict && seen.Add(1) >= n }
}

// during runs an action while the callers pay.
func (tr *loadTest) during(action func()) {
	var over atomic.Bool
	var callers sync.WaitGroup
	defer callers.Wait()
	defer over.Store(true)
	for range trialCallers {
		callers.Go(func() {
			for i := 0; i < trialCalls/trialCallers && !over.Load(); i++ {
				tr.ask("pay")
				time.Sleep(20 * time.Millisecond) // The quota must last through the action.
			}
		})
	}
	action()
}

func (tr *loadTest) await(what string, holds func() bool) {
	tr.Helper()
	for deadline := time.Now().Add(maxWait); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			tr.Fatalf("gave up waiting for %s", what)
		}
	}
}

// wantDenied has each caller pay once, and demands denials that name the cause.
func (tr *loadTest) wantDenied(cause string) {
	tr.Helper()
	tr.loadUntil(func(d pdp.Decision) bool {
		if d.Verdict != pdp.Deny || !strings.Contains(d.Reason, cause) {
			tr.Errorf("got %s (%s), want a denial about %q", d.Verdict, d.Reason, cause)
		}
		return true
	})
}

// wantLimitKept spends what is left. A fault may waste quota, by charging calls
// that it then keeps from being answered, but may never add any.
func (tr *loadTest) wantLimitKept(wasted int) {
	tr.Helper()
	tr.loadUntil(nth(trialCallers, pdp.RateLimited))
	if tr.admitted > trialLimit || tr.admitted < trialLimit-wasted {
		tr.Errorf("admitted %d calls, want %d less at most %d", tr.admitted, trialLimit, wasted)
	}
}

// wantLogged demands a record of every answer, but for those that the client
// made up for want of one and those that say that the log has failed.
func (tr *loadTest) wantLogged() {
	tr.Helper()
	logged := map[string]pdp.Verdict{}
	for record, err := range decisionlog.Read(tr.Context(), filepath.Join(tr.state, "log"), decisionlog.Query{}) {
		check(tr.T, err)
		logged[record.ID] = record.Verdict
	}
	missing := slices.DeleteFunc(slices.Clone(tr.answers), func(d pdp.Decision) bool {
		verdict, found := logged[d.ID]
		return found && verdict == d.Verdict || d.Verdict == pdp.Deny && (d.ID == "" || strings.Contains(d.Reason, logFailure))
	})
	if len(missing) > 0 {
		tr.Errorf("%d of %d answers are not in the log, such as %+v", len(missing), len(tr.answers), missing[0])
	}
	tr.Logf("%d answers, %d admitted, %d records", len(tr.answers), tr.admitted, len(logged))
}

const logFailure = "decision log cannot be written"
