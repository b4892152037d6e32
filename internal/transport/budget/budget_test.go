package budget_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/regent/regent/internal/transport/budget"
)

func TestBurstWaitsAndOverloadIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := budget.New(10)
		all, err := b.Take(t.Context(), 1000, 0)
		if err != nil {
			t.Fatalf("a request for more than there is must run alone: %v", err)
		}
		began := time.Now()
		if _, err := b.Take(t.Context(), 1, time.Second); !errors.Is(err, budget.ErrOverloaded) || time.Since(began) != time.Second {
			t.Errorf("with none free: got %v after %v", err, time.Since(began))
		}
		time.AfterFunc(time.Second/2, func() { all.Shrink(4) })
		if _, err := b.Take(t.Context(), 6, time.Second); err != nil {
			t.Errorf("with memory that came free in time: %v", err)
		}
		if _, err := b.Take(t.Context(), 1, time.Second); err == nil {
			t.Error("more was lent than there is")
		}
	})
}

func TestReadBody(t *testing.T) {
	const limit = 3 * budget.SmallBytes
	for _, size := range []int{0, budget.SmallBytes, budget.SmallBytes + 1, limit, limit + 1, 2 * limit} {
		for _, declared := range []int64{int64(size), -1} {
			sent := strings.NewReader(strings.Repeat("x", size))
			r := httptest.NewRequest(http.MethodPost, "/", sent)
			r.ContentLength = declared
			body, share, err := budget.ReadBody(r, limit)
			if err != nil || len(body) != min(size, limit+1) || sent.Len() > 0 {
				t.Errorf("%d bytes, declared as %d: got %d, left %d, %v", size, declared, len(body), sent.Len(), err)
			}
			share.Release()
		}
	}

	all, err := budget.Admit(t.Context(), budget.Capacity)
	if err != nil {
		t.Fatalf("some memory was not given back: %v", err)
	}
	defer all.Release()
	for size, want := range map[int]error{budget.SmallBytes: nil, limit: budget.ErrOverloaded} {
		r := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(strings.Repeat("x", size)))
		_, _, err := budget.ReadBody(r, limit)
		if left, _ := io.ReadAll(r.Body); !errors.Is(err, want) || len(left) > 0 {
			t.Errorf("%d bytes with none free: got %v and left %d, want %v", size, err, len(left), want)
		}
	}
}
