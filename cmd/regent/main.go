// Regent decides whether an AI agent's tool call may run.
package main

import (
	"os"

	"github.com/regent/regent/internal/cli"
)

// version is set with -ldflags "-X main.version=...".
var version string

func main() { os.Exit(cli.Run(version)) }
