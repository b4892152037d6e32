package sqlite

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/regent/regent/pdp/internal/store"
)

const (
	// maxBatch bounds how long one transaction keeps other processes waiting.
	maxBatch = 128
	// quietAfter is how many jobs in a row must come alone for the store to count
	// as quiet.
	quietAfter = 16
)

type job struct {
	work func(*transaction)
	done chan error
}

// writer commits the jobs that are waiting together, on a goroutine of its own.
// While jobs come one at a time, each caller commits its own, since handing one
// over takes longer than the transaction.
type writer struct {
	// turn is held by whoever uses file.
	turn sync.Mutex
	file *file

	wake chan struct{}
	stop context.CancelFunc
	// stopped is closed once closeErr is set.
	stopped  chan struct{}
	closeErr error

	// active counts the jobs that are not yet answered.
	active atomic.Int32

	mu     sync.Mutex
	queue  []*job
	closed bool
	// unquiet counts down from quietAfter.
	unquiet int
}

func startWriter(f *file) *writer {
	ctx, stop := context.WithCancel(context.Background())
	w := &writer{file: f, wake: make(chan struct{}, 1), stop: stop, stopped: make(chan struct{})}
	go w.run(ctx)
	return w
}

// do returns nil if work was run and committed.
func (w *writer) do(ctx context.Context, work func(*transaction)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	alone := w.active.Add(1) == 1
	defer w.active.Add(-1)
	j := &job{work: work, done: make(chan error, 1)}
	quiet, err := w.enqueue(j, alone)
	if err != nil {
		return err
	}
	if quiet {
		w.commitIfFree()
	}
	if !w.idle() {
		select {
		case w.wake <- struct{}{}:
		default:
		}
	}
	if len(j.done) > 0 {
		return <-j.done
	}
	select {
	case err := <-j.done:
		return err
	case <-ctx.Done():
	}
	if w.withdraw(j) {
		return fmt.Errorf("the file is locked or busy: %w", ctx.Err())
	}
	return <-j.done
}

func (w *writer) close() error {
	w.mu.Lock()
	w.closed = true
	finish(w.queue, store.ErrClosed)
	w.queue = nil
	w.mu.Unlock()

	w.stop()
	<-w.stopped
	return w.closeErr
}

func (w *writer) enqueue(j *job, alone bool) (quiet bool, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return false, store.ErrClosed
	}
	w.queue = append(w.queue, j)
	if w.unquiet = max(w.unquiet-1, 0); !alone {
		w.unquiet = quietAfter
	}
	return w.unquiet == 0, nil
}

// withdraw reports false if a transaction has already taken the job.
func (w *writer) withdraw(j *job) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	i := slices.Index(w.queue, j)
	if i >= 0 {
		w.queue = slices.Delete(w.queue, i, i+1)
	}
	return i >= 0
}

func (w *writer) idle() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.queue) == 0
}

func (w *writer) take() []*job {
	w.mu.Lock()
	defer w.mu.Unlock()
	n := min(len(w.queue), maxBatch)
	batch := slices.Clone(w.queue[:n])
	w.queue = slices.Delete(w.queue, 0, n)
	return batch
}

func (w *writer) run(ctx context.Context) {
	defer close(w.stopped)
	for {
		select {
		case <-ctx.Done():
			w.turn.Lock() // For good.
			w.closeErr = w.file.close()
			return
		case <-w.wake:
		}
		for !w.idle() {
			// The callers that are ready to run go first, and so fill the batch.
			runtime.Gosched()
			w.commitWhenFree(ctx)
		}
	}
}

// commitIfFree does nothing if it would have to wait.
func (w *writer) commitIfFree() {
	if !w.turn.TryLock() {
		return
	}
	defer w.turn.Unlock()
	if w.file.tryAcquire() {
		defer w.file.release()
		_ = w.commit() // The jobs that it leaves are tried again.
	}
}

func (w *writer) commitWhenFree(ctx context.Context) {
	w.turn.Lock()
	defer w.turn.Unlock()
	err := w.file.acquire(ctx)
	if err == nil {
		err = w.commit()
		w.file.release()
	}
	switch {
	case isBusy(err):
		time.Sleep(busyPause)
	case err != nil:
		finish(w.take(), err)
	}
}

// commit attempts one transaction, and fails if that could not begin. It takes
// its jobs only then, so that their callers can give up until then.
func (w *writer) commit() error {
	var batch []*job
	err := w.file.update(func(tx *transaction) {
		batch = w.take()
		for _, j := range batch {
			j.work(tx)
		}
	})
	if finish(batch, err); len(batch) > 0 {
		return nil
	}
	return err
}

func finish(batch []*job, err error) {
	for _, j := range batch {
		j.done <- err
	}
}
