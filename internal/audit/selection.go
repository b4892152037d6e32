// Package audit reads the decision log back: it selects records, and replays them.
package audit

import (
	"cmp"
	"context"
	"iter"

	"github.com/regent/regent/pdp/decisionlog"
)

// Selection is the records that match a query.
type Selection struct {
	decisionlog.Query
	// Last, unless zero, keeps only so many of the newest.
	Last uint
}

// first returns the oldest record that Last keeps, or nil if it keeps all. Finding
// that first spares holding the others.
func (s Selection) first(ctx context.Context, log decisionlog.Reader) (*decisionlog.Record, error) {
	if s.Last == 0 {
		return nil, nil
	}
	left := s.Last
	for record, err := range log.Records(ctx, s.Query, decisionlog.NewestFirst) {
		if left--; left == 0 || err != nil {
			return &record, err
		}
	}
	return nil, nil
}

// Records yields those that match, from the oldest that Last keeps.
func (s Selection) Records(ctx context.Context, log decisionlog.Reader, order decisionlog.Order) iter.Seq2[decisionlog.Record, error] {
	return func(yield func(decisionlog.Record, error) bool) {
		first, err := s.first(ctx, log)
		if err != nil {
			yield(decisionlog.Record{}, err)
			return
		}
		if first != nil {
			s.Since = first.Time
		}
		for record, err := range log.Records(ctx, s.Query, order) {
			if (err != nil || !isBefore(&record, first)) && !yield(record, err) {
				return
			}
		}
	}
}

// isBefore reports whether a record comes before first, which may be nil.
func isBefore(record, first *decisionlog.Record) bool {
	return first != nil && cmp.Or(record.Time.Compare(first.Time), cmp.Compare(record.ID, first.ID)) < 0
}
