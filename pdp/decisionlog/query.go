package decisionlog

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/regent/regent/pdp"
)

// Query selects records. Its zero value selects all.
type Query struct {
	// Since is inclusive, and Until is not.
	Since, Until        time.Time
	Grant, Server, Tool string
	Verdicts            []pdp.Verdict
	// ID is a decision's id or an approval's.
	ID string
	// ShadowRefuses selects the calls that a shadow policy would have refused.
	ShadowRefuses bool
}

// Matches reports whether the query selects a record.
func (q *Query) Matches(r *Record) bool {
	return q.spans(r.Time) &&
		is(q.Grant, r.Grant) && is(q.Server, r.Server) && is(q.Tool, r.Tool) && (is(q.ID, r.ID) || q.ID == r.ApprovalID || slices.Contains(r.StandingApprovals, q.ID)) &&
		(len(q.Verdicts) == 0 || slices.Contains(q.Verdicts, r.Verdict)) && (!q.ShadowRefuses || r.ShadowRefuses())
}

func is(want, got string) bool { return want == "" || want == got }

func (q *Query) spans(at time.Time) bool {
	return !at.Before(q.Since) && (q.Until.IsZero() || at.Before(q.Until))
}

// filter is a query that can pass over most lines without decoding them.
type filter struct {
	TrailQuery
	// needles are in every line that matches.
	needles [][]byte
}

func newFilter(q TrailQuery) *filter {
	texts := []string{q.Grant, q.Server, q.Tool, q.ID, q.TraceID}
	if len(q.Verdicts) == 1 {
		texts = append(texts, q.Verdicts[0].String())
	}
	if q.ShadowRefuses {
		texts = append(texts, "shadow")
	}
	f := &filter{TrailQuery: q}
	for _, text := range texts {
		if text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
			f.needles = append(f.needles, []byte(`"`+text+`"`))
		}
	}
	return f
}

// rulesOutTime goes by the start of a line, if that is as a [Writer] writes it.
func (f *filter) rulesOutTime(line []byte) bool {
	rest, usual := bytes.CutPrefix(line, []byte(`{"v":1,"time":"`))
	if !usual || f.Since.IsZero() && f.Until.IsZero() {
		return false
	}
	var at time.Time
	stamp, _, _ := bytes.Cut(rest, []byte(`"`))
	return at.UnmarshalText(stamp) == nil && !f.spans(at)
}

// read reports false for a line that is torn or does not match.
func (f *filter) read(line []byte, isEvent bool) (entry Entry, matches bool, err error) {
	for _, needle := range f.needles {
		if !bytes.Contains(line, needle) {
			return Entry{}, false, nil
		}
	}
	if f.rulesOutTime(line) {
		return Entry{}, false, nil
	}
	var whole bool
	if isEvent {
		entry.Event = new(Event)
		whole, err = decode(line, entry.Event, &entry.Event.Version)
	} else {
		entry.Record = new(Record)
		whole, err = decode(line, entry.Record, &entry.Record.Version)
	}
	return entry, whole && f.Selects(entry), err
}
