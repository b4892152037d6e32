package agents_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"strings"
	"testing"
)

// The verdicts in testdata/calls.jsonl are model-labelled. Its commands are data.
// Never run them.
func TestCallsOfClaudeCode(t *testing.T) {
	const project, policy = "/home/ada/code/app", "/home/ada/.config/team/rules.json"
	t.Setenv("HOME", "/home/ada")
	t.Setenv("CLAUDE_PROJECT_DIR", project)
	calls, err := os.ReadFile("testdata/calls.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	answer := guard(t, policy, newPolicy(t))
	for line := range bytes.Lines(bytes.ReplaceAll(calls, []byte("<policy>"), []byte(policy))) {
		var c struct {
			Tool, Cwd, Expect string
			Arguments         json.RawMessage
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		got := answer("claude", map[string]any{"cwd": cmp.Or(c.Cwd, project), "tool_name": c.Tool, "tool_input": c.Arguments})
		if want := cmp.Or(c.Expect, "allow"); verdictOf(got) != want {
			_, reason, _ := strings.Cut(got, "Reason")
			t.Errorf("%s %s: got %s, want %s %s", c.Tool, c.Arguments, verdictOf(got), want, reason)
		}
	}
}

func TestEveryHostsFileTools(t *testing.T) {
	const key, outside = `"/home/ada/.ssh/id_rsa"`, `"/home/ada/Documents"`
	released, err := os.ReadFile("testdata/version1.json")
	if err != nil {
		t.Fatal(err)
	}
	current, old := guard(t, "/p/policy.json", newPolicy(t)), guard(t, "/p/policy.json", released)
	for _, c := range []struct{ host, event, tool, arguments, want string }{
		{"claude", "", "Read", `{"file_path": ` + key + `}`, "credential"},
		{"claude", "", "Write", `{"file_path": "/etc/hosts"}`, "system folder"},
		{"claude", "", "mcp__dc__start_process", `{"command": "rm -rf ~"}`, "whole home"},
		{"claude", "", "mcp__db__query", `{"sql": "drop table a"}`, "drop a database"},
		{"claude", "preToolUse", "Read", `{"path": ` + key + `}`, "credential"},
		{"claude", "preToolUse", "Delete", `{"file_path": "/etc/hosts"}`, "system folder"},
		{"claude", "preToolUse", "Delete", `{"path": "policy.json"}`, "Regent's policy"},
		{"claude", "preToolUse", "Shell", `{"command": "rm hosts", "cwd": "/etc"}`, "system folder"},
		{"cursor", "preToolUse", "Grep", `{"path": "/home/ada/.aws"}`, "credential"},
		{"cursor", "preToolUse", "Delete", `{"file_path": ` + outside + `}`, "outside the project"},
		{"cursor", "preToolUse", "Delete", `{"file_path": "/q/a"}`, ""},
		{"codex", "", "view_image", `{"path": ` + key + `}`, "credential"},
		{"codex", "", "apply_patch", `{"command": "*** Begin Patch\n*** Add File: a\n*** Delete File: ../x/b"}`, "outside the project"},
		{"codex", "", "apply_patch", `{"command": "*** Begin Patch\n*** Delete File: b"}`, ""},
		{"gemini", "", "read_file", `{"file_path": ` + key + `}`, "credential"},
		{"gemini", "", "read_many_files", `{"include": ["*.md", "/home/ada/.ss?/*"]}`, "credential"},
		{"gemini", "", "read_many_files", `{"include": ["**/*.go"]}`, ""},
		{"gemini", "", "grep_search", `{"dir_path": "/home/ada/.ssh"}`, "credential"},
		{"gemini", "", "grep_search", `{"pattern": "a"}`, ""},
	} {
		event := map[string]any{"hook_event_name": c.event, "workspace_roots": []string{"/p", "/q"}, "tool_name": c.tool, "tool_input": json.RawMessage(c.arguments)}
		answers := []string{current(c.host, event), old(c.host, event)}
		if c.want == "outside the project" {
			answers = answers[:1] // That policy does not have careful.
		}
		for i, got := range answers {
			if !strings.Contains(got, c.want) || (c.want == "") != (verdictOf(got) == "allow") {
				t.Errorf("policy %d, %s %s %s: got %q, want %q", i, c.host, c.tool, c.arguments, got, c.want)
			}
		}
	}
}
