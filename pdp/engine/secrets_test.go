package engine_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

func TestTypedPasswordIsNeverNamed(t *testing.T) {
	const rules = `"allow": ["deploy-tool *", "tmux *", "screen *", "ssh *", "echo *"], "default": "require_approval"`
	policy := withTools(t, `"type": {"shell": {"path": "args.command", "form": "terminal", "enter": true, `+rules+`}},
		"run": {"shell": {"path": "args.command", `+rules+`}}`)
	for _, test := range []struct{ tool, text, named string }{
		{"type", "hunter2", ""},
		{"type", "my -hunter2", ""},
		{"type", "hunter2=", ""},
		{"type", "x>hunter2", ""},
		{"type", "x&hunter2!", ""},
		{"type", "git status; deploy-tool up; hunter2", "git status, deploy-tool, "},
		{"run", "tmux send-keys -t a hunter2 Enter", "tmux"},
		{"run", `screen -X stuff 'hunter2\n'`, "screen"},
		{"run", "ssh host hunter2", "ssh"},
		{"run", "echo hunter2 | ssh host", "echo, ssh"},
		{"run", "ssh host <<< hunter2; my-script", "my-script"},
	} {
		var log disk
		var announced []string
		e, _ := start(t, policy, engine.Options{
			Log: decisionlog.NewStream(&log), OnApproval: func(a admin.Approval) { announced = append(announced, a.Programs...) },
		})
		call := shellCall(test.text)
		call.Tool, call.NoApprovalRequest = test.tool, true
		reasons := e.Decide(t.Context(), call).Reason
		call.NoApprovalRequest = false
		e.Decide(t.Context(), call)
		if told := fmt.Sprint(log.String(), announced, reasons); strings.Contains(told, "hunter2") {
			t.Errorf("%q leaks: %s", test.text, told)
		}
		if got := strings.Join(log.records(t)[0].Commands, ", "); !strings.Contains(got, test.named) {
			t.Errorf("%q is logged as %q, want %q in it", test.text, got, test.named)
		}
	}
}

// holdsText reports whether any file in a folder has some text in it.
func holdsText(t *testing.T, dir, text string) bool {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, file := range files {
		if data, _ := os.ReadFile(file); bytes.Contains(data, []byte(text)) {
			return true
		}
	}
	return false
}

func TestExpiredAndUsedArgumentsLeaveNoTrace(t *testing.T) {
	policy, dir := withTools(t, `"t": {"action": "require_approval"}`), t.TempDir()
	opened := time.Date(2026, 1, 5, 10, 0, 0, 0, time.UTC)
	open := func(after, ttl time.Duration) *engine.Engine {
		e, err := engine.New(policy, engine.Options{State: dir, Deadline: time.Minute, ApprovalTTL: ttl, Now: func() time.Time { return opened.Add(after) }})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { e.Close() })
		return e
	}
	// Both stay open, and so keep the write-ahead log. Their requests share pages.
	brief, lasting, random := open(0, time.Minute), open(0, time.Hour), rand.New(rand.NewPCG(1, 2))
	callWith := func(text string, i int) pdp.Call {
		arguments, _ := json.Marshal(map[string]any{"n": i, "text": strings.Repeat(text, 1+random.IntN(1+i*i))})
		return callOf("t", string(arguments))
	}
	for i := range 30 {
		requestOf(t, lasting, callWith("public", i))
		if id := requestOf(t, brief, callWith("hunter2", i)).ID; i%3 == 0 {
			answer(t, brief, id, admin.Rejected, "")
		}
		used := callWith("hunter2hunter2", 30+i)
		answer(t, lasting, requestOf(t, lasting, used).ID, admin.Approved, "")
		expect(t, lasting, used, pdp.Allow)
	}
	if !holdsText(t, dir, "hunter2") {
		t.Fatal("the search finds nothing that is stored")
	}
	open(2*time.Minute, time.Hour) // It is sent no call.
	for deadline := time.Now().Add(time.Minute); holdsText(t, dir, "hunter2"); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the arguments are still on disk")
		}
	}
	if left, err := lasting.Admin().Approvals(t.Context()); len(left) != 30 {
		t.Errorf("%d requests are left, %v", len(left), err)
	}
}
