//go:build e2e

package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestGuideWithStockTools(t *testing.T) {
	r := newReader(t)
	r.hasStockTools = true
	r.followPage("../docs/guide.md")

	// The page ends with a rule that has a mistake.
	const opaCheck = "opa check -s lib/regent/tools/input.schema.json --capabilities lib/regent/tools/capabilities.json rules lib"
	if got := r.run(opaCheck); !strings.Contains(got, "undefined ref: input.arguments.customer") {
		t.Errorf("opa check misses the misspelt input:\n%s", got)
	}
	r.save("rules/refunds.rego", "package regent.rules\n\ndeny contains \"No.\" if opa.runtime().env.X\n")
	if got := r.run(opaCheck); !strings.Contains(got, "undefined function opa.runtime") {
		t.Errorf("opa check allows what Regent does not:\n%s", got)
	}
	check(t, os.Remove(filepath.Join(r.dir, "rules/refunds.rego")))
	if got := r.run("regal lint ."); !strings.Contains(got, "No violations") {
		t.Errorf("an editor would show faults in the library:\n%s", got)
	}
	findDefinition(t, r.dir)
}

// findDefinition asks Regal's language server where the guide's lib.commands is.
func findDefinition(t *testing.T, dir string) {
	ctx, cancel := context.WithTimeout(t.Context(), maxWait)
	server := exec.CommandContext(ctx, "regal", "language-server")
	server.Dir, server.Env = dir, append(os.Environ(), offlineRegal)
	in, out := must(server.StdinPipe()), bufio.NewReader(must(server.StdoutPipe()))
	check(t, server.Start())
	defer func() { cancel(); _ = server.Wait() }()

	send := func(message string) { fmt.Fprintf(in, "Content-Length: %d\r\n\r\n%s", len(message), message) }
	ask := func(method, params string) string {
		send(fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": %q, "params": %s}`, method, params))
		for {
			header, err := textproto.NewReader(out).ReadMIMEHeader()
			if err != nil {
				t.Fatalf("the language server did not find the library: %s: %v", method, err)
			}
			body := must(io.ReadAll(io.LimitReader(out, int64(must(strconv.Atoi(header.Get("Content-Length")))))))
			var message struct{ Method string }
			if check(t, json.Unmarshal(body, &message)); message.Method == "" {
				return string(body)
			}
		}
	}
	ask("initialize", fmt.Sprintf(`{"rootUri": %q, "capabilities": {}, "clientInfo": {"name": "test"}}`, "file://"+dir))
	send(`{"jsonrpc": "2.0", "method": "initialized", "params": {}}`)
	place := fmt.Sprintf(`{"textDocument": {"uri": %q}, "position": {"line": 6, "character": 23}}`, "file://"+dir+"/rules/npm.rego")
	for !strings.Contains(ask("textDocument/definition", place), "lib/regent/lib/lib.rego") {
		time.Sleep(100 * time.Millisecond) // It reads the workspace in the background.
	}
}
