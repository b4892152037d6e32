package decisionlog

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"
)

// Trail is a [Reader] that has the events too. A [Folder] is one, and so is a server's log.
type Trail interface {
	Reader
	// Entries yields the records and events that match, merged, and ends after an error.
	Entries(ctx context.Context, query TrailQuery, order Order) iter.Seq2[Entry, error]
}

// Entry is a line of the log. One of its fields is set.
type Entry struct {
	Record *Record
	Event  *Event
}

// Position returns what entries are ordered by.
func (e Entry) Position() (at time.Time, id string) {
	if e.Event != nil {
		return e.Event.Time, e.Event.ID
	}
	return e.Record.Time, e.Record.ID
}

// Compare orders entries oldest first.
func (e Entry) Compare(other Entry) int {
	at, id := e.Position()
	otherAt, otherID := other.Position()
	return cmp.Or(at.Compare(otherAt), cmp.Compare(id, otherID))
}

// TrailQuery selects records and events. Its zero value selects all of both.
type TrailQuery struct {
	// Query applies to events too. They have no verdict, so one that asks for any finds none.
	Query
	NoRecords, NoEvents bool
	// Kinds, unless empty, leaves out the events of other kinds.
	Kinds []Kind
	// By selects what a person did, and the calls that their rulings decided.
	By string
	// TraceID selects what belongs to one trace.
	TraceID string
}

func (q *TrailQuery) wantsEvents() bool {
	return !q.NoEvents && len(q.Verdicts) == 0 && !q.ShadowRefuses
}

// Selects reports whether the query selects an entry.
func (q *TrailQuery) Selects(entry Entry) bool {
	if r := entry.Record; r != nil {
		return !q.NoRecords && q.Matches(r) && (is(q.By, r.Approver) || slices.Contains(r.Approvers, q.By)) && is(q.TraceID, r.TraceID)
	}
	e := entry.Event
	return q.wantsEvents() && q.spans(e.Time) && (len(q.Kinds) == 0 || slices.Contains(q.Kinds, e.Kind)) &&
		is(q.Grant, e.Grant) && is(q.Server, e.Server) && is(q.Tool, e.Tool) && (is(q.ID, e.ID) || q.ID == e.ApprovalID) &&
		is(q.By, e.By) && is(q.TraceID, e.TraceID)
}

// Entries implements [Trail].
func (f Folder) Entries(ctx context.Context, query TrailQuery, order Order) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		r := &reader{dir: string(f), filter: newFilter(query), backward: order == NewestFirst, offsets: map[string]int64{}}
		if order == Following {
			r.follow(ctx)(yield)
		} else {
			r.all(ctx)(yield)
		}
	}
}

// RecordsOf implements [Reader.Records] for a trail.
func RecordsOf(ctx context.Context, trail Trail, query Query, order Order) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for entry, err := range trail.Entries(ctx, TrailQuery{Query: query, NoEvents: true}, order) {
			if err != nil {
				entry.Record = &Record{}
			}
			if !yield(*entry.Record, err) {
				return
			}
		}
	}
}

// AsTrail returns a reader as a trail, which has no events unless it was one already.
func AsTrail(log Reader) Trail {
	if trail, isTrail := log.(Trail); isTrail {
		return trail
	}
	return recordsOnly{log}
}

type recordsOnly struct{ Reader }

func (r recordsOnly) Entries(ctx context.Context, query TrailQuery, order Order) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for record, err := range r.Records(ctx, query.Query, order) {
			if entry := (Entry{Record: &record}); (err != nil || query.Selects(entry)) && !yield(entry, err) {
				return
			}
		}
	}
}
