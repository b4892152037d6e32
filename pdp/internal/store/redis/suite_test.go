//go:build e2e

package redis

import (
	"crypto/sha256"
	_ "embed"
	"log/slog"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/internal/testutil/redistest"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/internal/amount"
	"github.com/regent/regent/pdp/internal/store"
	"github.com/regent/regent/pdp/internal/store/storetest"
)

//go:embed testdata/clock.lua
var callersClock string

var quiet = slog.New(slog.DiscardHandler)

const expiresKeys = "The server expires whole keys by itself, five minutes after their window; "

var skipped = map[string]string{
	"only callers that were admitted are charged":      "A caller can give up while the reply is on its way. See TestCallersThatGiveUp.",
	"the store shrinks in bounded steps":               expiresKeys + "no call removes them. See TestStoreShrinksByItself.",
	"a full grant's expired entries are removed early": expiresKeys + "until then they stay, and do not count.",
	"a swept sliding entry does not free its span":     expiresKeys + "a single entry leaves only with its counter's next charge.",
	"a refusal does not move a counter's clock":        expiresKeys + "a jump forward sweeps a counter with or without a call.",
}

func TestSuite(t *testing.T) {
	redistest.Each(t, func(t *testing.T, program string) {
		storetest.Run(t, backend(redistest.Start(t, program), callersClock))
	})
}

func BenchmarkSpend(b *testing.B) {
	realTime := backend(redistest.Start(b, redistest.Valkey), clockLua)
	// On the server's clock, a long run has more than MaxEntries in one window.
	open := realTime.Open
	realTime.Open = func(tb testing.TB, _ int) *Store { return open(tb, math.MaxInt32) }
	storetest.Benchmark(b, realTime)
}

func backend(server *redistest.Server, clock string) storetest.Backend[*Store] {
	return storetest.Backend[*Store]{
		Tick: time.Microsecond,
		Skip: skipped,
		Open: func(tb testing.TB, capacity int) *Store {
			server.Do("FLUSHALL")
			s := openWith(tb, server.URL(), func(s *settings) { s.clock = clock })
			s.Capacity = capacity
			return s
		},
		Records: func(testing.TB, *Store) (n int) {
			for _, key := range keys(server, "*") {
				switch strings.Split(key, ":")[1] {
				case "count", "receipt":
					n++
				case "entries":
					n += int(must(server.Do("ZCARD", key).Int64()))
				}
			}
			return n
		},
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func keys(server *redistest.Server, pattern string) []string {
	return must(server.Do("KEYS", pattern).StringSlice())
}

func patient() settings {
	s := standard
	s.maxWait = redistest.Patience
	return s
}

func openWith(tb testing.TB, url string, changes ...func(*settings)) *Store {
	tb.Helper()
	settings := patient()
	for _, change := range changes {
		change(&settings)
	}
	s, err := open(url, quiet, settings)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { s.Close() })
	return s
}

// century is a window whose end no test meets.
const century = 100 * 365 * 24 * time.Hour

// spendOf charges 1 of 1,000 to a fixed and to a sliding counter.
func spendOf(id int, window time.Duration) store.Spend {
	spend := store.Spend{ID: strconv.Itoa(id), SecretHash: sha256.Sum256([]byte{byte(id)}), Grant: "ci", At: time.Now()}
	for _, sliding := range []bool{false, true} {
		counter := store.Counter{Name: "calls", Window: window, Sliding: sliding, Scope: "grant", Server: "billing", Grant: "ci"}
		spend.Charges = append(spend.Charges, store.Charge{Counter: counter, Amount: amount.One, Max: 1000 * amount.One})
	}
	return spend
}

// held makes a spend one that needs approval. Calls of one tool are identical.
func held(spend store.Spend, tool string, lifetime time.Duration) store.Spend {
	spend.Approval = &store.Approval{Key: sha256.Sum256([]byte(tool)), Approval: admin.Approval{
		ID: "a" + spend.ID, Status: admin.Pending, Grant: spend.Grant, Tool: tool,
		Arguments: []byte(`{"n": 1}`), Commands: []string{"git push"}, Created: spend.At, Expires: spend.At.Add(lifetime),
	}}
	return spend
}

func rulingOn(id string, status admin.Status, at time.Time) store.Ruling {
	return store.Ruling{Ruling: admin.Ruling{ID: id, Status: status, Approver: "ann"}, At: at, Expires: at.Add(2 * time.Hour)}
}

func refundOf(spend store.Spend) store.Refund {
	return store.Refund{ID: spend.ID, SecretHash: spend.SecretHash, At: spend.At}
}

func admit(t *testing.T, s *Store, spend store.Spend, wantUsed amount.Amount) store.Outcome {
	t.Helper()
	outcome, err := s.Spend(t.Context(), spend)
	if err != nil || !outcome.Admitted {
		t.Fatalf("spend %s gave %+v, %v", spend.ID, outcome, err)
	}
	for _, count := range outcome.Counts {
		if count.Used != wantUsed*amount.One {
			t.Fatalf("spend %s left %+v, want %d used", spend.ID, outcome.Counts, wantUsed)
		}
	}
	return outcome
}
