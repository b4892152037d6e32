package e2e

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	authv3 "github.com/envoyproxy/go-control-plane/envoy/service/auth/v3"

	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/client"
)

// ranReply is what the servers behind the adapters say to any message.
const ranReply = `{"jsonrpc":"2.0","id":7,"result":{"content":[{"type":"text","text":"ran"}]}}`

// yesServerVariable makes the test binary such a server, on standard input.
const yesServerVariable = "E2E_YES_SERVER"

func init() {
	if os.Getenv(yesServerVariable) == "" {
		return
	}
	for in := bufio.NewReader(os.Stdin); ; fmt.Println(ranReply) {
		if _, err := in.ReadString('\n'); err != nil {
			os.Exit(0)
		}
	}
}

var yesHandler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body) // the client reports what fails
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, ranReply)
})

func serveForTest(t *testing.T, handler http.Handler) (url string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// verdictOfReply tells the verdict as an agent would, from what comes back.
func verdictOfReply(t *testing.T, reply string) (pdp.Verdict, string) {
	t.Helper()
	switch reply = strings.TrimSpace(reply); {
	case reply == ranReply:
		return pdp.Allow, ""
	case !json.Valid([]byte(reply)) || !strings.Contains(reply, `"Denied: `):
		t.Fatalf("neither a result nor a denial: %q", reply)
	case strings.Contains(reply, "Retry in "):
		return pdp.RateLimited, reply
	case strings.Contains(reply, "It is held as request "):
		return pdp.ApprovalRequired, reply
	}
	return pdp.Deny, reply
}

type httpReply struct {
	status int
	header http.Header
	body   string
}

// sendHTTP sends a body as JSON, with further headers given as "Name: value".
func sendHTTP(t *testing.T, method, url string, body io.Reader, headers ...string) httpReply {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), maxWait)
	defer cancel()
	req := must(http.NewRequestWithContext(ctx, method, url, body))
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		req.Header.Set(name, value)
	}
	req.Host = req.Header.Get("Host")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	return httpReply{resp.StatusCode, resp.Header, string(must(io.ReadAll(resp.Body)))}
}

// askOverHTTP posts to something that stands before a yesHandler.
func askOverHTTP(url string) askFunc {
	return func(t *testing.T, call suiteCall) (pdp.Verdict, string) {
		return verdictOfReply(t, sendHTTP(t, http.MethodPost, url, strings.NewReader(call.jsonRPC())).body)
	}
}

func grpcAdapter(t *testing.T, flags []string) askFunc {
	remote := must(client.New(startService(t, flags...).grpc, client.Options{Timeout: maxWait}))
	t.Cleanup(func() { remote.Close() })
	return func(t *testing.T, call suiteCall) (pdp.Verdict, string) {
		d := remote.Decide(t.Context(), pdp.Call{Tool: call.tool, Arguments: []byte(call.arguments), Method: call.method})
		return d.Verdict, d.Reason
	}
}

func extAuthzAdapter(t *testing.T, flags []string) askFunc {
	authz := authv3.NewAuthorizationClient(pdptest.Dial(t, startService(t, flags...).grpc))
	return func(t *testing.T, call suiteCall) (pdp.Verdict, string) {
		denial, allowed := askExtAuthz(t, authz, "agents", call.jsonRPC())
		if allowed {
			return pdp.Allow, ""
		}
		return verdictOfReply(t, denial.GetBody())
	}
}

func shippedPathPrefix() string {
	return string(regexp.MustCompile(`path_prefix: (\S+)`).FindSubmatch(must(os.ReadFile("../examples/envoy/envoy-http.yaml")))[1])
}

func forwardAuthAdapter(path string) func(*testing.T, []string) askFunc {
	return func(t *testing.T, flags []string) askFunc {
		url := "http://" + startService(t, flags...).http + path
		return func(t *testing.T, call suiteCall) (pdp.Verdict, string) {
			got := sendHTTP(t, http.MethodPost, url, strings.NewReader(call.jsonRPC()),
				"X-Forwarded-Method: POST", "X-Forwarded-Host: mcp.example.com", "X-Forwarded-Uri: /mcp")
			if got.status/100 != 4 { // a gateway may forward on any other status
				return pdp.Allow, got.body
			}
			return verdictOfReply(t, got.body)
		}
	}
}

func authzenAdapter(t *testing.T, flags []string) askFunc {
	url := "http://" + startService(t, flags...).http + "/access/v1/evaluation"
	return func(t *testing.T, call suiteCall) (pdp.Verdict, string) {
		resource := `{"type":"server","id":"default"}`
		if call.method == "" {
			resource = fmt.Sprintf(`{"type":"tool","id":%q,"properties":{"arguments":%s}}`, call.tool, call.arguments)
		}
		got := sendHTTP(t, http.MethodPost, url, strings.NewReader(fmt.Sprintf(
			`{"subject":{"type":"identity","id":"ci"},"action":{"name":%q},"context":{"spend":true},"resource":%s}`,
			cmp.Or(call.method, pdp.MethodCallTool), resource)))
		if got.status == http.StatusBadRequest || got.status == http.StatusRequestEntityTooLarge {
			return pdp.Deny, got.body
		}
		var answer struct {
			Decision bool
			Context  struct{ Verdict pdp.Verdict }
		}
		if err := json.Unmarshal([]byte(got.body), &answer); err != nil || answer.Decision != (answer.Context.Verdict == pdp.Allow) {
			t.Fatalf("got %d %s", got.status, got.body)
		}
		return answer.Context.Verdict, got.body
	}
}

// startUntilCleanup starts cmd and signals it when the test ends. One that hangs is killed.
func startUntilCleanup(t *testing.T, cmd *exec.Cmd, stop os.Signal) {
	t.Helper()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	watchdog := time.AfterFunc(5*maxWait, func() { _ = cmd.Process.Kill() })
	t.Cleanup(func() {
		_ = cmd.Process.Signal(stop) // it may have exited already
		_ = cmd.Wait()
		watchdog.Stop()
	})
}

func proxyCommandLine(flags []string, rest ...string) *exec.Cmd {
	return exec.Command(binary, append(append([]string{"proxy"}, flags...), rest...)...)
}

func askOverStdio(t *testing.T, proxy *exec.Cmd) askFunc {
	in, out := must(proxy.StdinPipe()), bufio.NewReader(must(proxy.StdoutPipe()))
	startUntilCleanup(t, proxy, os.Kill)
	return func(t *testing.T, call suiteCall) (pdp.Verdict, string) {
		must(fmt.Fprintln(in, call.jsonRPC()))
		reply, _ := out.ReadString('\n') // no reply is no verdict
		return verdictOfReply(t, reply)
	}
}

func childAdapter(t *testing.T, flags []string) askFunc {
	proxy := proxyCommandLine(flags, "--", must(os.Executable()))
	proxy.Env = append(os.Environ(), yesServerVariable+"=1")
	return askOverStdio(t, proxy)
}

func remoteAdapter(t *testing.T, flags []string) askFunc {
	return askOverStdio(t, proxyCommandLine(flags, "--upstream", serveForTest(t, yesHandler)+"/mcp"))
}

func listeningAdapter(t *testing.T, flags []string) askFunc {
	proxy := proxyCommandLine(flags, "--upstream", serveForTest(t, yesHandler)+"/mcp", "--listen", "127.0.0.1:0")
	logs := must(proxy.StderrPipe())
	startUntilCleanup(t, proxy, os.Kill)
	address := regexp.MustCompile(`msg=proxying http=(\S+)`)
	for lines := bufio.NewScanner(logs); lines.Scan(); {
		if match := address.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(io.Discard, logs) }()
			return askOverHTTP("http://" + match[1] + "/mcp")
		}
		t.Log(lines.Text())
	}
	t.Fatal("regent proxy did not start")
	return nil
}

func preToolUseEvent(c suiteCall) string {
	return fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":"s","tool_name":"mcp__bank__%s","tool_input":%s}`, c.tool, c.arguments)
}

func beforeToolEvent(c suiteCall) string {
	return fmt.Sprintf(`{"hook_event_name":"BeforeTool","session_id":"s","tool_name":"mcp_bank_%s",`+
		`"mcp_context":{"server_name":"bank","tool_name":%[1]q},"tool_input":%s}`, c.tool, c.arguments)
}

// beforeMCPEvent quotes the arguments by hand, which keeps invalid bytes.
func beforeMCPEvent(c suiteCall) string {
	return fmt.Sprintf(`{"hook_event_name":"beforeMCPExecution","conversation_id":"s","mcp_server_name":"bank","tool_name":%q,"tool_input":"%s"}`,
		c.tool, strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(c.arguments))
}

func hookAdapter(host string, event func(suiteCall) string) func(*testing.T, []string) askFunc {
	return func(_ *testing.T, flags []string) askFunc {
		return func(t *testing.T, call suiteCall) (pdp.Verdict, string) {
			hook := exec.CommandContext(t.Context(), binary, append([]string{"hook", host, "--timeout", maxWait.String()}, flags...)...)
			hook.Stdin = strings.NewReader(event(call))
			out, err := hook.Output()
			var answer struct {
				HookSpecificOutput   struct{ PermissionDecision string }
				Decision, Permission string
			}
			if err != nil || len(out) > 0 && json.Unmarshal(out, &answer) != nil {
				t.Fatalf("got %s, %v", out, err)
			}
			switch cmp.Or(answer.HookSpecificOutput.PermissionDecision, answer.Decision, answer.Permission) {
			case "deny":
				return verdictOfReply(t, string(out))
			case "ask":
				return pdp.ApprovalRequired, string(out)
			}
			return pdp.Allow, string(out)
		}
	}
}
