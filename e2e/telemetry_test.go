package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/regent/regent/internal/testutil/pdptest"
)

// scrape returns Regent's own series.
func scrape(t *testing.T, addr string) map[string]float64 {
	t.Helper()
	series := map[string]float64{}
	for line := range strings.Lines(sendHTTP(t, http.MethodGet, "http://"+addr+"/metrics", nil).body) {
		if at := strings.LastIndexByte(line, ' '); strings.HasPrefix(line, "regent_") {
			series[line[:at]] = must(strconv.ParseFloat(strings.TrimSpace(line[at:]), 64))
		}
	}
	return series
}

func TestMetricsCountAndNoAgentAddsASeries(t *testing.T) {
	t.Parallel()
	regent := startService(t, "-p", limitsPolicy, "--state", t.TempDir())
	before := scrape(t, regent.http)
	want := map[string]float64{
		"regent_pending_approvals": 1, "regent_store_up": 1, `regent_faults_total{fault="unreadable"}`: 5,
		`regent_refusals_total{cause="unreadable",via="ext_authz"}`:    1,
		`regent_refusals_total{cause="unreadable",via="forward_auth"}`: 1,
		`regent_refusals_total{cause="unreadable",via="authzen"}`:      1,
	}
	for via, send := range transportsOf(t, regent) {
		send.expect(t, ordinaryCall, "")
		send.expect(t, suiteCall{tool: "wire", arguments: `{"amount":200}`}, "approv")
		send.expect(t, suiteCall{tool: "read", arguments: `{"a":1,"a":2}`}, "repeat")
		send.expect(t, suiteCall{tool: "read", arguments: `{"a":1e999}`}, "exponent")
		send.expect(t, suiteCall{tool: "read", arguments: objectWithText(32 << 20)}, "limit")
		for i := range 20 {
			name := fmt.Sprint("secret", i)
			send.expect(t, suiteCall{tool: name, arguments: fmt.Sprintf(`{%q:%[1]q}`, name)}, "does not allow",
				"mcp-session-id", name, "authorization", "Bearer "+name)
			sendHTTP(t, strings.ToUpper(name), "http://"+regent.http+"/forward-auth/"+name, nil, "Host: "+name)
		}
		want[fmt.Sprintf(`regent_decisions_total{verdict="allow",via=%q}`, via)] = 1
		want[fmt.Sprintf(`regent_decisions_total{verdict="approval_required",via=%q}`, via)] = 1
		want[fmt.Sprintf(`regent_decisions_total{verdict="deny",via=%q}`, via)] = 21
		want[fmt.Sprintf(`regent_decision_duration_seconds_count{via=%q}`, via)] = 23
		want[fmt.Sprintf(`regent_refusals_total{cause="too_large",via=%q}`, via)] = 1
	}
	// Over gRPC, only the engine reads the arguments, so it meets the repeated key.
	want[`regent_decisions_total{verdict="deny",via="grpc"}`]++
	want[`regent_decision_duration_seconds_count{via="grpc"}`]++

	after := scrape(t, regent.http)
	for series, value := range want {
		if after[series] != value {
			t.Errorf("%s is %v, want %v", series, after[series], value)
		}
	}
	if was, is := slices.Sorted(maps.Keys(before)), slices.Sorted(maps.Keys(after)); !slices.Equal(was, is) {
		t.Errorf("the series were %q, and now are %q", was, is)
	}
	manual := string(must(os.ReadFile("../docs/observability.md")))
	for series := range after {
		if name, _, _ := strings.Cut(series, "{"); !strings.Contains(name, "_seconds_") && !strings.Contains(manual, "`"+name+"`") {
			t.Fatalf("the manual lacks %s", name)
		}
	}
}

func TestMetricsFollowReloadsAndCallers(t *testing.T) {
	t.Parallel()
	policy := pdptest.File(t, `{"version": "1", "default": "allow"}`)
	regent := startService(t, "--state", "memory", "-c", pdptest.File(t, fmt.Sprintf(
		"version: 1\ngrants: {ci: {token_sha256: %q}}\nbindings: [{policies: [%q]}]\n", strings.Repeat("ab", 32), policy)))
	reaches := func(series string, want float64) {
		t.Helper()
		eventually(t, series, func() bool { return scrape(t, regent.http)[series] == want })
	}
	for via, send := range transportsOf(t, regent) {
		cause := "credential"
		if via == "grpc" || via == "authzen" {
			cause = "unknown_caller"
		}
		send.expect(t, ordinaryCall, "The ")
		reaches(fmt.Sprintf(`regent_refusals_total{cause=%q,via=%q}`, cause, via), 1)
	}

	check(t, os.WriteFile(policy, []byte("{"), 0o600))
	reaches("regent_last_reload_failed", 1)
	check(t, os.WriteFile(policy, []byte(`{"version": "1", "default": "deny"}`), 0o600))
	reaches("regent_last_reload_failed", 0)
	if got := scrape(t, regent.http); got[`regent_reloads_total{result="ok"}`] == 0 || got[`regent_reloads_total{result="failed"}`] == 0 {
		t.Errorf("the reloads are not counted: %v", got)
	}
}

func TestProbesAreOpenAndNothingElseIs(t *testing.T) {
	t.Parallel()
	regent := startService(t, "-p", limitsPolicy, "--state", "memory", "--token-file", pdptest.File(t, "sesame"),
		"--monitor", "127.0.0.1:0", "--shutdown-delay", maxWait.String())
	const stranger, bearer = "Host: pod.example", "Authorization: Bearer sesame"
	for _, tt := range []struct {
		url, header string
		status      int
	}{
		{regent.http + "/healthz", stranger, http.StatusOK},
		{regent.http + "/readyz", stranger, http.StatusOK},
		{regent.http + "/healthz", "X-Forwarded-Method: POST", http.StatusForbidden},
		{regent.http + "/metrics", "Authorization: Bearer wrong", http.StatusUnauthorized},
		{regent.http + "/metrics", stranger, http.StatusForbidden},
		{regent.http + "/metrics", bearer, http.StatusOK},
		{regent.monitor + "/healthz", stranger, http.StatusOK},
		{regent.monitor + "/readyz", stranger, http.StatusOK},
		{regent.monitor + "/metrics", stranger, http.StatusOK},
		{regent.monitor + "/", bearer, http.StatusNotFound},
		{regent.monitor + "/access/v1/evaluation", bearer, http.StatusNotFound},
		{regent.monitor + "/forward-auth/traefik", "X-Regent-Token: sesame", http.StatusNotFound},
	} {
		if got := sendHTTP(t, http.MethodGet, "http://"+tt.url, nil, tt.header); got.status != tt.status {
			t.Errorf("%s with %q: got %d, want %d", tt.url, tt.header, got.status, tt.status)
		}
	}
	if got := scrape(t, regent.monitor)[`regent_refusals_total{cause="credential",via="other"}`]; got != 1 {
		t.Errorf("the wrong token was counted %v times", got)
	}

	check(t, regent.process.Signal(syscall.SIGTERM))
	status := func(path string) int { return sendHTTP(t, http.MethodGet, "http://"+regent.monitor+path, nil).status }
	eventually(t, "readiness to fail", func() bool { return status("/readyz") == http.StatusServiceUnavailable })
	if got := status("/healthz"); got != http.StatusOK {
		t.Errorf("liveness while stopping: got %d", got)
	}
	transportsOf(t, regent)["grpc"].expect(t, ordinaryCall, "", "authorization", "Bearer sesame")
}
