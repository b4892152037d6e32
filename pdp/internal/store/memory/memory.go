// Package memory keeps quota counts and approvals for the life of one process.
package memory

import (
	"context"
	"sync"

	"github.com/regent/regent/pdp/internal/store"
)

// Store is a [store.Store] in memory. It starts no goroutine and need not be closed.
type Store struct {
	*store.Local
	mu     sync.Mutex
	tables *tables // nil once closed
}

// New returns an empty store.
func New() *Store {
	s := &Store{tables: newTables()}
	s.Local = store.NewLocal(s.transact)
	return s
}

// Close forgets everything.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tables = nil
	return nil
}

func (s *Store) transact(ctx context.Context, work func(store.Tables)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tables == nil {
		return store.ErrClosed
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	work(s.tables)
	return nil
}
