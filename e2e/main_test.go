// Package e2e tests Regent whole: real programs, clients and servers, on loopback.
package e2e

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"
)

// maxWait is every timeout here. It is long since no test is about speed.
const maxWait = time.Minute

// binary is the regent command, built for this run.
var binary string

// builtBinaryVariable hands binary to a test that runs itself again.
const builtBinaryVariable = "E2E_REGENT_BINARY"

func TestMain(m *testing.M) {
	if binary = os.Getenv(builtBinaryVariable); binary != "" {
		m.Run()
		return
	}
	dir, err := os.MkdirTemp("", "regent-e2e")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "regent.exe") // Windows needs the ending, and the others ignore it
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "../cmd/regent").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("building regent: %v\n%s", err, out))
	}
	m.Run()
}

var servingLine = regexp.MustCompile(`msg=serving grpc=(\S+) http=(\S+) monitor=(\S+)`)

// service is a running "regent serve".
type service struct {
	grpc, http, monitor string
	// kill gives the process no chance to clean up.
	kill    func()
	process *os.Process
	logs    *transcript
}

// transcript is what a running service has logged since it began to serve.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

// serve runs a service with one policy, and returns its gRPC address.
func serve(t *testing.T, policy, state string) (addr string, kill func()) {
	t.Helper()
	s := startService(t, "-p", policy, "--state", state)
	return s.grpc, s.kill
}

// startService runs "regent serve" on free ports until the test ends.
func startService(t *testing.T, args ...string) service {
	t.Helper()
	return launch(t, serviceCommand(args...))
}

func serviceCommand(args ...string) *exec.Cmd {
	return exec.Command(binary, append([]string{"serve", "--grpc", "127.0.0.1:0", "--http", "127.0.0.1:0", "--deadline", maxWait.String()}, args...)...)
}

// launch starts a command that runs "regent serve", and waits until it serves.
func launch(t testing.TB, cmd *exec.Cmd) service {
	t.Helper()
	// Listing the command's source makes a change to it void cached results.
	must(os.ReadDir("../internal/cli"))
	logs, stderr := io.Pipe()
	cmd.Stderr = stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		stderr.CloseWithError(cmd.Wait())
	}()
	kill := sync.OnceFunc(func() {
		_ = cmd.Process.Kill() // it may have exited already
		<-exited
	})
	t.Cleanup(kill)
	defer time.AfterFunc(maxWait, kill).Stop()

	var seen strings.Builder
	for lines := bufio.NewScanner(logs); lines.Scan(); {
		if match := servingLine.FindStringSubmatch(lines.Text()); match != nil {
			s := service{grpc: match[1], http: match[2], monitor: match[3], kill: kill, process: cmd.Process, logs: &transcript{}}
			go func() { _, _ = io.Copy(s.logs, logs) }()
			return s
		}
		seen.WriteString(lines.Text() + "\n")
	}
	t.Fatalf("regent serve did not start:\n%s", &seen)
	return service{}
}
