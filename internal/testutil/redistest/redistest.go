// Package redistest runs real Redis and Valkey servers on loopback, for tests.
package redistest

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

// Patience is every timeout here. It is long since no test is about speed.
const Patience = time.Minute

// The servers, which must be on the PATH. `make e2e` puts them there.
const (
	Valkey = "valkey-server"
	Redis  = "redis-server"
)

// Each runs a test once for each kind of server.
func Each(t *testing.T, test func(t *testing.T, program string)) {
	t.Helper()
	for _, program := range []string{Valkey, Redis} {
		t.Run(program, func(t *testing.T) { test(t, program) })
	}
}

// Server lasts until its test ends. Its port and its files survive a restart.
type Server struct {
	Addr, Port string
	// Client has no password and no TLS.
	Client *redis.Client

	tb      testing.TB
	command []string
	// ready is in the line that the server logs once it listens.
	ready string
	kill  func()
}

// Start runs a server that keeps nothing on disk, unless lines of configuration
// say otherwise. In those, $PORT stands for its port.
func Start(tb testing.TB, program string, config ...string) *Server {
	tb.Helper()
	s := prepare(tb, program, append([]string{`save ""`, "repl-diskless-sync-delay 0"}, config...))
	s.ready = "Ready to accept connections"
	s.Start()
	return s
}

// StartSentinel runs a Sentinel that watches a primary, and is a quorum by itself.
func StartSentinel(tb testing.TB, program, name string, primary *Server) *Server {
	tb.Helper()
	s := prepare(tb, program, []string{
		fmt.Sprintf("sentinel monitor %s 127.0.0.1 %s 1", name, primary.Port),
		fmt.Sprintf("sentinel down-after-milliseconds %s 2000", name),
		fmt.Sprintf("sentinel failover-timeout %s 5000", name),
	})
	s.command, s.ready = append(s.command, "--sentinel"), "+monitor"
	s.Start()
	return s
}

func prepare(tb testing.TB, program string, config []string) *Server {
	tb.Helper()
	free := listen(tb)
	defer free.Close()
	dir := tb.TempDir()
	file := filepath.Join(dir, "server.conf")
	s := &Server{Addr: free.Addr().String(), tb: tb, command: []string{program, file}, kill: func() {}}
	_, s.Port, _ = net.SplitHostPort(s.Addr)
	text := fmt.Sprintf("bind 127.0.0.1\nport $PORT\ndir %q\n%s\n", dir, strings.Join(config, "\n"))
	if err := os.WriteFile(file, []byte(strings.ReplaceAll(text, "$PORT", s.Port)), 0o600); err != nil {
		tb.Fatal(err)
	}
	s.Client = redis.NewClient(&redis.Options{Addr: s.Addr, Protocol: 2, ReadTimeout: Patience})
	tb.Cleanup(func() {
		s.Client.Close()
		s.Kill()
	})
	return s
}

func listen(tb testing.TB) net.Listener {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	return listener
}

// URL is for --state.
func (s *Server) URL() string { return "redis://" + s.Addr }

// Kill gives the server no chance to save anything.
func (s *Server) Kill() { s.kill() }

// Start runs a server again after [Server.Kill].
func (s *Server) Start() {
	s.tb.Helper()
	logs, output := io.Pipe()
	cmd := exec.Command(s.command[0], s.command[1:]...)
	cmd.Stdout, cmd.Stderr = output, output
	if err := cmd.Start(); err != nil {
		s.tb.Fatalf("%v; run .ci/install-e2e, and then make e2e", err)
	}
	var running sync.WaitGroup
	running.Go(func() { output.CloseWithError(cmd.Wait()) })
	s.kill = func() {
		_ = cmd.Process.Kill() // it may have exited already
		running.Wait()
	}
	defer time.AfterFunc(Patience, s.kill).Stop()

	var seen []string
	for lines := bufio.NewScanner(logs); lines.Scan(); seen = append(seen, lines.Text()) {
		if strings.Contains(lines.Text(), s.ready) {
			running.Go(func() { _, _ = io.Copy(io.Discard, logs) })
			return
		}
	}
	s.tb.Fatalf("%s did not start:\n%s", s.command[0], strings.Join(seen, "\n"))
}

// Do runs a command that must succeed.
func (s *Server) Do(words ...any) *redis.Cmd {
	s.tb.Helper()
	cmd := s.Client.Do(s.tb.Context(), words...)
	if cmd.Err() != nil {
		s.tb.Fatalf("%v: %v", words, cmd.Err())
	}
	return cmd
}

// Eventually waits for something that another process does in its own time.
func Eventually(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(Patience); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting until %s", what)
		}
	}
}
