package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/regent/regent/internal/testutil/pdptest"
)

func TestHTTPPortIsGuarded(t *testing.T) {
	const (
		evaluate = "/access/v1/evaluation"
		question = `{"subject":{"type":"identity","id":"ci"},"action":{"name":"tools/call"},` +
			`"resource":{"type":"tool","id":"notify","properties":{"arguments":{"n":3}}}}`
		bearer, gateway = "Authorization: Bearer sesame", "X-Regent-Token: sesame"
	)
	regent := startService(t, "-p", "testdata/suite.json", "--state", t.TempDir(),
		"--token-file", pdptest.File(t, "sesame"), "--http-host", "regent.example.com")
	for _, tt := range []struct {
		method, path string
		headers      []string
		status       int
		says         string
	}{
		// The question asks for the whole quota, but not to spend it.
		{"POST", evaluate, []string{bearer}, http.StatusOK, `"decision":true`},
		{"POST", evaluate + "s", []string{bearer, "Host: regent.example.com"}, http.StatusOK, `"decision":true`},
		{"GET", "/.well-known/authzen-configuration", []string{bearer}, http.StatusOK, "http://" + regent.http + evaluate},
		{"POST", evaluate, nil, http.StatusUnauthorized, "bearer token"},
		{"POST", evaluate, []string{bearer, "Host: other.example"}, http.StatusForbidden, "--http-host"},
		{"POST", evaluate, []string{bearer, "Origin: https://other.example"}, http.StatusForbidden, "another site"},
		{"POST", evaluate, []string{bearer, "X-Forwarded-Method: POST"}, http.StatusForbidden, "forward-auth URL"},
		{"POST", "/forward-auth/traefik", []string{bearer}, http.StatusForbidden, "X-Regent-Token"},
		{"POST", "/forward-auth", []string{gateway}, http.StatusBadRequest, "/forward-auth/traefik"},
		{"GET", "/", []string{bearer}, http.StatusNotFound, ""},
	} {
		got := sendHTTP(t, tt.method, "http://"+regent.http+tt.path, strings.NewReader(question), tt.headers...)
		if got.status != tt.status || !strings.Contains(got.body, tt.says) {
			t.Errorf("%s with %q: got %d %s", tt.path, tt.headers, got.status, got.body)
		}
	}
}
