package source

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Replace writes a file in one step, so that no reader sees half of it. One that
// exists keeps its mode and owner, and a new one gets mode, less the umask.
func Replace(target string, data []byte, mode fs.FileMode) error {
	old, absent := os.Stat(target)
	if absent == nil {
		mode = old.Mode().Perm()
	}
	hidden := filepath.Join(filepath.Dir(target), "."+filepath.Base(target)+"."+rand.Text())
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
	return os.Rename(hidden, target)
}

// FollowLinks returns the file that a write to name would change or create, even
// if its folders do not exist yet.
func FollowLinks(name string) string {
	return filepath.FromSlash(followLinks(filepath.ToSlash(name), maxLinks))
}

// maxLinks bounds the links and missing folders that are followed in one path.
const maxLinks = 40

func followLinks(file string, steps int) string {
	if target, err := filepath.EvalSymlinks(file); err == nil {
		return filepath.ToSlash(target)
	}
	dir, name := path.Split(strings.TrimRight(file, "/"))
	if target, err := os.Readlink(file); err == nil && steps > 0 {
		if !filepath.IsAbs(target) && !os.IsPathSeparator(target[0]) {
			target = dir + target // Not cleaned: a .. counts after the links before it.
		}
		return followLinks(filepath.ToSlash(target), steps-1)
	}
	if dir == "" || steps == 0 {
		return path.Clean(file)
	}
	return path.Join(followLinks(dir, steps-1), name)
}
