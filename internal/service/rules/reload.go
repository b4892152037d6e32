package rules

import (
	"context"
	"errors"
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

// watchedFiles are those that the rules were last read from.
type watchedFiles struct {
	source  Source
	paths   []string
	watcher *watch.Watcher
}

// load reads the rules, and watches their files from before they were read.
func (w *watchedFiles) load() (*Set, error) {
	for {
		w.watcher = watch.New(w.paths...)
		set, err := w.source.Load()
		if err != nil || slices.Equal(w.paths, set.files) {
			return set, err
		}
		w.paths = set.files
	}
}

// loadStable loads again if a file changed meanwhile, since the result could
// otherwise mix two versions.
func (w *watchedFiles) loadStable() (*Set, error) {
	for {
		set, err := w.load()
		// It takes two polls to report a change.
		if w.watcher.Changed(); !w.watcher.Changed() {
			return set, err
		}
	}
}

// Follow logs the rules in force, and then reloads them in the background on a
// change or a signal. It tells onReload of each outcome that it logs. Call it at
// most once. The result is closed when ctx has ended and no reload is under way.
func (e *Engine) Follow(ctx context.Context, signals <-chan os.Signal, onReload func(error)) <-chan struct{} {
	e.logLoaded("loaded")
	if d := e.current.Load().directory; d != nil {
		d.Prefetch()
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		e.follow(ctx, signals, onReload)
	}()
	return done
}

func (e *Engine) follow(ctx context.Context, signals <-chan os.Signal, onReload func(error)) {
	// failure is the latest load's error, and retry is nil if it had none.
	var failure string
	var retry <-chan time.Time
	for polls := time.Tick(pollInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-polls:
			if !e.files.watcher.Changed() {
				continue
			}
			failure = ""
		case <-signals:
			failure = ""
		case <-retry: // Only a retry keeps quiet about a failure that it repeats.
		}
		set, err := e.files.loadStable()
		if err == nil {
			retry = nil
			e.use(set)
			onReload(nil)
			e.logLoaded("reloaded")
			continue
		}
		if retry = time.After(retryInterval); failure != err.Error() {
			failure = err.Error()
			onReload(err)
			e.logFailure(err)
		}
	}
}

func (e *Engine) logLoaded(verb string) {
	for _, warning := range e.InForce().Warnings {
		e.options.Logger.Warn(warning.Message, "at", warning.Position.String())
	}
	e.options.Logger.Info(verb+" the "+e.files.source.noun(), e.logAttributes()...)
}

func (e *Engine) logFailure(err error) {
	problems, isDiagnostics := errors.AsType[engine.Diagnostics](err)
	if !isDiagnostics {
		e.options.Logger.Error(err.Error())
	}
	for _, problem := range problems {
		e.options.Logger.Error(problem.Message, "at", problem.Position.String())
	}
	e.options.Logger.Error("the "+e.files.source.noun()+" does not load; keeping the last good one", e.logAttributes()...)
}

func (e *Engine) logAttributes() []any {
	return []any{e.files.source.noun(), e.files.source.Path(), "revision", e.InForce().revision}
}
