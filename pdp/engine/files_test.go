package engine_test

import (
	"encoding/json"
	"testing"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

func filesEngine(t *testing.T) *engine.Engine {
	t.Helper()
	policy, err := engine.ParsePolicy("/srv/team/rules.json", []byte(`{"version": "1", "default": "allow",
		"all_tools": {"shell": {"presets": ["recommended", "careful"]}, "files": {"deny_read": "**/secrets/**"}},
		"tools": {"run": {"shell": {"path": "args.command"}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	e, _ := start(t, policy, engine.Options{})
	return e
}

func TestFileURIsAreReads(t *testing.T) {
	e := filesEngine(t)
	for uri, want := range map[string]string{
		`"file:///a/secrets/b"`: "/all_tools/files/deny_read", `"FILE://host/a/s%65crets/b?x"`: "/all_tools/files/deny_read",
		`"file://secrets/b"`: "/all_tools/files/deny_read", `"file:/home/ada/.ssh/id_rsa"`: "preset/credentials/read",
		`"file:///a/.env#x"`: "preset/secrets/file", `["file:///a"]`: "/all_tools",
		`"file:///a/b"`: "/default", `"https://a/secrets/b"`: "/default",
	} {
		got := e.Decide(t.Context(), pdp.Call{Method: "resources/read", Arguments: json.RawMessage(`{"uri": ` + uri + `}`), NoApprovalRequest: true})
		if got.Rule != want || got.Allowed() != (want == "/default") {
			t.Errorf("%s: got %s by %q, want %q", uri, got.Verdict, got.Rule, want)
		}
	}
}

func TestWorkspace(t *testing.T) {
	e := filesEngine(t)
	in := func(project string, access pdp.Access, path string) pdp.Call {
		return pdp.Call{Tool: "edit", Workspace: &pdp.Workspace{
			Projects: []string{project}, Dir: project, OwnFiles: []string{"/opt/bin/regent"}, Files: []pdp.FileUse{{Access: access, Path: path, Tree: true}},
		}}
	}
	terminal := json.RawMessage(`{"command": "sudo id"}`)
	for i, c := range []struct {
		call pdp.Call
		rule string
	}{
		{in("/p", pdp.Write, "/opt/bin/regent"), "preset/self/files"},
		{in("/p", pdp.Write, "../srv/team/rules.json"), "preset/self/files"},
		{in("/p", pdp.Delete, "/srv/team"), "preset/self/files"},
		{in("/p", pdp.Write, "rules.json"), "/default"},
		{in("/etc/nixos", pdp.Write, "a.nix"), "/default"},
		{in("/etc/nixos", pdp.Write, "../hosts"), "preset/destructive/system-folder"},
		{in("/etc", pdp.Write, "hosts"), "preset/destructive/system-folder"},
		{in("/tmp/p", pdp.Delete, ".git"), "preset/workspace/delete"},
		{in("/p", "rename", "a"), ""},
		{pdp.Call{Tool: "start_process", Arguments: terminal, Workspace: &pdp.Workspace{}}, "preset/privilege/escalate"},
		{pdp.Call{Tool: "start_process", Arguments: terminal}, "/default"},
		{pdp.Call{Tool: "open_terminal_ui", Workspace: &pdp.Workspace{}}, "/all_tools/shell/unresolved"},
	} {
		c.call.NoApprovalRequest = true
		if got := e.Decide(t.Context(), c.call); got.Rule != c.rule || got.Allowed() != (c.rule == "/default") {
			t.Errorf("call %d: got %s by %q, want %q", i, got.Verdict, got.Rule, c.rule)
		}
	}
}
