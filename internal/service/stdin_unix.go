//go:build unix

package service

import (
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// pollable lets Go's poller wait on a pipe or socket, until restore. A read that
// blocks a thread adds some 50 µs to each message.
func pollable(in io.Reader) (polled io.Reader, restore func()) {
	file, isFile := in.(*os.File)
	if !isFile || !isOwnStream(file) {
		return in, func() {}
	}
	flags, err := unix.FcntlInt(file.Fd(), unix.F_GETFL, 0)
	if err != nil || flags&unix.O_NONBLOCK != 0 {
		return in, func() {}
	}
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return in, func() {}
	}
	_ = unix.SetNonblock(fd, true) // If it fails, reads block as before.
	polled = os.NewFile(uintptr(fd), file.Name())
	// The mode belongs to the stream, which a shell may hand to its next command.
	return polled, func() { _, _ = unix.FcntlInt(file.Fd(), unix.F_SETFL, flags) }
}

// isOwnStream reports whether a file is a pipe or socket that output does not share.
func isOwnStream(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0 {
		return false
	}
	for _, out := range []*os.File{os.Stdout, os.Stderr} {
		if other, err := out.Stat(); err == nil && os.SameFile(info, other) {
			return false
		}
	}
	return true
}
