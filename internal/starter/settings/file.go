package settings

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// maxLinks bounds a chain of links that ends in a missing file.
const maxLinks = 40

// FollowLinks returns the file that a write to path would change or create.
func FollowLinks(path string) string {
	for range maxLinks {
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
			path = filepath.Join(dir, filepath.Base(path))
		}
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		path = target
	}
	return path
}

// behindLink reports whether a file or its folder is a symbolic link.
func behindLink(path string) bool {
	return slices.ContainsFunc([]string{path, filepath.Dir(path)}, func(name string) bool {
		_, err := os.Readlink(name)
		return err == nil
	})
}

// Write replaces the file in one step, so that the host never reads half of it.
// The file keeps its mode, and a link to it stays a link.
func (c *Change) Write() error {
	if err := replaceFile(c.target, c.after); err != nil {
		return fmt.Errorf("write the settings: %w", err)
	}
	return nil
}

func replaceFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	old, err := os.Stat(path)
	if err == nil {
		mode = old.Mode().Perm()
	}
	temp, err := os.OpenFile(path+"."+rand.Text()+".tmp", os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(content)
	if old != nil {
		err = cmp.Or(err, temp.Chmod(mode)) // the umask may have narrowed it
	}
	if err := cmp.Or(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}
