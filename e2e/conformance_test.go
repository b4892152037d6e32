//go:build e2e

package e2e

import (
	"context"
	"net"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// The suite's summary has a line for each scenario, and one for the total.
var (
	conformanceLine  = regexp.MustCompile(`(?m)^.*: \d+ passed, \d+ failed.*$`)
	conformanceTotal = regexp.MustCompile(`Total: [1-9]\d+ passed.*`)
)

func TestConformanceThroughTheProxy(t *testing.T) {
	server := filepath.Join(t.TempDir(), "everything-server")
	if out, err := exec.Command("go", "build", "-o", server, "github.com/modelcontextprotocol/go-sdk/conformance/everything-server").CombinedOutput(); err != nil {
		t.Fatalf("building the server: %v\n%s", err, out)
	}
	for revision, stateless := range map[string]bool{"2025-11-25": false, "2026-07-28": true} {
		t.Run(revision, func(t *testing.T) {
			// The suite changes a server's state, so each run gets its own.
			direct, _ := runConformance(t, everythingServer(t, server, stateless), revision)
			origin := listeningProxy(t, "-p", "testdata/proxy/open.json", "--upstream", everythingServer(t, server, stateless))
			proxied, out := runConformance(t, origin+"/mcp", revision)
			if diff := cmp.Diff(direct, proxied); diff != "" {
				t.Errorf("the results differ (-direct +proxied):\n%s\n%s", diff, out)
			}
		})
	}
}

// everythingServer runs the Go SDK's conformance server, which cannot report a
// port that it chose by itself, and returns its URL.
func everythingServer(t *testing.T, program string, stateless bool) string {
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	addr := free.Addr().String()
	free.Close()
	cmd := exec.CommandContext(t.Context(), program, "-http", addr, "-stateless="+strconv.FormatBool(stateless))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // it is killed as the test ends
	for deadline := time.Now().Add(maxWait); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if conn, err := net.Dial("tcp", addr); err == nil {
			conn.Close()
			return "http://" + addr + "/mcp"
		}
	}
	t.Fatal("the server did not start")
	return ""
}

func runConformance(t *testing.T, url, revision string) (summary []string, output string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 5*maxWait)
	defer cancel()
	suite := must(filepath.Abs("node_modules/@modelcontextprotocol/conformance/dist/index.js"))
	cmd := exec.CommandContext(ctx, "node", suite, "server", "--url", url, "--requirements", revision)
	cmd.Dir = t.TempDir()
	out, err := cmd.CombinedOutput()
	total := conformanceTotal.Find(out)
	if total == nil {
		t.Fatalf("the suite gave no total: %v\n%s", err, out)
	}
	t.Logf("%s", total)
	return conformanceLine.FindAllString(string(out), -1), string(out)
}
