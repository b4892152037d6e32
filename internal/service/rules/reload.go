package rules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/regent/regent/internal/config"
	"github.com/regent/regent/internal/source/watch"
	"github.com/regent/regent/pdp/engine"
)

const (
	// A policy can be broken by a file that it names and that is not there yet.
	// No watch covers that file, so a failed load is tried again.
	retryInterval = 3 * time.Second
	// maxFirstWait bounds the wait, at the start, for files that keep changing.
	maxFirstWait = 2 * watch.SettleTime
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

// loadFirst waits for files that are being written, as there are no older rules to keep.
func (w *watchedFiles) loadFirst() (*Set, error) {
	for began := time.Now(); ; time.Sleep(watch.Interval) {
		if set, err := w.load(); !w.watcher.Unfinished() || time.Since(began) > maxFirstWait {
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
	r, newBundle := reloader{Engine: e, onReload: onReload}, make(chan struct{}, 1)
	var polling sync.WaitGroup
	defer polling.Wait()
	polling.Go(func() { e.pollBundles(ctx, newBundle) })
	for polls := time.Tick(watch.Interval); ; {
		select {
		case <-ctx.Done():
			return
		case <-polls:
			r.poll()
		case <-newBundle:
			r.reload()
		case <-signals:
			r.failure = ""
			r.reload()
		}
	}
}

// reloader is the state of following the files.
type reloader struct {
	*Engine
	onReload func(error)
	// failure is the last one that was reported. Only a retry keeps quiet about repeating it.
	failure string
	// retryAt is zero while the rules in force are just those that last loaded.
	retryAt time.Time
}

func (r *reloader) poll() {
	changed := r.files.watcher.Changed()
	switch unfinished, long := r.files.watcher.Waiting(); {
	case changed:
		r.failure = ""
		r.reload()
	case unfinished == "" && r.isRetryDue():
		r.reload()
	case long && (r.retryAt.IsZero() || r.isRetryDue()):
		r.fail(fmt.Errorf("%s is still being written; close it, or send SIGHUP to load it as it is", unfinished))
	}
}

func (r *reloader) isRetryDue() bool { return !r.retryAt.IsZero() && time.Now().After(r.retryAt) }

func (r *reloader) reload() {
	switch set, err := r.files.load(); {
	case r.files.watcher.Unfinished(): // A later poll reports it.
	case err != nil:
		r.fail(err)
	default:
		r.failure, r.retryAt = "", time.Time{}
		r.use(set)
		r.recordReload(nil)
		r.onReload(nil)
		r.setStatus(nil)
		r.logLoaded("reloaded")
	}
}

func (r *reloader) fail(err error) {
	r.applyRevocations()
	if r.retryAt = time.Now().Add(retryInterval); r.failure != err.Error() {
		r.failure = err.Error()
		r.recordReload(err)
		r.onReload(err)
		r.setStatus(err)
		r.logFailure(err)
	}
}

// applyRevocations takes from the rules in force the credentials that the files no longer
// give. They stay away until the files load, whatever is edited meanwhile.
func (e *Engine) applyRevocations() {
	roster, path := e.files.source.roster()
	if path == "" {
		return
	}
	file := watch.New(path)
	revocations, set := roster.ReadRevocations(path), *e.InForce()
	if watch.IsOpen(path) {
		revocations = revocations.Marked()
	}
	left := revocations.From(cmp.Or(set.Config, &config.Config{Admins: set.Admins}))
	if left == nil || file.Unfinished() {
		return
	}
	if set.Admins = left.Admins; set.Config != nil {
		set.Config = left
	}
	e.use(&set)
	e.options.Logger.Info("applied revocations by themselves", "file", path)
}

func (e *Engine) logLoaded(verb string) {
	for _, warning := range e.InForce().Warnings() {
		e.options.Logger.Warn(warning.Message, "at", warning.Position.String())
	}
	for _, b := range e.Bundles() {
		e.options.Logger.Info("using a bundle", bundleAttributes(b)...)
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
