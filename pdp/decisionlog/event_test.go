package decisionlog

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/regent/regent/pdp"
)

// entries returns the id of each record, and the note of each event.
func entries(t *testing.T, dir string, query TrailQuery, order Order) (names []string) {
	t.Helper()
	for entry, err := range Folder(dir).Entries(t.Context(), query, order) {
		if must(t, err); entry.Event != nil {
			names = append(names, entry.Event.Note)
		} else {
			names = append(names, entry.Record.ID)
		}
	}
	return names
}

func TestEventsAreKeptApartFromRecords(t *testing.T) {
	dir := t.TempDir()
	w, ran := open(t, dir, Options{}), numbered(4)
	ran.Approver, ran.ApprovalID = "ann", "k"
	must(t, w.Write(numbered(1)), w.Write(ran),
		w.WriteEvent(&Event{Time: numbered(2).Time, Kind: Approved, By: "ann", Grant: "ci", ApprovalID: "k", Note: "yes"}),
		Folder(dir).WriteEvent(&Event{Time: numbered(5).Time, Kind: Rejected, By: "bob", Note: "no"}),
		w.WriteEvent(&Event{Time: numbered(3).Time, Kind: Refused, TraceID: "ab", Note: "who"}))

	wantIDs(t, dir, Query{}, "1", "4")
	wantIDs(t, dir, Query{ID: "k"}, "4")
	for _, test := range []struct {
		query TrailQuery
		want  string
	}{
		{TrailQuery{}, "1 yes who 4 no"},
		{TrailQuery{NoRecords: true}, "yes who no"},
		{TrailQuery{Kinds: []Kind{Rejected, Refused}}, "1 who 4 no"},
		{TrailQuery{By: "ann"}, "yes 4"},
		{TrailQuery{TraceID: "ab"}, "who"},
		{TrailQuery{Query: Query{ID: "k"}}, "yes 4"},
		{TrailQuery{Query: Query{Grant: "ci"}}, "1 yes 4"},
		{TrailQuery{Query: Query{Verdicts: []pdp.Verdict{pdp.Deny}}}, "1 4"},
		{TrailQuery{Query: Query{Since: numbered(2).Time, Until: ran.Time}}, "yes who"},
	} {
		backward := entries(t, dir, test.query, NewestFirst)
		slices.Reverse(backward)
		if got := entries(t, dir, test.query, OldestFirst); strings.Join(got, " ") != test.want || !slices.Equal(got, backward) {
			t.Errorf("%+v gave %q, and backward %q; want %s", test.query, got, backward, test.want)
		}
	}
}

func TestEventsOfManyWritersSurviveATornLine(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "events-v1-00000001.jsonl"), []byte(`{"v":1,"ti`), 0o600))
	var writers sync.WaitGroup
	for range 20 {
		writers.Go(func() {
			if err := Folder(dir).WriteEvent(&Event{Kind: Approved}); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if got := entries(t, dir, TrailQuery{}, OldestFirst); len(got) != 20 {
		t.Errorf("%d of 20 events were read", len(got))
	}
}

func TestFloodsDoNotPushOutRulings(t *testing.T) {
	const maxBytes = 64 << 10
	dir := t.TempDir()
	w := open(t, dir, Options{MaxBytes: maxBytes})
	for range 20 {
		must(t, w.WriteEvent(&Event{Kind: Approved}))
	}
	for n := range 1500 {
		must(t, w.Write(numbered(n)))
	}
	before := len(entries(t, dir, TrailQuery{NoEvents: true}, OldestFirst))
	for range 400 {
		must(t, w.WriteEvent(&Event{Kind: Refused, Cause: strings.Repeat("x", 200)}))
	}
	if rulings := entries(t, dir, TrailQuery{NoRecords: true, Kinds: []Kind{Approved}}, OldestFirst); len(rulings) != 20 {
		t.Errorf("%d of 20 rulings are left", len(rulings))
	}
	if after := len(entries(t, dir, TrailQuery{NoEvents: true}, OldestFirst)); before == 1500 || after < before*3/4 {
		t.Errorf("of 1500 records, %d were left before the refusals and %d after them", before, after)
	}
}

func TestOnlyAWriterRemovesOldEvents(t *testing.T) {
	dir, old := t.TempDir(), time.Now().Add(-2*DefaultMaxAge)
	must(t, Folder(dir).WriteEvent(&Event{Kind: Approved, Note: "old"}))
	must(t, os.Chtimes(logFiles(t, dir)[0], old, old), Folder(dir).WriteEvent(&Event{Kind: Approved, Note: "new"}))
	kept := entries(t, dir, TrailQuery{}, OldestFirst)
	must(t, open(t, dir, Options{}).Write(numbered(1)))
	left := entries(t, dir, TrailQuery{NoRecords: true}, OldestFirst)
	if cmp.Or(slices.Compare(kept, []string{"old", "new"}), slices.Compare(left, []string{"new"})) != 0 {
		t.Errorf("the folder kept %q, and a writer left %q", kept, left)
	}
}
