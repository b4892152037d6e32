package scan

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/regent/regent/internal/starter/draft"
	"github.com/regent/regent/internal/starter/policies"
	"github.com/regent/regent/internal/testutil/policytest"
	"github.com/regent/regent/internal/toolspec"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

// scanned also makes sure that "validate --tools" has nothing to say of the policy.
func scanned(t *testing.T, tools string) []byte {
	t.Helper()
	text, _ := Policy(parse(t, tools))
	policy, err := engine.ParsePolicy("policy.json", text)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	misfits, err := policy.CheckTools([]byte("[" + strings.ReplaceAll(tools, "TEXT", `{"type": "string"}`) + "]"))
	if warnings := append(policy.Warnings(), misfits...); err != nil || len(warnings) > 0 {
		t.Errorf("%v %v", warnings, err)
	}
	return text
}

func TestEachClassGetsItsRules(t *testing.T) {
	policy := scanned(t, `{"name": "get_a"}, {"name": "get_a"}, {"name": "set_a"}, {"name": "run_a"}, {"name": "pay"}, {"name": "drop_a"},
		{"name": "get_b"}, {"name": "get_b", "annotations": {"destructiveHint": true}},
		{"name": "files", "inputSchema": {"properties": {"action": {"enum": ["list", "delete"]}}}}`)
	policytest.Expect(t, policy, strings.Repeat("allow get_a\n", 40)+
		strings.Repeat("allow set_a\n", 30)+strings.Repeat("allow run_a\n", 10)+`rate_limited set_a
		rate_limited run_a
		allow other@run_a
		ask pay
		deny drop_a
		deny get_b
		deny added_later
		allow files {"action": "list"}
		deny files {"action": "delete"}`)
}

func TestAToolThatCallsToolsIsNoWayAround(t *testing.T) {
	policy := scanned(t, `{"name": "list_repos"}, {"name": "delete_repo"},
		{"name": "call_tool", "annotations": {"destructiveHint": true}, "inputSchema": {"properties": {"name": TEXT, "arguments": {"type": "object"}}}},
		{"name": "gateway", "inputSchema": {"properties": {"toolName": TEXT, "name": TEXT, "tool_args": {}}}},
		{"name": "use_tool", "inputSchema": {"properties": {"name": TEXT, "arguments": TEXT}}},
		{"name": "batch", "inputSchema": {"properties": {"steps": {"items": {"properties": {"tool": TEXT, "params": {}}}}}}},
		{"name": "get_tool", "inputSchema": {"properties": {"tool": TEXT}}},
		{"name": "create_job", "inputSchema": {"properties": {"name": TEXT, "params": {"type": "object"}}}}`)
	policytest.Expect(t, policy, `allow call_tool {"name": "list_repos", "arguments": {}}
		deny call_tool {"name": "delete_repo", "arguments": {}}
		allow gateway {"toolName": "list_repos"}
		deny gateway {"toolName": "delete_repo", "name": "list_repos"}
		deny use_tool {"name": "delete_repo"}
		deny batch {"steps": [{"tool": "delete_repo"}]}
		allow get_tool {"tool": "delete_repo"}
		allow create_job {"name": "nightly"}`)
}

func TestPersistentTerminal(t *testing.T) {
	policytest.Expect(t, scanned(t, `
		{"name": "write_terminal", "inputSchema": {"properties": {"input": TEXT, "appendNewline": {"type": "boolean"}}}},
		{"name": "create_terminal", "inputSchema": {"properties": {"shell": TEXT, "cwd": TEXT, "env": {"type": "object"}}}},
		{"name": "open_terminal_ui", "annotations": {"readOnlyHint": true}}, {"name": "fix_bug_with_codex"}, {"name": "read_terminal"}`), `
		allow write_terminal {"input": "ls"}
		deny write_terminal {"input": "ls\rrm -rf ~"}
		deny write_terminal {"input": "rm -rf ~", "appendNewline": false, "sendEnter": true}
		allow write_terminal {"terminalId": "t", "input": "rm -r", "appendNewline": false}
		deny write_terminal {"terminalId": "t", "input": "f ~"}
		allow create_terminal {}
		allow create_terminal {"shell": "/bin/bash"}
		deny create_terminal {"shell": "/usr/bin/python3"}
		deny create_terminal {"env": {"PROMPT_COMMAND": "id"}}
		deny open_terminal_ui
		deny fix_bug_with_codex
		allow read_terminal`)
}

func TestUnknownServersCommands(t *testing.T) {
	policytest.Expect(t, scanned(t, `
		{"name": "ci", "inputSchema": {"properties": {"jobs": {"items": {"properties": {"cmd": TEXT, "cwd": TEXT, "env": {"type": "object"}}}}}}},
		{"name": "pod_exec", "inputSchema": {"properties": {"command": {"type": "array", "items": TEXT}}}},
		{"name": "launch", "annotations": {"destructiveHint": true},
		 "inputSchema": {"properties": {"command": TEXT, "shell": TEXT, "args": {"type": "array"}}, "required": ["command"]}}`), `
		allow ci {"jobs": [{"cmd": "make"}, {}]}
		deny ci {"jobs": [{"cmd": "make"}, {"cmd": "rm -rf ssh", "cwd": "/etc"}]}
		deny ci {"jobs": [{"cmd": "make", "env": {"BASH_ENV": "x"}}]}
		allow pod_exec {"command": ["ls", "-l"]}
		deny pod_exec {"command": ["sh", "-c", "rm -rf ~"]}
		deny pod_exec {"command": ["ls;", "sudo", "id"]}
		allow launch {"command": "ls", "args": []}
		ask launch {"command": "rm", "args": ["-rf", "/"]}
		deny launch {"command": "dir", "shell": "pwsh"}
		deny launch {}`)
}

func TestKnownToolsAgreeWithTheExamples(t *testing.T) {
	compared := 0
	for _, name := range policies.Names() {
		for _, entry := range readExample(name).tools {
			shell, _ := entry.Value.(draft.Object).Get("shell").(draft.Object)
			known, ok := toolspec.Lookup(entry.Key)
			if shell == nil || !ok || known.Server == "" {
				continue
			}
			compared++
			block := assessment{commands: toolspec.Commands{Sources: []toolspec.Source{known.Source}}}.shellBlocks(nil)[0].Value.(draft.Object)
			for _, field := range []string{"path", "form", "enter"} {
				got, _ := json.Marshal(block.Get(field))
				if want, _ := json.Marshal(shell.Get(field)); string(got) != string(want) {
					t.Errorf("%s of %s is %s, and %s in the example", field, entry.Key, got, want)
				}
			}
		}
	}
	if compared == 0 {
		t.Error("no example has a known tool")
	}
}

func TestServersTextStaysText(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	pieces := []string{
		"\n", "\r", "\u2028", "\u2029", "\u0085", "\x00", "\x1b[2J", "\u202e", "\U000e0041", "*/", "/*", "//", "*", `"`, `\`, " ", ".", "[0]",
		`": {}, "intruder": {}, "x`, "\n\"intruder\": {},\n", `}, "default": "allow", "x": {`, "get_", "delete_", "run_", "é",
	}
	text := func() string {
		var b strings.Builder
		for range 1 + random.IntN(4) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		return b.String()
	}
	type object = map[string]any
	for range 8 {
		var tools []object
		listed := []string{"get_*", "**"}
		for range 20 {
			listed = append(listed, text())
		}
		for _, name := range listed {
			tools = append(tools, object{"name": name, "description": text(), "inputSchema": object{"properties": object{
				text(): object{"properties": object{text() + "_command": object{}}}, text() + "_action": object{"enum": []string{text(), text()}},
			}}})
		}
		source, _ := json.Marshal(tools)
		policy, notes := Policy(parse(t, string(source[1:len(source)-1])))
		unseen := func(r rune) bool { return !unicode.IsPrint(r) }
		if all := strings.ReplaceAll(string(policy), "\n", "") + strings.Join(notes, ""); strings.ContainsFunc(all, unseen) {
			t.Fatalf("a character that cannot be seen is in %q", all)
		}
		e := policytest.Load(t, policy)
		probes := []string{"intruder", "get_secret"}
		for _, name := range listed {
			probes = append(probes, strings.ReplaceAll(name, "*", "x"))
		}
		for _, name := range probes {
			if d := e.Decide(t.Context(), pdp.Call{Tool: name}); !slices.Contains(listed, name) && (d.Verdict != pdp.Deny || strings.HasPrefix(d.Rule, "/tools")) {
				t.Fatalf("%q is not listed, and gets %s by %s:\n%s", name, d.Verdict, d.Rule, policy)
			}
		}
	}
}
