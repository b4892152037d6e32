// Package sqlite keeps quota counts and approvals in a file that several processes can share.
package sqlite

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/regent/regent/pdp/internal/store"
)

const (
	fileName = "regent.db"
	lockName = "regent.lock"

	// openTimeout bounds the wait for a process that is creating the file.
	openTimeout = 5 * time.Second
)

// Store is a [store.Store] in SQLite. An operation is committed before it
// returns. Its context can end the wait for a transaction but not the
// transaction, so that an error always means that nothing was stored.
type Store struct {
	store.Local
	path   string
	writer *writer
}

// Open opens the state in a folder, creating both if need be. It refuses a
// file that is damaged, another program's or a newer release's, and leaves it
// as it is.
func Open(dir string) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("finding the state folder: %w", err)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("creating the state folder: %w", err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), openTimeout)
	defer cancel()
	f := &file{path: filepath.Join(dir, fileName), lock: &fileLock{path: filepath.Join(dir, lockName)}}
	if err := f.open(ctx); err != nil {
		f.lock.close()
		return nil, fmt.Errorf("opening %s: %w", f.path, explain(err))
	}
	s := &Store{path: f.path, writer: startWriter(f)}
	s.Transact = s.transact
	return s, nil
}

// Close finishes the transaction in progress and fails the operations that wait.
func (s *Store) Close() error {
	if err := s.writer.close(); err != nil {
		return fmt.Errorf("closing %s: %w", s.path, err)
	}
	return nil
}

func (s *Store) transact(ctx context.Context, work func(store.Tx)) error {
	if err := s.writer.do(ctx, func(tx *transaction) { work(tx) }); err != nil {
		return fmt.Errorf("updating %s: %w", s.path, explain(err))
	}
	return nil
}
