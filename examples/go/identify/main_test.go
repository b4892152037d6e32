package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/regent/regent"
	"github.com/regent/regent/internal/config"
)

func TestCallersAreKnownByTheirTokens(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(".")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	tokens := map[string]string{"stranger": "Bearer guess"}
	for _, name := range []string{"support-bot", "unbound"} {
		token, err := config.GrantRoster.Create("regent.yaml", name)
		if err != nil {
			t.Fatal(err)
		}
		tokens[name] = "Bearer " + token
	}
	engine, err := regent.OpenConfig("regent.yaml", regent.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()

	for _, test := range []struct {
		caller, arguments string
		status            int
		says              string
	}{
		{"support-bot", `{"amount": 20}`, http.StatusOK, "Allowed for support-bot."},
		{"support-bot", `{"amount": 900}`, http.StatusForbidden, "Refunds above 500 are not allowed."},
		{"unbound", `{"amount": 20}`, http.StatusForbidden, "no policy"},
		{"stranger", `{"amount": 20}`, http.StatusUnauthorized, "neither a known bearer token"},
		{"", `{"amount": 20}`, http.StatusUnauthorized, "no credential"},
	} {
		request, reply := httptest.NewRequest(http.MethodPost, "/tools/refund", strings.NewReader(test.arguments)), httptest.NewRecorder()
		request.Header.Set("Authorization", tokens[test.caller])
		tools(engine).ServeHTTP(reply, request)
		if reply.Code != test.status || !strings.Contains(reply.Body.String(), test.says) {
			t.Errorf("%+v: got %d %s", test, reply.Code, reply.Body)
		}
	}
}
