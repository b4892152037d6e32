package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/regent/regent/internal/source"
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
	err := os.MkdirAll(filepath.Dir(c.target), 0o755)
	if err == nil {
		err = source.Replace(c.target, c.after, 0o644)
	}
	if err != nil {
		return fmt.Errorf("write the settings: %w", err)
	}
	return nil
}
