//go:build e2e

package redis

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/regent/regent/internal/testutil/redistest"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/internal/amount"
)

func TestLostRepliesChangeNoOutcome(t *testing.T) {
	redistest.Each(t, func(t *testing.T, program string) {
		relay := redistest.NewRelay(t, redistest.Start(t, program))
		s, ctx := openWith(t, relay.URL), t.Context()
		first := spendOf(1, century)
		steps := []func(){
			func() { admit(t, s, first, 1) },
			func() {
				if got := must(s.Spend(ctx, held(spendOf(2, century), "pay", time.Hour))); got.Admitted || got.Approval.ID != "a2" {
					t.Errorf("opening a request gave %+v", got)
				}
			},
			func() { must(s.ResolveApproval(ctx, rulingOn("a2", admin.Approved, time.Now()))) },
			func() {
				if used := admit(t, s, held(spendOf(3, century), "pay", time.Hour), 2).Approval; used.ID != "a2" || used.Approver != "ann" {
					t.Errorf("the spend used %+v", used)
				}
			},
			func() {
				if !must(s.Refund(ctx, refundOf(first))) || must(s.Refund(ctx, refundOf(first))) {
					t.Error("the refund did not succeed exactly once")
				}
			},
			func() { admit(t, s, spendOf(4, century), 2) },
			func() {
				if err := s.Reset(ctx, first.Charges[0].Counter); err != nil {
					t.Error(err)
				}
			},
		}
		for _, step := range steps {
			relay.LoseReply()
			step()
		}
		if left := must(s.Approvals(ctx, time.Now())); relay.Lost() != len(steps) || len(left) > 0 {
			t.Errorf("%d replies were lost, and the requests are %+v", relay.Lost(), left)
		}
	})
}

// Each fault would let a script's reads through, and stop one of its writes.
func TestFaultsLeaveNothingHalfCharged(t *testing.T) {
	held := defaultPrefix + "held:" + digest("ci")
	faults := map[string]struct{ start, end []any }{
		"OOM":        {[]any{"CONFIG", "SET", "maxmemory", "1"}, []any{"CONFIG", "SET", "maxmemory", "0"}},
		"NOREPLICAS": {[]any{"CONFIG", "SET", "min-replicas-to-write", "1"}, []any{"CONFIG", "SET", "min-replicas-to-write", "0"}},
		"NOPERM":     {[]any{"ACL", "SETUSER", "default", "-pexpireat"}, []any{"ACL", "SETUSER", "default", "+pexpireat"}},
		"WRONGTYPE":  {[]any{"SET", held, "text"}, []any{"DEL", held}},
	}
	redistest.Each(t, func(t *testing.T, program string) {
		server := redistest.Start(t, program)
		s := openWith(t, server.URL())
		for want, fault := range faults {
			server.Do("FLUSHALL")
			server.Do("SCRIPT", "FLUSH")
			admit(t, s, spendOf(1, century), 1)
			server.Do(fault.start...)
			before := dump(server)
			if outcome, err := s.Spend(t.Context(), spendOf(2, century)); outcome.Admitted || err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %+v, %v; want %s", outcome, err, want)
			}
			if !reflect.DeepEqual(dump(server), before) {
				t.Errorf("%s changed the store", want)
			}
			server.Do(fault.end...)
			admit(t, s, spendOf(3, century), 2)
		}
	})
}

func TestSpendThatFillsTheServerIsKeptWhole(t *testing.T) {
	redistest.Each(t, func(t *testing.T, program string) {
		server := redistest.Start(t, program, "maxmemory 3mb")
		s := openWith(t, server.URL())
		admitted := 0
		for ; admitted < 1000; admitted++ {
			spend := spendOf(admitted, century)
			ballast := spend.Charges[0]
			ballast.Counter.Session = spend.ID + strings.Repeat(" ", 20<<10)
			spend.Charges = append(spend.Charges[:1], ballast, spend.Charges[1])
			if _, err := s.Spend(t.Context(), spend); err != nil {
				if admitted == 0 || !strings.Contains(err.Error(), "OOM") {
					t.Fatalf("spend %d gave %v", admitted, err)
				}
				break
			}
		}
		server.Do("CONFIG", "SET", "maxmemory", "0")
		admit(t, s, spendOf(-1, century), amount.Amount(admitted+1))
	})
}

func TestDeadlineEndsTheWaitForAStalledServer(t *testing.T) {
	server := redistest.Start(t, redistest.Valkey)
	s := openWith(t, server.URL())
	server.Do("CLIENT", "PAUSE", time.Hour.Milliseconds(), "WRITE")
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if outcome, err := s.Spend(ctx, spendOf(1, century)); outcome.Admitted || !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %+v, %v", outcome, err)
	}
	server.Do("CLIENT", "UNPAUSE")
	admit(t, s, spendOf(1, century), 1)
}

func TestCallersThatGiveUp(t *testing.T) {
	s := openWith(t, redistest.Start(t, redistest.Valkey).URL())
	admit(t, s, spendOf(-1, century), 1)
	const callers = 300
	var admitted atomic.Int64
	var calling sync.WaitGroup
	for i := range callers {
		calling.Go(func() {
			ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i)*200*time.Microsecond)
			defer cancel()
			if outcome, _ := s.Spend(ctx, spendOf(i, century)); outcome.Admitted {
				admitted.Add(1)
			}
		})
	}
	calling.Wait()
	counts := must(s.Spend(t.Context(), spendOf(-2, century))).Counts
	if charged := int64(counts[0].Used/amount.One) - 2; charged < admitted.Load() || charged > callers || counts[0].Used != counts[1].Used {
		t.Errorf("%d were admitted, and the counts are %+v", admitted.Load(), counts)
	}
}

// An operator who ignores the warning loses counts, but is not left with errors.
func TestAnyKeyMayBeEvicted(t *testing.T) {
	server := redistest.Start(t, redistest.Valkey)
	s := openWith(t, server.URL())
	for _, kind := range []string{"count:", "counts", "entries", "held", "format", "receipt"} {
		server.Do("FLUSHALL")
		first := spendOf(1, time.Hour)
		admit(t, s, first, 1)
		for _, key := range keys(server, defaultPrefix+kind+"*") {
			server.Do("DEL", key)
		}
		must(s.Refund(t.Context(), refundOf(first)))
		for _, count := range must(s.Spend(t.Context(), spendOf(2, time.Hour))).Counts {
			if count.Used != amount.One && count.Used != 2*amount.One {
				t.Errorf("without %s the count is %+v", kind, count)
			}
		}
	}
}
