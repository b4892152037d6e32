//go:build unix

package cli

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestInstalledCommand runs what init wrote as a host would: through a shell,
// from another folder, and with no PATH.
func TestInstalledCommand(t *testing.T) {
	regent, err := exec.LookPath("regent")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ host, file, payload string }{
		{"claude", ".claude/settings.json", `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"@"}}`},
		{"codex", ".codex/hooks.json", `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"@"}}`},
		{"gemini", ".gemini/settings.json", `{"hook_event_name":"BeforeTool","tool_name":"run_shell_command","tool_input":{"command":"@"}}`},
		{"cursor", ".cursor/hooks.json", `{"hook_event_name":"beforeShellExecution","command":"@"}`},
	} {
		t.Run(c.host, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "it's \"$HOME\" `x` \\ é")
			program := filepath.Join(dir, "regent")
			if err := errors.Join(os.Mkdir(dir, 0o755), os.Link(regent, program)); err != nil {
				t.Fatal(err)
			}
			env := []string{"HOME=" + t.TempDir(), "GORACE=atexit_sleep_ms=0"}
			install := exec.Command(program, "init", c.host)
			install.Dir, install.Env = dir, env
			if out, err := install.CombinedOutput(); err != nil || strings.Contains(strings.ToLower(string(out)), "warning") {
				t.Fatalf("%v: %s", err, out)
			}
			// A busy machine must not turn the allowed call into a denial.
			line := strings.Replace(installedCommand(t, filepath.Join(dir, c.file)), " ||", " --timeout 1m --deadline 1m ||", 1)

			expect := func(command string, stdout *os.File, status int, pattern string) {
				t.Helper()
				var out strings.Builder
				shell := exec.Command("/bin/sh", "-c", line)
				shell.Env, shell.Stdin = env, strings.NewReader(strings.Replace(c.payload, "@", command, 1))
				if shell.Stdout, shell.Stderr = &out, &out; stdout != nil {
					shell.Stdout = stdout
				}
				err := shell.Run()
				if shell.ProcessState.ExitCode() != status || !regexp.MustCompile(pattern).MatchString(out.String()) {
					t.Errorf("%s: got %v and %q, want status %d and %s", command, err, out.String(), status, pattern)
				}
			}
			expect("ls", nil, 0, `^(\{\}\n)?$`)
			expect("git push -f", nil, 0, `"deny".*git push`)
			expect("git push -f", closedPipe(t), 2, `write the answer`)
			if err := os.Remove(program); err != nil {
				t.Fatal(err)
			}
			expect("ls", nil, 2, `regent`)
		})
	}
}

func installedCommand(t *testing.T, file string) (line string) {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil || !json.Valid(text) {
		t.Fatalf("%v: %s", err, text)
	}
	if err := json.Unmarshal(regexp.MustCompile(`"command": (".*")`).FindSubmatch(text)[1], &line); err != nil {
		t.Fatal(err)
	}
	return line
}

func closedPipe(t *testing.T) *os.File {
	t.Helper()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	t.Cleanup(func() { writer.Close() })
	return writer
}
