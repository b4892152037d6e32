// Package budget bounds the memory that requests in flight may hold. A request
// that does not fit waits briefly, so that a burst is served, and is then denied.
package budget

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/semaphore"
)

// ErrOverloaded says that not enough memory came free in time.
var ErrOverloaded = errors.New("the decision service is overloaded, past its limit on work in flight; try again shortly")

// Budget is a number of bytes, handed out first come, first served. It is safe for
// concurrent use.
type Budget struct {
	size int64
	free *semaphore.Weighted
}

// New returns a budget of size bytes.
func New(size int64) *Budget { return &Budget{size, semaphore.NewWeighted(size)} }

// Take reserves bytes, or fails with [ErrOverloaded] once maxWait or ctx runs
// out. A request for more than the whole budget runs when no other is running.
func (b *Budget) Take(ctx context.Context, bytes int64, maxWait time.Duration) (Share, error) {
	bytes = min(bytes, b.size)
	if bytes > 0 && !b.free.TryAcquire(bytes) {
		ctx, cancel := context.WithTimeout(ctx, maxWait)
		defer cancel()
		if b.free.Acquire(ctx, bytes) != nil {
			return Share{}, ErrOverloaded
		}
	}
	return Share{b, bytes}, nil
}

// Share is what one request has reserved. The zero value holds nothing.
type Share struct {
	budget *Budget
	bytes  int64
}

// Shrink gives back all but bytes.
func (s *Share) Shrink(bytes int64) {
	if s.bytes > bytes {
		s.budget.free.Release(s.bytes - bytes)
		s.bytes = bytes
	}
}

// Release gives back all that is left.
func (s *Share) Release() { s.Shrink(0) }
