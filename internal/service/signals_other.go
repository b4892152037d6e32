//go:build !unix

package service

import (
	"os"
	"syscall"
)

var forwardedSignals = []os.Signal{os.Interrupt, syscall.SIGTERM}

// LinkSignal is nil, as this system has no signal to spare.
var LinkSignal os.Signal
