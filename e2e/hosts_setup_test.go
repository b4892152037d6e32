//go:build e2e && linux

package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// workstation is a user's home, which starts empty, and a project in it.
type workstation struct {
	*testing.T
	home, project string
}

func newWorkstation(t *testing.T) *workstation {
	home := must(filepath.EvalSymlinks(t.TempDir()))
	w := &workstation{t, home, filepath.Join(home, "app")}
	w.write(filepath.Join(home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n")
	if err := errors.Join(os.Mkdir(w.project, 0o700), os.Mkdir(filepath.Join(home, "bin"), 0o700), os.Symlink(binary, filepath.Join(home, "bin/regent"))); err != nil {
		t.Fatal(err)
	}
	return w
}

func (w *workstation) write(path, text string) {
	w.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		w.Fatal(err)
	}
}

// command runs in the project, with no variables but the home and the path.
func (w *workstation) command(argv ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(w.Context(), 4*maxWait)
	w.Cleanup(cancel)
	path := filepath.Join(w.home, "bin") + ":" + os.Getenv("PATH")
	cmd := exec.CommandContext(ctx, "env", append([]string{"-i", "HOME=" + w.home, "PATH=" + path}, argv...)...)
	cmd.Dir, cmd.WaitDelay = w.project, maxWait
	return cmd
}

func (w *workstation) run(argv ...string) string {
	w.Helper()
	output, err := w.command(argv...).CombinedOutput()
	if err != nil {
		w.Fatalf("%s: %v\n%s", argv, err, output)
	}
	return string(output)
}

func hostProgram(path string) string { return must(filepath.Abs("hosts/node_modules/" + path)) }

// realHost is a coding agent. Each of them reports usage and looks for updates by
// default, so its start turns that off.
type realHost struct {
	name, settings string
	shell, read    func(string) modelCall
	// start returns the command for one session, in which the host itself refuses nothing.
	start func(w *workstation, modelURL string) []string
}

func callOf(tool, argument string) func(string) modelCall {
	return func(value string) modelCall { return modelCall{tool, fields{argument: value}} }
}

var claudeCode = realHost{
	name: "claude", settings: ".claude/settings.json",
	shell: callOf("Bash", "command"), read: callOf("Read", "file_path"),
	start: func(w *workstation, modelURL string) []string {
		return []string{
			"ANTHROPIC_BASE_URL=" + modelURL, "ANTHROPIC_API_KEY=scripted", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1",
			"node", hostProgram("@anthropic-ai/claude-code/cli-wrapper.cjs"), "-p", "Work.", "--permission-mode", "acceptEdits",
			"--allowedTools", "Bash,Read", "--add-dir", w.home,
		}
	},
}

var geminiCLI = realHost{
	name: "gemini", settings: ".gemini/settings.json",
	shell: callOf("run_shell_command", "command"), read: callOf("read_file", "file_path"),
	start: func(w *workstation, modelURL string) []string {
		w.write(filepath.Join(w.home, ".gemini/settings.json"), `{"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
			"privacy": {"usageStatisticsEnabled": false}, "security": {"auth": {"selectedType": "gemini-api-key"}}}`)
		w.write(filepath.Join(w.home, ".gemini/trustedFolders.json"), fmt.Sprintf(`{%q: "TRUST_FOLDER"}`, w.home))
		return []string{
			"GOOGLE_GEMINI_BASE_URL=" + modelURL, "GEMINI_API_KEY=scripted",
			hostProgram(".bin/gemini"), "-p", "Work.", "--model", "scripted", "--approval-mode", "yolo", "--include-directories", w.home,
		}
	},
}

// Codex has no tool for reading, and its own sandbox would keep Git from working.
var codex = realHost{
	name: "codex", settings: ".codex/hooks.json",
	shell: codexShell, read: func(path string) modelCall { return codexShell("cat " + path) },
	start: func(w *workstation, modelURL string) []string {
		config := fmt.Sprintf(`model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
sandbox_mode = "danger-full-access"
allow_login_shell = false
analytics.enabled = false
features.plugins = false
model_providers.scripted = {name = "scripted", base_url = "%s/v1"}
projects.%q.trust_level = "trusted"
`, modelURL, strings.TrimSpace(w.run("git", "rev-parse", "--show-toplevel")))
		path := filepath.Join(w.home, ".codex/config.toml")
		w.write(path, config)
		w.write(path, config+trustCodexHooks(w))
		return []string{hostProgram(".bin/codex"), "exec", "Work."}
	},
}

func codexShell(command string) modelCall {
	return modelCall{"exec_command", fields{"cmd": command, "yield_time_ms": 30_000}}
}

// trustCodexHooks returns the settings that Codex's /hooks writes.
func trustCodexHooks(w *workstation) (config string) {
	cmd := w.command(hostProgram(".bin/codex"), "app-server")
	in, out := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	if err := cmd.Start(); err != nil {
		w.Fatal(err)
	}
	defer func() { _, _ = in.Close(), cmd.Wait() }()
	fmt.Fprintf(in, `{"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}}
{"method": "initialized"}
{"id": 2, "method": "hooks/list", "params": {"cwds": [%q]}}
`, w.project)
	for lines := bufio.NewScanner(out); lines.Scan(); {
		var reply struct {
			ID     int
			Result struct {
				Data []struct {
					Hooks []struct{ Key, CurrentHash string }
				}
			}
		}
		if json.Unmarshal(lines.Bytes(), &reply) != nil || reply.ID != 2 || len(reply.Result.Data) == 0 {
			continue
		}
		for _, hook := range reply.Result.Data[0].Hooks {
			config += fmt.Sprintf("hooks.state.%q.trusted_hash = %q\n", hook.Key, hook.CurrentHash)
		}
		return config
	}
	w.Fatal("Codex did not list its hooks")
	return ""
}
