package source

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Replace writes a file in one step, so that no reader sees half of it. One that
// exists keeps its mode and owner, and a new one gets mode, less the umask.
func Replace(path string, data []byte, mode fs.FileMode) error {
	old, absent := os.Stat(path)
	if absent == nil {
		mode = old.Mode().Perm()
	}
	hidden := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+"."+rand.Text())
	file, err := os.OpenFile(hidden, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer os.Remove(hidden)
	_, err = file.Write(data)
	if absent == nil {
		err = errors.Join(err, keepOwner(file, old), file.Chmod(mode))
	}
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(hidden, path)
}
