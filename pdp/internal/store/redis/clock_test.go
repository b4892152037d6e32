//go:build e2e

package redis

import (
	"errors"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/regent/regent/internal/testutil/redistest"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/internal/amount"
	"github.com/regent/regent/pdp/internal/store"
)

func TestOnlyTheServersClockCounts(t *testing.T) {
	redistest.Each(t, func(t *testing.T, program string) {
		server := redistest.Start(t, program)
		s, ctx := openWith(t, server.URL()), t.Context()
		start := must(server.Client.Time(ctx).Result())
		wantAfter := func(what string, got time.Time, d time.Duration) {
			t.Helper()
			if got = got.Add(-d); got.Before(start) || got.After(must(server.Client.Time(ctx).Result())) {
				t.Errorf("%s is %v after %v, which is not the server's time", what, d, got)
			}
		}
		behind, ahead := spendOf(1, century), spendOf(2, century)
		behind.At, ahead.At = time.Unix(1, 0), start.Add(century)
		admit(t, s, behind, 1)
		wantAfter("the window's end", time.Unix(0, 0).Add(century), admit(t, s, ahead, 2).Counts[0].ResetAfter)

		behind.ID = "3"
		opened := must(s.Spend(ctx, held(behind, "pay", time.Hour))).Approval
		wantAfter("Created", opened.Created, 0)
		wantAfter("Expires", opened.Expires, time.Hour)
		approved := must(s.ResolveApproval(ctx, rulingOn(opened.ID, admin.Approved, ahead.At)))
		wantAfter("the approval's end", approved.Expires, 2*time.Hour)
		withdrawal := rulingOn(opened.ID, admin.Rejected, ahead.At)
		withdrawal.Expires = approved.Expires
		if got := must(s.ResolveApproval(ctx, withdrawal)); !got.Expires.Equal(approved.Expires) {
			t.Errorf("withdrawing moved the end from %v to %v", approved.Expires, got.Expires)
		}
	})
}

func TestStoreShrinksByItself(t *testing.T) {
	redistest.Each(t, func(t *testing.T, program string) {
		server := redistest.Start(t, program)
		// What would expire after the refund period does so after a second.
		shortened := clockLua + `
			local exact = deadline
			deadline = function(t) return exact(t > now + REFUND_PERIOD / 2 and t - REFUND_PERIOD + 1e6 or t) end`
		s := openWith(t, server.URL(), func(s *settings) { s.clock, s.cleanupDelay = shortened, time.Millisecond })
		for i := range 20 {
			spend := spendOf(i, time.Second)
			spend.Grant, spend.Charges[0].Counter.Session = strconv.Itoa(i), strconv.Itoa(i)
			must(s.Spend(t.Context(), spend))
			must(s.Spend(t.Context(), held(spendOf(100+i, time.Second), spend.Grant, time.Second)))
			if i%2 == 0 {
				must(s.Refund(t.Context(), refundOf(spend)))
			}
		}
		redistest.Eventually(t, "only the lasting keys are left", func() bool {
			left := slices.DeleteFunc(keys(server, "*"), func(key string) bool { return key == "regent:floors" })
			slices.Sort(left)
			return slices.Equal(left, []string{"regent:counts", "regent:created", "regent:format"})
		})
		admit(t, s, spendOf(1000, time.Second), 1)
		if n := must(server.Do("ZCARD", "regent:counts").Int()); n != 2 {
			t.Errorf("after a charge the index has %d counters, want its own two", n)
		}
	})
}

// The suite uses small capacities. This reaches the real one, and lists it.
func TestMaxEntries(t *testing.T) {
	s := openWith(t, redistest.Start(t, redistest.Valkey).URL())
	const batch = 500
	for i := range store.MaxEntries / batch {
		spend := store.Spend{ID: strconv.Itoa(i), Grant: "ci", At: time.Now()}
		for j := range batch {
			counter := store.Counter{Window: century, Grant: strconv.Itoa(i), Session: strconv.Itoa(j)}
			spend.Charges = append(spend.Charges, store.Charge{Counter: counter, Amount: amount.One, Max: amount.One})
		}
		admit(t, s, spend, 1)
	}
	if _, err := s.Spend(t.Context(), spendOf(-1, century)); !errors.Is(err, store.ErrFull) {
		t.Errorf("one more gave %v", err)
	}
	for grant, want := range map[string]int{"": admin.MaxUsage, "7": batch, "none": 0} {
		if got := must(s.Usage(t.Context(), store.UsageQuery{Grant: grant, Limit: admin.MaxUsage})); len(got) != want {
			t.Errorf("the usage of %q has %d counters, want %d", grant, len(got), want)
		}
	}
}
