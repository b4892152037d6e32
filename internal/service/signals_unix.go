//go:build unix

package service

import (
	"os"
	"syscall"
)

var forwardedSignals = []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2}

// LinkSignal asks for another link to the console. It is not SIGHUP, which tools send unattended.
var LinkSignal os.Signal = syscall.SIGUSR1
