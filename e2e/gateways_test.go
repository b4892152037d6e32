//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/pdp"
)

// publicHost is the name that the examples have besides the loopback ones.
const publicHost = "mcp.example.com"

// startRegent serves a policy that demands the grant and the server of g's route.
func (g realGateway) startRegent(t *testing.T) service {
	policy := string(must(os.ReadFile("testdata/gateways.json")))
	if g.name == envoyKubernetes.name { // its route names neither
		policy = strings.NewReplacer(`"agents"`, `"default"`, `"terminal"`, `"default"`).Replace(policy)
	}
	return startService(t, "-p", pdptest.File(t, policy), "--state", t.TempDir(), "--http-host", publicHost)
}

func touchCall(name string) string {
	return suiteCall{tool: "touch", arguments: `{"name":"` + name + `"}`}.jsonRPC()
}

func TestGatewaysPassTheSuite(t *testing.T) {
	forEachGateway(t, func(t *testing.T, g realGateway) {
		var cannot []unsupported
		if g.name == envoyText.name {
			cannot = []unsupported{{func(c suiteCall) bool { return !utf8.ValidString(c.arguments) }, `Envoy shows Regent a "!" for each invalid byte`}}
		}
		adapter{cannot: cannot, open: func(t *testing.T, flags []string) askFunc {
			return askOverHTTP(g.start(t, gatewaySetup{regent: startService(t, flags...), upstream: serveForTest(t, yesHandler)}))
		}}.runSuite(t)
	})
}

// The official SDK's server refuses any name but a loopback one.
func TestGatewaysWithAPublicName(t *testing.T) {
	forEachGateway(t, func(t *testing.T, g realGateway) {
		server := startMarkerServer(t, true)
		url := g.start(t, gatewaySetup{regent: g.startRegent(t), upstream: server.url})
		if got := sendHTTP(t, "POST", server.url, strings.NewReader(touchCall("direct")), "Host: "+publicHost); got.status != http.StatusForbidden {
			t.Errorf("without the gateway: got %d %s", got.status, got.body)
		}
		hosts := []string{"localhost:8080", publicHost, publicHost + ":8443"}
		for _, host := range hosts {
			if got := sendHTTP(t, "POST", url, strings.NewReader(touchCall(host)), "Host: "+host); got.status != http.StatusOK {
				t.Errorf("as %s: got %d %s", host, got.status, got.body)
			}
		}
		// The server cannot see the name, so a gateway on loopback must refuse a stranger's.
		if g.name != envoyKubernetes.name {
			sendHTTP(t, "POST", url, strings.NewReader(touchCall("rebound")), "Host: other.example")
		}
		if got := server.markers(); !slices.Equal(got, hosts) {
			t.Errorf("the server made %q", got)
		}
	})
}

func TestGatewaysWithOddRequests(t *testing.T) {
	padded := func(size int) string { return touchCall("a") + strings.Repeat(" ", size-len(touchCall("a"))) }
	forEachGateway(t, func(t *testing.T, g realGateway) {
		upstream := &headerSpy{}
		url := g.start(t, gatewaySetup{regent: g.startRegent(t), upstream: serveForTest(t, upstream)})
		for _, tt := range []struct {
			name, method, suffix, body string
			headers                    []string
			passes                     bool
		}{
			{"a stream", "GET", "", "", nil, true},
			{"a browser's call", "POST", "", touchCall("a"), []string{"Origin: https://agent.example", "Host: " + publicHost}, true},
			{"another route in the query", "POST", "?grant=root&server=other", touchCall("a"), nil, true},
			{"the largest body", "POST", "", padded(pdp.DefaultMaxRequestBytes), nil, true},
			{"a misstated method", "POST", "", touchCall("forbidden"), []string{"X-Forwarded-Method: GET"}, false},
			{"a misstated verdict", "POST", "", touchCall("forbidden"), []string{"X-Regent-Verdict: allow"}, false},
			{"a body of length 0", "POST", "", "", nil, false},
			{"a call in a GET", "GET", "", touchCall("forbidden"), nil, false},
			{"compression", "POST", "", touchCall("a"), []string{"Content-Encoding: gzip"}, false},
			{"another charset", "POST", "", touchCall("a"), []string{"Content-Type: application/json; charset=utf-7"}, false},
			{"a WebSocket", "GET", "", "", []string{"Connection: Upgrade", "Upgrade: websocket", "Sec-WebSocket-Key: a2V5"}, false},
		} {
			// A reader of unknown length is sent in chunks.
			for _, body := range []io.Reader{strings.NewReader(tt.body), io.MultiReader(strings.NewReader(tt.body))} {
				got := sendHTTP(t, tt.method, url+tt.suffix, body, tt.headers...)
				// Envoy refuses an upgrade by itself, with no body.
				refused := strings.Contains(got.body, "Denied: ") ||
					slices.Contains(tt.headers, "Connection: Upgrade") && got.status == http.StatusForbidden && got.header.Get("Server") == "envoy"
				if reached := upstream.take() != nil; reached != tt.passes || reached == refused {
					t.Errorf("%s, as %T: reached the server: %v; got %d %s", tt.name, body, reached, got.status, got.body)
				}
			}
		}

		sendHTTP(t, "GET", url, nil, "Connection: Upgrade", "Upgrade: other")
		if saw := upstream.take(); saw.Get("Upgrade") != "" {
			t.Errorf("the server was offered an upgrade: %v", saw)
		}
		got := sendHTTP(t, "POST", url, strings.NewReader(padded(pdp.DefaultMaxRequestBytes+1)), "Expect: 100-continue")
		if got.status != g.tooLarge || upstream.take() != nil {
			t.Errorf("too large a body: got %d %s", got.status, got.body)
		}
	})
}

// Servers differ on which of two values counts, so Regent must be shown both.
func TestGatewaysWithRepeatedHeaders(t *testing.T) {
	forEachGateway(t, func(t *testing.T, g realGateway) {
		upstream := &headerSpy{}
		url := g.start(t, gatewaySetup{regent: g.startRegent(t), upstream: serveForTest(t, upstream)})
		for name, values := range map[string][2]string{
			"Content-Type":         {"application/json", "application/json; charset=utf-7"},
			"Content-Encoding":     {"identity", "gzip"},
			"Mcp-Session-Id":       {"one", "another"},
			"Mcp-Protocol-Version": {"2025-11-25", "2026-07-28"},
		} {
			for _, order := range [][]string{{values[0], values[1]}, {values[1], values[0]}} {
				req := must(http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(touchCall("a"))))
				req.Header.Set("Content-Type", "application/json")
				req.Header[name] = order
				resp, err := http.DefaultClient.Do(req)
				check(t, err)
				check(t, resp.Body.Close())
				if saw := upstream.take(); saw != nil {
					t.Errorf("%s %q: the server saw %q", name, order, saw[name])
				}
			}
		}
	})
}

func TestGatewaysThatSendNoBody(t *testing.T) {
	bodySetting := regexp.MustCompile(`(?s)with_request_body:.*?pack_as_bytes: true`).FindString(string(must(os.ReadFile("../examples/envoy/envoy.yaml"))))
	for _, tt := range []struct {
		gateway            realGateway
		right, wrong, hint string
	}{
		{nginx, "body: body", "body: ''", "js_content"},
		{traefik, "forwardBody: true", "forwardBody: false", "forwardBody: true"},
		{envoyGRPC, bodySetting, "", "with_request_body"},
		{envoyProc, "request_body_mode: BUFFERED", "request_body_mode: NONE", "request_body_mode"},
		{envoyProc, "response_body_mode: FULL_DUPLEX_STREAMED", "response_body_mode: NONE", "response_body_mode"},
		{envoyHTTP, bodySetting, "", "with_request_body"},
	} {
		t.Run(tt.gateway.name, func(t *testing.T) {
			upstream := &headerSpy{}
			url := tt.gateway.start(t, gatewaySetup{
				regent: tt.gateway.startRegent(t), upstream: serveForTest(t, upstream), replace: []string{tt.right, tt.wrong},
			})
			if got := sendHTTP(t, "POST", url, strings.NewReader(touchCall("a"))); !strings.Contains(got.body, tt.hint) || upstream.take() != nil {
				t.Errorf("got %d %s", got.status, got.body)
			}
		})
	}
}

// What Envoy shows of this body is a whole, allowed call.
func TestEnvoyThatCutsBodies(t *testing.T) {
	cut := []string{"allow_partial_message: false", "allow_partial_message: true", "max_request_bytes: 33554432", "max_request_bytes: 1024"}
	for _, g := range []realGateway{envoyGRPC, envoyText, envoyHTTP} {
		t.Run(g.name, func(t *testing.T) {
			upstream := &headerSpy{}
			url := g.start(t, gatewaySetup{regent: g.startRegent(t), upstream: serveForTest(t, upstream), replace: cut})
			text := touchCall("a") + strings.Repeat(" ", 2048) + touchCall("forbidden")
			for _, body := range []io.Reader{strings.NewReader(text), io.MultiReader(strings.NewReader(text))} {
				got := sendHTTP(t, "POST", url, body, "X-Envoy-Auth-Partial-Body: false")
				if !strings.Contains(got.body, "partial messages off") || upstream.take() != nil {
					t.Errorf("as %T: got %d %s", body, got.status, got.body)
				}
			}
		})
	}
}

// startIdentifyingService returns a service that demands gatewayToken, and the
// token of its grant "agents".
func startIdentifyingService(t *testing.T, gatewayToken string) (regent service, agentToken string) {
	config := filepath.Join(t.TempDir(), "regent.yaml")
	check(t, os.WriteFile(config, fmt.Appendf(nil, "version: 1\nbindings:\n  - policies: [%q]\n", must(filepath.Abs("testdata/gateways.json"))), 0o600))
	token := must(exec.Command(binary, "grant", "create", "agents", "-c", config).Output())
	return startService(t, "-c", config, "--state", t.TempDir(), "--token-file", pdptest.File(t, gatewayToken)), strings.TrimSpace(string(token))
}

func TestGatewaysKeepRegentsTokensBack(t *testing.T) {
	const gatewayToken = "gateway-secret"
	regent, agentToken := startIdentifyingService(t, gatewayToken)
	forEachGateway(t, func(t *testing.T, g realGateway) {
		if g.name == envoyKubernetes.name {
			t.Skip("its route names no grant, and its Regent has no token")
		}
		upstream := &headerSpy{}
		setup := gatewaySetup{regent: regent, upstream: serveForTest(t, upstream), token: gatewayToken}
		setup.replace = []string{"?server=", "?grant=agents&server="}
		named := g.start(t, setup)
		setup.replace = []string{"grant: agents, ", "", "{key: regent-grant, value: agents}, ", ""}
		identifying := g.start(t, setup)
		setup.token = "wrong"
		mistaken := g.start(t, setup)
		call := func(url string, headers ...string) (httpReply, http.Header) {
			return sendHTTP(t, "POST", url, strings.NewReader(touchCall("a")), headers...), upstream.take()
		}

		for _, url := range []string{named, identifying} {
			got, saw := call(url, "Authorization: Bearer "+agentToken)
			if all := fmt.Sprint(saw, got); got.body != ranReply || strings.Contains(all, agentToken) || strings.Contains(all, gatewayToken) {
				t.Errorf("with Regent's token: the server saw %v, and the agent %v", saw, got)
			}
		}
		if got, saw := call(named, "Authorization: Bearer for-the-server"); saw.Get("Authorization") != "Bearer for-the-server" {
			t.Errorf("with the server's own token: the server saw %v, and the agent %v", saw, got)
		}
		for _, credential := range []string{"Accept: */*", "Authorization: Bearer " + agentToken + "x"} {
			got, saw := call(identifying, credential)
			if got.status != http.StatusUnauthorized || !strings.HasPrefix(got.header.Get("WWW-Authenticate"), "Bearer") || saw != nil {
				t.Errorf("with %s: got %v", credential, got)
			}
		}
		if got, saw := call(mistaken, "Authorization: Bearer "+agentToken); saw != nil {
			t.Errorf("with the wrong gateway token: got %v", got)
		}
	})
}
