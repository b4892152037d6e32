package store

import (
	"time"

	"github.com/regent/regent/pdp/internal/amount"
)

// UsageQuery selects up to Limit counters that are in use.
type UsageQuery struct {
	At    time.Time
	Limit int
	// Grant, unless empty, selects the counters whose Grant it is.
	Grant string
}

// Usage is the state of a counter that is in use.
type Usage struct {
	Counter Counter
	Count
	// Max is that of the latest charge.
	Max amount.Amount
}

// UsageOf describes those of some counters that are in use.
func UsageOf(tx Tx, states []CounterState, now time.Time) (all []Usage) {
	for _, state := range states {
		if w := windowOf(tx, state, InstantOf(now)); w.used > 0 {
			all = append(all, Usage{Counter: state.Counter, Count: w.count(), Max: state.Max})
		}
	}
	return all
}
