//go:build unix

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/internal/testutil/pdptest"
)

// pipedService is "regent serve --log -", whose outputs are read only when the test does.
type pipedService struct {
	url            string
	stdout, stderr *os.File
}

func startPiped(t *testing.T, args ...string) (s pipedService) {
	policy := pdptest.File(t, `{"version": "1", "default": "deny", "tools": {"t": {"limits": [{"counter": "c", "window": "day", "max": 1e6}]}}}`)
	cmd := serviceCommand(append([]string{"-p", policy}, args...)...)
	pipe := func(reader **os.File) *os.File {
		r, w, err := os.Pipe()
		if *reader = r; err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { r.Close(); w.Close() })
		return w
	}
	cmd.Stdout, cmd.Stderr = pipe(&s.stdout), pipe(&s.stderr)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	_ = s.stderr.SetReadDeadline(time.Now().Add(maxWait))
	for lines := bufio.NewScanner(s.stderr); lines.Scan(); {
		if match := servingLine.FindStringSubmatch(lines.Text()); match != nil {
			s.url = "http://" + match[2]
			return s
		}
	}
	t.Fatal("regent serve did not start")
	return s
}

func (s pipedService) ask(t *testing.T, method, path, body string) string {
	t.Helper()
	req := must(http.NewRequestWithContext(t.Context(), method, s.url+path, strings.NewReader(body)))
	req.Header.Set("Content-Type", "application/json")
	reply, err := (&http.Client{Timeout: maxWait}).Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	return string(must(io.ReadAll(reply.Body)))
}

func (s pipedService) call(t *testing.T, tool string) string {
	t.Helper()
	return s.ask(t, http.MethodPost, "/access/v1/evaluation",
		`{"context": {"spend": true}, "subject": {"type": "identity", "id": "ci"}, "action": {"name": "tools/call"}, "resource": {"type": "tool", "id": "`+tool+`"}}`)
}

func (s pipedService) counts(t *testing.T, series string) bool {
	t.Helper()
	return regexp.MustCompile(regexp.QuoteMeta(series) + ` [1-9]`).MatchString(s.ask(t, http.MethodGet, "/metrics", ""))
}

func TestLogThatIsNotReadDeniesAndChargesNothing(t *testing.T) {
	state := t.TempDir()
	s := startPiped(t, "--log", "-", "--state", state, "--deadline", "2s")
	allowed := 0
	for i := 0; ; i++ {
		answer := s.call(t, "t")
		if strings.Contains(answer, "log cannot be written") {
			break
		} else if i > 10_000 {
			t.Fatal(answer)
		}
		allowed += strings.Count(answer, `"decision":true`)
	}
	usage := must(exec.Command(binary, "usage", "--state", state).Output())
	if !regexp.MustCompile(fmt.Sprintf(` c +%d `, allowed)).Match(usage) || !s.counts(t, `regent_faults_total{fault="unlogged"}`) {
		t.Errorf("%d calls were allowed, and the fault is not counted or the usage is:\n%s", allowed, usage)
	}
}

func TestClosedOutputsDoNotEndTheService(t *testing.T) {
	s := startPiped(t, "--log", "-", "--state", "memory")
	s.stdout.Close()
	s.stderr.Close()
	for i := 0; !s.counts(t, "regent_dropped_messages_total"); i++ {
		if answer := s.call(t, "t"); !strings.Contains(answer, "log cannot be written") || i > 1000 {
			t.Fatalf("call %d got %s", i, answer)
		}
	}
}

func TestMessagesThatAreNotReadHoldUpNoCall(t *testing.T) {
	s := startPiped(t, "--shadow", "--state", "memory")
	// Each call has a message of over 256 bytes, and a pipe holds 64 KiB.
	for range 500 {
		if answer := s.call(t, strings.Repeat("x", 200)); !strings.Contains(answer, `"decision":true`) {
			t.Fatal(answer)
		}
	}
}
