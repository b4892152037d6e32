//go:build !unix

package scan

import "os/exec"

// inOwnGroup returns a function that ends a command. There are no process groups here.
func inOwnGroup(cmd *exec.Cmd) (end func()) {
	return func() {
		if cmd.Process != nil {
			_ = cmd.Process.Kill() // it has usually ended already
		}
	}
}
