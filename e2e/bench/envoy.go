//go:build linux

package main

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
)

// serveTools is an MCP server that answers each call with an empty result.
func serveTools(w http.ResponseWriter, r *http.Request) {
	message, _ := io.ReadAll(r.Body) // The client checks the reply.
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, emptyResult(message))
}

// startEnvoy puts Envoy between an MCP server and the address that it returns. Only the
// ports differ from the example's.
func (b *bench) startEnvoy(ctx context.Context, s *server, decider string) (string, error) {
	example, err := os.ReadFile(filepath.Join("examples", "envoy", s.envoy))
	if err != nil {
		return "", err
	}
	addr, err := freeAddr()
	if err != nil {
		return "", err
	}
	tools := httptest.NewServer(http.HandlerFunc(serveTools))
	context.AfterFunc(ctx, tools.Close)
	port := func(addr string) string {
		_, number, _ := net.SplitHostPort(addr)
		return "port_value: " + number
	}
	ports := strings.NewReplacer("port_value: 8080", port(addr), "port_value: 9191", port(decider), "port_value: 3000", port(tools.Listener.Addr().String()))
	config := filepath.Join(b.dir, s.name+".yaml")
	if err := os.WriteFile(config, []byte(ports.Replace(string(example))), 0o600); err != nil {
		return "", err
	}
	return addr, s.listen(ctx, addr, []string{b.envoy, "-c", config, "--disable-hot-restart", "--concurrency", "1", "--log-level", "error"})
}
