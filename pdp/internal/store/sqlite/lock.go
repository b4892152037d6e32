package sqlite

import (
	"context"
	"fmt"
	"os"

	"github.com/regent/regent/pdp/internal/private"
)

// fileLock makes processes take turns. SQLite's own lock keeps the data safe,
// but can only be polled, which lets a busy process starve the others.
//
// The file stays open between turns, as opening it costs more than locking it.
type fileLock struct {
	path string
	file *os.File
}

// hold runs work under the lock.
func (l *fileLock) hold(ctx context.Context, work func() error) error {
	if err := l.acquire(ctx); err != nil {
		return err
	}
	defer l.release()
	return work()
}

func (l *fileLock) tryAcquire() bool { return l.file != nil && lockFile(l.file, false) == nil }

func (l *fileLock) acquire(ctx context.Context) (err error) {
	if l.file == nil {
		if err = private.Create(l.path); err == nil {
			l.file, err = os.OpenFile(l.path, os.O_RDWR, 0)
		}
	}
	if err == nil && !l.tryAcquire() {
		err = l.wait(ctx)
	}
	if err != nil {
		return fmt.Errorf("locking %s: %w", lockName, err)
	}
	return nil
}

// wait queues in the kernel. That cannot be interrupted, so a lock that comes
// too late is given straight back.
func (l *fileLock) wait(ctx context.Context) error {
	file, result := l.file, make(chan error)
	go func() {
		select {
		case result <- lockFile(file, true):
		case <-ctx.Done():
			file.Close()
		}
	}()
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		l.file = nil
		return fmt.Errorf("another process holds it: %w", ctx.Err())
	}
}

func (l *fileLock) release() {
	if l.file != nil && unlockFile(l.file) != nil {
		l.close()
	}
}

// close releases the lock too.
func (l *fileLock) close() {
	if l.file != nil {
		_ = l.file.Close() // Nothing was written to it.
		l.file = nil
	}
}
