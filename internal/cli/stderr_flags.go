package cli

import (
	"errors"
	"io"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"
)

// stderrFlags shape what a command says of itself. The decision log has the
// flags that start with --log.
type stderrFlags struct {
	format stderrFormat
	level  stderrLevel
}

func (f *stderrFlags) add(cmd *cobra.Command) {
	f.format = "text"
	cmd.Flags().Var(&f.format, "stderr-format", "write messages on standard error in this `format`: text or json")
	cmd.Flags().Var(&f.level, "stderr-level", "write messages of this `level` and above: debug, info, warn or error")
}

func (f *stderrFlags) logger(stderr io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: f.level.Level}
	if f.format == "json" {
		return slog.New(slog.NewJSONHandler(stderr, options))
	}
	return slog.New(slog.NewTextHandler(stderr, options))
}

type stderrFormat string

func (f *stderrFormat) String() string { return string(*f) }
func (f *stderrFormat) Type() string   { return "format" }

func (f *stderrFormat) Set(name string) error {
	if *f = stderrFormat(strings.ToLower(name)); *f != "text" && *f != "json" {
		return errors.New("want text or json")
	}
	return nil
}

type stderrLevel struct{ slog.Level }

func (l *stderrLevel) String() string { return strings.ToLower(l.Level.String()) }
func (l *stderrLevel) Type() string   { return "level" }

func (l *stderrLevel) Set(name string) error {
	if l.UnmarshalText([]byte(name)) != nil {
		return errors.New("want debug, info, warn or error")
	}
	return nil
}
