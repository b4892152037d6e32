//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/regent/regent/internal/testutil/pdptest"
)

func TestSessionSurvivesEveryDenialBehindEnvoy(t *testing.T) {
	for _, g := range []realGateway{envoyGRPC, envoyText, envoyProc} {
		for _, revision := range []string{"2025-11-25", "2026-07-28"} {
			t.Run(g.name+"/"+revision, func(t *testing.T) {
				tools := &toolServer{}
				url := g.start(t, gatewaySetup{
					regent:   startService(t, "-p", "testdata/session.json", "--state", t.TempDir()),
					upstream: serveForTest(t, tools.handler(revision == "2026-07-28")),
				})
				client := connectGoClient(t, url, revision, nil)
				surviveDenials(t, session{client, tools})
				check(t, client.Close())
			})
		}
	}
}

func surviveDenials(t *testing.T, s session) {
	if listed, err := s.ListTools(t.Context(), nil); err != nil || len(listed.Tools) != 3 {
		t.Fatalf("listing tools: %+v, %v", listed, err)
	}
	s.wantOnlyRun(t, "notify", `{}`)

	for _, denied := range []struct{ tool, arguments, reason string }{
		{"pay", `{"amount":900}`, "Denied: Pay at most 500."},
		{"pay", `{"amount":200}`, "A person must approve this call"},
		{"pay", `{"amount":900,"amount":5}`, `repeats the key "amount"`},
		{"pay", `[5]`, `"arguments" is not an object`},
		{"notify", `{}`, "Retry in "},
		{"wipe", `{}`, "Denied: "},
	} {
		text, isError := s.call(t, denied.tool, denied.arguments)
		if !isError || !strings.HasPrefix(text, "Denied: ") || !strings.Contains(text, denied.reason) {
			t.Errorf("%s %s: got %q, want a denial with %q", denied.tool, denied.arguments, text, denied.reason)
		}
		s.wantOnlyRun(t, "pay", `{"amount":5}`)
	}

	if _, err := s.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "file:///ledger"}); err == nil || !strings.Contains(err.Error(), "Denied: ") {
		t.Errorf("reading a resource: got %v, want a denial", err)
	}
	s.wantOnlyRun(t, "pay", `{"amount":5}`)
}

func TestEnvoyLogsDecisions(t *testing.T) {
	for _, g := range []realGateway{envoyGRPC, envoyProc} {
		t.Run(g.name, func(t *testing.T) { logsDecisions(t, g) })
	}
}

func logsDecisions(t *testing.T, g realGateway) {
	log := &transcript{}
	// Envoy writes its log out when it stops, at the end of this part.
	t.Run("calls", func(t *testing.T) {
		url := g.start(t, gatewaySetup{regent: g.startRegent(t), upstream: serveForTest(t, yesHandler), stdout: log})
		sendHTTP(t, "POST", url, strings.NewReader(touchCall("a")))
		sendHTTP(t, "POST", url, strings.NewReader(touchCall("forbidden")))
	})
	var got []string
	for line := range strings.Lines(log.String()) {
		var entry map[string]any
		check(t, json.Unmarshal([]byte(line), &entry))
		if entry["decision_id"] != nil {
			got = append(got, fmt.Sprint(entry["verdict"], " ", entry["rule"]))
		}
	}
	if len(got) != 2 || !strings.HasPrefix(got[0], "allow ") || got[1] != "deny /tools/touch/deny_if/0" {
		t.Errorf("got %q from\n%s", got, log)
	}
}

// Regent is asked once, so a retry would be a call that no quota counts.
func TestEnvoyIgnoresAnAgentsRetryHeaders(t *testing.T) {
	for _, g := range []realGateway{envoyGRPC, envoyProc, envoyHTTP, envoyKubernetes} {
		t.Run(g.name, func(t *testing.T) {
			var calls atomic.Int32
			url := g.start(t, gatewaySetup{regent: g.startRegent(t), upstream: serveForTest(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				calls.Add(1)
				w.WriteHeader(http.StatusInternalServerError)
			}))})
			sendHTTP(t, "POST", url, strings.NewReader(touchCall("a")),
				"X-Envoy-Retry-On: 5xx", "X-Envoy-Max-Retries: 3", "X-Envoy-Internal: true", "X-Forwarded-For: 127.0.0.1")
			if got := calls.Load(); got != 1 {
				t.Errorf("the server was called %d times", got)
			}
		})
	}
}

func TestReadmeBehindEnvoy(t *testing.T) {
	r, started := newReader(t), false
	r.startEnvoy = func(config string) string {
		started = true
		return envoyWith("readme", config).start(t, gatewaySetup{regent: service{grpc: r.addr}, upstream: serveForTest(t, yesHandler)})
	}
	r.followPage("../README.md")
	if !started {
		t.Error("the page does not start Envoy")
	}
}

func TestResultsAndHistoryThroughEnvoy(t *testing.T) {
	testResultsAndHistory(t, func(t *testing.T, upstream string, flags []string) func(string) mcp.Transport {
		setup := gatewaySetup{regent: startService(t, flags...), upstream: strings.TrimSuffix(upstream, "/mcp")}
		return func(server string) mcp.Transport {
			setup.replace = []string{"value: terminal", "value: " + server}
			return &mcp.StreamableClientTransport{Endpoint: envoyProc.start(t, setup)}
		}
	})
}

func TestEnvoyRefundsAndRelaysLargeReplies(t *testing.T) {
	const policy = `{"version": "1", "default": "allow", "tools": {
		"touch": {"limits": [{"counter": "c", "window": "3650d", "max": 1}], "results": {"redact": ["secrets"]}}}}`
	reply := func(key string) string {
		return `{"result":{"content":[{"type":"text","text":"` + strings.Repeat("words ", 1<<20) + key + `"}]},"jsonrpc":"2.0","id":1}`
	}
	url := envoyProc.start(t, gatewaySetup{
		regent: startService(t, "-p", pdptest.File(t, policy), "--state", "memory"),
		upstream: serveForTest(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") == "" {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			w.Header().Set("Trailer", "X-Checksum")
			fmt.Fprint(w, reply(madeUpToken))
			w.Header().Set("X-Checksum", "0")
		})),
	})
	call := func(tool string, headers ...string) httpReply {
		return sendHTTP(t, "POST", url, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"`+tool+`"}}`), headers...)
	}
	const signedIn = "Authorization: Bearer for-the-server"
	if got := call("touch"); got.status != http.StatusUnauthorized {
		t.Errorf("signed out: got %d %s", got.status, got.body)
	}
	if got := call("touch", signedIn); len(got.body) < len(reply("")) || strings.Contains(got.body, madeUpToken) || !json.Valid([]byte(got.body)) {
		t.Errorf("after a refund: got %d %.200s", got.status, got.body)
	}
	if got := call("touch", signedIn); !strings.Contains(got.body, "Denied: ") {
		t.Errorf("past the limit: got %d %.200s", got.status, got.body)
	}
	if got := call("other", signedIn); got.body != reply(madeUpToken) {
		t.Errorf("with no rule: got %d %.200s", got.status, got.body)
	}
}
