package console

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/pdp/engine"
)

func TestARowShowsTheStartOfItsCall(t *testing.T) {
	f := newFixture(t)
	want := map[string]string{
		f.decide("run", `{"command": "ls && git push"}`).ApprovalID:         "ls; git push",
		f.decide("pay", `{"amount": 12345678901234567890123}`).ApprovalID:   `{"amount":12345678901234567890123}`,
		f.decide("pay", `{"m":"`+strings.Repeat("é", 5000)+`"}`).ApprovalID: `{"m":"` + strings.Repeat("é", maxPreviewRunes-6) + "…",
	}
	for range 2 { // The second listing has them from the first.
		rows := get[[]listedApproval](f, "approvals")
		for _, row := range rows {
			if row.Preview != want[row.ID] {
				t.Errorf("got %q, want %q", row.Preview, want[row.ID])
			}
		}
		if len(rows) != len(want) {
			t.Errorf("got %d rows", len(rows))
		}
	}
	f.advance(engine.DefaultApprovalTTL)
	if get[[]listedApproval](f, "approvals"); len(*f.previews.Load()) > 0 {
		t.Error("arguments outlasted their requests")
	}
}

func TestUsedAndExpiredAreToldApart(t *testing.T) {
	f := newFixture(t)
	used, unused, ignored := f.decide("pay", `{"n":1}`).ApprovalID, f.decide("pay", `{"n":2}`).ApprovalID, f.decide("pay", `{"n":3}`).ApprovalID
	for _, id := range []string{used, unused} {
		f.call(http.MethodPost, "approvals/"+id, `{"status":"approved"}`)
	}
	f.decide("pay", `{"n":1}`)
	check := func(query string, want map[string]string) {
		t.Helper()
		for id, ending := range want {
			if got := get[struct{ Ending string }](f, "approvals/"+id+"/ending"+query).Ending; got != ending {
				t.Errorf("got %s, want %s", got, ending)
			}
		}
	}
	check("", map[string]string{used: "used", unused: "open", ignored: "open", "other": "unknown"})
	f.advance(2 * engine.DefaultApprovalTTL)
	for _, query := range []string{"", "?since=" + url.QueryEscape(f.began.Format(time.RFC3339))} {
		check(query, map[string]string{used: "used", unused: "expired", ignored: "expired"})
	}
}

func TestAReplicaDoesNotSayThatACallNeverRan(t *testing.T) {
	f := newFixture(t, func(o *Options) { o.Replica = "one" })
	id := f.decide("pay", `{}`).ApprovalID
	f.call(http.MethodPost, "approvals/"+id, `{"status":"approved"}`)
	f.advance(2 * engine.DefaultApprovalTTL)
	for query, want := range map[string]string{"": "over", "?since=" + url.QueryEscape(f.began.Format(time.RFC3339)): "expired"} {
		if got := get[struct{ Ending string }](f, "approvals/"+id+"/ending"+query).Ending; got != want {
			t.Errorf("got %s for %q, want %s", got, query, want)
		}
	}
}
