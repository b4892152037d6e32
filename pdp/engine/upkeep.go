package engine

import (
	"context"
	"sync"
	"time"
)

const (
	upkeepInterval = time.Second
	// briefUpkeep bounds how long a store that is locked or down delays an exit or a reload.
	briefUpkeep = 200 * time.Millisecond
)

// startUpkeep runs chores every second, and once more when it is stopped, for a
// process that is soon over.
func startUpkeep(chores func(context.Context)) (stop func()) {
	running, cancel := context.WithCancel(context.Background())
	run := func(ctx context.Context, limit time.Duration) {
		ctx, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		chores(ctx)
	}
	var ticking sync.WaitGroup
	ticking.Go(func() {
		for {
			select {
			case <-running.Done():
				return
			case <-time.After(upkeepInterval):
				run(running, upkeepInterval)
			}
		}
	})
	return sync.OnceFunc(func() {
		cancel()
		ticking.Wait()
		run(context.Background(), briefUpkeep)
	})
}

func (e *Engine) hasUpkeep() bool { return e.options.State != "" && e.options.State != StateMemory }

// upkeep does what must not wait for a call. What fails is tried again the next time,
// and calls and metrics report a failing store.
func (e *Engine) upkeep(ctx context.Context) {
	_ = e.payDebts(ctx)
	if e.store.Erase(ctx, e.options.Now()) == nil {
		e.review(ctx)
	}
}

// review removes the requests that the policies have outdated, once for each set of them.
func (e *Engine) review(ctx context.Context) {
	if roster := e.roster.Load(); roster != nil && e.withdrawLapsed(ctx, *roster) == nil {
		e.roster.CompareAndSwap(roster, nil)
	}
	if current := e.current.Load(); e.reviewed.Load() != current {
		if _, err := e.removeOutdated(ctx, current.policies.enforced()); err == nil {
			e.reviewed.Store(current)
		}
	}
}
