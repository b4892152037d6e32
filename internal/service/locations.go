package service

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/regent/regent/internal/lazy"
	"github.com/regent/regent/pdp/engine"
)

const (
	// Off turns off a port or the log.
	Off       = "off"
	logStdout = "-"
)

// mistypedURL would otherwise name a folder, password and all.
var mistypedURL = lazy.Regexp(`(?i)^rediss?(\+sentinel)?(:/?[^/]|//)`)

// StateLocation returns where the state is, given --state, which may be empty.
func StateLocation(given string) (string, error) {
	if mistypedURL().MatchString(given) {
		return "", errors.New("--state looks like a URL, but has no :// after its scheme")
	}
	if given != "" {
		return given, nil
	}
	location, err := engine.DefaultState()
	if err != nil {
		return "", fmt.Errorf("%w; name one with --state", err)
	}
	return location, nil
}

// withoutCredentials leaves the user and the password out of a URL.
func withoutCredentials(location string) string {
	scheme, rest, isURL := strings.Cut(location, "://")
	if !isURL {
		return location
	}
	return scheme + "://" + rest[strings.LastIndex(rest, "@")+1:]
}

// LogFolder returns the folder that --log and --state name, or "" if the log is
// not in one. State in memory leaves nothing behind, so by default it has no log.
func LogFolder(location, state string) (string, error) {
	switch {
	case location == Off, location == logStdout, location == "" && state == engine.StateMemory:
		return "", nil
	case location != "":
		return location, nil
	case strings.Contains(state, "://"):
		state, err := engine.DefaultState()
		return filepath.Join(state, "log"), err
	}
	return filepath.Join(state, "log"), nil
}

// SpareFolder returns where hooks keep copies of their rules, given --state, or ""
// if they keep none.
func SpareFolder(state string) string {
	state, err := StateLocation(state)
	if err != nil {
		return ""
	}
	log, err := LogFolder("", state)
	if err != nil || log == "" {
		return ""
	}
	return filepath.Join(filepath.Dir(log), "policies")
}

// Replica names this machine if the state is one that several can share, and is otherwise "".
func Replica(state string) string {
	if !strings.Contains(state, "://") {
		return ""
	}
	host, _ := os.Hostname()
	return cmp.Or(strings.ToValidUTF8(host, ""), "an unnamed host")
}
