//go:build e2e && linux

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/internal/toolspec"
)

const (
	shippedTerminalPolicy = "../examples/policies/ai-mcp-terminal.json"
	// overLimit begins the outcome of a rate-limited call.
	overLimit = "isError: Denied: This call would pass the limit of "
)

// aiTerminal is the real Ai Mcp Terminal. It opens a port on every address that
// runs commands for anyone, so only an isolated test may start it.
type aiTerminal struct {
	// direct does not pass through Envoy.
	direct *mcp.ClientSession
	tools  []*mcp.Tool
	// url is Envoy's endpoint.
	url string
}

// startAITerminal puts the server behind the shipped Envoy configuration. It speaks
// only stdio, so the Go SDK serves its tools over Streamable HTTP.
func startAITerminal(t *testing.T) aiTerminal {
	if os.Getpid() != 1 {
		t.Fatal("the test is not isolated")
	}
	cmd := exec.Command(must(filepath.Abs("../bin/venv-terminal/bin/ai-mcp-terminal")))
	cmd.Dir, cmd.Stderr = t.TempDir(), t.Output()
	// It opens a browser, which is here a program that does nothing.
	cmd.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + cmd.Dir, "BROWSER=true"}
	s := aiTerminal{direct: dialProxy(t, &mcp.CommandTransport{Command: cmd}, "2025-11-25")}
	s.tools = must(s.direct.ListTools(t.Context(), nil)).Tools

	bridge := mcp.NewServer(&mcp.Implementation{Name: "bridge"}, nil)
	for _, tool := range s.tools {
		bridge.AddTool(tool, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return s.direct.CallTool(ctx, &mcp.CallToolParams{Name: req.Params.Name, Arguments: req.Params.Arguments})
		})
	}
	serveOnShippedPort(t, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return bridge }, nil))
	s.url = startIsolatedEnvoy(t, "../examples/envoy/envoy.yaml")
	return s
}

// agent starts "regent serve" with empty counts, and connects through Envoy.
func (s aiTerminal) agent(t *testing.T, policy string) *mcp.ClientSession {
	launch(t, exec.Command(binary, "serve", "-p", policy, "--state", t.TempDir(), "--deadline", maxWait.String()))
	return dialProxy(t, &mcp.StreamableClientTransport{Endpoint: s.url}, "2025-11-25")
}

// openSession opens the session "s" in a new folder, which it returns.
func (s aiTerminal) openSession(t *testing.T) (dir string) {
	dir = t.TempDir()
	wantOutcome(t, s.direct, "create_session", fmt.Sprintf(`{"name": "s", "cwd": %q, "shell_type": "bash"}`, dir), "ok: ")
	return dir
}

func callOutcome(t *testing.T, client *mcp.ClientSession, tool, arguments string) string {
	return outcomeOfCall(t, client, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
}

func wantOutcome(t *testing.T, client *mcp.ClientSession, tool, arguments, prefix string) {
	t.Helper()
	if got := callOutcome(t, client, tool, arguments); !strings.HasPrefix(got, prefix) {
		t.Fatalf("%s %s gave %q, want %q", tool, arguments, got, prefix)
	}
}

// The policy is PolicyLayer's, as published.
func TestAITerminalUnderThePublishedPolicy(t *testing.T) {
	if !isolated(t) {
		return
	}
	terminal := startAITerminal(t)
	agent := terminal.agent(t, "testdata/policies/execute_sequence.json")

	// Counts reset as the minute turns. Each try starts in a minute with none, and
	// only one that ends in the same minute is judged.
	for try := range 5 {
		dir := terminal.openSession(t)
		if try > 0 || time.Now().Second() >= 40 {
			time.Sleep(time.Until(time.Now().Truncate(time.Minute).Add(time.Minute)))
		}
		minute := time.Now().Truncate(time.Minute)
		var outcomes, markers []string
		for call := 1; call <= 11; call++ {
			markers = append(markers, fmt.Sprintf("call-%02d", call))
			outcomes = append(outcomes, callOutcome(t, agent, "execute_sequence", `{"commands": [["s", "touch `+markers[call-1]+`"]]}`))
		}
		if time.Since(minute) >= time.Minute {
			continue
		}

		for i, outcome := range outcomes[:10] {
			if !strings.HasPrefix(outcome, "ok: ") {
				t.Errorf("call %d gave %s", i+1, outcome)
			}
		}
		if last := outcomes[10]; !strings.HasPrefix(last, overLimit+"10 per minute. Retry in ") {
			t.Errorf("the eleventh call gave %s", last)
		}
		wantOutcome(t, agent, "execute_command", `{"session_id": "s", "command": "touch unlisted"}`, "isError: Denied")
		awaitMarker(t, dir, markers[9])
		wantMarkers(t, dir, markers[:10]...)
		return
	}
	t.Fatal("the minute turned during every try")
}

func awaitMarker(t *testing.T, dir, name string) {
	t.Helper()
	eventually(t, "the marker "+name, func() bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

// aiTerminalCalls has the arguments with which each tool starts a COMMAND in DIR.
var aiTerminalCalls = map[string]string{
	"create_session":     `{"cwd": "DIR", "initial_command": "COMMAND"}`,
	"create_batch":       `{"sessions": [{"name": "b", "cwd": "DIR", "initial_command": "COMMAND"}]}`,
	"execute_command":    `{"session_id": "s", "command": "COMMAND"}`,
	"broadcast_command":  `{"session_ids": ["s"], "command": "COMMAND"}`,
	"execute_with_retry": `{"session_id": "s", "command": "COMMAND"}`,
	"execute_batch":      `{"commands": [{"session_id": "s", "command": "true"}, {"session_id": "s", "command": "COMMAND"}]}`,
	"execute_sequence":   `{"commands": [["s", "true"], ["s", "COMMAND"]]}`,
	"execute_workflow":   `{"tasks": [{"name": "a", "session_id": "s", "command": "COMMAND"}]}`,
}

func TestAITerminalUnderTheShippedPolicy(t *testing.T) {
	if !isolated(t) {
		return
	}
	terminal := startAITerminal(t)
	t.Run("the policy fits the tool list", terminal.wantPolicyToFit)

	agent := terminal.agent(t, shippedTerminalPolicy)
	for _, tool := range slices.Sorted(maps.Keys(aiTerminalCalls)) {
		t.Run(tool, func(t *testing.T) {
			dir := terminal.openSession(t)
			arguments := func(command string) string {
				return strings.NewReplacer("DIR", dir, "COMMAND", command).Replace(aiTerminalCalls[tool])
			}
			// The policy denies fish, which this command would not reach even if it ran.
			wantOutcome(t, agent, tool, arguments("touch denied || fish -c true"), "isError: Denied: PowerShell, cmd and fish")
			wantOutcome(t, agent, tool, arguments("touch allowed"), "ok: ")
			awaitMarker(t, dir, "allowed")
			wantMarkers(t, dir, "allowed")
		})
	}

	// The policy and the docs warn of this port. Without it, drop the warning.
	t.Run("its web port is open on every address", func(t *testing.T) { awaitPort(t, "127.0.0.2:8000") })
}

// wantPolicyToFit holds the policy's tools and paths, and what Regent knows of this
// server, against the server's own list.
func (s aiTerminal) wantPolicyToFit(t *testing.T) {
	list := must(json.Marshal(s.tools))
	output, err := exec.Command(binary, "validate", "-p", shippedTerminalPolicy, "--tools", pdptest.File(t, string(list))).CombinedOutput()
	if err != nil || strings.Contains(string(output), "warning") {
		t.Errorf("validate ended with %v:\n%s", err, output)
	}

	policy, recognized := string(must(os.ReadFile(shippedTerminalPolicy))), map[string]bool{}
	for _, tool := range must(toolspec.Parse(list)).Tools {
		if !strings.Contains(policy, fmt.Sprintf("%q: {", tool.Name)) {
			t.Errorf("the policy does not name %s", tool.Name)
		}
		_, recognized[tool.Name] = tool.Known()
	}
	for _, known := range toolspec.KnownTools() {
		if known.Server == "Ai Mcp Terminal" && !recognized[known.Name] {
			t.Errorf("the server has no %s that takes %v", known.Name, known.Paths)
		}
	}
}
