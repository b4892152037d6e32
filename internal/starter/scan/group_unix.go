//go:build unix

package scan

import (
	"os/exec"
	"syscall"
)

// inOwnGroup makes a command start a process group, and returns a function that
// ends it. A launcher such as npx would otherwise leave its server behind.
func inOwnGroup(cmd *exec.Cmd) (end func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return func() {
		if cmd.Process != nil {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // the group is usually gone already
		}
	}
}
