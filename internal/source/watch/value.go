package watch

import (
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// settleTime is how long changed files must stay the same before they are read.
	settleTime = 50 * time.Millisecond
	// maxAge is how far [Value.Recent] may be behind the files.
	maxAge = 200 * time.Millisecond
)

// Value is the last good result of loading some files. It looks at them when it
// is used, so there is nothing to start or stop. It is safe for concurrent use.
type Value[T any] struct {
	load   func() (T, error)
	logger *slog.Logger
	latest atomic.Pointer[checked[T]]

	mu      sync.Mutex
	watcher *Watcher
}

type checked[T any] struct {
	value T
	at    time.Time
}

// Load fails if the first load does. A later failure is logged, once for each
// change to the files.
func Load[T any](logger *slog.Logger, load func() (T, error), paths ...string) (*Value[T], error) {
	v := &Value[T]{load: load, logger: logger, watcher: New(paths...)}
	value, err := load()
	if err != nil {
		return nil, err
	}
	v.latest.Store(&checked[T]{value, time.Now()})
	return v, nil
}

// Current looks at the files, and loads them if they have changed.
func (v *Value[T]) Current() T { return v.since(time.Now()) }

// Recent is [Value.Current] for a hot path: a look in the last moment will do.
func (v *Value[T]) Recent() T { return v.since(time.Now().Add(-maxAge)) }

// since returns the value as of a look that began after t. Callers that wait
// together share one look.
func (v *Value[T]) since(t time.Time) T {
	if latest := v.latest.Load(); latest.at.After(t) {
		return latest.value
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	latest := v.latest.Load()
	if !latest.at.After(t) {
		began := time.Now()
		latest = &checked[T]{v.reload(latest.value), began}
		v.latest.Store(latest)
	}
	return latest.value
}

func (v *Value[T]) reload(old T) T {
	w := v.watcher
	seen := w.look()
	if listenForWriters(seen); maps.Equal(seen, w.known) || slices.ContainsFunc(w.paths, w.isBeingWritten) {
		return old
	}
	time.Sleep(settleTime)
	value, err := v.load()
	if !maps.Equal(w.look(), seen) { // still being written
		return old
	}
	w.known = seen
	if err != nil {
		v.logger.Error("a changed file does not load; keeping the last good one", "cause", err)
		return old
	}
	v.logger.Info("reloaded", "files", w.paths)
	return value
}
