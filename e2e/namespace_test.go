//go:build e2e && linux

package e2e

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// isolated reports whether the test is in namespaces of its own: a network with
// only loopback, where the shipped ports are free, and processes that all end with
// it. If it is not, isolated runs it again in such a place, and the caller returns.
func isolated(t *testing.T) bool {
	t.Helper()
	if os.Getpid() == 1 && os.Getenv(builtBinaryVariable) != "" {
		// A new network may also have tunnel devices, which are down.
		for _, device := range must(net.Interfaces()) {
			if device.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp {
				t.Fatalf("the network has %s besides loopback", device.Name)
			}
		}
		return true
	}
	cmd := exec.CommandContext(t.Context(), "unshare", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc",
		"sh", "-c", `ip link set lo up && exec "$@"`, "sh",
		must(os.Executable()), "-test.v", "-test.run=^"+t.Name()+"$", "-test.timeout="+(10*maxWait).String())
	cmd.Env = append(os.Environ(), builtBinaryVariable+"="+binary)
	// A process group reaches across namespaces, and Ai Mcp Terminal may kill its own.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
	output, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "--- PASS: "+t.Name()+" ") {
		t.Errorf("in its namespaces the test ended with %v:\n%s", err, output)
	}
	return false
}

// startIsolatedEnvoy runs Envoy until the test ends, and returns the MCP endpoint
// on the port that every example listens on.
func startIsolatedEnvoy(t *testing.T, config string) (url string) {
	t.Helper()
	cmd := exec.Command("envoy", "--config-path", config, "--disable-hot-restart", "--concurrency", "1", "--log-level", "warn")
	cmd.Stdout, cmd.Stderr = t.Output(), t.Output()
	startUntilCleanup(t, cmd, syscall.SIGTERM)
	awaitPort(t, "127.0.0.1:8080")
	return "http://127.0.0.1:8080/mcp"
}

func awaitPort(t *testing.T, addr string) {
	t.Helper()
	eventually(t, addr, func() bool {
		conn, err := net.Dial("tcp", addr)
		return err == nil && conn.Close() == nil
	})
}

// serveOnShippedPort serves a handler where every example expects the MCP server.
func serveOnShippedPort(t *testing.T, handler http.Handler) {
	server := &httptest.Server{Listener: must(net.Listen("tcp", "127.0.0.1:3000")), Config: &http.Server{Handler: handler, ReadHeaderTimeout: maxWait}}
	server.Start()
	t.Cleanup(server.Close)
}
