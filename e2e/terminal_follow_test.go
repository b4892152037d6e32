//go:build e2e && linux

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/regent/regent/internal/testutil/pdptest"
)

// exptyPolicy is for this test only: the server also takes its text by other arguments,
// and decodes backslashes in it.
const exptyPolicy = `{"version": "1", "default": "deny", "all_tools": {"shell": {"presets": ["recommended", "careful"]}}, "tools": {
	"spawn": {"opens_terminal": {"id": "result.data.session_id", "cwd": "args.cwd"}, "shell": {"path": "args.command", "cwd": "args.cwd"}},
	"send": {"shell": {"path": "args.text", "form": "terminal", "enter": false, "terminal_id": "args.session_id"}},
	"read_buffer": {},
	"close_session": {"closes_terminal": "args.session_id"}}}`

// ordinaryWork has each write, and what the terminal then shows. The shell's prompt is "ready$ ".
var ordinaryWork = [][2]string{
	{"git init -q . && mkdir src && cd src && echo in-$(basename $PWD)\r", "in-src"},
	{"PY=python3\r", "ready$"},
	{"$PY -q\r", ">>>"},
	{"def twice(n):\r", "..."}, {"    return n * 2\r", "..."}, {"\r", ">>>"},
	{"found = {'a': [twice(i) for i in range(4)]}\r", ">>>"},
	{"found['a'][3] + 1000\r", "1006"},
	{"exit()\r", "ready$"},
	{"sqlite3 t.db\r", "sqlite>"},
	{"CREATE TABLE t(id INTEGER, name TEXT);\r", "sqlite>"},
	{"INSERT INTO t VALUES (2000, 'it''s');\r", "sqlite>"},
	{"SELECT id + count(*)\r", "...>"}, {"FROM t WHERE id > 0;\r", "2001"},
	{".quit\r", "ready$"},
	{"vim -u NONE -N notes.txt\r", "New"},
	{"i", "INSERT"}, {"hello (world), it's me", "me"}, {"\x1b", ""}, {":wq\r", "ready$"},
	{"seq 3001 3200 > long.txt; less long.txt\r", "3020"},
	{" ", "3060"}, {"\x1bOB", ""}, {"/3150\r", "3160"}, {"q", "ready$"},
	{"echo asleep-$((1+1)); sleep 600\r", "asleep-2"}, {"\x03", "ready$"},
	{"git add notes.txt && git -c user.name=Ada -c user.email=ada@example.com commit -q -m \"Add notes\r", ">"},
	{"in two lines\"\r", "ready$"},
	{"git lo", ""}, {"gg", ""}, {"\x7f", ""}, {" --oneline | cat\r", "Add notes in two lines"},
}

func TestARealTerminalIsFollowedThroughTheProxy(t *testing.T) {
	if !isolated(t) {
		return
	}
	dir := must(filepath.EvalSymlinks(t.TempDir()))
	server, err := exec.LookPath("expty-mcp")
	if err != nil {
		server = must(filepath.Abs("../bin/venv-terminal/bin/expty-mcp"))
	}
	cmd := exec.Command(binary, "proxy", "-p", pdptest.File(t, exptyPolicy), "--state", t.TempDir(), "--deadline", maxWait.String(), "--", server)
	cmd.Env, cmd.Stderr = []string{"PATH=/usr/bin:/bin", "HOME=" + t.TempDir(), "TERM=xterm", "LC_ALL=C.UTF-8", "PS1=ready$ ", "PYTHON_BASIC_REPL=1"}, t.Output()
	agent := dialProxy(t, &mcp.CommandTransport{Command: cmd}, "2025-11-25")

	var opened struct {
		ID string `json:"session_id"`
	}
	outcome := callOutcome(t, agent, "spawn", fmt.Sprintf(`{"command": "bash --norc", "cwd": %q}`, dir))
	if err := json.Unmarshal([]byte(strings.TrimPrefix(outcome, "ok: ")), &opened); err != nil {
		t.Fatalf("spawn gave %s", outcome)
	}
	sending := func(text string) string {
		return string(must(json.Marshal(map[string]string{"session_id": opened.ID, "text": text})))
	}
	awaitText := func(text string) {
		t.Helper()
		screen := ""
		eventually(t, "the terminal to show "+text, func() bool {
			more := callOutcome(t, agent, "read_buffer", fmt.Sprintf(`{"session_id": %q, "clear": true}`, opened.ID))
			if !strings.Contains(more, "Buffer is currently empty") {
				screen += strings.TrimPrefix(more, "ok: ")
				t.Logf("%q", more)
			}
			return strings.Contains(screen, text)
		})
	}
	awaitText("ready$")
	for _, step := range ordinaryWork {
		wantOutcome(t, agent, "send", sending(step[0]), "ok: Sent")
		awaitText(step[1])
	}
	if notes := string(must(os.ReadFile(filepath.Join(dir, "src/notes.txt")))); notes != "hello (world), it's me\n" {
		t.Errorf("the editor wrote %q", notes)
	}

	// All the while Regent has kept up. Even if these ran, they would touch only the test's files.
	wantOutcome(t, agent, "send", sending("cd ..\r"), "ok: Sent")
	wantOutcome(t, agent, "send", sending("rm -rf .git\r"), "isError: ")
	wantOutcome(t, agent, "close_session", fmt.Sprintf(`{"session_id": %q}`, opened.ID), "ok: ")
}
