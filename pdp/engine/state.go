package engine

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/regent/regent/pdp/internal/store"
	inmemory "github.com/regent/regent/pdp/internal/store/memory"
	"github.com/regent/regent/pdp/internal/store/redis"
	"github.com/regent/regent/pdp/internal/store/sqlite"
)

// StateMemory is the [Options.State] that keeps counts in memory only.
const StateMemory = "memory"

// DefaultState returns the folder in which the regent command keeps its state.
func DefaultState() (string, error) {
	if base := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(base) {
		return filepath.Join(base, "regent"), nil
	}
	base, err := userStateDir()
	if err != nil {
		return "", fmt.Errorf("find the user's state folder: %w", err)
	}
	return filepath.Join(base, "regent"), nil
}

func userStateDir() (string, error) {
	switch runtime.GOOS {
	case "darwin":
		return os.UserConfigDir() // ~/Library/Application Support
	case "windows":
		return os.UserCacheDir() // %LocalAppData%
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state"), err
}

func openStore(state string, logger *slog.Logger) (store.Store, error) {
	if state == "" || state == StateMemory {
		return inmemory.New(), nil
	}
	if redis.IsURL(state) {
		return redis.Open(state, logger)
	}
	// Only the scheme is shown, as the rest may hold a password.
	if scheme, _, isURL := strings.Cut(state, "://"); isURL {
		return nil, fmt.Errorf("state cannot be kept at a %s:// URL: give a folder, a redis:// URL, or %q", scheme, StateMemory)
	}
	opened, err := sqlite.Open(state)
	if err != nil {
		return nil, err
	}
	opened.SetLogger(logger)
	return opened, nil
}
