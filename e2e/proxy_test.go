package e2e

import (
	"bufio"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const toolsPolicy = "testdata/proxy/tools.json"

// proxyCommand is "regent proxy" with counts of its own, and time to spare.
func proxyCommand(args ...string) []string {
	return append([]string{binary, "proxy", "--state", "memory", "--deadline", maxWait.String()}, args...)
}

var proxyingLine = regexp.MustCompile(`msg=proxying http=(\S+)`)

// listeningProxy runs an HTTP proxy until the test ends, and returns its origin.
func listeningProxy(t *testing.T, args ...string) string {
	t.Helper()
	return listeningProxyOf(t, proxyCommand(append(args, "--listen", "0")...))
}

func listeningProxyOf(t *testing.T, command []string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	logs := must(cmd.StderrPipe())
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // it is killed as the test ends
	defer time.AfterFunc(maxWait, func() { logs.Close() }).Stop()
	var seen strings.Builder
	for lines := bufio.NewScanner(logs); lines.Scan(); {
		if match := proxyingLine.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(io.Discard, logs) }()
			return "http://" + match[1]
		}
		seen.WriteString(lines.Text() + "\n")
	}
	t.Fatalf("regent proxy did not start:\n%s", &seen)
	return ""
}

func overStdio(command []string) mcp.Transport {
	return &mcp.CommandTransport{Command: exec.Command(command[0], command[1:]...), TerminateDuration: maxWait}
}

func dialProxy(t *testing.T, transport mcp.Transport, revision string) *mcp.ClientSession {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), maxWait)
	defer cancel()
	client, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close() })
	return client
}

func toolNames(t *testing.T, client *mcp.ClientSession) (names []string) {
	t.Helper()
	for tool, err := range client.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	return names
}

func upstreamFor(t *testing.T, handler http.Handler) string {
	upstream := httptest.NewServer(handler)
	t.Cleanup(upstream.Close)
	return upstream.URL + "/mcp"
}

func (s session) wantDenied(t *testing.T, tool, arguments, reason string) {
	t.Helper()
	if text, isError := s.call(t, tool, arguments); !isError || !strings.HasPrefix(text, "Denied: ") || !strings.Contains(text, reason) {
		t.Errorf("%s %s: got %q, want a denial with %q", tool, arguments, text, reason)
	}
}

func (s session) wantToolsPolicy(t *testing.T) {
	t.Helper()
	if got := toolNames(t, s.ClientSession); !slices.Equal(got, []string{"notify", "pay"}) {
		t.Errorf("listed %v", got)
	}
	s.wantOnlyRun(t, "notify", `{}`)
	s.wantDenied(t, "notify", `{}`, "Retry in")
	s.wantDenied(t, "wipe", `{}`, "")
	s.wantDenied(t, "pay", `{"amount":900}`, "Pay at most 500.")
	s.wantDenied(t, "pay", `{"amount":900,"amount":5}`, "repeats the key")
	if _, err := s.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "file:///ledger"}); err == nil {
		t.Error("the ledger was read")
	}
	s.wantOnlyRun(t, "pay", `{"amount":5}`)
}

func TestProxyWithTheGoClient(t *testing.T) {
	for _, revision := range []string{"2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"} {
		tools := &toolServer{}
		url := upstreamFor(t, tools.handler(revision == "2026-07-28"))
		for way, transport := range map[string]func(*testing.T) mcp.Transport{
			"stdio": func(*testing.T) mcp.Transport { return overStdio(proxyCommand("-p", toolsPolicy, "--upstream", url)) },
			"HTTP": func(t *testing.T) mcp.Transport {
				return &mcp.StreamableClientTransport{Endpoint: listeningProxy(t, "-p", toolsPolicy, "--upstream", url) + "/mcp"}
			},
		} {
			t.Run(revision+"/"+way, func(t *testing.T) {
				client := dialProxy(t, transport(t), revision)
				if got := client.InitializeResult().ProtocolVersion; got != revision {
					t.Fatalf("negotiated %s", got)
				}
				session{client, tools}.wantToolsPolicy(t)
				if err := client.Close(); err != nil {
					t.Errorf("closing: %v", err)
				}
			})
		}
	}
}

func TestProxyDeniesOnceItsServiceIsGone(t *testing.T) {
	addr, kill := serve(t, toolsPolicy, t.TempDir())
	tools := &toolServer{}
	command := proxyCommand("--pdp", addr, "--upstream", upstreamFor(t, tools.handler(false)))
	s := session{dialProxy(t, overStdio(command), ""), tools}
	s.wantToolsPolicy(t)

	kill()
	for _, s := range []session{s, {dialProxy(t, overStdio(command), ""), tools}} {
		s.wantDenied(t, "pay", `{"amount":5}`, "The decision service")
		if listed, err := s.ListTools(t.Context(), nil); err == nil {
			t.Errorf("listed %+v", listed)
		}
	}
	if ran := tools.take(); len(ran) > 0 {
		t.Errorf("the server ran %q", ran)
	}
}

// bearerTransport is a client's transport that presents a token.
type bearerTransport string

func (token bearerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(r)
}

func TestProxyVerifiesCallers(t *testing.T) {
	const token = "a-token-for-this-test-only"
	config := filepath.Join(t.TempDir(), "regent.yaml")
	if err := os.WriteFile(config, fmt.Appendf(nil, `version: 1
grants:
  ci: {token_sha256: "%x"}
servers:
  tools: {match: {path_prefix: /mcp}}
  other: {match: {path_prefix: /other}}
bindings:
  - {server: tools, policies: [%q]}
`, sha256.Sum256([]byte(token)), must(filepath.Abs(toolsPolicy))), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("UPSTREAM_KEY", "key-for-the-upstream")
	tools := &toolServer{}
	handler := tools.handler(false)
	url := upstreamFor(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(fmt.Sprint(r.Header), token) || r.Header.Get("X-Api-Key") != "key-for-the-upstream" {
			t.Errorf("the upstream got the headers %v", r.Header)
		}
		handler.ServeHTTP(w, r)
	}))
	endpoint := listeningProxy(t, "-c", config, "--upstream", url, "--header-env", "X-Api-Key=UPSTREAM_KEY") + "/mcp"

	for name, test := range map[string]struct {
		host   string
		header http.Header
		status int
	}{
		"no token":       {"", http.Header{}, http.StatusUnauthorized},
		"wrong token":    {"", http.Header{"Authorization": {"Bearer wrong"}}, http.StatusUnauthorized},
		"foreign host":   {"example.com", http.Header{"Authorization": {"Bearer " + token}}, http.StatusForbidden},
		"foreign origin": {"", http.Header{"Authorization": {"Bearer " + token}, "Origin": {"https://example.com"}}, http.StatusForbidden},
	} {
		const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"notify"}}`
		req := must(http.NewRequestWithContext(t.Context(), http.MethodPost, endpoint, strings.NewReader(call)))
		req.Host, req.Header = test.host, test.header
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		resp.Body.Close()
		if challenged := resp.Header.Get("WWW-Authenticate") != ""; resp.StatusCode != test.status || challenged != (test.status == http.StatusUnauthorized) {
			t.Errorf("%s: got %d %v", name, resp.StatusCode, resp.Header)
		}
	}
	transport := &mcp.StreamableClientTransport{Endpoint: endpoint, HTTPClient: &http.Client{Transport: bearerTransport(token)}}
	session{dialProxy(t, transport, ""), tools}.wantToolsPolicy(t)
}
