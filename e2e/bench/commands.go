//go:build linux

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// measureCommands times whole processes.
func (b *bench) measureCommands(ctx context.Context) ([]*timing, error) {
	var quick, slow []*timing
	for _, build := range b.builds() {
		program, err := filepath.Abs(build.program)
		if err != nil {
			return nil, err
		}
		home, err := os.MkdirTemp(b.dir, "home")
		if err != nil {
			return nil, err
		}
		hook, err := installHook(ctx, home, program)
		if err != nil {
			return nil, err
		}
		// Each subject says what to run, what to send it, and a text that it must print, or else nothing.
		subject := func(name string, nth func(n int64) (argv []string, stdin, want string)) *timing {
			t := &timing{name: name + build.suffix}
			t.once = func(n int64) error {
				argv, stdin, want := nth(n)
				cmd := command(ctx, home, argv...)
				cmd.Stdin = strings.NewReader(stdin)
				stdout, err := cmd.Output()
				if err != nil {
					return err
				}
				if !strings.Contains(string(stdout), want) || want == "" && len(stdout) > 0 {
					return fmt.Errorf("it printed %q", stdout)
				}
				t.peakRSS = max(t.peakRSS, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss<<10)
				return nil
			}
			return t
		}
		quick = append(quick,
			subject(versionName, func(int64) ([]string, string, string) { return []string{program, "version"}, "", "regent " }),
			subject(hookName, func(n int64) (argv []string, stdin, want string) {
				c := shellLines(n)
				if !c.allowed {
					want = `"deny"`
				}
				const event = `{"session_id":"s","cwd":%q,"hook_event_name":"PreToolUse","tool_name":"Bash","tool_use_id":"u%d","tool_input":%s}`
				return []string{"sh", "-c", hook}, fmt.Sprintf(event, home, n, c.arguments), want
			}))
		slow = append(slow, subject(loadName, func(int64) ([]string, string, string) {
			return []string{program, "validate", "-p", filepath.Join(b.dir, "many.json")}, "", "is valid"
		}))
	}
	quick, err := b.interleave(quick, 10)
	if err != nil {
		return nil, err
	}
	slow, err = b.interleave(slow, 1)
	return append(quick, slow...), err
}

// command runs in a home of its own, so that it touches none of the user's files.
func command(ctx context.Context, home string, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
	return cmd
}

// installHook returns the command line that Claude Code would run before each call.
func installHook(ctx context.Context, home, program string) (string, error) {
	if out, err := command(ctx, home, program, "init", "claude").CombinedOutput(); err != nil {
		return "", fmt.Errorf("init: %w: %s", err, out)
	}
	text, err := os.ReadFile(filepath.Join(home, ".claude", "settings.json"))
	if err != nil {
		return "", err
	}
	var settings struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	if err := json.Unmarshal(text, &settings); err != nil {
		return "", err
	}
	return settings.Hooks["PreToolUse"][0].Hooks[0].Command, nil
}
