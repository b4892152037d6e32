//go:build e2e

package e2e

import (
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/regent/regent/internal/testutil/redistest"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

// The old primary of a planned failover takes writes for a while after its standby has left.
func TestRedisPlannedFailoverLosesNoCharge(t *testing.T) {
	redistest.Each(t, func(t *testing.T, program string) {
		t.Parallel()
		primary := redistest.Start(t, program)
		standby := redistest.Start(t, program, "replicaof 127.0.0.1 "+primary.Port)
		redistest.Eventually(t, "the standby is online", func() bool {
			return strings.Contains(primary.Client.Info(t.Context(), "replication").Val(), "state=online")
		})
		sentinel := redistest.StartSentinel(t, program, "main", primary)
		redistest.Eventually(t, "the Sentinel knows the standby", func() bool {
			return strings.Contains(fmt.Sprint(sentinel.Do("SENTINEL", "REPLICAS", "main").Val()), "master-link-status ok")
		})
		policy := must(engine.ParsePolicy("policy.json", []byte(`{"version": "1", "default": "deny", "tools": {
			"t": {"limits": [{"counter": "c", "window": "87600h", "max": 1000000}]}}}`)))
		e := must(engine.New(policy, engine.Options{
			State: "redis+sentinel://" + sentinel.Addr + "/main", Deadline: maxWait, Logger: slog.New(slog.DiscardHandler),
		}))
		defer e.Close()

		var admitted atomic.Int64
		var stopped atomic.Bool
		var callers sync.WaitGroup
		stop := func() { stopped.Store(true); callers.Wait() }
		defer stop()
		for range 4 {
			callers.Go(func() {
				for ; !stopped.Load(); time.Sleep(10 * time.Millisecond) {
					if e.Decide(t.Context(), pdp.Call{Tool: "t"}).Allowed() {
						admitted.Add(1)
					}
				}
			})
		}
		goesOn := func() {
			from := admitted.Load()
			redistest.Eventually(t, "calls are admitted", func() bool { return admitted.Load() > from+50 })
		}
		goesOn()
		redistest.Eventually(t, "the failover starts", func() bool { return sentinel.Client.Do(t.Context(), "SENTINEL", "FAILOVER", "main").Err() == nil })
		redistest.Eventually(t, "the failover ends", func() bool {
			return strings.Contains(fmt.Sprint(sentinel.Do("SENTINEL", "MASTER", "main").Val()), "port "+standby.Port)
		})
		goesOn()
		primary.Kill() // The loss of a standby stops nothing.
		goesOn()
		stop()
		if usage := must(e.Admin().Usage(t.Context(), "")); len(usage) != 1 || usage[0].Used.String() != fmt.Sprint(admitted.Load()) {
			t.Errorf("%d calls were admitted, and the usage is %+v", admitted.Load(), usage)
		}
	})
}
