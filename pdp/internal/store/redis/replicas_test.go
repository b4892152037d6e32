//go:build e2e

package redis

import (
	"context"
	"math/rand/v2"
	"reflect"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/regent/regent/internal/testutil/redistest"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/internal/amount"
	"github.com/regent/regent/pdp/internal/store"
	"github.com/regent/regent/pdp/internal/store/memory"
)

// race makes n attempts at once over four replicas, and counts those that return true.
func race(t *testing.T, server *redistest.Server, n int, attempt func(s *Store, i int) bool) int {
	replicas := []*Store{openWith(t, server.URL()), openWith(t, server.URL()), openWith(t, server.URL()), openWith(t, server.URL())}
	var passed atomic.Int32
	var racing sync.WaitGroup
	for i := range n {
		racing.Go(func() {
			if attempt(replicas[i%len(replicas)], i) {
				passed.Add(1)
			}
		})
	}
	racing.Wait()
	return int(passed.Load())
}

func TestReplicasShareLimitsAndApprovals(t *testing.T) {
	redistest.Each(t, func(t *testing.T, program string) {
		server := redistest.Start(t, program)
		s, ctx := openWith(t, server.URL()), t.Context()
		must(s.Spend(ctx, held(spendOf(-1, century), "pay", time.Hour)))
		must(s.ResolveApproval(ctx, rulingOn("a-1", admin.Approved, time.Now())))
		if n := race(t, server, 50, func(s *Store, i int) bool {
			return must(s.Spend(ctx, held(spendOf(-2-i, century), "pay", time.Hour))).Admitted
		}); n != 1 || len(must(s.Approvals(ctx, time.Now()))) != 1 {
			t.Errorf("%d retries passed, and the requests are %+v", n, must(s.Approvals(ctx, time.Now())))
		}
		if n := race(t, server, 1500, func(s *Store, i int) bool { return must(s.Spend(ctx, spendOf(i, century))).Admitted }); n != 999 {
			t.Errorf("%d were admitted, want the 999 that were left", n)
		}
		if n := race(t, server, 3000, func(s *Store, i int) bool { return must(s.Refund(ctx, refundOf(spendOf(i/2, century)))) }); n != 999 {
			t.Errorf("%d were refunded, want 999", n)
		}
		admit(t, s, spendOf(5000, century), 2)
	})
}

// beforeRequest is a hook that runs before each command of a client.
type beforeRequest func()

func (beforeRequest) DialHook(next goredis.DialHook) goredis.DialHook { return next }

func (beforeRequest) ProcessPipelineHook(next goredis.ProcessPipelineHook) goredis.ProcessPipelineHook {
	return next
}

func (before beforeRequest) ProcessHook(next goredis.ProcessHook) goredis.ProcessHook {
	return func(ctx context.Context, cmd goredis.Cmder) error {
		before()
		return next(ctx, cmd)
	}
}

// The near replica spends before every request of the far one, unless it is made to
// wait. The clock stands still, so no claim lapses.
func TestFarReplicaGetsItsTurn(t *testing.T) {
	redistest.Each(t, func(t *testing.T, program string) {
		server := redistest.Start(t, program)
		near, far := openWith(t, server.URL(), onCallersClock), openWith(t, server.URL(), onCallersClock)
		admit(t, near, fixtureSpend(0, 0, time.Hour), 1)
		var spending sync.WaitGroup
		requests, idle := 0, make(chan bool, 1)
		idle <- true
		far.client.AddHook(beforeRequest(func() {
			if requests++; requests > 3 {
				t.Error("the far replica lost more than once")
				return
			}
			spend := fixtureSpend(requests, 0, time.Hour)
			<-idle
			spending.Go(func() {
				must(near.Spend(t.Context(), spend))
				idle <- true
			})
			redistest.Eventually(t, "the near replica spends or waits", func() bool {
				return len(idle) > 0 || must(server.Do("HEXISTS", defaultPrefix+"turns", near.replica).Bool())
			})
		}))
		// The tests' clock cannot order claims that are made at one instant.
		far.replica = "0"
		admit(t, far, fixtureSpend(100, 0, time.Hour), 4)
		spending.Wait()
		admit(t, near, fixtureSpend(101, 0, time.Hour), 6)
	})
}

func TestClaimOfAStoppedReplicaLapses(t *testing.T) {
	server := redistest.Start(t, redistest.Valkey)
	s, spend := openWith(t, server.URL()), spendOf(1, century)
	name, _ := nameOf(spend.Charges[0].Counter)
	now := must(server.Client.Time(t.Context()).Result()).UnixMicro()
	server.Do("HSET", defaultPrefix+"turns", "stopped", pack(map[string]any{"since": now, "seen": now, "keys": map[string]bool{"count:" + name: true}}))
	admit(t, s, spend, 1)
}

// within returns rules whose operations join a transaction.
func within(tx *tx) *store.Rules {
	return &store.Rules{Transact: func(_ context.Context, _ time.Time, work func(store.Tx, time.Time)) error {
		work(tx, tx.now)
		return nil
	}}
}

// Each operation of a batch must see the writes of those before it, as if they were committed.
func TestBatchAgreesWithMemory(t *testing.T) {
	redistest.Each(t, func(t *testing.T, program string) {
		s, model := openWith(t, redistest.Start(t, program).URL(), onCallersClock), memory.New()
		r, ctx, id := rand.New(rand.NewPCG(1, 0)), t.Context(), 0
		model.Capacity = 8
		for round := range 150 {
			offset := time.Duration(round) * time.Second
			var steps []func(*store.Rules) []any
			for range 1 + r.IntN(8) {
				id++
				spend, earlier := fixtureSpend(id, offset, 8*time.Second), fixtureSpend(id-r.IntN(12), offset, time.Second)
				spend.Charges[1].Amount, spend.Charges[1].Max = amount.Amount(1+r.IntN(5))*amount.One, 25*amount.One
				kind, tool := r.IntN(20), strconv.Itoa(r.IntN(2))
				steps = append(steps, func(rules *store.Rules) []any {
					var result any
					var err error
					switch {
					case kind == 0:
						err = rules.Reset(ctx, spend.Charges[1].Counter)
					case kind < 6:
						result, err = rules.Refund(ctx, refundOf(earlier))
					case kind < 10:
						result, err = rules.ResolveApproval(ctx, rulingOn("a"+earlier.ID, admin.Approved, spend.At))
					case kind < 13:
						result, err = rules.Spend(ctx, held(spend, tool, 3*time.Second))
					default:
						result, err = rules.Spend(ctx, spend)
					}
					return []any{result, err}
				})
			}
			run := func(rules *store.Rules) (results [][]any) {
				for _, step := range steps {
					results = append(results, step(rules))
				}
				return results
			}
			var got [][]any
			err := s.submit(ctx, fixtureTime.Add(offset), func(tx *tx) {
				rules := within(tx)
				rules.Capacity = model.Capacity
				got = run(rules)
			})
			if want := run(&model.Rules); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("round %d gave %+v, %v; want %+v", round, got, err, want)
			}
		}
	})
}

func TestFailureOfOneJobSparesItsBatch(t *testing.T) {
	server := redistest.Start(t, redistest.Valkey)
	server.Do("SET", defaultPrefix+"receipt:"+digest("0"), "damaged")
	server.Do("HSET", defaultPrefix+"receipt:"+digest("1"), "of another", "type")
	if n := race(t, server, 200, func(s *Store, i int) bool {
		outcome, _ := s.Spend(t.Context(), spendOf(i, century))
		return outcome.Admitted
	}); n != 198 {
		t.Errorf("%d were admitted, want 198", n)
	}
}

// A kind of memory that the script has never heard of is as atomic as quota, and
// changes with it. Here a call uses up one value of many, and leaves a record.
func TestAnotherKindOfMemoryNeedsNoLua(t *testing.T) {
	redistest.Each(t, func(t *testing.T, program string) {
		server := redistest.Start(t, program)
		s, ctx, expires := openWith(t, server.URL()), t.Context(), time.Now().Add(time.Hour).UnixMicro()
		if err := s.submit(ctx, time.Now(), func(tx *tx) {
			for i := tx.countLive("values"); i < 10_000; i++ {
				tx.move("values", strconv.Itoa(i), 0, expires)
			}
		}); err != nil {
			t.Fatal(err)
		}
		passed := race(t, server, 50, func(s *Store, i int) (admitted bool) {
			return s.submit(ctx, time.Now(), func(tx *tx) {
				_, used := get[int](tx, "user")
				if admitted = !used && tx.number("ZSCORE", "values", "7") > 0; admitted {
					tx.move("values", "7", expires, 0)
					tx.set("user", i, expires)
					must(within(tx).Spend(ctx, spendOf(i, century)))
				}
			}) == nil && admitted
		})
		if left := must(server.Do("ZCARD", defaultPrefix+"values").Int()); passed != 1 || left != 9999 {
			t.Errorf("%d passed, and %d values are left", passed, left)
		}
		admit(t, s, spendOf(-1, century), 2)
	})
}
