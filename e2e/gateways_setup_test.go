//go:build e2e

package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A realGateway is a program with a configuration in examples/.
type realGateway struct {
	name string
	// folder is copied from examples/, and command runs in the copy.
	folder  string
	command func(dir string) *exec.Cmd
	// replace holds pairs of old and new text that every run needs.
	replace []string
	// denial is how a client hands on a denied call.
	denial string
	// down and tooLarge are its statuses for those cases.
	down, tooLarge int
}

var (
	nginx = realGateway{
		name: "nginx", folder: "nginx", denial: "isError: ", down: http.StatusServiceUnavailable, tooLarge: http.StatusRequestEntityTooLarge,
		command: func(dir string) *exec.Cmd {
			return exec.Command("nginx", "-e", "stderr", "-p", dir, "-c", filepath.Join(dir, "nginx.conf"))
		},
	}
	traefik = realGateway{
		name: "traefik", folder: "traefik", denial: "error: ", down: http.StatusInternalServerError, tooLarge: http.StatusUnauthorized,
		command: func(string) *exec.Cmd { return exec.Command("traefik", "--configFile", "traefik.yaml") },
	}
	envoyGRPC = envoyWith("envoy-grpc", "envoy/envoy.yaml")
	// Envoy Gateway has Envoy send the body and the headers as text.
	envoyText = envoyWith("envoy-text", "envoy/envoy.yaml",
		"pack_as_bytes: true", "pack_as_bytes: false", "encode_raw_headers: true", "encode_raw_headers: false")
	envoyProc       = envoyWith("envoy-proc", "envoy/envoy-proc.yaml")
	envoyHTTP       = envoyWith("envoy-http", "envoy/envoy-http.yaml").denyingWithErrors()
	envoyKubernetes = envoyWith("envoy-kubernetes", "kubernetes/envoy.yaml", "address: 0.0.0.0", "address: 127.0.0.1")

	realGateways = []realGateway{nginx, traefik, envoyGRPC, envoyText, envoyProc, envoyHTTP, envoyKubernetes}
)

// envoyFlags let many Envoys run at once: by default each claims the same shared
// memory and socket for hot restarts. No example opens an admin port.
var envoyFlags = []string{"--disable-hot-restart", "--concurrency", "1", "--log-level", "error"}

// envoyWith is Envoy with a configuration below examples/.
func envoyWith(name, config string, replace ...string) realGateway {
	return realGateway{
		name: name, folder: filepath.Dir(config), replace: replace,
		denial: "isError: ", down: http.StatusServiceUnavailable, tooLarge: http.StatusRequestEntityTooLarge,
		command: func(string) *exec.Cmd {
			return exec.Command("envoy", append([]string{"-c", filepath.Base(config)}, envoyFlags...)...)
		},
	}
}

func (g realGateway) denyingWithErrors() realGateway {
	g.denial = "error: "
	return g
}

func forEachGateway(t *testing.T, test func(*testing.T, realGateway)) {
	for _, g := range realGateways {
		t.Run(g.name, func(t *testing.T) { test(t, g) })
	}
}

// gatewaySetup is all that a test changes in a shipped configuration.
type gatewaySetup struct {
	regent service
	// upstream is the MCP server's URL, with no path.
	upstream string
	// token is the gateway's own.
	token string
	// stdout gets the gateway's output in place of the test's log.
	stdout io.Writer
	// replace holds pairs of old and new text.
	replace []string
}

// edits moves the examples' addresses to those of this run, and fills in the token.
func (s gatewaySetup) edits(listen string) *strings.Replacer {
	pairs := []string{"timeout: 2s", fmt.Sprintf("timeout: %.0fs", maxWait.Seconds())}
	for shipped, addr := range map[string]string{
		"8080": listen, "9191": s.regent.grpc, "9192": s.regent.http, "3000": strings.TrimPrefix(s.upstream, "http://"),
	} {
		_, port, _ := strings.Cut(addr, ":")
		pairs = append(pairs, "127.0.0.1:"+shipped, addr, "port_value: "+shipped, "port_value: "+port)
	}
	if s.token != "" {
		pairs = append(pairs, `X-Regent-Token ""`, `X-Regent-Token "`+s.token+`"`,
			"# initial_metadata:", "initial_metadata:", "# authorization_request:", "authorization_request:", "TOKEN}", s.token+"}")
	}
	return strings.NewReplacer(pairs...)
}

// start runs the gateway on a free port, and returns its MCP endpoint.
func (g realGateway) start(t *testing.T, setup gatewaySetup) (url string) {
	t.Helper()
	addr, dir := reserveAddress(t), t.TempDir()
	changes := strings.NewReplacer(slices.Concat(setup.replace, g.replace)...)
	for _, path := range must(filepath.Glob("../examples/" + g.folder + "/*.*")) {
		text := setup.edits(addr).Replace(changes.Replace(string(must(os.ReadFile(path)))))
		check(t, os.WriteFile(filepath.Join(dir, filepath.Base(path)), []byte(text), 0o600))
	}

	cmd := g.command(dir)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "REGENT_TOKEN="+setup.token)
	cmd.Stdout, cmd.Stderr = cmp.Or(setup.stdout, t.Output()), t.Output()
	startUntilCleanup(t, cmd, syscall.SIGTERM)
	url = "http://" + addr + "/mcp"
	// Regent refuses a PUT. Traefik answers 404 until it has read its routes.
	probe := must(http.NewRequestWithContext(t.Context(), http.MethodPut, url, nil))
	for deadline := time.Now().Add(maxWait); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if resp, err := http.DefaultClient.Do(probe); err == nil && resp.Body.Close() == nil && resp.StatusCode != http.StatusNotFound {
			return url
		}
	}
	t.Fatalf("%s did not start", g.name)
	return ""
}

// reserveAddress returns a free address. It leaves a closed connection there, so
// for a minute the port goes only to a program that asks for it by number.
func reserveAddress(t *testing.T) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	client := must(net.Dial("tcp", listener.Addr().String()))
	defer client.Close()
	check(t, must(listener.Accept()).Close())
	return listener.Addr().String()
}

// markerServer is an MCP server whose tool "touch" makes an empty file. Its tool
// "slow" reports progress, and ends only once proceed is closed.
type markerServer struct {
	url, dir string
	proceed  chan struct{}
}

func startMarkerServer(t *testing.T, stateless bool) markerServer {
	s := markerServer{dir: t.TempDir(), proceed: make(chan struct{})}
	done := &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "done"}}}
	anyObject := json.RawMessage(`{"type":"object"}`)
	tools := mcp.NewServer(&mcp.Implementation{Name: "markers"}, nil)
	mcp.AddTool(tools, &mcp.Tool{Name: "touch", InputSchema: anyObject},
		func(_ context.Context, _ *mcp.CallToolRequest, args map[string]string) (*mcp.CallToolResult, any, error) {
			return done, nil, os.WriteFile(filepath.Join(s.dir, args["name"]), nil, 0o600)
		})
	tools.AddTool(&mcp.Tool{Name: "slow", InputSchema: anyObject}, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		err := req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: req.Params.GetProgressToken(), Progress: 1})
		select {
		case <-s.proceed:
			return done, err
		case <-t.Context().Done():
			return nil, t.Context().Err()
		}
	})
	s.url = serveForTest(t, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools }, &mcp.StreamableHTTPOptions{Stateless: stateless}))
	return s
}

func (s markerServer) markers() (names []string) {
	for _, entry := range must(os.ReadDir(s.dir)) {
		names = append(names, entry.Name())
	}
	return names
}

// headerSpy is a yesHandler that remembers the headers of the last request.
type headerSpy struct {
	mu   sync.Mutex
	last http.Header
}

func (s *headerSpy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.last = maps.Clone(r.Header)
	s.mu.Unlock()
	yesHandler(w, r)
}

// take returns nil if no request has come since it was last called.
func (s *headerSpy) take() (last http.Header) {
	s.mu.Lock()
	defer s.mu.Unlock()
	last, s.last = s.last, nil
	return last
}
