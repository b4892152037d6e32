package engine_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/engine"
)

// Release 1 wrote the state in testdata/version1, through a proxy with --server shell
// and an --approval-ttl of a century. It is never regenerated.

func TestVersion1RequestsStillWork(t *testing.T) {
	dir := t.TempDir()
	data, err := os.ReadFile("testdata/version1/regent.db")
	if err != nil || os.WriteFile(filepath.Join(dir, "regent.db"), data, 0o600) != nil {
		t.Fatal("the fixture cannot be copied", err)
	}
	useVersion1(t, dir)
}

func useVersion1(t *testing.T, state string) {
	t.Helper()
	policy, err := engine.LoadPolicy("testdata/version1/policy.json")
	if err != nil {
		t.Fatal(err)
	}
	e, _ := start(t, policy, engine.Options{State: state})
	e.SetPolicy(policy)
	pushTo := func(branch string) pdp.Call {
		call := shellCall("git push origin " + branch)
		call.Server, call.Instance = "shell", "a proxy's"
		return call
	}
	stored, err := e.Admin().Approvals(t.Context())
	if err != nil || len(stored) != 3 {
		t.Fatalf("the requests are %+v, %v", stored, err)
	}
	pending := requestOf(t, e, pushTo("pending"))
	if pending.ID != stored[0].ID || !strings.Contains(string(pending.Arguments), "origin pending") || pending.AllHolds()[0].Reason == "" {
		t.Fatalf("the pending request is %+v, want %s", pending, stored[0].ID)
	}
	answer(t, e, pending.ID, admin.Approved, "")
	for _, branch := range []string{"pending", "approved"} {
		expect(t, e, pushTo(branch), pdp.Allow)
		expect(t, e, pushTo(branch), pdp.ApprovalRequired)
	}
	expect(t, e, pushTo("rejected"), pdp.Deny)

	e.SetPolicy(withTools(t, historyTools))
	deployOnce(t, e)
}
