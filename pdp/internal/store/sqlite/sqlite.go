// Package sqlite keeps quota counts and approvals in a file that several processes can share.
package sqlite

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"time"

	"github.com/regent/regent/pdp/internal/private"
	"github.com/regent/regent/pdp/internal/store"
)

const (
	fileName = "regent.db"
	lockName = "regent.lock"

	// openTimeout bounds the wait for a process that is creating the file.
	openTimeout = 500 * time.Millisecond
)

// Store is a [store.Store] in SQLite. An operation is committed before it
// returns. Its context can end the wait for a transaction but not the
// transaction, so that an error always means that nothing was stored.
type Store struct {
	*store.Local
	file  *file
	queue *store.Queue[func(store.Tables)]
	close func() error
}

// Open opens the state in a folder, creating both if need be. It refuses a
// file that is damaged, another program's or a newer release's, and leaves it
// as it is. If another process is slow to create or upgrade the file, the
// operations that need it wait instead.
func Open(dir string) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("finding the state folder: %w", err)
	}
	if err := private.MkdirAll(dir); err != nil {
		return nil, fmt.Errorf("creating the state folder: %w", err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), openTimeout)
	defer cancel()
	f := &file{path: filepath.Join(dir, fileName), lock: &fileLock{path: filepath.Join(dir, lockName)}, logger: slog.Default()}
	if err := f.open(ctx); err != nil && !errors.Is(err, context.DeadlineExceeded) && !isBusy(err) {
		f.lock.close()
		return nil, fmt.Errorf("opening %s: %w", f.path, explain(err))
	}
	running, stop := context.WithCancel(context.Background())
	s := &Store{file: f}
	s.Local = store.NewLocal(s.transact)
	s.queue = store.NewQueue[func(store.Tables)](func() { s.commitWhenFree(running) })
	s.queue.TryCommit = s.commitIfFree
	s.close = sync.OnceValue(func() error {
		s.queue.Close(stop)
		return f.close()
	})
	return s, nil
}

// SetLogger says where warnings go. It must come before the first operation.
func (s *Store) SetLogger(logger *slog.Logger) { s.file.logger = logger }

// Close finishes the transaction in progress and fails the operations that wait.
func (s *Store) Close() error {
	if err := s.close(); err != nil {
		return fmt.Errorf("closing %s: %w", s.file.path, err)
	}
	return nil
}

func (s *Store) transact(ctx context.Context, work func(store.Tables)) error {
	switch err := s.queue.Do(ctx, work); {
	case err == nil:
		return nil
	case errors.Is(err, ctx.Err()):
		return fmt.Errorf("updating %s: the file is locked or busy: %w", s.file.path, err)
	default:
		return fmt.Errorf("updating %s: %w", s.file.path, explain(err))
	}
}

func (s *Store) commitIfFree() bool {
	return s.file.tryAcquire() && s.commit() == nil
}

func (s *Store) commitWhenFree(ctx context.Context) {
	err := s.file.acquire(ctx)
	if err == nil {
		err = s.commit()
	}
	switch {
	case isBusy(err):
		time.Sleep(busyPause)
	case err != nil:
		store.Finish(s.queue.Take(), err)
	}
}

// commit attempts one transaction and releases the file. It fails if that could not
// begin. It takes its jobs only then, so that their callers can give up until then.
func (s *Store) commit() error {
	defer s.file.lock.release()
	var batch []*store.Job[func(store.Tables)]
	err := s.file.update(func(tx *transaction) {
		batch = s.queue.Take()
		for _, job := range batch {
			job.Work(tx)
		}
	})
	if store.Finish(batch, err); len(batch) > 0 {
		return nil
	}
	return err
}
