//go:build !unix

package service

import (
	"os"
	"syscall"
)

var ForwardedSignals = []os.Signal{os.Interrupt, syscall.SIGTERM}
