// Package audit reads the decision log back: it selects records, and replays them.
package audit

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/regent/regent/pdp/decisionlog"
)

// Selection is what a person asks of the log, on the command line or in the console.
type Selection struct {
	decisionlog.Query
	// Events takes events in place of decisions, as Kinds does, and By unless a verdict is asked
	// for. All takes both.
	Events, All bool
	Kinds       []decisionlog.Kind
	By, TraceID string
	// Last, unless zero, keeps only so many of the newest.
	Last uint
}

// AddKinds takes the names of kinds of event, between commas.
func (s *Selection) AddKinds(text string) error {
	for name := range strings.SplitSeq(text, ",") {
		kind := decisionlog.Kind(strings.TrimSpace(name))
		if !slices.Contains(decisionlog.Kinds, kind) {
			return fmt.Errorf("the kinds are %s", strings.ReplaceAll(strings.Trim(fmt.Sprint(decisionlog.Kinds), "[]"), " ", ", "))
		}
		s.Kinds = append(s.Kinds, kind)
	}
	return nil
}

// WithRulings adds events to a search for an id, so that a person sees a request's whole story.
func (s Selection) WithRulings() Selection {
	s.All = s.All || s.ID != "" && s.TrailQuery().NoEvents
	return s
}

// TrailQuery returns all of the selection but Last.
func (s Selection) TrailQuery() decisionlog.TrailQuery {
	events := s.Events || len(s.Kinds) > 0 || s.By != "" && len(s.Verdicts) == 0 && !s.ShadowRefuses
	return decisionlog.TrailQuery{Query: s.Query, NoRecords: events && !s.All, NoEvents: !events && !s.All, Kinds: s.Kinds, By: s.By, TraceID: s.TraceID}
}

// first returns the oldest entry that Last keeps, or nil if it keeps all. Finding
// that first spares holding the others.
func (s Selection) first(ctx context.Context, log decisionlog.Trail) (*decisionlog.Entry, error) {
	if s.Last == 0 {
		return nil, nil
	}
	left := s.Last
	for entry, err := range log.Entries(ctx, s.TrailQuery(), decisionlog.NewestFirst) {
		if left--; left == 0 || err != nil {
			return &entry, err
		}
	}
	return nil, nil
}

// Entries yields those that match, from the oldest that Last keeps.
func (s Selection) Entries(ctx context.Context, log decisionlog.Trail, order decisionlog.Order) iter.Seq2[decisionlog.Entry, error] {
	return func(yield func(decisionlog.Entry, error) bool) {
		first, err := s.first(ctx, log)
		if err != nil {
			yield(decisionlog.Entry{}, err)
			return
		}
		if first != nil {
			s.Since, _ = first.Position()
		}
		for entry, err := range log.Entries(ctx, s.TrailQuery(), order) {
			if (err != nil || !isBefore(entry, first)) && !yield(entry, err) {
				return
			}
		}
	}
}

// isBefore reports whether an entry comes before first, which may be nil.
func isBefore(entry decisionlog.Entry, first *decisionlog.Entry) bool {
	return first != nil && entry.Compare(*first) < 0
}
