package listen

import (
	"errors"
	"syscall"
)

// restrictBeforeBind sets the mode that the socket's file will be made with, so
// that it is not open to others even for a moment, whatever the umask.
func restrictBeforeBind(_, _ string, conn syscall.RawConn) error {
	var chmodErr error
	err := conn.Control(func(fd uintptr) { chmodErr = syscall.Fchmod(int(fd), socketMode) })
	return errors.Join(err, chmodErr)
}
