// Package storetest is the test suite that every store passes.
package storetest

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/regent/regent/pdp/internal/amount"
	"github.com/regent/regent/pdp/internal/store"
)

// Backend is a kind of store under test.
type Backend[S store.Store] struct {
	// Open returns an empty store in which capacity stands for [store.MaxEntries].
	Open func(tb testing.TB, capacity int) S
	// Records counts the counters, sliding entries and spend records in a store,
	// expired or not.
	Records func(tb testing.TB, s S) int
	// Tick is the smallest step of the store's clock, if that is not a nanosecond.
	Tick time.Duration
	// Skip gives, by its name, why a test does not apply.
	Skip map[string]string
}

// Run runs the whole suite.
func Run[S store.Store](t *testing.T, backend Backend[S]) {
	tests := slices.Concat(windowTests, refundTests, clockTests, capacityTests, contractTests, approvalTests, closingTests, approverTests, standingTests, usageTests, noteTests, modelTests)
	for name := range backend.Skip {
		if !slices.ContainsFunc(tests, func(test test) bool { return test.name == name }) {
			t.Errorf("there is no test %q to skip", name)
		}
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if reason, skipped := backend.Skip[test.name]; skipped {
				t.Skip(reason)
			}
			test.run(start(t, backend, test.capacity))
		})
	}
}

type test struct {
	name string
	// capacity is zero for the real one.
	capacity int
	run      func(*fixture)
}

const (
	one    = amount.One
	second = time.Second
	minute = time.Minute
	hour   = time.Hour
	day    = 24 * time.Hour
)

// origin is the start of a day. Tests give their times as offsets from it.
var origin = time.Date(2026, time.January, 5, 0, 0, 0, 0, time.UTC)

// fixture is one store, and the grant that is spending.
type fixture struct {
	testing.TB
	store   store.Store
	records func() int
	tick    time.Duration
	grant   string
}

func start[S store.Store](tb testing.TB, backend Backend[S], capacity int) *fixture {
	s := backend.Open(tb, capacity)
	tb.Cleanup(func() {
		if err := s.Close(); err != nil {
			tb.Error(err)
		}
	})
	return &fixture{TB: tb, store: s, records: func() int { return backend.Records(tb, s) }, tick: max(backend.Tick, 1), grant: "ci"}
}

func fixed(name string, window time.Duration, limit amount.Amount) store.Charge {
	return store.Charge{Counter: store.Counter{Name: name, Window: window, Scope: "global"}, Amount: one, Max: limit}
}

func sliding(name string, window time.Duration, limit amount.Amount) store.Charge {
	charge := fixed(name, window, limit)
	charge.Counter.Sliding = true
	return charge
}

// bothKinds returns a fixed and a sliding charge.
func bothKinds(window time.Duration, limit amount.Amount) []store.Charge {
	return []store.Charge{fixed("calls", window, limit), sliding("calls", window, limit)}
}

func costing(cost amount.Amount, charge store.Charge) store.Charge {
	charge.Amount = cost
	return charge
}

var lastID atomic.Int64

func (f *fixture) newSpend(at time.Duration, charges ...store.Charge) store.Spend {
	id := fmt.Sprintf("%020d", lastID.Add(1))
	return store.Spend{ID: id, SecretHash: sha256.Sum256([]byte(id)), Grant: f.grant, At: origin.Add(at), Charges: charges}
}

func (f *fixture) expect(spend store.Spend, admitted bool) []store.Count {
	f.Helper()
	outcome, err := f.store.Spend(f.Context(), spend)
	if err != nil || outcome.Admitted != admitted || len(outcome.Counts) != len(spend.Charges) {
		f.Fatalf("spending %+v at %v gave %+v, %v; want admitted = %v", spend.Charges, spend.At, outcome, err, admitted)
	}
	return outcome.Counts
}

func (f *fixture) admit(at time.Duration, charges ...store.Charge) store.Spend {
	f.Helper()
	spend := f.newSpend(at, charges...)
	f.expect(spend, true)
	return spend
}

// refuse expects a refusal, with this wait for the first charge.
func (f *fixture) refuse(at, retryAfter time.Duration, charges ...store.Charge) {
	f.Helper()
	if got := f.expect(f.newSpend(at, charges...), false)[0].RetryAfter; got != retryAfter {
		f.Fatalf("at %v, RetryAfter = %v, want %v", at, got, retryAfter)
	}
}

// wantUsed reads each count with a charge of nothing.
func (f *fixture) wantUsed(at time.Duration, want amount.Amount, charges ...store.Charge) {
	f.Helper()
	for _, charge := range charges {
		if got := f.expect(f.newSpend(at, costing(0, charge)), true)[0].Used; got != want {
			f.Fatalf("at %v, %+v has used %v, want %v", at, charge.Counter, got, want)
		}
	}
}

func (f *fixture) wantCounts(got []store.Count, want ...store.Count) {
	f.Helper()
	if !slices.Equal(got, want) {
		f.Fatalf("counts = %+v, want %+v", got, want)
	}
}

func (f *fixture) wantRecords(want int) {
	f.Helper()
	if got := f.records(); got != want {
		f.Fatalf("the store has %d records, want %d", got, want)
	}
}

func (f *fixture) refund(at time.Duration, spend store.Spend, want bool) {
	f.Helper()
	got, err := f.store.Refund(f.Context(), store.Refund{ID: spend.ID, SecretHash: spend.SecretHash, At: origin.Add(at)})
	if err != nil || got != want {
		f.Fatalf("a refund at %v gave %v, %v; want %v", at, got, err, want)
	}
}

// cleanUp gives the store a reason to remove what has expired, and adds two records.
func (f *fixture) cleanUp(at time.Duration) {
	f.Helper()
	f.admit(at, fixed("sweep", second, amount.Max))
}
