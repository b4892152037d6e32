package budget

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestFairTakesHoldersInTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := NewFair(func(amount, _, total int64) bool { return total+amount <= 1 })
		first, _ := f.Take(t.Context(), "a", 1, 0)
		var order strings.Builder
		for holder := range strings.SplitSeq("aaaabbc", "") {
			go func() {
				if share, err := f.Take(t.Context(), holder, 1, time.Hour); err == nil {
					order.WriteString(holder)
					share.Release()
				}
			}()
			synctest.Wait()
		}
		first.Release()
		if synctest.Wait(); order.String() != "abcabaa" || len(f.held)+len(f.waiting) > 0 {
			t.Errorf("served %s, and left %v and %v", &order, f.held, f.waiting)
		}
	})
}

func TestFairGoesOnWhenARequestGivesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := NewFair(func(amount, _, total int64) bool { return total+amount <= 3 })
		_, _ = f.Take(t.Context(), "a", 1, 0)
		go func() {
			if _, err := f.Take(t.Context(), "b", 3, time.Second); !errors.Is(err, ErrOverloaded) {
				t.Errorf("a request that never fitted gave %v", err)
			}
		}()
		synctest.Wait()
		began := time.Now()
		if _, err := f.Take(t.Context(), "a", 1, time.Hour); err != nil || time.Since(began) != time.Second {
			t.Errorf("the request behind it gave %v after %s", err, time.Since(began))
		}
	})
}
