package sqlite

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync/atomic"
	"time"
)

// lookInterval is how often the path is checked for still naming the open file.
const lookInterval = time.Second

// file is the database at a path, through damage, removal and restoring. It is not
// safe for concurrent use.
type file struct {
	path   string
	lock   *fileLock
	logger *slog.Logger
	// conn is nil from when the file is found damaged or gone until it opens again.
	conn *conn
	// opened is the file that conn has, which was last seen at the path at seen.
	opened    os.FileInfo
	seen      time.Time
	hasOpened bool

	// known, unless nil, is the last transaction. What it has read holds
	// until SQLite's data version differs from knownAt.
	known   *transaction
	knownAt int64
	// erasing has each update empty the write-ahead log, if that holds a deleted request.
	erasing atomic.Bool
}

func (f *file) open(ctx context.Context) (err error) {
	if f.conn, err = openCurrent(ctx, f.path, f.lock); err != nil {
		return err
	}
	f.opened, _ = os.Stat(f.path) // If it has gone, the next look shows that.
	f.seen, f.hasOpened = time.Now(), true
	return nil
}

// close lets go of the file, so that one restored in its place is found.
func (f *file) close() (err error) {
	if f.conn != nil {
		err = f.conn.close()
	}
	f.conn, f.known = nil, nil
	f.lock.close()
	return err
}

// isOpen closes a file that has been removed or replaced, since other processes
// would no longer share its counts.
func (f *file) isOpen() bool {
	if f.conn != nil && time.Since(f.seen) >= lookInterval {
		if current, err := os.Stat(f.path); err != nil || !os.SameFile(current, f.opened) {
			_ = f.close() // It is of no more use.
		}
		f.seen = time.Now()
	}
	return f.conn != nil
}

// acquire readies the file for an update, and takes its lock. Once it has been open, it never
// starts from empty counts: a file that is missing or empty may be in the middle of being restored.
func (f *file) acquire(ctx context.Context) error {
	if !f.isOpen() {
		if info, err := os.Stat(f.path); f.hasOpened && (err != nil || info.Size() == 0) {
			return errRemoved
		}
		if err := f.open(ctx); err != nil {
			return err
		}
		f.logger.Warn("the store's file has been replaced: counts and rulings that the new one lacks are lost", "state", f.path)
	}
	return f.lock.acquire(ctx)
}

func (f *file) tryAcquire() bool { return f.isOpen() && f.lock.tryAcquire() }

// update commits what work does, or nothing if it fails.
func (f *file) update(work func(*transaction)) error {
	err := f.conn.transaction(func() (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("a panic of type %T", cause)
			}
		}()
		if err := f.refresh(); err != nil {
			return err
		}
		work(f.known)
		f.known.flush()
		return f.known.err
	})
	if errors.Is(explain(err), errDamaged) {
		_ = f.close() // The damage is the error to report.
	}
	if err != nil || f.known.isLarge() {
		f.known = nil
	}
	if err == nil && f.erasing.Load() {
		f.emptyLog()
	}
	return err
}

// refresh forgets what was read if another connection has written since.
func (f *file) refresh() error {
	var version int64
	if err := f.conn.get("PRAGMA data_version", &version); err != nil || f.known != nil && version == f.knownAt {
		return err
	}
	f.known, f.knownAt = newTransaction(f.conn), version
	return requireCurrent(f.conn)
}
