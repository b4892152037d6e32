// Package watch tells when files have changed.
//
// It compares what the paths hold rather than listening for events. That takes
// an editor's rename, a Kubernetes ConfigMap's swap of a symbolic link, a bind
// mount and a network file system all in one stride.
package watch

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

const (
	// Larger files are compared by size and time alone.
	maxHashedBytes = 1 << 20
	// maxDepth stops a loop of symbolic links.
	maxDepth = 16
)

type fingerprint [sha256.Size]byte

// Watcher follows some files and folders. It is not safe for concurrent use.
type Watcher struct {
	paths []string
	// known is what the caller has been told of, and last is what the previous
	// poll saw.
	known, last fingerprint
}

// New starts from what the paths hold now. Call it before reading them, so that
// no change is missed.
func New(paths ...string) *Watcher {
	w := &Watcher{paths: paths}
	w.known = w.look()
	w.last = w.known
	return w
}

// Changed polls once. It reports a change when two polls in a row agree on it,
// so that a file is not read while it is being written.
func (w *Watcher) Changed() bool {
	now := w.look()
	settled := now == w.last
	w.last = now
	if !settled || now == w.known {
		return false
	}
	w.known = now
	return true
}

func (w *Watcher) look() fingerprint {
	digest := sha256.New()
	for _, path := range w.paths {
		describe(digest, path, maxDepth)
	}
	return fingerprint(digest.Sum(nil))
}

// describe writes what a path holds. Being unreadable is a state like any other.
func describe(out io.Writer, path string, depth int) {
	info, err := os.Stat(path)
	switch {
	case err != nil || depth == 0:
		fmt.Fprintln(out, path, err)
	case info.IsDir():
		entries, err := os.ReadDir(path)
		fmt.Fprintln(out, path, err)
		for _, entry := range entries {
			// Hidden names are editors' swap files and a ConfigMap's own folders.
			if !strings.HasPrefix(entry.Name(), ".") {
				describe(out, filepath.Join(path, entry.Name()), depth-1)
			}
		}
	case !info.Mode().IsRegular():
		fmt.Fprintln(out, path, info.Mode().Type())
	case info.Size() > maxHashedBytes:
		fmt.Fprintln(out, path, info.Size(), info.ModTime().UnixNano())
	default:
		content, err := os.ReadFile(path)
		fmt.Fprintf(out, "%s %v %d %s", path, err, len(content), content)
	}
}
