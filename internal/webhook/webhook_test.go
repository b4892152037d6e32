package webhook

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/regent/regent/pdp/admin"
)

const address, secret = "https://hooks.invalid/secret-path", "secret-key"

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// start returns a sender that reaches nothing but receiver, and its log.
func start(t *testing.T, receiver transport) (*Sender, *bytes.Buffer) {
	var log bytes.Buffer
	s, err := Start(address, secret, slog.New(slog.NewTextHandler(&log, nil)))
	if err != nil {
		t.Fatal(err)
	}
	s.client.Transport = receiver
	return s, &log
}

func TestDelivery(t *testing.T) {
	const broken = 0
	for _, test := range []struct {
		statuses []int
		logged   string
	}{
		{[]int{200}, ""},
		{[]int{broken, 503, 429, 204}, ""},
		{[]int{500, 500, 500, broken}, "could not be reached"},
		{[]int{404}, "status 404"},
		{[]int{307}, "status 307"},
	} {
		synctest.Test(t, func(t *testing.T) {
			attempts := 0
			s, log := start(t, func(r *http.Request) (*http.Response, error) {
				body, _ := io.ReadAll(r.Body)
				mac := hmac.New(sha256.New, []byte(secret))
				fmt.Fprintf(mac, "%d.%s", time.Now().Unix(), body)
				if r.Header.Get("Regent-Signature") != fmt.Sprintf("v1=%x", mac.Sum(nil)) || r.Header.Get("Regent-Timestamp") != fmt.Sprint(time.Now().Unix()) {
					t.Errorf("the headers are %v", r.Header)
				}
				attempts++
				if status := test.statuses[min(attempts, len(test.statuses))-1]; status != broken {
					return &http.Response{StatusCode: status, Header: http.Header{"Location": {"/elsewhere"}}, Body: http.NoBody}, nil
				}
				return nil, errors.New(address)
			})
			s.Announce(admin.Approval{ID: "a1"})
			s.Stop(time.Hour)
			if got := log.String(); attempts != len(test.statuses) || !strings.Contains(got, test.logged) || (got == "") != (test.logged == "") || strings.Contains(got, "secret") {
				t.Errorf("%v: %d attempts, and the log has %q", test.statuses, attempts, got)
			}
		})
	}
}

func TestASilentReceiverDelaysNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, log := start(t, func(r *http.Request) (*http.Response, error) {
			<-r.Context().Done()
			return nil, r.Context().Err()
		})
		began := time.Now()
		for range 2 * queueLength {
			s.Announce(admin.Approval{})
		}
		s.Stop(time.Second)
		if took, lost := time.Since(began), strings.Count(log.String(), "\n"); took != time.Second || lost != 2*queueLength {
			t.Errorf("it took %v, and logged %d losses", took, lost)
		}
	})
}

func TestMessageHasNoValuesOrMarkup(t *testing.T) {
	const tool = "`<!channel> @all *x* https://a.example\u202e"
	body := summarize(admin.Approval{
		ID: "a1", Grant: "ann@example.com", Server: "bank", Tool: tool, Rule: "/default", Reason: "hunter2", Note: "hunter2",
		Arguments: []byte(`{"password":"hunter2"}`), Commands: []string{"/hunter2/git push hunter2", "git log", "'hunter2 x' y", "${hunter2}"},
		Programs: []string{"git", "git", "hunter2 x", "${hunter2}"}, Holds: []admin.Hold{{Rule: "/default", Reason: "hunter2"}, {Rule: "/b"}},
	}).message()
	var got struct {
		Text     string
		Approval request
	}
	const want = "A call needs approval: `\\u{60}\\u{3c}\\u{21}channel\\u{3e}\\u{20}[at]all\\u{20}\\u{2a}x\\u{2a}\\u{20}https[:]//a[.]example\\u{202e}`" +
		" on `bank`, by `ann[at]example[.]com`.\nPrograms: `git` `?`\nRule: `/default`\nRule: `/b`\nSee it with `regent approvals show a1`."
	if json.Unmarshal(body, &got) != nil || got.Text != want || got.Approval.Tool != tool || bytes.Contains(body, []byte("hunter2")) || bytes.ContainsRune(body, '\u202e') {
		t.Errorf("got %s", body)
	}
}

func TestRetryAfterHoldsForLaterMessagesToo(t *testing.T) {
	for header, want := range map[string]time.Duration{
		"30": 30 * time.Second, "date": time.Minute, "999999999": maxRetryAfter, "soon": 0, "-5": 0,
	} {
		synctest.Test(t, func(t *testing.T) {
			var times []time.Time
			s, _ := start(t, func(*http.Request) (*http.Response, error) {
				times = append(times, time.Now())
				value := strings.Replace(header, "date", time.Now().Add(want).UTC().Format(http.TimeFormat), 1)
				return &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {value}}, Body: http.NoBody}, nil
			})
			s.Announce(admin.Approval{})
			s.Announce(admin.Approval{})
			s.Stop(24 * time.Hour)
			for i := 1; i < 2*len(pauses); i++ {
				if got := times[i].Sub(times[i-1]); got != max(want, pauses[i%len(pauses)]) {
					t.Errorf("%s: attempt %d came after %v", header, i, got)
				}
			}
		})
	}
}

func TestAMessageLinksToItsRequestAndSaysWhoMustApprove(t *testing.T) {
	for _, console := range []string{"https://regent.example.com", "https://regent.example.com/console/"} {
		s := &Sender{queue: make(chan request, 1)}
		s.OfferConsole("")
		s.OfferConsole(console)
		s.OfferConsole("http://127.0.0.1:9192")
		s.Announce(admin.Approval{ID: "k3vq", Tally: admin.Tally{Needs: []admin.Need{{Approvers: admin.Approvers{Group: "@here", Count: 2}}}}})
		const link = "https://regent.example.com/console/#/approvals/k3vq"
		body := string((<-s.queue).message())
		for _, want := range []string{`"url":"` + link + `"`, `\n` + link + `"`, "Needs 2 admins from `[at]here`."} {
			if !strings.Contains(body, want) {
				t.Errorf("%s is missing from %s", want, body)
			}
		}
	}
}
