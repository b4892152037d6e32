package store

import (
	"context"
	"runtime"
	"slices"
	"sync"
)

// maxBatch bounds how long one transaction keeps other processes waiting.
const maxBatch = 128

// Job is work that waits in a [Queue].
type Job[Work any] struct {
	Context context.Context
	Work    Work
	done    chan error
}

// Finish answers jobs that were taken from a queue.
func Finish[Work any](batch []*Job[Work], err error) {
	for _, job := range batch {
		job.done <- err
	}
}

// Queue lets the operations that are waiting share one transaction. Their callers
// take turns to start a commit, so only one runs at a time.
type Queue[Work any] struct {
	// TryCommit, unless nil, is a commit that reports false if it would have to wait.
	// It runs on a caller's goroutine, since a handover can cost more than a transaction.
	TryCommit func() bool
	// MayLeave lets a caller give up on a job that has been taken, which then fails
	// and yet may be committed.
	MayLeave bool

	commit  func()
	turn    chan struct{}
	mu      sync.Mutex
	waiting []*Job[Work]
	closed  bool
	// busy says that the last batch had several jobs. It belongs to whoever has the turn.
	busy bool
}

// NewQueue returns an empty queue. commit takes a batch and finishes it, or takes
// none and is called again.
func NewQueue[Work any](commit func()) *Queue[Work] {
	return &Queue[Work]{commit: commit, turn: make(chan struct{}, 1)}
}

// Do returns nil if work was run and committed.
func (q *Queue[Work]) Do(ctx context.Context, work Work) error {
	job := &Job[Work]{Context: ctx, Work: work, done: make(chan error, 1)}
	if err := q.add(job); err != nil {
		return err
	}
	for len(job.done) == 0 {
		select {
		case err := <-job.done:
			return err
		case q.turn <- struct{}{}:
			q.takeTurn()
		case <-ctx.Done():
			if q.withdraw(job) || q.MayLeave && len(job.done) == 0 {
				return ctx.Err()
			}
			return <-job.done
		}
	}
	return <-job.done
}

func (q *Queue[Work]) takeTurn() {
	// The callers that are ready to run go first, for as long as they fill the batch.
	for before := 0; q.busy && before < min(q.Len(), maxBatch); runtime.Gosched() {
		before = q.Len()
	}
	if q.Len() == 0 || q.TryCommit != nil && q.TryCommit() {
		<-q.turn
		return
	}
	go func() {
		q.commit()
		<-q.turn
	}()
}

func (q *Queue[Work]) add(job *Job[Work]) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return ErrClosed
	}
	if err := job.Context.Err(); err != nil {
		return err
	}
	q.waiting = append(q.waiting, job)
	return nil
}

// withdraw reports false if a transaction has already taken the job.
func (q *Queue[Work]) withdraw(job *Job[Work]) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	i := slices.Index(q.waiting, job)
	if i >= 0 {
		q.waiting = slices.Delete(q.waiting, i, i+1)
	}
	return i >= 0
}

// Len counts the jobs that have not been taken.
func (q *Queue[Work]) Len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.waiting)
}

// Take removes the oldest jobs.
func (q *Queue[Work]) Take() []*Job[Work] {
	q.mu.Lock()
	defer q.mu.Unlock()
	n := min(len(q.waiting), maxBatch)
	batch := slices.Clone(q.waiting[:n])
	q.waiting, q.busy = slices.Delete(q.waiting, 0, n), n > 1
	return batch
}

// Close fails the jobs that wait, and then calls interrupt and waits for the commit
// in progress. It must be called only once.
func (q *Queue[Work]) Close(interrupt func()) {
	q.mu.Lock()
	Finish(q.waiting, ErrClosed)
	q.waiting, q.closed = nil, true
	q.mu.Unlock()
	interrupt()
	q.turn <- struct{}{} // For good.
}
