//go:build unix

package cli

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

// linkRequests does not use SIGHUP, which tools send unattended.
func linkRequests() <-chan os.Signal {
	asked := make(chan os.Signal, 1)
	signal.Notify(asked, syscall.SIGUSR1)
	return asked
}

func anotherLink() string { return fmt.Sprintf("For another link, run: kill -USR1 %d", os.Getpid()) }
