package cli

import (
	"errors"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

const (
	logOff    = "off"
	logStdout = "-"
)

// logFlags say where decisions are recorded, and for how long.
type logFlags struct {
	location string
	maxAge   time.Duration
	maxBytes int
	// stdout is nil for a command whose standard output carries a protocol.
	stdout io.Writer
}

func (f *logFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.location, "log", "", "record decisions in this `folder`, or \"off\"; serve also takes - for standard output (default: log in the state folder)")
	f.maxAge, f.maxBytes = decisionlog.DefaultMaxAge, decisionlog.DefaultMaxBytes
	flags.Var((*positiveDuration)(&f.maxAge), "log-max-age", "remove older log files")
	flags.Var((*byteSize)(&f.maxBytes), "log-max-bytes", "remove the oldest log files beyond this total")
}

// logFolder returns the folder that --log and --state name, or "" if the log is
// not in one. State in memory leaves nothing behind, so by default it has no log.
func logFolder(location, state string) (string, error) {
	switch {
	case location == logOff, location == logStdout, location == "" && state == engine.StateMemory:
		return "", nil
	case location != "":
		return location, nil
	case strings.Contains(state, "://"):
		state, err := engine.DefaultState()
		return filepath.Join(state, "log"), err
	}
	return filepath.Join(state, "log"), nil
}

// open returns nil if the log is off.
func (f *logFlags) open(state string) (*decisionlog.Writer, error) {
	folder, err := logFolder(f.location, state)
	switch {
	case err != nil:
		return nil, err
	case f.location == logStdout && f.stdout == nil:
		return nil, errors.New("this command's standard output carries its protocol, so --log needs a folder")
	case f.location == logStdout:
		return decisionlog.NewStream(f.stdout), nil
	case folder == "":
		return nil, nil
	}
	return decisionlog.Open(folder, decisionlog.Options{MaxAge: f.maxAge, MaxBytes: int64(f.maxBytes)})
}
