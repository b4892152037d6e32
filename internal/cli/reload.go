package cli

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/regent/regent/internal/source/watch"
	"github.com/regent/regent/pdp/engine"
)

const (
	pollInterval = 200 * time.Millisecond
	// A policy can be broken by a file that it names and that is not there yet.
	// No watch covers that file, so a failed load is tried again.
	retryInterval = 3 * time.Second
)

// reloader follows the latest version of the rules that loads.
type reloader struct {
	source sourceFlags
	logger *slog.Logger

	files   []string
	watcher *watch.Watcher
	inForce *rules
	// failure is the latest load's error, and is empty if it had none.
	failure  string
	failedAt time.Time
	// onReload is told of each outcome that is logged.
	onReload func(error)
}

func newReloader(source sourceFlags, logger *slog.Logger) *reloader {
	return &reloader{source: source, logger: logger, files: source.files(), onReload: func(error) {}}
}

// load reads the rules, and watches their files from before they were read.
func (r *reloader) load() (*rules, error) {
	for {
		r.watcher = watch.New(r.files...)
		loaded, err := r.source.load()
		if err != nil {
			return nil, err
		}
		if slices.Equal(r.files, loaded.files) {
			return loaded, nil
		}
		r.files = loaded.files
	}
}

// loadWhole loads again if a file changed meanwhile, since the result could
// otherwise mix two versions.
func (r *reloader) loadWhole() (*rules, error) {
	for {
		loaded, err := r.load()
		// It takes two polls to report a change.
		if r.watcher.Changed(); !r.watcher.Changed() {
			return loaded, err
		}
	}
}

// announce logs the rules that are now in force.
func (r *reloader) announce(verb string) {
	for _, warning := range r.inForce.warnings {
		r.logger.Warn(warning.Message, "at", warning.Position.String())
	}
	r.logger.Info(verb+" the "+r.source.noun(), r.attributes()...)
}

func (r *reloader) attributes() []any {
	return []any{r.source.noun(), r.source.path(), "revision", r.inForce.revision}
}

// run reloads on a change or a signal, until ctx ends.
func (r *reloader) run(ctx context.Context, use func(*rules), signals <-chan os.Signal) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-signals:
			r.reload(use, true)
		case <-ticker.C:
			if r.watcher.Changed() {
				r.reload(use, true)
			} else if r.failure != "" && time.Since(r.failedAt) > retryInterval {
				r.reload(use, false)
			}
		}
	}
}

// reload repeats a failure in the log only if the attempt was asked for.
func (r *reloader) reload(use func(*rules), asked bool) {
	loaded, err := r.loadWhole()
	if err == nil {
		use(loaded)
		r.failure = ""
		r.onReload(nil)
		r.announce("reloaded")
		return
	}
	repeated := r.failure == err.Error()
	r.failure, r.failedAt = err.Error(), time.Now()
	if repeated && !asked {
		return
	}
	r.onReload(err)
	problems, isDiagnostics := errors.AsType[engine.Diagnostics](err)
	if !isDiagnostics {
		r.logger.Error(err.Error())
	}
	for _, problem := range problems {
		r.logger.Error(problem.Message, "at", problem.Position.String())
	}
	r.logger.Error("the "+r.source.noun()+" does not load; keeping the last good one", r.attributes()...)
}
