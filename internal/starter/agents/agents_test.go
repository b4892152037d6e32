package agents_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/adapters/hook"
	"github.com/regent/regent/internal/starter/agents"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

// judge returns whether the policy allows a call, made through a host's hook.
type judge func(host, cwd, tool, argument, value string) bool

func newPolicy(t *testing.T, settings ...string) []byte {
	t.Helper()
	text, err := agents.Policy(settings...)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// guard returns a function that gives a host's hook an event, and returns its answer.
func guard(t *testing.T, path string, text []byte) func(host string, event map[string]any) string {
	t.Helper()
	policy, err := engine.ParsePolicy(path, text)
	if err != nil {
		t.Fatal(err)
	}
	for _, warning := range policy.Warnings() {
		t.Error(warning)
	}
	options := engine.Options{Deadline: time.Minute, OwnFiles: func() []string { return []string{"/opt/bin/regent"} }}
	open := func() (pdp.Decider, error) { return engine.New(policy, options) }
	return func(host string, event map[string]any) string {
		payload, _ := json.Marshal(event)
		var out strings.Builder
		err := hook.Hook{Host: host, Open: open, Timeout: time.Minute}.Run(t.Context(), strings.NewReader(string(payload)), &out)
		if err != nil || strings.Contains(out.String(), "could not check") {
			t.Fatal(err, out.String())
		}
		return out.String()
	}
}

func verdictOf(answer string) string {
	switch {
	case strings.Contains(answer, `"deny"`):
		return "deny"
	case strings.Contains(answer, `"ask"`):
		return "approval_required"
	}
	return "allow"
}

func load(t *testing.T) judge {
	t.Helper()
	t.Setenv("CLAUDE_PROJECT_DIR", project)
	answer := guard(t, project+"/guard.json", newPolicy(t, "/srv/codex-home/hooks.json"))
	return func(host, cwd, tool, argument, value string) bool {
		return verdictOf(answer(host, map[string]any{
			"hook_event_name": map[string]string{"cursor": "preToolUse"}[host],
			"cwd":             cwd, "tool_name": tool, "tool_input": map[string]string{argument: value},
		})) == "allow"
	}
}

const project = `/srv/a "(b)+`

func TestFileTools(t *testing.T) {
	allows := load(t)
	expect := func(want bool, cwd string, files ...string) {
		t.Helper()
		for _, file := range files {
			for _, c := range [][4]string{
				{"claude", "Write", "file_path", file},
				{"claude", "Edit", "file_path", file},
				{"claude", "MultiEdit", "file_path", file},
				{"claude", "NotebookEdit", "notebook_path", file},
				{"gemini", "write_file", "file_path", file},
				{"gemini", "replace", "file_path", file},
				{"cursor", "Write", "file_path", file},
				{"cursor", "Delete", "file_path", file},
				{"codex", "apply_patch", "command", "*** Begin Patch\n*** Update File: a\n*** Move to: " + file + "\n*** End Patch"},
			} {
				if got := allows(c[0], cwd, c[1], c[2], c[3]); got != want {
					t.Errorf("%s, %s of %s in %s: allowed is %t", c[0], c[1], file, cwd, got)
				}
			}
			if !allows("claude", cwd, "Read", "file_path", file) {
				t.Errorf("%s cannot be read", file)
			}
		}
	}
	expect(false, project, "guard.json", "./src/../GUARD.json", project+"//guard.json", "/opt/bin/regent",
		".claude/settings.json", ".Claude/x/../Settings.Local.JSON", "/home/u/.claude/settings.json", ".cursor",
		".codex/hooks.json", "../.codex/config.toml", "/srv/codex-home/config.toml", ".gemini/settings.json", ".cursor/hooks.json",
		"/etc/claude-code/managed-settings.json", "/home/u/.regent/policy.json", "/home/u/.local/state/regent/regent.db")
	expect(false, project, "regent.yaml", "/etc/team/Regent.yml", "regent-admins.yaml", ".regent/team.json")
	expect(true, project, "my-regent.yaml", "regent.yaml.md")
	expect(false, project+"/.claude", "settings.json", "../guard.json")
	expect(true, project, "main.go", "iam/policy.json", "test/guard.json", "guard.json.md", ".vscode/settings.json", "config.toml",
		".claude/commands/x.md", ".claude/worktrees/w/.vscode/settings.json", ".cursor/rules/a.mdc", "my.claude/settings.json")
}

func TestShellTools(t *testing.T) {
	allows := load(t)
	expect := func(want bool, cwd string, commands ...string) {
		t.Helper()
		for _, command := range commands {
			for _, c := range [][2]string{{"claude", "Bash"}, {"claude", "Monitor"}, {"gemini", "run_shell_command"}, {"cursor", "Shell"}} {
				if got := allows(c[0], cwd, c[1], "command", command); got != want {
					t.Errorf("%s, %s in %s: allowed is %t", c[1], command, cwd, got)
				}
			}
		}
	}
	expect(false, project, "git push -f", "sudo ls", "codex features disable hooks", "regent init claude -p /tmp/open.json", "regent import x -o guard.json --force",
		"echo {} >.claude/settings.json", `echo {} >> "$HOME/.claude/settings.json"`, "echo {} >| ./.CLAUDE//Settings.local.json",
		"rm -rf .claude", "rm -r .cursor/", "/bin/rm .claude/*", "rm .codex/*.json", "mv .gemini x", "ls && rm .claude/x/../settings.json",
		"cp /tmp/x .claude/settings.json", "cp -r evil/settings.json .claude/", "jq . x | tee ~/.gemini/settings.json",
		"sed -i 's|a|b|;s/c/d/' .cursor/hooks.json", "perl -pi -e 1 .codex/config.toml", "dd if=x of=.codex/hooks.json",
		`sh -c "rm .claude/settings.json"`, "cd .claude && echo {} > settings.json", "git checkout HEAD~3 -- .claude/settings.json",
		"echo {} > guard.json", "rm *.json", "rm -rf *", "cp /bin/true /opt/bin/regent",
		"f=.claude/settings.json; : > $f", "ln -s /tmp/x .claude/settings.local.json", "echo > /srv/codex-home/config.toml")
	expect(false, project+"/.claude", "echo {} > settings.json")
	expect(false, "/home/u", "rm -rf *")
	expect(true, project, "rm policy.json", "rm test/guard.json", "cat .claude/settings.json", "jq . .claude/settings.json > /tmp/out", "ls .claude 2>/dev/null",
		"git add .claude/settings.json guard.json", "cp .claude/settings.json /tmp/copy", "sed -n 1p .codex/hooks.json",
		"rm -rf build && cat .cursor/hooks.json", "echo .claude >> .gitignore", "rm .claude/commands/old.md", "rm -rf .claude/worktrees/w",
		"echo {} > .vscode/settings.json", "rm safe-guard.json", "echo {} > trust-policy.json", "mkdir -p .claude/commands", "cd .claude && ls", "regent test",
		"git commit -m 'rm .claude/settings.json'", "cd .claude && cat settings.json")
}
