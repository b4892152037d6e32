package store

import (
	"context"
	"time"
)

// Rules is the operations of [Store] that every back end shares.
type Rules struct {
	// Transact is the back end's part. It runs work as if by itself, and returns nil
	// once its writes are kept. now is at, unless the store has a clock of its own.
	//
	// It may run work several times, at first on records that are only guessed to be
	// absent. The last run counts, and is the only one whose writes are kept.
	Transact func(ctx context.Context, at time.Time, work func(tx Tx, now time.Time)) error
	// Capacity, unless zero, replaces [MaxEntries], so that tests can reach it quickly.
	Capacity int
}

// Update runs an operation in one transaction, and returns its result once that is
// committed. The operation must have no effect outside tx. It may share the
// transaction with others, so it must not write if it refuses.
func Update[T any](ctx context.Context, r *Rules, at time.Time, operation func(tx Tx, now time.Time) (T, error)) (none T, err error) {
	if err := checkTime(at); err != nil {
		return none, err
	}
	var last struct {
		result  T
		refusal error
	}
	if err := r.Transact(ctx, at, func(tx Tx, now time.Time) { last.result, last.refusal = operation(tx, now) }); err != nil {
		return none, err
	}
	return last.result, last.refusal
}
