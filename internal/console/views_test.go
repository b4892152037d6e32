package console

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
)

func TestApproving(t *testing.T) {
	f := newFixture(t)
	const arguments = `{"z": 12345678901234567890123, "a": 1.10, "command": "ls && git push"}`
	path := "approvals/" + f.decide("run", arguments).ApprovalID
	if got := get[approval](f, path); got.Arguments != arguments || !slices.Equal(got.Commands, []string{"ls", "git push"}) {
		t.Errorf("got %+v", got)
	}
	for _, want := range []int{http.StatusOK, http.StatusConflict} {
		if got := f.call(http.MethodPost, path, `{"status":"approved"}`); got.status != want {
			t.Errorf("got %+v, want %d", got, want)
		}
	}
	if !f.decide("run", arguments).Allowed() || len(get[[]approval](f, "approvals")) != 0 {
		t.Error("the approval was not used")
	}
	if got := get[decisionPage](f, "decisions?verdict=allow").Records; len(got) != 1 || got[0].Approver != "owner" {
		t.Errorf("logged %+v", got)
	}
}

func TestARejectionsNoteReachesTheAgent(t *testing.T) {
	f := newFixture(t)
	f.call(http.MethodPost, "approvals/"+f.decide("pay", `{}`).ApprovalID, `{"status":"rejected","note":"Ask finance."}`)
	if got := f.decide("pay", `{}`); got.Verdict != pdp.Deny || !strings.Contains(got.Reason, "Ask finance.") {
		t.Errorf("got %+v", got)
	}
}

func TestQuotas(t *testing.T) {
	f := newFixture(t)
	f.decide("ping", `{}`)
	counts := get[usage](f, "usage?grant=default").Counts
	if len(counts) != 1 || counts[0].Used != "1" || counts[0].Max != "9000000000" {
		t.Fatalf("got %+v", counts)
	}
	if f.call(http.MethodDelete, "usage/"+counts[0].ID, ""); len(get[usage](f, "usage").Counts) != 0 {
		t.Error("the count was not reset")
	}
}

func TestThePlaygroundLeavesNoTrace(t *testing.T) {
	f := newFixture(t)
	for tool, want := range map[string]string{"ping": `"allow"`, "pay": `"approval_required"`} {
		if got := f.call(http.MethodPost, "explain", `{"tool":"`+tool+`"}`); !strings.Contains(got.body, want) {
			t.Errorf("%s: got %s", tool, got.body)
		}
	}
	if n := len(get[usage](f, "usage").Counts) + len(get[[]approval](f, "approvals")) + len(get[decisionPage](f, "decisions").Records); n > 0 {
		t.Errorf("it left %d things behind", n)
	}
}

func TestAPolicyIsListedOnceWithItsBindings(t *testing.T) {
	got := get[[]policy](newFixture(t), "policies")
	if len(got) != 1 || got[0].Source != testPolicy || !strings.Contains(got[0].Rego, "package ") ||
		fmt.Sprint(got[0].Bindings) != fmt.Sprint([]binding{{Grant: "ci"}, {Shadow: true}}) {
		t.Errorf("got %+v", got)
	}
}

func TestWithoutALogOrAPolicy(t *testing.T) {
	f := newFixture(t, func(o *Options) { o.LogFolder, o.Rules = "", nil })
	for path, method := range map[string]string{"decisions": "GET", "chart": "GET", "rule": "GET", "policies": "GET", "explain": "POST"} {
		if got := f.call(method, path, "{}"); got.status != http.StatusNotFound {
			t.Errorf("%s: got %+v", path, got)
		}
	}
}

func TestARecordLeadsToItsRule(t *testing.T) {
	f := newFixture(t)
	f.decide("pay", `{"amount":12345678901234567890123}`)
	r := get[decisionPage](f, "decisions?tool=pay").Records[0]
	if r.Arguments != `{"amount":12345678901234567890123}` {
		t.Errorf("logged %s", r.Arguments)
	}
	path := "rule?revision=" + r.PolicyRevision + "&rule="
	if got := get[trace](f, path+r.Rule); got.Line != 2 || got.Text != `"require_approval"` || got.FileText != testPolicy {
		t.Errorf("got %+v", got)
	}
	if got := get[trace](f, path+r.Rule+"&policy=twin.json"); got.File != "twin.json" || got.FileText != testPolicy {
		t.Errorf("a policy with the same text got %+v", got)
	}
	if got := get[trace](f, path+"preset/any/rule"); got.Missing == "" || got.FileText != testPolicy {
		t.Errorf("got %+v", got)
	}
}

func (f *fixture) write(r decisionlog.Record) {
	if err := f.log.Write(&r); err != nil {
		f.Fatal(err)
	}
}

func TestPagesNeitherSkipNorRepeat(t *testing.T) {
	f := newFixture(t)
	var want, got []string
	for i := range 3 * pageSize {
		id := fmt.Sprintf("%04d", i)
		f.write(decisionlog.Record{ID: id, Grant: "ci", Time: f.now().Add(time.Duration(i/7-100) * time.Second)})
		want = slices.Insert(want, 0, id)
	}
	form := url.Values{"grant": {"ci"}}
	for more := true; more; {
		page := get[decisionPage](f, "decisions?"+form.Encode())
		for _, r := range page.Records {
			got = append(got, r.ID)
			form.Set("last_id", r.ID)
			form.Set("last_time", r.Time.Format(time.RFC3339Nano))
		}
		f.write(decisionlog.Record{ID: "new", Grant: "ci", Time: f.now()})
		more = page.More
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
