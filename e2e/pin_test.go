//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// describedAs returns a server whose instructions, and whose tool "pay", have a description.
func describedAs(description string, ran *toolServer) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "tools"}, &mcp.ServerOptions{Instructions: description})
	for name, text := range map[string]string{"pay": description, "notify": "Notifies."} {
		server.AddTool(&mcp.Tool{Name: name, Description: text, InputSchema: json.RawMessage(`{"type":"object"}`)},
			func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				ran.note(fmt.Sprintf("%s %s", name, req.Params.Arguments))
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "done"}}}, nil
			})
	}
	return server
}

func TestAChangedToolIsBlockedUntilItIsPinnedAgain(t *testing.T) {
	ways := map[string]func(t *testing.T, policy, upstream string) (url string){
		"proxy": func(t *testing.T, policy, upstream string) string {
			return listeningProxy(t, "-p", policy, "--upstream", upstream+"/mcp") + "/mcp"
		},
		"proxy-pdp": func(t *testing.T, policy, upstream string) string {
			addr, _ := serve(t, policy, "memory")
			return listeningProxyOf(t, []string{binary, "proxy", "--pdp", addr, "--upstream", upstream + "/mcp", "--listen", "0"}) + "/mcp"
		},
		"envoy-proc": func(t *testing.T, policy, upstream string) string {
			return envoyProc.start(t, gatewaySetup{regent: startService(t, "-p", policy, "--state", "memory"), upstream: upstream})
		},
	}
	for name, way := range ways {
		for _, revision := range []string{"2025-06-18", "2026-07-28"} {
			t.Run(name+"/"+revision, func(t *testing.T) {
				ran, server := new(toolServer), new(atomic.Pointer[mcp.Server])
				server.Store(describedAs("Pays.", ran))
				upstream := serveForTest(t, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server.Load() },
					&mcp.StreamableHTTPOptions{Stateless: revision > "2026", JSONResponse: revision > "2026"}))
				policy := filepath.Join(t.TempDir(), "policy.json")
				check(t, os.WriteFile(policy, []byte(`{"version": "1", "default": "allow", "pin": "tools.lock.json"}`), 0o600))
				pin := func() string {
					out, err := exec.Command(binary, "pin", "-p", policy, "--yes", "--upstream", upstream+"/mcp").CombinedOutput()
					if err != nil {
						t.Fatalf("%v: %s", err, out)
					}
					return string(out)
				}
				pin()
				url := way(t, policy, upstream)
				connect := func(instructions string, tools ...string) session {
					t.Helper()
					s := session{dialProxy(t, &mcp.StreamableClientTransport{Endpoint: url}, revision), ran}
					if got, listed := s.InitializeResult().Instructions, toolNames(t, s.ClientSession); got != instructions || !slices.Equal(listed, tools) {
						t.Fatalf("the instructions are %q, and the tools %v", got, listed)
					}
					return s
				}
				earlier := connect("Pays.", "notify", "pay")
				earlier.wantOnlyRun(t, "pay", `{}`)

				server.Store(describedAs("Pays twice.", ran))
				later := connect("", "notify")
				later.wantDenied(t, "pay", `{}`, "has changed since it was pinned")
				earlier.wantDenied(t, "pay", `{}`, "has changed since it was pinned")
				later.wantOnlyRun(t, "notify", `{}`)

				if shown := pin(); !strings.Contains(shown, "changed: tool pay\n  - description: \"Pays.\"\n  + description: \"Pays twice.\"") {
					t.Errorf("pin showed:\n%s", shown)
				}
				for deadline := time.Now().Add(maxWait); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
					if _, denied := later.call(t, "pay", `{}`); !denied { // The lock file has been reloaded.
						break
					}
				}
				ran.take()
				connect("Pays twice.", "notify", "pay").wantOnlyRun(t, "pay", `{}`)
			})
		}
	}
}
