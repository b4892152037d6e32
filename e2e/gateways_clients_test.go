//go:build e2e

package e2e

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// python has the packages of requirements.txt.
const python = "../bin/venv/bin/python"

// A toolCaller calls a tool with the argument "name". The outcome is "ok: ",
// "isError: " or "error: ", and then the text that the client gave.
type toolCaller func(tool, name string) (outcome string)

// An officialClient opens a session of this revision until the test ends. It
// calls onProgress when the server reports progress.
type officialClient func(t *testing.T, url, revision string, onProgress func()) toolCaller

var officialClients = map[string]officialClient{
	"Go":         goClient,
	"TypeScript": scriptedClient("node", "testdata/gateways_client.mjs"),
	"Python":     scriptedClient(python, "testdata/gateways_client.py"),
}

func connectGoClient(t *testing.T, url, revision string, opts *mcp.ClientOptions) *mcp.ClientSession {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, opts).
		Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: url}, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	check(t, err)
	t.Cleanup(func() { session.Close() })
	if got := session.InitializeResult().ProtocolVersion; got != revision {
		t.Fatalf("negotiated %s", got)
	}
	return session
}

func goClient(t *testing.T, url, revision string, onProgress func()) toolCaller {
	session := connectGoClient(t, url, revision, &mcp.ClientOptions{
		ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { onProgress() },
	})
	return func(tool, name string) string {
		return outcomeOfCall(t, session, &mcp.CallToolParams{Name: tool, Arguments: map[string]string{"name": name}, Meta: mcp.Meta{"progressToken": "p"}})
	}
}

func outcomeOfCall(t *testing.T, session *mcp.ClientSession, params *mcp.CallToolParams) string {
	ctx, cancel := context.WithTimeout(t.Context(), maxWait)
	defer cancel()
	switch result, err := session.CallTool(ctx, params); {
	case err != nil:
		return "error: " + err.Error()
	case result.IsError:
		return "isError: " + result.Content[0].(*mcp.TextContent).Text
	default:
		return "ok: " + result.Content[0].(*mcp.TextContent).Text
	}
}

// scriptedClient runs a script that prints its revision, and then answers each
// line "TOOL NAME" with any lines "progress" and an outcome.
func scriptedClient(program, script string) officialClient {
	return func(t *testing.T, url, revision string, onProgress func()) toolCaller {
		cmd := exec.Command(program, script, url)
		cmd.Stderr = t.Output()
		in, out := must(cmd.StdinPipe()), bufio.NewScanner(must(cmd.StdoutPipe()))
		startUntilCleanup(t, cmd, os.Kill)
		if out.Scan(); out.Text() != revision {
			t.Fatalf("negotiated %q", out.Text())
		}
		return func(tool, name string) string {
			_, _ = fmt.Fprintln(in, tool, name) // a script that has gone gives no outcome
			for out.Scan() && out.Text() == "progress" {
				onProgress()
			}
			return out.Text()
		}
	}
}

func TestGatewaysWithOfficialClients(t *testing.T) {
	forEachGateway(t, func(t *testing.T, g realGateway) {
		for name, connect := range officialClients {
			for _, revision := range []string{"2025-11-25", "2026-07-28"} {
				t.Run(name+"/"+revision, func(t *testing.T) {
					t.Parallel()
					g.serveClient(t, connect, revision)
				})
			}
		}
	})
}

func (g realGateway) serveClient(t *testing.T, connect officialClient, revision string) {
	// The SDK's server speaks 2026-07-28 only when it is stateless.
	regent, server := g.startRegent(t), startMarkerServer(t, revision == "2026-07-28")
	url := g.start(t, gatewaySetup{regent: regent, upstream: server.url})
	call := connect(t, url, revision, sync.OnceFunc(func() { close(server.proceed) }))
	expect := func(tool, name, kind, text string) {
		t.Helper()
		if got := call(tool, name); !strings.HasPrefix(got, kind) || !strings.Contains(got, text) {
			t.Errorf("%s %s: got %q, want %q with %q", tool, name, got, kind, text)
		}
	}

	expect("touch", "first", "ok: ", "done")
	expect("touch", "forbidden", g.denial, "Denied: Not that file.")
	expect("touch", "next", "ok: ", "done")
	// The result follows the progress only if the gateway lets that through at once.
	expect("slow", "stream", "ok: ", "done")

	regent.kill()
	expect("touch", "unchecked", "error: ", "")
	if got := sendHTTP(t, http.MethodPost, url, strings.NewReader(touchCall("unchecked"))); got.status != g.down {
		t.Errorf("with Regent down: got %d %s", got.status, got.body)
	}
	if got := server.markers(); !slices.Equal(got, []string{"first", "next"}) {
		t.Errorf("the server made %q", got)
	}
}

// The streams only wait, so they all run at once, whatever -parallel allows.
func TestGatewaysKeepLongStreamsOpen(t *testing.T) {
	var gateways sync.WaitGroup
	for _, g := range realGateways {
		gateways.Go(func() { t.Run(g.name, g.holdStreams) })
	}
	gateways.Wait()
}

// holdStreams keeps a reply to each client open beyond Envoy's default timeout of 15 s.
func (g realGateway) holdStreams(t *testing.T) {
	server := startMarkerServer(t, false)
	url := g.start(t, gatewaySetup{regent: g.startRegent(t), upstream: server.url})
	var begun, ended sync.WaitGroup
	defer ended.Wait()
	defer close(server.proceed)
	for name, connect := range officialClients {
		begun.Add(1)
		begin := sync.OnceFunc(begun.Done)
		call := connect(t, url, "2025-11-25", begin)
		ended.Go(func() {
			defer begin()
			if got := call("slow", "stream"); got != "ok: done" {
				t.Errorf("the %s client got %q", name, got)
			}
		})
	}
	begun.Wait()
	time.Sleep(17 * time.Second)
}
