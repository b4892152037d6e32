package budget

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Fair shares something between holders. Of those who wait, the one that holds least
// goes first, and each one's own requests go in order. It is safe for concurrent use.
type Fair struct {
	fits func(amount, held, total int64) bool

	mu    sync.Mutex
	total int64
	// Neither map has an entry for nothing.
	held    map[string]int64
	waiting map[string][]*waiter
	tickets int64
}

type waiter struct {
	amount, ticket int64
	served         chan struct{}
}

// NewFair takes the test of whether an amount may be given to one who holds held, while
// total is held in all.
func NewFair(fits func(amount, held, total int64) bool) *Fair {
	return &Fair{fits: fits, held: map[string]int64{}, waiting: map[string][]*waiter{}}
}

// FairShare is what one request has reserved. The zero value holds nothing.
type FairShare struct {
	from   *Fair
	holder string
	amount int64
}

// Take reserves an amount, or fails with [ErrOverloaded] once maxWait or ctx runs out.
func (f *Fair) Take(ctx context.Context, holder string, amount int64, maxWait time.Duration) (FairShare, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	share := FairShare{f, holder, amount}
	if len(f.waiting) == 0 && f.fits(amount, f.held[holder], f.total) {
		f.add(holder, amount)
		return share, nil
	}
	f.tickets++
	w := &waiter{amount, f.tickets, make(chan struct{})}
	f.waiting[holder] = append(f.waiting[holder], w)
	f.serve()

	f.mu.Unlock()
	timeout := time.NewTimer(maxWait)
	select {
	case <-w.served:
	case <-timeout.C:
	case <-ctx.Done():
	}
	timeout.Stop()
	f.mu.Lock()

	select {
	case <-w.served:
		return share, nil
	default:
		f.dequeue(holder, slices.Index(f.waiting[holder], w))
		f.serve()
		return FairShare{}, ErrOverloaded
	}
}

// Release gives the share back. Call it once.
func (s FairShare) Release() {
	if f := s.from; f != nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.add(s.holder, -s.amount)
		f.serve()
	}
}

// serve stops at the first request that does not fit, so that small ones cannot starve it.
func (f *Fair) serve() {
	for len(f.waiting) > 0 {
		var next *waiter
		var holder string
		for name, queue := range f.waiting {
			if more := f.held[name] - f.held[holder]; next == nil || more < 0 || more == 0 && queue[0].ticket < next.ticket {
				next, holder = queue[0], name
			}
		}
		if !f.fits(next.amount, f.held[holder], f.total) {
			return
		}
		f.add(holder, next.amount)
		f.dequeue(holder, 0)
		close(next.served)
		if queue := f.waiting[holder]; len(queue) > 0 { // Among equals, it now goes last.
			f.tickets++
			queue[0].ticket = f.tickets
		}
	}
}

func (f *Fair) add(holder string, amount int64) {
	f.total += amount
	if f.held[holder] += amount; f.held[holder] == 0 {
		delete(f.held, holder)
	}
}

func (f *Fair) dequeue(holder string, i int) {
	if f.waiting[holder] = slices.Delete(f.waiting[holder], i, i+1); len(f.waiting[holder]) == 0 {
		delete(f.waiting, holder)
	}
}
