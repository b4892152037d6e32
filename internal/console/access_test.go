package console

import (
	"io/fs"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/pdp/admin"
)

func TestEveryRouteRefusesStrangers(t *testing.T) {
	f := newFixture(t)
	id, link := f.decide("pay", `{"amount":5}`).ApprovalID, f.linkSecret()
	signedIn := func(headers ...string) []string { return append(headers, sessionHeader, f.session) }
	for name, test := range map[string]struct {
		headers []string
		status  int
	}{
		"no credential":             {nil, http.StatusUnauthorized},
		"an unknown session":        {[]string{sessionHeader, "admin"}, http.StatusUnauthorized},
		"a link as the session":     {[]string{sessionHeader, link}, http.StatusUnauthorized},
		"the session as a cookie":   {[]string{"Cookie", sessionHeader + "=" + f.session}, http.StatusUnauthorized},
		"another site":              {signedIn("Origin", "https://example.com"), http.StatusForbidden},
		"another port":              {signedIn("Origin", "http://127.0.0.1:1"), http.StatusForbidden},
		"a sandboxed page":          {signedIn("Origin", "null"), http.StatusForbidden},
		"another site, no Origin":   {signedIn("Sec-Fetch-Site", "cross-site"), http.StatusForbidden},
		"another port, no Origin":   {signedIn("Sec-Fetch-Site", "same-site"), http.StatusForbidden},
		"a foreign Host":            {signedIn("Host", "example.com"), http.StatusForbidden},
		"a foreign Host and Origin": {signedIn("Host", "example.com", "Origin", "http://example.com"), http.StatusForbidden},
	} {
		for _, route := range f.routes() {
			got := f.send(route.method, "api/"+strings.Replace(route.path, "{id}", id, 1), `{"status":"approved"}`, test.headers...)
			if got.status != test.status {
				t.Errorf("%s: %s %s got %d %s", name, route.method, route.path, got.status, got.body)
			}
		}
		if test.status == http.StatusForbidden {
			if got := f.send(http.MethodPost, "api/sign-in", `{"link":"`+link+`"}`, test.headers...); got.status != test.status {
				t.Errorf("%s: signing in got %d", name, got.status)
			}
		}
	}
	if got := get[approval](f, "approvals/"+id); got.Status != admin.Pending {
		t.Errorf("the request is %s", got.Status)
	}
	preflight := f.send(http.MethodOptions, "api/approvals", "", "Origin", "http://127.0.0.1:1", "Access-Control-Request-Headers", sessionHeader)
	if preflight.status != http.StatusForbidden || preflight.header.Get("Access-Control-Allow-Origin") != "" {
		t.Errorf("a preflight got %+v", preflight)
	}
}

func TestThereIsNoDefaultPassword(t *testing.T) {
	f := newFixture(t, func(o *Options) { o.Identify = nil })
	for _, secret := range []string{"", " ", "admin", adminToken, f.session} {
		if f.signInWith("link", secret) != "" || f.signInWith("token", secret) != "" {
			t.Errorf("%q signed in", secret)
		}
	}
}

func TestALinkWorksOnceAndBriefly(t *testing.T) {
	f := newFixture(t)
	replaced, link := f.linkSecret(), f.linkSecret()
	if f.signInWith("link", replaced) != "" {
		t.Error("a replaced link signed in")
	}
	f.advance(LinkLifetime - time.Second)
	if f.session = f.signInWith("link", link); get[struct{ Name string }](f, "session").Name != "owner" {
		t.Error("the session is not the owner's")
	}
	if f.signInWith("link", link) != "" {
		t.Error("a link signed in twice")
	}
	late := f.linkSecret()
	if f.advance(LinkLifetime); f.signInWith("link", late) != "" {
		t.Error("an expired link signed in")
	}
}

func TestSessionsEnd(t *testing.T) {
	for name, end := range map[string]func(*fixture){
		"with time":      func(f *fixture) { f.advance(sessionLifetime) },
		"on signing out": func(f *fixture) { f.call(http.MethodDelete, "session", "") },
		"on revocation":  func(f *fixture) { f.revoked.Store(true) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			if f.session = f.signInWith("token", " "+adminToken+`\n`); get[struct{ Name string }](f, "session").Name != "ann" {
				t.Error("the session is not ann's")
			}
			end(f)
			if got := f.call(http.MethodGet, "approvals", ""); got.status != http.StatusUnauthorized || strings.Contains(got.body, "revoked") != f.revoked.Load() {
				t.Errorf("got %d %s", got.status, got.body)
			}
		})
	}
}

func TestBadRequestsAreExplained(t *testing.T) {
	f := newFixture(t)
	held := "approvals/" + f.decide("pay", `{}`).ApprovalID
	for _, test := range []struct {
		method, path, body string
		status             int
		says               string
	}{
		{"POST", "sign-in", `{"` + adminToken + `":1}`, 400, "not the JSON"},
		{"POST", "sign-in", strings.Repeat(" ", maxFormBytes+1), 400, "limit of 16384 bytes"},
		{"POST", held, `{"status":"pending"}`, 400, "approve or reject"},
		{"POST", held, `{"status":"rejected","status":"approved"}`, 400, "not the JSON"},
		{"POST", held, `{"status":"approved","approver":"someone else"}`, 400, "not the JSON"},
		{"POST", held, `{"status":"rejected","note":"` + strings.Repeat("x", 3000) + `"}`, 400, "note"},
		{"POST", "approvals/none", `{"status":"approved"}`, 404, "expired"},
		{"DELETE", "usage/none", "", 404, "nothing has this id"},
		{"GET", "decisions?since=yesterday", "", 400, "since must be a time"},
		{"GET", "decisions?verdict=maybe", "", 400, "unknown verdict"},
		{"GET", "chart?period=1y", "", 400, "1h, 24h"},
		{"GET", "rule?revision=../regent&rule=/default", "", 200, "does not hold this revision"},
	} {
		got := f.call(test.method, test.path, test.body)
		if got.status != test.status || !strings.Contains(got.body, test.says) || strings.Contains(got.body, adminToken) {
			t.Errorf("%s %s: got %d %s", test.method, test.path, got.status, got.body)
		}
	}
}

func TestThePageIsLockedDown(t *testing.T) {
	f := newFixture(t)
	names := []string{""}
	for _, file := range must(fs.ReadDir(page, "page")) {
		names = append(names, file.Name())
	}
	for _, name := range names {
		got := f.send(http.MethodGet, name, "")
		csp := got.header.Get("Content-Security-Policy")
		if got.status != http.StatusOK || got.header.Get("Content-Type") == "" || got.header.Get("X-Content-Type-Options") != "nosniff" ||
			!strings.Contains(csp, "default-src 'none'") || !strings.Contains(csp, "frame-ancestors 'none'") || strings.Contains(csp, "unsafe") {
			t.Errorf("%q: got %d %v", name, got.status, got.header)
		}
	}
	for _, name := range []string{"missing.js", "..%2Fpage.go"} {
		if got := f.send(http.MethodGet, name, ""); got.status != http.StatusNotFound {
			t.Errorf("%q: got %d", name, got.status)
		}
	}
	if got := f.send(http.MethodGet, "", "", "Host", "example.com"); got.status != http.StatusForbidden {
		t.Errorf("a foreign Host got %d", got.status)
	}
}
