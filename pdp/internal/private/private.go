// Package private creates files and folders that only their owner can use. What root
// creates in another user's folder is given to that user, so that one run under sudo does
// not lock them out of their own state.
package private

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// MkdirAll creates a folder and any missing parents.
func MkdirAll(path string) error {
	path = filepath.Clean(path)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && filepath.Dir(path) != path {
		if err := MkdirAll(filepath.Dir(path)); err != nil {
			return err
		}
		if err := create(path, func(parent *os.Root, name string) error { return parent.Mkdir(name, 0o700) }); err != nil {
			return err
		}
	}
	return os.MkdirAll(path, 0o700) // It says what is in the way, if anything is.
}

// Create creates an empty file unless there is one. It never opens a file that exists,
// because closing that would release the POSIX locks that this process holds on it.
func Create(path string) error {
	return create(path, func(parent *os.Root, name string) error {
		file, err := parent.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		return file.Close()
	})
}

// create holds the parent open, so that its owner cannot swap in a link to another folder.
func create(path string, add func(parent *os.Root, name string) error) error {
	parent, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer parent.Close()
	switch err := add(parent, filepath.Base(path)); {
	case err == nil:
		handOver(parent, filepath.Base(path))
	case !errors.Is(err, fs.ErrExist):
		return fmt.Errorf("in %s: %w", parent.Name(), err)
	}
	return nil
}
