//go:build e2e && unix

package e2e

import (
	"context"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// runScenario runs a script of testdata/console that starts "regent serve" itself, in an empty folder.
func runScenario(t *testing.T, script string, env ...string) {
	ctx, cancel := context.WithTimeout(t.Context(), 5*maxWait)
	defer cancel()
	node := exec.CommandContext(ctx, "node", must(filepath.Abs(filepath.Join("testdata/console", script))), must(exec.LookPath("chromium")))
	node.Dir, node.WaitDelay, node.SysProcAttr = t.TempDir(), maxWait, &syscall.SysProcAttr{Setpgid: true}
	node.Env = append(append(node.Environ(), "REGENT="+binary), env...)
	node.Cancel = func() error { return syscall.Kill(-node.Process.Pid, syscall.SIGKILL) }
	out, err := node.CombinedOutput()
	if t.Logf("%s", out); err != nil {
		t.Fatalf("%s: %v", script, err)
	}
}

func TestConsoleClearsSixtyCallsByKeyboard(t *testing.T) { runScenario(t, "sixty.mjs") }

func TestConsoleInboxWithOtherAdminsAndASlowLink(t *testing.T) { runScenario(t, "inbox.mjs") }

func TestConsoleTellsOfExpiry(t *testing.T) { runScenario(t, "expiry.mjs") }

func TestConsoleSignIn(t *testing.T) { runScenario(t, "signin.mjs") }

func TestConsoleQuotas(t *testing.T) { runScenario(t, "quotas.mjs") }

func TestConsoleHistory(t *testing.T) { runScenario(t, "history.mjs") }

func TestConsolePoliciesAndPlayground(t *testing.T) { runScenario(t, "policies.mjs") }

func TestConsoleFitsEveryScreen(t *testing.T) {
	var env []string
	if *updateDocs {
		env = append(env, "README_PICTURE="+must(filepath.Abs("../docs/console.png")))
	}
	runScenario(t, "looks.mjs", env...)
}
