//go:build !linux

package listen

import "syscall"

// restrictBeforeBind does nothing: only Linux gives an unbound socket a mode.
func restrictBeforeBind(_, _ string, _ syscall.RawConn) error { return nil }
