package store

import (
	"time"

	"github.com/regent/regent/pdp/admin"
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

func usage(tx Tx, query UsageQuery) ([]Usage, error) {
	at, err := instantOf(query.At)
	if err != nil {
		return nil, err
	}
	var all []Usage
	for _, state := range tx.LiveCounters(at, query.Grant, query.Limit) {
		if w := windowOf(tx, state, at); w.used > 0 {
			all = append(all, Usage{Counter: state.Counter, Count: w.count(), Max: state.Max})
		}
	}
	return all, nil
}

// reset deletes a counter. A counter's id is never used again, so a later
// refund finds nothing to take from.
func reset(tx Tx, counter Counter) error {
	state, found := tx.CounterOf(counter)
	if !found {
		return admin.ErrNotFound
	}
	for entry, more := tx.EntryAfter(state.ID, 0); more; entry, more = tx.EntryAfter(state.ID, entry.Expires) {
		tx.DeleteEntry(entry)
	}
	tx.DeleteCounter(state)
	return nil
}
