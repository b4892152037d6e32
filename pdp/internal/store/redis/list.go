package redis

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/regent/regent/pdp/internal/store"
)

const pageSize = 256

// list reads the records that an index names, a page at a time, so that decisions
// go on meanwhile. It stops once it has limit of them.
func list[T any](ctx context.Context, s *Store, at time.Time, index, pattern string, limit int, get func(tx *tx, member string) []T) ([]T, error) {
	var all []T
	seen := map[string]bool{} // A scan may give a member twice.
	for cursor := uint64(0); ; {
		pairs, next, err := s.client.ZScan(ctx, s.prefix+index, cursor, pattern, pageSize).Result()
		if err != nil {
			return nil, s.failure(ctx, err)
		}
		var page []T
		if err := s.submit(ctx, at, func(tx *tx) {
			page = nil
			for pair := range slices.Chunk(pairs, 2) {
				if !seen[pair[0]] {
					page = append(page, get(tx, pair[0])...)
				}
			}
		}); err != nil {
			return nil, err
		}
		if all = append(all, page...); next == 0 || len(all) >= limit {
			return all[:min(len(all), limit)], nil
		}
		for pair := range slices.Chunk(pairs, 2) {
			seen[pair[0]] = true
		}
		cursor = next
	}
}

// Approvals implements [store.Store].
func (s *Store) Approvals(ctx context.Context, at time.Time) ([]store.Approval, error) {
	all, err := list(ctx, s, at, "approvals", "*", math.MaxInt, func(tx *tx, key string) []store.Approval {
		if request, found := tx.approval(key); found && request.IsOpen(tx.now) {
			return []store.Approval{request}
		}
		return nil
	})
	slices.SortFunc(all, store.OldestFirst)
	return all, err
}

// Usage implements [store.Store].
func (s *Store) Usage(ctx context.Context, query store.UsageQuery) ([]store.Usage, error) {
	pattern := "*"
	if query.Grant != "" {
		pattern = "*" + grantTag(query.Grant) + "*"
	}
	return list(ctx, s, query.At, "counts", pattern, query.Limit, func(tx *tx, name string) []store.Usage {
		if state, found := tx.counterNamed(name); found && (query.Grant == "" || query.Grant == state.Counter.Grant) {
			return store.UsageOf(tx, []store.CounterState{state}, tx.now)
		}
		return nil
	})
}
