//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestSessionSurvivesEveryDenialBehindEnvoy(t *testing.T) {
	for _, g := range []realGateway{envoyGRPC, envoyText} {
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
