//go:build e2e && unix

package e2e

import (
	"context"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// browse runs a script of testdata/console in Chromium, against "regent console".
// The script asks for tool calls, a line each, which a real client makes through
// "regent proxy". It returns all that the server ran.
func browse(t *testing.T, script string) (ran []string) {
	state, tools := t.TempDir(), &toolServer{}
	proxy := []string{binary, "proxy", "-p", consolePolicy, "--state", state, "--deadline", maxWait.String(), "--upstream", upstreamFor(t, tools.handler(false))}
	agent := session{dialProxy(t, overStdio(proxy), ""), tools}
	admins := filepath.Join(t.TempDir(), "admins.yaml")
	token := runTokenCommand(t, "admin", "create", "ann", "--admins", admins)
	console := startConsoleProcess(t, exec.Command(binary, "console", "-p", consolePolicy, "--admins", admins, "--state", state, "--deadline", maxWait.String()))
	link := strings.TrimSpace(console.await(t, &console.stdout, signInLink, 1)[0])

	ctx, cancel := context.WithTimeout(t.Context(), 5*maxWait)
	defer cancel()
	var stderr strings.Builder
	node := exec.CommandContext(ctx, "node", filepath.Join("testdata/console", script), must(exec.LookPath("chromium")), link, token)
	node.Stderr, node.WaitDelay = &stderr, maxWait
	calls, answers := json.NewDecoder(must(node.StdoutPipe())), json.NewEncoder(must(node.StdinPipe()))
	if err := node.Start(); err != nil {
		t.Fatal(err)
	}
	for {
		var call struct{ Tool, Arguments string }
		if calls.Decode(&call) != nil {
			break
		}
		text, _ := agent.call(t, call.Tool, call.Arguments)
		ran = append(ran, tools.take()...)
		if err := answers.Encode(map[string]any{"text": text, "runs": len(ran)}); err != nil {
			t.Error(err)
		}
	}
	if err := node.Wait(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, &stderr)
	}
	return append(ran, tools.take()...)
}

func TestConsoleApprovalRunsTheCallOnce(t *testing.T) {
	if ran := browse(t, "approve.mjs"); !slices.Equal(ran, []string{`pay {"amount":12345678901234567890123}`}) {
		t.Errorf("the server ran %q", ran)
	}
}

func TestConsoleShowsHostileTextAsText(t *testing.T) {
	if ran := browse(t, "hostile.mjs"); len(ran) > 0 {
		t.Errorf("the server ran %q", ran)
	}
}

func TestConsoleViews(t *testing.T) {
	if ran := browse(t, "views.mjs"); !slices.Equal(ran, slices.Repeat([]string{"notify {}"}, 3)) {
		t.Errorf("the server ran %q", ran)
	}
}
