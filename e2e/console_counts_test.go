//go:build e2e && unix

package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
)

// writeRandomLog spreads records and events over forty days. Some are just inside each period
// and some just outside, but none so near its edge that it could cross while the test runs.
func writeRandomLog(t *testing.T, folder string) {
	random, now := rand.New(rand.NewPCG(1, 2)), time.Now()
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	log := must(decisionlog.Open(folder, decisionlog.Options{MaxFileBytes: 8 << 10}))
	defer log.Close()
	var ages []time.Duration
	for _, period := range []time.Duration{1, 24, 7 * 24, 30 * 24, 40 * 24} {
		for i := range time.Duration(20) {
			ages = append(ages, period*time.Hour+time.Second+i*time.Minute, period*time.Hour-20*time.Minute-i*time.Minute, time.Duration(random.Int64N(int64(period)))*time.Hour+i*time.Minute)
		}
	}
	slices.Sort(ages)
	for i, age := range slices.Backward(ages) {
		r := decisionlog.Record{
			Time: now.Add(-age).UTC(), ID: fmt.Sprint("d", i), Grant: pick("ci", "ops"), Server: pick("bank", "mail"), Tool: pick("pay", "read"),
			ApprovalID: pick("", "", "k1"), Approver: pick("", "ann"), TraceID: pick("", "", "ab12"),
			Outcome: decisionlog.Outcome{Verdict: pdp.Verdict(random.IntN(4)), Result: decisionlog.Change(pick("", "", "", "redacted"))},
		}
		for n := range random.IntN(3) {
			r.Shadow = append(r.Shadow, decisionlog.Outcome{Policy: fmt.Sprint(n), Verdict: pdp.Verdict(random.IntN(4))})
		}
		if check(t, log.Write(&r)); i%3 == 0 {
			check(t, log.WriteEvent(&decisionlog.Event{
				Time: r.Time, Kind: decisionlog.Kind(pick("approved", "rejected", "refused")), By: pick("ann", "bob"), Grant: r.Grant, ApprovalID: r.ApprovalID,
			}))
		}
	}
}

type countedChart struct {
	Since, Until string
	Steps        []struct {
		Since, Until string
		Counts       map[string]int
	}
	Shadow   struct{ Calls int }
	Complete bool
}

type loggedLine struct {
	ID, Time, Verdict string
	Shadow            []struct{ Verdict string }
}

func (c *consoleCaller) get(t *testing.T, path string, form url.Values, into any) {
	t.Helper()
	status, body := c.ask(t, http.MethodGet, path+"?"+form.Encode(), "", nil)
	if err := json.Unmarshal([]byte(body), into); err != nil || status != http.StatusOK {
		t.Fatalf("%s: got %d %s", form.Encode(), status, body)
	}
}

// listed returns the ids on every page of the list between two times, oldest first.
func (c *consoleCaller) listed(t *testing.T, filter, since, until string) (ids []string) {
	form := must(url.ParseQuery(filter))
	form.Set("since", since)
	form.Set("until", until)
	for more := true; more; {
		var page struct {
			Records []struct {
				loggedLine
				Event *loggedLine
			}
			More bool
		}
		c.get(t, "decisions", form, &page)
		for _, r := range page.Records {
			if r.Event != nil {
				r.loggedLine = *r.Event
			}
			ids = slices.Insert(ids, 0, r.ID)
			form.Set("last_id", r.ID)
			form.Set("last_time", r.Time)
		}
		more = page.More
	}
	return ids
}

func TestConsoleCountsEqualTheLogs(t *testing.T) {
	state := t.TempDir()
	writeRandomLog(t, filepath.Join(state, "log"))
	process := startConsoleProcess(t, exec.Command(binary, "console", "--state", "memory", "--log", filepath.Join(state, "log")))
	base, secret, _ := strings.Cut(strings.TrimSpace(process.await(t, &process.stdout, signInLink, 1)[0]), "#/sign-in/")
	console := &consoleCaller{client: http.DefaultClient, base: base}
	console.signIn(t, "link", secret)

	for filter, flags := range map[string]string{
		"": "", "grant=ci": "--grant ci", "server=bank": "--server bank", "tool=pay": "--tool pay", "verdict=deny": "--verdict deny",
		"shadow=on": "--shadow", "id=k1": "--id k1 --all", "trace=ab12": "--trace ab12", "show=events": "--events", "show=all": "--all",
		"kind=approved": "--kind approved", "by=ann": "--by ann", "by=ann&show=all": "--by ann --all", "by=ann&verdict=allow": "--by ann --verdict allow",
		"grant=ci&verdict=allow&shadow=on": "--grant ci --verdict allow --shadow",
	} {
		for period, since := range map[string]string{"1h": "1h", "24h": "24h", "7d": "7d", "30d": "30d", "all": "2000-01-01"} {
			var wantIDs []string
			want, got, wantShadow := map[string]int{}, map[string]int{}, 0
			for _, line := range logged[loggedLine](t, append(strings.Fields(flags), "--state", state, "--since", since)...) {
				if wantIDs = append(wantIDs, line.ID); line.Verdict == "" {
					line.Verdict = "event"
				}
				if want[line.Verdict]++; slices.ContainsFunc(line.Shadow, func(o struct{ Verdict string }) bool { return o.Verdict != "allow" }) {
					wantShadow++
				}
			}
			var chart countedChart
			for !chart.Complete {
				chart = countedChart{}
				console.get(t, "chart", must(url.ParseQuery(filter+"&period="+period)), &chart)
			}
			for i, step := range chart.Steps {
				inStep := 0
				for series, n := range step.Counts {
					got[series], inStep = got[series]+n, inStep+n
				}
				if i%20 == 0 && len(console.listed(t, filter, step.Since, step.Until)) != inStep {
					t.Errorf("%s over %s: a bar lists other entries than it counts: %v", filter, period, step)
				}
			}
			if fmt.Sprint(got) != fmt.Sprint(want) || chart.Shadow.Calls != wantShadow || len(want) == 0 {
				t.Errorf("%s over %s: the chart has %v and %d, and the log %v and %d", filter, period, got, chart.Shadow.Calls, want, wantShadow)
			}
			if ids := console.listed(t, filter, chart.Since, chart.Until); !slices.Equal(ids, wantIDs) {
				t.Errorf("%s over %s: the list has %v, and the log %v", filter, period, ids, wantIDs)
			}
		}
	}
}

func TestConsoleDecisions(t *testing.T) { runScenario(t, "decisions.mjs") }
