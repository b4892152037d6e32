package config

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/regent/regent/internal/source"
)

const (
	lockTimeout = 30 * time.Second
	lockRetry   = 10 * time.Millisecond
)

// replaceFile passes a file through change. Readers see the old content or the
// new, and concurrent callers take turns. Links, mode and owner are kept.
func replaceFile(path string, mayCreate bool, change func([]byte) ([]byte, error)) error {
	// In this order, it does no harm if another caller creates the file meanwhile.
	target := path
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		if target, err = filepath.EvalSymlinks(path); err != nil {
			return fmt.Errorf("follow %s: %w", path, err)
		}
	} else if !mayCreate {
		return fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}

	// The lock is a file of its own, since the rename would strand one on the target.
	hidden := filepath.Join(filepath.Dir(target), "."+filepath.Base(target))
	lock := flock.New(hidden+".lock", flock.SetPermissions(0o644))
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return fmt.Errorf("lock %s: %w", path, err)
	}
	defer lock.Close()

	data, err := source.Read(target, maxFileBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if data, err = change(data); err != nil {
		return err
	}
	if err := source.Replace(target, data, 0o600); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}
