package engine_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

const scriptPolicy = `{"version": "1", "default": "allow", "all_tools": {"shell": {"presets": ["recommended", "careful"]}}, "tools": {
	"run": {"shell": {"path": "args.command", "cwd": "args.cwd"}},
	"strict": {"shell": {"path": "args.command", "cwd": "args.cwd", "deny": ["make deploy"]}},
	"write": {"files": {"writes": "args.path"}},
	"move": {"files": {"deletes": "args.from", "writes": "args.to"}},
	"delete": {"files": {"deletes": "args.path", "cwd": "args.cwd"}}}}`

func toolCall(tool string, arguments map[string]any) pdp.Call {
	text, _ := json.Marshal(arguments)
	call := callOf(tool, string(text))
	call.Results = pdp.ReportsResults
	return call
}

func inApp(command string) pdp.Call {
	return toolCall("run", map[string]any{"command": command, "cwd": "/srv/app"})
}

func writing(name, content string) pdp.Call {
	return toolCall("write", map[string]any{"path": "/srv/app/" + name, "content": content})
}

func TestScriptsWrittenInAnEarlierCall(t *testing.T) {
	bad, run := writing("a.sh", "#!/bin/sh\nrm -rf ~\n"), inApp("bash a.sh")
	change := func(arguments map[string]any) pdp.Call {
		arguments["path"] = "/srv/app/a.sh"
		return toolCall("write", arguments)
	}
	elsewhere, stranger, dry := run, run, bad
	elsewhere.Server, elsewhere.Session, stranger.Grant, dry.DryRun = "other", "other", "other", true
	policy := parse(t, scriptPolicy)
	for want, stories := range map[pdp.Verdict][][]pdp.Call{
		pdp.Deny: {
			{bad, run}, {bad, elsewhere}, {bad, inApp("./a.sh")}, {bad, inApp("cd lib && source ../a.sh")}, {bad, inApp("sh < /srv/app/a.sh")},
			{inApp("echo 'rm -rf ~' > a.sh"), inApp("chmod +x a.sh"), run},
			{inApp("cat > /tmp/x <<'EOF'\nsudo id\nEOF"), inApp("/tmp/x")},
			{writing("notes.txt", "rm -rf ~"), inApp("sh notes.txt")},
			{writing("a.py", "#!/bin/bash\nrm -rf ~"), inApp("./a.py")},
			{writing("a.sh", "ls"), inApp("echo 'rm -rf ~' >> a.sh"), run},
			{bad, inApp("echo ls >> a.sh"), run},
			{bad, change(map[string]any{"content": "ls", "mode": "append"}), run},
			{bad, inApp("cp a.sh b"), inApp("rm a.sh"), inApp("sh b")},
			{bad, inApp("mv a.sh b; sh b")},
			{bad, toolCall("move", map[string]any{"from": "/srv/app/a.sh", "to": "/srv/app/b.sh"}), inApp("sh b.sh")},
			{inApp("echo 'bash a.sh; bash b.sh' > b.sh"), bad, inApp("sh b.sh")},
			{bad, inApp("echo 'bash a.sh' > b.sh; sh b.sh")},
			{bad, writing("lib/a.sh", "ls"), run},
			{writing("a.sh", "rm -rf ~\n"+strings.Repeat("echo "+strings.Repeat("x", 1000)+"\n", 3000)), run},
			{change(map[string]any{"input": "*** Begin Patch\n*** Add File: a.sh\n+ls\n+rm -rf ~\n*** End Patch"}), run},
			{writing("a.sh", "make deploy"), toolCall("strict", map[string]any{"command": "sh /srv/app/a.sh"})},
		},
		pdp.ApprovalRequired: {
			{writing("a.sh", "git reset --hard"), run},
			{bad, change(map[string]any{"old_string": "~", "new_string": "build"}), run},
			{bad, inApp("sed -i s/~/build/ a.sh"), run},
			{bad, inApp("test -f b && echo ls > a.sh"), run},
			{change(map[string]any{"edits": []any{map[string]any{"oldText": "ls", "newText": "rm -rf ~"}}}), run},
			{bad, shellCall("bash a.sh")}, {bad, inApp(`bash "$dir/a.sh"`)},
		},
		pdp.Allow: {
			{bad, inApp("cat a.sh; bash -n a.sh; bash b.sh; bash lib/a.sh")}, {bad, stranger}, {dry, run},
			{bad, writing("a.sh", "rm -rf build"), run}, {bad, inApp("echo ls > a.sh"), run}, {bad, inApp("echo ls > a.sh; bash a.sh")},
			{bad, inApp("rm a.sh"), run}, {bad, toolCall("delete", map[string]any{"path": "a.sh", "cwd": "/srv/app"}), run},
			{bad, writing("b.sh", "ls"), inApp("cp b.sh a.sh"), run},
			{writing("a.sh", "eval \"$step\"\n\"$@\"\ngit push $flags\nif (("), run},
			{writing("a.sh", "make deploy"), run},
			{writing("a", "#!/usr/bin/python3\nsudo = 1\n"), inApp("./a")},
		},
	} {
		for _, calls := range stories {
			e, _ := start(t, policy, engine.Options{})
			for i, call := range calls {
				if got, last := e.Decide(t.Context(), call), i == len(calls)-1; last && got.Verdict != want || !last && !got.Allowed() {
					t.Errorf("after %.90s, call %d, %.90s, got %s: %s", calls[0].Arguments, i+1, call.Arguments, got.Verdict, got.Reason)
				}
			}
		}
	}
}

func TestAScriptIsReplacedOnlyByAWriteThatRan(t *testing.T) {
	state := t.TempDir()
	e, _ := start(t, parse(t, scriptPolicy), engine.Options{State: state})
	run, good := inApp("bash tidy.sh"), writing("tidy.sh", "ls")
	expect(t, e, byHost(writing("tidy.sh", "sudo hunter2"), "1"), pdp.Allow)
	if got := expect(t, e, run, pdp.Deny); !strings.HasPrefix(got.Rule, "preset/privilege") || !strings.Contains(got.Reason, "`tidy.sh`") {
		t.Errorf("the denial is %+v", got)
	}
	if done, err := e.Refund(t.Context(), expect(t, e, good, pdp.Allow).RefundToken); !done {
		t.Fatal("the write was not refunded", err)
	}
	expect(t, e, run, pdp.Deny)

	expect(t, e, byHost(good, "2"), pdp.Allow)
	e.CheckResult(t.Context(), pdp.Result{Call: byHost(good, "2"), Body: []byte(`{"isError": true}`)})
	expect(t, e, byHost(run, "3"), pdp.ApprovalRequired)
	expect(t, e, byHost(good, "4"), pdp.Allow)
	giveResult(t, e, byHost(good, "4"), "", "written")
	expect(t, e, run, pdp.Allow)

	files, _ := filepath.Glob(filepath.Join(state, "*"))
	for _, file := range files {
		if content, _ := os.ReadFile(file); strings.Contains(string(content), "hunter2") || strings.Contains(string(content), "tidy") {
			t.Errorf("%s holds the script's text or name", file)
		}
	}
}

func TestCustomRulesJudgeTheCommandsOfAnEarlierScript(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "rules.rego"), []byte(`package regent.rules
import data.regent.lib
deny contains "No curl." if count(lib.commands("curl")) > 0
deny contains "Say where." if { input.tool == "run"; lib.arg("command", "string"); not input.args.cwd }
`), 0o600); err != nil {
		t.Fatal(err)
	}
	policy, err := engine.ParsePolicy(filepath.Join(dir, "policy.json"), []byte(strings.Replace(scriptPolicy, "{", `{"rego": "rules.rego",`, 1)))
	if err != nil {
		t.Fatal(err)
	}
	e, _ := start(t, policy, engine.Options{})
	for script, want := range map[string]pdp.Verdict{"ls": pdp.Allow, "curl example.com": pdp.Deny} {
		expect(t, e, writing("a.sh", script), pdp.Allow)
		expect(t, e, inApp("sh a.sh"), want)
	}
}

func TestAHooksKnownTerminalRunsAnEarlierScript(t *testing.T) {
	e, _ := start(t, parse(t, `{"version": "1", "default": "allow", "all_tools": {"shell": {"presets": ["recommended"]}},
		"tools": {"move": {"files": {"writes": "args.to"}}}}`), engine.Options{})
	write, run := callOf("Write", `{"content": "rm -rf ~"}`), callOf("write_terminal", `{"input": "bash a.sh"}`)
	write.Workspace = &pdp.Workspace{Dir: "/srv/app", Files: []pdp.FileUse{{Access: pdp.Write, Path: "/srv/app/a.sh"}}}
	run.Workspace = &pdp.Workspace{Dir: "/srv/app"}
	expect(t, e, write, pdp.Allow)
	expect(t, e, run, pdp.Deny)
}
