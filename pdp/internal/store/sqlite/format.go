package sqlite

import (
	"context"
	_ "embed" // for the migrations
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/regent/regent/pdp/internal/private"
)

const (
	// applicationID marks a file as Regent's. It reads "RGNT".
	applicationID = 0x52474e54

	// maxCheckedPages bounds the files that are checked whole when opened, as a
	// hook opens the store for every call. Damage to a larger one is reported
	// by the operation that meets it.
	maxCheckedPages = 1024

	// With a write-ahead log, NORMAL loses no commit unless the machine stops.
	// recursive_triggers makes a row that is replaced count as deleted.
	sessionSettings = `
		PRAGMA synchronous = NORMAL;
		PRAGMA wal_autocheckpoint = 4000;
		PRAGMA journal_size_limit = 8388608;
		PRAGMA secure_delete = ON;
		PRAGMA recursive_triggers = ON;
		PRAGMA temp_store = MEMORY`

	// A spend writes three pages, however small its rows. auto_vacuum gives freed
	// pages back. Both can be set only in an empty file.
	fileSettings = `
		PRAGMA page_size = 1024;
		PRAGMA auto_vacuum = FULL;
		PRAGMA journal_mode = WAL`
)

//go:embed migrations/1.sql
var version1 string

//go:embed migrations/2.sql
var version2 string

// migrations[n] takes a file from format version n to n+1. One that has been
// released never changes: add another, and a fixture in testdata.
var migrations = []string{version1, version2}

var (
	errDamaged = errors.New("the file is damaged or is not a database; restore it, or move it away to start from empty counts")
	errRemoved = errors.New("the file is gone; restore it, or restart Regent to start from empty counts")
	errForeign = errors.New("the file is another program's database; choose another state folder")
)

// openCurrent connects to the file and brings it to the current format. A file
// that is already current needs no lock.
func openCurrent(ctx context.Context, path string, lock *fileLock) (*conn, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		// SQLite gives the files beside it the same mode and owner.
		if err := lock.hold(ctx, func() error { return private.Create(path) }); err != nil {
			return nil, err
		}
	}
	c, version, err := openChecked(ctx, path)
	if err != nil {
		return nil, err
	}
	err = retryBusy(ctx, func() error { return c.script(sessionSettings) })
	if err == nil && version < len(migrations) {
		err = lock.hold(ctx, func() error {
			return retryBusy(ctx, func() error { return migrate(c) })
		})
	}
	if err != nil {
		return nil, errors.Join(err, c.close())
	}
	return c, nil
}

// openChecked connects for writing to a file that passes [check].
func openChecked(ctx context.Context, path string) (*conn, int, error) {
	mode := readWrite
	// A writable connection folds a leftover log into the file as it closes,
	// which must not happen to a file that is refused.
	if _, err := os.Stat(path + "-wal"); err == nil {
		mode = readOnly
	}
	c, err := connect(path, mode)
	if err != nil {
		return nil, 0, err
	}
	var version int
	err = retryBusy(ctx, func() (err error) {
		version, err = check(c)
		return err
	})
	if err != nil {
		return nil, 0, errors.Join(err, c.close())
	}
	if mode == readOnly {
		if err := c.close(); err != nil {
			return nil, 0, err
		}
		c, err = connect(path, readWrite)
	}
	return c, version, err
}

// check returns the format version of a sound file that this release can use.
func check(c *conn) (int, error) {
	version, err := formatVersion(c)
	if err != nil {
		return 0, err
	}
	var pages int
	if err := c.get("PRAGMA page_count", &pages); err != nil || pages > maxCheckedPages {
		return version, err
	}
	var finding string
	if err := c.get("PRAGMA quick_check(1)", &finding); err != nil {
		return 0, err
	}
	if finding != "ok" {
		return 0, fmt.Errorf("%w: %q", errDamaged, finding)
	}
	return version, nil
}

// formatVersion returns zero for an empty file.
func formatVersion(c *conn) (int, error) {
	const query = `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`
	var id, version, objects int
	switch err := c.get(query, &id, &version, &objects); {
	case err != nil:
		return 0, err
	case id == 0 && version == 0 && objects == 0:
		return 0, nil
	case id != applicationID || version < 1:
		return 0, errForeign
	case version > len(migrations):
		return 0, wrongVersion(version)
	}
	return version, nil
}

// requireCurrent notices that a newer release has upgraded the file while it was open.
func requireCurrent(c *conn) error {
	var version int
	if err := c.get("PRAGMA user_version", &version); err != nil {
		return err
	}
	if version != len(migrations) {
		return wrongVersion(version)
	}
	return nil
}

func wrongVersion(version int) error {
	return fmt.Errorf("the file has format version %d and this release of Regent uses version %d; "+
		"run a newer release or choose another state folder", version, len(migrations))
}

func migrate(c *conn) error {
	if err := c.script(fileSettings); err != nil {
		return err
	}
	// Version 1 left deleted requests in the unused parts of its pages.
	if version, _ := formatVersion(c); version == 1 {
		if err := c.script("VACUUM"); err != nil {
			return fmt.Errorf("upgrading to format version 2: %w", err)
		}
	}
	return c.transaction(func() error {
		// Another process may have got here first.
		version, err := formatVersion(c)
		if err != nil {
			return err
		}
		for ; version < len(migrations); version++ {
			if err := c.script(migrations[version]); err != nil {
				return fmt.Errorf("upgrading to format version %d: %w", version+1, err)
			}
		}
		return c.script(fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", applicationID, version))
	})
}
