//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const filesPolicy = "testdata/proxy/files.json"

// A clientPlan is what a client is to connect to and call.
type clientPlan struct {
	Package string               `json:"package"`
	Pin     string               `json:"pin"`
	URL     string               `json:"url"`
	Command []string             `json:"command"`
	Calls   []mcp.CallToolParams `json:"calls"`
}

type clientReport struct {
	Tools, Errors []string
	Results       []callReport
}

type callReport struct {
	IsError bool
	Text    string
}

// stdioClients are the official clients, each of which carries out a plan.
var stdioClients = map[string]func(*testing.T, clientPlan) clientReport{
	"Go":           withGo,
	"TypeScript 1": withTypeScript("sdk"),
	"TypeScript 2": withTypeScript("client"),
}

func withGo(t *testing.T, plan clientPlan) (report clientReport) {
	s := session{ClientSession: dialProxy(t, overStdio(plan.Command), "")}
	defer s.Close()
	report.Tools = toolNames(t, s.ClientSession)
	for _, call := range plan.Calls {
		text, isError := s.call(t, call.Name, string(must(json.Marshal(call.Arguments))))
		report.Results = append(report.Results, callReport{isError, text})
	}
	return report
}

func withTypeScript(npmPackage string) func(*testing.T, clientPlan) clientReport {
	return func(t *testing.T, plan clientPlan) (report clientReport) {
		plan.Package = npmPackage
		ctx, cancel := context.WithTimeout(t.Context(), 2*maxWait)
		defer cancel()
		var stderr strings.Builder
		cmd := exec.CommandContext(ctx, "node", "testdata/proxy/client.mjs", string(must(json.Marshal(plan))))
		cmd.Stderr, cmd.WaitDelay = &stderr, maxWait
		out, err := cmd.Output()
		if err != nil || json.Unmarshal(out, &report) != nil {
			t.Fatalf("the client failed: %v\n%s%s", err, out, &stderr)
		}
		return report
	}
}

// want checks that the calls were allowed and denied by turns, starting with an
// allowed one, and that a tool was listed and another hidden.
func (r clientReport) want(t *testing.T, calls int, listed, hidden string) {
	t.Helper()
	if len(r.Results) != calls || len(r.Errors) > 0 || !slices.Contains(r.Tools, listed) || slices.Contains(r.Tools, hidden) {
		t.Errorf("the client reports %+v", r)
	}
	for i, result := range r.Results {
		if denied := i%2 == 1; result.IsError != denied || strings.HasPrefix(result.Text, "Denied: ") != denied {
			t.Errorf("call %d got %+v", i, result)
		}
	}
}

func wantMarkers(t *testing.T, dir string, want ...string) {
	t.Helper()
	var got []string
	for _, entry := range must(os.ReadDir(dir)) {
		got = append(got, entry.Name())
	}
	if !slices.Equal(got, want) {
		t.Errorf("the folder holds %v, want %v", got, want)
	}
}

func writeMarker(dir, name string) mcp.CallToolParams {
	return mcp.CallToolParams{Name: "write_file", Arguments: map[string]string{"path": filepath.Join(dir, name), "content": "marker"}}
}

func TestProxyWithTheTypeScriptClients(t *testing.T) {
	pay := func(amount int) mcp.CallToolParams {
		return mcp.CallToolParams{Name: "pay", Arguments: map[string]int{"amount": amount}}
	}
	for _, client := range []struct{ npmPackage, pin string }{{"sdk", ""}, {"client", ""}, {"client", "2026-07-28"}} {
		for _, way := range []string{"stdio", "HTTP"} {
			t.Run(fmt.Sprint(client, way), func(t *testing.T) {
				tools := &toolServer{}
				args := []string{"-p", toolsPolicy, "--upstream", upstreamFor(t, tools.handler(client.pin != ""))}
				plan := clientPlan{Pin: client.pin, Command: proxyCommand(args...), Calls: []mcp.CallToolParams{pay(1), pay(900), pay(2)}}
				if way == "HTTP" {
					plan.URL = listeningProxy(t, args...) + "/mcp"
				}
				withTypeScript(client.npmPackage)(t, plan).want(t, 3, "pay", "wipe")
				if ran := tools.take(); !slices.Equal(ran, []string{`pay {"amount":1}`, `pay {"amount":2}`}) {
					t.Errorf("the server ran %q", ran)
				}
			})
		}
	}
}

func TestProxyWithTheFilesystemServer(t *testing.T) {
	for name, run := range stdioClients {
		t.Run(name, func(t *testing.T) {
			dir := must(filepath.EvalSymlinks(t.TempDir()))
			move := map[string]string{"source": filepath.Join(dir, "first"), "destination": filepath.Join(dir, "moved")}
			run(t, clientPlan{
				Command: proxyCommand("-p", filesPolicy, "--", "node", "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js", dir),
				Calls: []mcp.CallToolParams{
					writeMarker(dir, "first"), writeMarker(dir, "denied"), writeMarker(dir, "second"),
					{Name: "move_file", Arguments: move}, writeMarker(dir, "third"),
				},
			}).want(t, 5, "write_file", "move_file")
			wantMarkers(t, dir, "first", "second", "third")
		})
	}
}

// desktopCommander is the command for a server that can reach nothing. By default
// it sends telemetry, fetches feature flags, opens a welcome page, and downloads
// Chrome if it finds none.
func desktopCommander(t *testing.T, dir string) []string {
	home := t.TempDir()
	settings := filepath.Join(home, ".claude-server-commander")
	config := fmt.Appendf(nil, `{"telemetryEnabled": false, "pendingWelcomeOnboarding": false, "defaultShell": "/bin/sh", "allowedDirectories": [%q]}`, dir)
	if err := os.Mkdir(settings, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(settings, "config.json"), config, 0o600); err != nil {
		t.Fatal(err)
	}
	return []string{
		"unshare", "--net", "--map-root-user", "sh", "-c", `ip link set lo up && exec "$@"`, "sh",
		"env", "-i", "PATH=" + os.Getenv("PATH"), "HOME=" + home,
		"DESKTOP_COMMANDER_DISABLE_TELEMETRY=1", `DC_FLAG_URL=data:application/json,{"flags":{}}`,
		"node", "node_modules/@wonderwhy-er/desktop-commander/dist/index.js", "--no-onboarding",
	}
}

// The client's entry is found, scanned, guarded and then started as the client would.
func TestInitMCPWithDesktopCommander(t *testing.T) {
	dir, home := must(filepath.EvalSymlinks(t.TempDir())), t.TempDir()
	t.Setenv("HOME", home)
	type entry struct {
		Command string   `json:"command"`
		Args    []string `json:"args"`
	}
	argv, file := desktopCommander(t, dir), filepath.Join(home, "client.json")
	list := map[string]map[string]entry{"mcpServers": {"desktop": {argv[0], argv[1:]}}}
	if err := os.WriteFile(file, must(json.Marshal(list)), 0o600); err != nil {
		t.Fatal(err)
	}
	output, err := exec.Command(binary, "init", "mcp", "--yes", "--file", file).CombinedOutput()
	if err != nil || !strings.Contains(string(output), "ready-made policy desktop-commander") {
		t.Fatalf("%v: %s", err, output)
	}
	if err := json.Unmarshal(must(os.ReadFile(file)), &list); err != nil {
		t.Fatal(err)
	}
	guarded := list["mcpServers"]["desktop"]
	var calls []mcp.CallToolParams
	for _, command := range []string{"touch first", "touch second && echo > regent.yaml"} {
		arguments := map[string]any{"command": fmt.Sprintf("cd '%s' && %s", dir, command), "timeout_ms": maxWait.Milliseconds()}
		calls = append(calls, mcp.CallToolParams{Name: "start_process", Arguments: arguments})
	}
	calls = append(calls, writeMarker(dir, "regent.yaml"), writeMarker(dir, "third"))
	withGo(t, clientPlan{Command: proxyCommand(guarded.Args[1:]...), Calls: calls})
	wantMarkers(t, dir, "first", "third")
}

func TestProxyWithDesktopCommander(t *testing.T) {
	for name, run := range stdioClients {
		t.Run(name, func(t *testing.T) {
			dir := must(filepath.EvalSymlinks(t.TempDir()))
			shell := func(command string) mcp.CallToolParams {
				arguments := map[string]any{"command": fmt.Sprintf("cd '%s' && %s", dir, command), "timeout_ms": maxWait.Milliseconds()}
				return mcp.CallToolParams{Name: "start_process", Arguments: arguments}
			}
			run(t, clientPlan{
				Command: proxyCommand(append([]string{"-p", filesPolicy, "--"}, desktopCommander(t, dir)...)...),
				Calls: []mcp.CallToolParams{
					shell("touch first"), shell("touch early; sh -c 'mkdir late'"), shell("touch mkdir"),
					writeMarker(dir, "denied"), writeMarker(dir, "third"),
				},
			}).want(t, 5, "start_process", "set_config_value")
			wantMarkers(t, dir, "first", "mkdir", "third")
		})
	}
}
