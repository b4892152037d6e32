//go:build e2e && unix

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/internal/testutil/redistest"
	"github.com/regent/regent/pdp/decisionlog"
)

const openPolicy = `{"version": "1", "default": "allow"}`

func traceIDOf(name string) string { return strings.Split(traceparentOf(name), "-")[1] }

// logged returns what "regent log --json" prints.
func logged[Line any](t *testing.T, args ...string) (lines []Line) {
	t.Helper()
	for text := range bytes.Lines(must(exec.Command(binary, append([]string{"log", "--json"}, args...)...).Output())) {
		var line Line
		check(t, json.Unmarshal(text, &line))
		lines = append(lines, line)
	}
	return lines
}

// wantOrigin demands one decision in the trace of a name.
func wantOrigin(t *testing.T, state, name, address string) {
	t.Helper()
	got := logged[struct{ Address string }](t, "--state", state, "--trace", traceIDOf(name))
	if len(got) != 1 || got[0].Address != address {
		t.Errorf("%s: got %v, want the address %q", name, got, address)
	}
}

func TestOriginIsLoggedThroughEveryAdapter(t *testing.T) {
	state, call := t.TempDir(), suiteCall{tool: "t", arguments: "{}"}
	flags := []string{"-p", pdptest.File(t, openPolicy), "--state", state, "--deadline", maxWait.String()}
	regent := startService(t, flags...)
	for via, send := range transportsOf(t, regent) {
		send.expect(t, call, "", "traceparent", traceparentOf(via))
		wantOrigin(t, state, via, "127.0.0.1")
		if via != "ext_authz" { // Envoy names the source itself.
			send.expect(t, call, "", "traceparent", traceparentOf("x "+via), "x-forwarded-for", "192.0.2.66, 192.0.2.7")
			wantOrigin(t, state, "x "+via, "192.0.2.7")
		}
	}

	remote := []string{"--pdp", regent.grpc, "--deadline", maxWait.String()}
	for name, test := range map[string]struct {
		open    func(*testing.T, []string) askFunc
		flags   []string
		address string
	}{
		"stdio": {childAdapter, flags, ""}, "stdio, pdp": {childAdapter, remote, "127.0.0.1"},
		"http": {listeningAdapter, flags, "127.0.0.1"}, "http, pdp": {listeningAdapter, remote, "127.0.0.1"},
		"hook": {hookAdapter("claude", preToolUseEvent), flags, ""}, "hook, pdp": {hookAdapter("claude", preToolUseEvent), remote, "127.0.0.1"},
	} {
		t.Setenv("TRACEPARENT", traceparentOf(name))
		call.message = fmt.Sprintf(`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"t","_meta":{"traceparent":%q}}}`, traceparentOf(name))
		test.open(t, test.flags)(t, call)
		wantOrigin(t, state, name, test.address)
	}
}

func TestGatewaysNameTheAgentsAddress(t *testing.T) {
	forEachGateway(t, func(t *testing.T, g realGateway) {
		state := t.TempDir()
		url := g.start(t, gatewaySetup{regent: startService(t, "-p", pdptest.File(t, openPolicy), "--state", state), upstream: serveForTest(t, yesHandler)})
		req := must(http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(touchCall("a"))))
		req.Header = http.Header{"Content-Type": {"application/json"}, "Traceparent": {traceparentOf("agent")}, "X-Forwarded-For": {"192.0.2.66"}}
		agent, address := agentAtAnotherAddress()
		defer agent.CloseIdleConnections()
		resp, err := agent.Do(req)
		check(t, err)
		resp.Body.Close()
		wantOrigin(t, state, "agent", address)
	})
}

// agentAtAnotherAddress tells an agent from its gateway, where all of 127/8 is loopback.
func agentAtAnotherAddress() (agent *http.Client, address string) {
	if address = "127.0.0.1"; runtime.GOOS == "linux" {
		address = "127.0.0.9"
	}
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(address)}}
	return &http.Client{Timeout: maxWait, Transport: &http.Transport{DialContext: dialer.DialContext}}, address
}

func TestRefusalsAreLoggedWithoutTheirCredential(t *testing.T) {
	const wrong, flood = "a-wrong-token-that-must-stay-out", 200
	dir := t.TempDir()
	config, state := filepath.Join(dir, "regent.yaml"), filepath.Join(dir, "state")
	check(t, os.WriteFile(config, fmt.Appendf(nil, "version: 1\nbindings:\n  - policies: [%q]\n", pdptest.File(t, openPolicy)), 0o600))
	runTokenCommand(t, "grant", "create", "ci", "-c", config)
	regent := startService(t, "-c", config, "--state", state)
	transports, call := transportsOf(t, regent), suiteCall{tool: "t", arguments: "{}"}
	for range flood {
		must(transports["ext_authz"](t.Context(), call, "authorization", "Bearer "+wrong))
	}
	sendHTTP(t, http.MethodPost, "http://"+regent.http+"/console/api/sign-in", strings.NewReader(`{"token":"`+wrong+`"}`))
	sendHTTP(t, http.MethodPost, "http://"+regent.http+"/access/v1/evaluation", strings.NewReader(wrong))
	sendHTTP(t, http.MethodGet, "http://"+regent.http+"/metrics", nil, "Host: "+wrong)
	check(t, regent.process.Signal(syscall.SIGTERM))

	want := fmt.Sprint(map[string]int{"ext_authz credential": flood, "console credential": 1, "authzen unreadable": 1, "http wrong_site": 1})
	eventually(t, "the refusals to add up to "+want, func() bool {
		counts, events := map[string]int{}, logged[decisionlog.Event](t, "--state", state, "--kind", "refused")
		for _, e := range events {
			if counts[e.Via+" "+e.Cause] += max(1, e.LeftOut); strings.Contains(fmt.Sprint(e), wrong) || !e.Address.IsLoopback() {
				t.Fatalf("got %+v", e)
			}
		}
		return fmt.Sprint(counts) == want && len(events) < flood/2
	})
	if decisions := logged[any](t, "--state", state); len(decisions) > 0 {
		t.Errorf("refusals were taken for decisions: %v", decisions)
	}
}

func TestLogSaysWhenItIsOneReplicasShare(t *testing.T) {
	admins := filepath.Join(t.TempDir(), "admins.yaml")
	t.Setenv("REGENT_ADMIN_TOKEN", runTokenCommand(t, "admin", "create", "ann", "--admins", admins))
	for state, isShare := range map[string]bool{redistest.Start(t, "redis-server").URL(): true, t.TempDir(): false} {
		regent := startService(t, "-p", pdptest.File(t, openPolicy), "--admins", admins, "--state", state, "--log", t.TempDir())
		overGRPC(t, regent.grpc)("ci", "t", "{}")
		var stderr strings.Builder
		log := exec.Command(binary, "log", "--json", "--pdp", regent.grpc)
		log.Stderr = &stderr
		if out := must(log.Output()); !json.Valid(out) || strings.Contains(stderr.String(), "one replica's share") != isShare {
			t.Errorf("%s: got %s and %q", state, out, &stderr)
		}
	}
}
